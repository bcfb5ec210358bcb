"""What is wrong with a picture, in words that say what to do."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from edge.pixels import as_grey
from edge.results import Region

WORKING_SIDE = 640
DARK = 70  # the grey level of the brightest things; a lit display in the dark is fine
PALE, WHITE, BURNT = 130, 235, 250  # grey levels
GLARING = 0.02  # the share of the picture that is burnt out
BLOOMING = 0.35  # the share of a lit display's bright pixels that is burnt out
LEAST_LIT = 20  # pixels
BLURRED = 5.0  # px that the sharpest edges take, at the working size
LEAST_CONTRAST = 30
SMALL = 16  # px; a margin above the least that can be read
SURE = 0.9


def hints_for(picture: np.ndarray, readings: Sequence[Any], unread: Sequence[Region] = ()) -> list[str]:
    """`readings` are as in a result, and `unread` the regions in which a number is missing."""
    step = -(-max(picture.shape) // WORKING_SIDE)
    small = picture[::step, ::step]
    grey = cv2.blur(as_grey(small), (3, 3))  # or noise would pass for sharp edges
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().cumsum() / grey.size
    darkest, usual, brightest = np.searchsorted(shares, (0.002, 0.5, 0.998)).tolist()
    steepest = int(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max()) / 2
    is_read = any(reading["confidence"] >= SURE for reading in readings)
    parts = [_part(small, region, step) for region in unread] or ([] if is_read else [small])
    places = [part for part in parts if part.size]
    hints = []
    if brightest < DARK:
        hints.append("The picture is too dark. Add light, or raise the exposure.")
    elif any(map(_blooms, places)):
        hints.append("The lit digits are overexposed, and run together. Lower the exposure or the gain.")
    elif usual >= WHITE and (darkest > PALE or any(np.mean(place >= BURNT) > 0.5 for place in places)):
        hints.append("The picture is overexposed. Lower the exposure or the gain.")
    elif 1 - shares[BURNT - 1] > GLARING and usual < WHITE:  # a white page is no glare
        hints.append("Parts are overexposed, or there is glare. Lower the exposure, or tilt the camera.")
    if brightest >= DARK and LEAST_CONTRAST < brightest - darkest > BLURRED * steepest:
        hints.append("The picture is blurred. Adjust the focus, or move the camera back.")
    if readings and max(math.dist(one["quad"][0], one["quad"][3]) for one in readings) < SMALL:
        hints.append("The digits are small. Move closer, or choose a larger size.")
    return hints


def _part(small: np.ndarray, region: Region, step: int) -> np.ndarray:
    x, y, width, height = region
    left, top, right, bottom = (max(side // step, 0) for side in (x, y, x + width, y + height))
    return small[top:bottom, left:right]


def _blooms(part: np.ndarray) -> bool:
    """Say whether lights on a darker ground are burnt out. A red one fills its own channel first."""
    level = part if part.ndim == 2 else np.maximum(np.maximum(part[..., 0], part[..., 1]), part[..., 2])
    counts = np.bincount(level.ravel(), minlength=256)
    ground = int(np.searchsorted(counts.cumsum(), 0.3 * level.size))
    lit, burnt = counts[(ground + 255) // 2 :].sum(), counts[BURNT:].sum()
    return bool(ground < PALE and burnt >= max(LEAST_LIT, BLOOMING * lit))
