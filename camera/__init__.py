"""Frames in: the kinds of source, the capture loop and the frame slots."""
