"""Keypoint matching, for textured targets."""
