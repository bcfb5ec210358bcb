"""What outlives a run: last good values and crops."""
