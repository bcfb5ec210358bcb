"""Pixels to matches."""
