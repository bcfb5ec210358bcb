"""The one check of the NumPy pictures that callers hand in."""

import cv2
import numpy as np

from edge.errors import InputError
from edge.results import Region

MAX_PIXELS = 64_000_000  # the largest Pi camera modules; five times a 4096x3072 frame
MAX_SIDE = 32_000  # OpenCV's warps address pixels with 16 bits


def checked(picture: np.ndarray) -> np.ndarray:
    """Return the picture as uint8, (h, w) grey or (h, w, 3) BGR, or say why it is not one."""
    if not isinstance(picture, np.ndarray):
        raise InputError(f"a picture must be a NumPy array, not {type(picture).__name__}; did it load?")
    if picture.ndim == 3 and picture.shape[2] == 1:
        picture = picture[..., 0]
    if picture.ndim < 2 or picture.shape[2:] not in ((), (3,)) or picture.size == 0:
        raise InputError(
            f"a picture must have shape (h, w) or (h, w, 3), not {picture.shape}; pass grey or BGR"
        )
    height, width = picture.shape[:2]
    if height * width > MAX_PIXELS or max(height, width) > MAX_SIDE:
        raise InputError(
            f"a {width}x{height} picture is past the limit of {MAX_PIXELS // 10**6} megapixels"
            f" and {MAX_SIDE} px a side; scale it down"
        )
    if picture.dtype != np.uint8:
        raise InputError(f"a picture must be uint8, not {picture.dtype}; scale it to 0..255 and convert it")
    return picture


def as_grey(picture: np.ndarray) -> np.ndarray:
    """Return a checked picture as contiguous, writable grey. Any other kind would compile kernels anew."""
    if picture.ndim == 3:
        return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return picture if picture.flags.carray else picture.copy()


def crop(picture: np.ndarray, region: Region) -> tuple[np.ndarray, int, int]:
    """Return the part of a region that is in the picture, and that part's left and top."""
    x, y, width, height = region
    left, top = max(x, 0), max(y, 0)
    part = picture[top : max(y + height, 0), left : max(x + width, 0)]
    if part.size == 0:
        raise InputError(
            f"region {x},{y},{width},{height} is outside the {picture.shape[1]}x{picture.shape[0]} picture;"
            " give X,Y,W,H in pixels"
        )
    return part, left, top
