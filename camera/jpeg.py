"""Ordinary JPEGs, decoded with no second copy of their pixels: a phone's photo takes 144 MB."""

import numpy as np
import simplejpeg

# For each EXIF orientation: whether to swap the axes, and then the steps down and across.
TURNS = {2: (False, 1, -1), 3: (False, -1, -1), 4: (False, -1, 1)}
TURNS |= {5: (True, 1, 1), 6: (True, 1, -1), 7: (True, -1, -1), 8: (True, -1, 1)}


def decode_jpeg(data: bytes, orientation: int) -> np.ndarray | None:
    """Return a colour JPEG as upright BGR, or None if there is anything irregular about it."""
    try:
        stored = simplejpeg.decode_jpeg(data, "BGR")
    except ValueError:
        return None
    if orientation not in TURNS:
        return stored
    swaps, down, across = TURNS[orientation]
    upright = stored.reshape(stored.shape[1], stored.shape[0], 3) if swaps else stored
    # A channel has every third byte in both layouts, so each can be turned on its own, in place.
    plane = np.empty(stored.shape[:2], np.uint8)
    for channel in range(3):
        plane[...] = stored[..., channel]
        upright[..., channel] = (plane.T if swaps else plane)[::down, ::across]
    return upright
