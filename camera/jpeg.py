"""Ordinary JPEGs, decoded with no second copy of their pixels: a phone's photo takes 144 MB."""

import math

import cv2
import numpy as np
import simplejpeg

# What sets each EXIF orientation upright: a transposition, and then a flip by OpenCV's code.
TRANSPOSED = (5, 6, 7, 8)
FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


def decode_jpeg(data: bytes, orientation: int) -> np.ndarray | None:
    """Return a colour JPEG as upright BGR, or None if there is anything irregular about it."""
    try:
        picture = simplejpeg.decode_jpeg(data, "BGR")
    except ValueError:
        return None
    if orientation in TRANSPOSED:
        picture = _transposed_in_place(picture)
    if orientation in FLIPS:
        cv2.flip(picture, FLIPS[orientation], picture)
    return picture


def _transposed_in_place(picture: np.ndarray) -> np.ndarray:
    """Transpose (h, w, 3) with spare room for a twelfth of it, or up to a third at odd heights."""
    height, width = picture.shape[:2]
    rows = math.gcd(height, 16)
    for strip in picture.reshape(-1, rows, width, 3):
        strip.reshape(width, rows, 3)[...] = cv2.transpose(strip)
    # Now each strip's columns are cells, which are left to transpose. A word has the same place in its
    # cell before and after, so the words at one place can be moved without touching the others.
    words = picture.reshape(-1).view(f"u{max(rows // 4, 1)}")
    before, after = words.reshape(height // rows, width, -1), words.reshape(width, height // rows, -1)
    for place in range(before.shape[2]):
        after[..., place] = before[..., place].copy().T
    return picture.reshape(width, height, 3)
