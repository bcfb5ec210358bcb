"""Tells a dial from whatever else is shaped like a pointer: its scale repeats ten times round the hub."""

import cv2
import numpy as np

from edge.geometry import Box
from edge.meters.inputs import cut
from edge.meters.pointers import Pointer

LIKE_A_DIAL, RED_IS_WORTH = 5.0, 2.2  # of many things that are no dials, the likest score about 4.3
RED_LEAD = 0.2  # the log of red over green, beyond that of the face
SIDE, REACH = 96, 2.1  # pixels of the close-up, and lengths of the pointer from its middle to its edge
RAYS, RINGS, FIRST_RING, BAND = 128, 24, 7, 3
REPEATS = [10, 20]  # numerals and long ticks, and the ticks between them
OTHERS = [*range(6, 9), *range(12, 19), *range(22, 25)]
# The scale's centre, in pixels from the hub: a pointer stands above the face, and is seen from the side.
CENTRES = [(x, y) for x in (-2.5, 0, 2.5) for y in (-2.5, 0, 2.5)]


def likeness_to_a_dial(picture: np.ndarray, pointer: Pointer) -> float:
    """Return more than LIKE_A_DIAL for a dial. A red pointer makes up for a scale that is hard to see."""
    side = 2 * REACH * pointer.length
    close = cut(picture, Box(pointer.x, pointer.y, side, side, pointer.angle), (SIDE, SIDE))
    middle = SIDE // 2  # from which the pointer points to the right
    is_red = (
        close.ndim == 3 and red_parts(close)[middle - 2 : middle + 2, middle - 4 : middle + 14].mean() > 0.5
    )
    return _tenfold_symmetry(close) + RED_IS_WORTH * bool(is_red)


def red_parts(picture: np.ndarray) -> np.ndarray:
    """Return where a BGR picture is redder than most of it, under light of any tint."""
    lead = np.log((picture[..., 2] + 10.0) / (picture[..., 1] + 10.0))
    return lead > np.median(lead) + RED_LEAD


def _tenfold_symmetry(close: np.ndarray) -> float:
    """Return by what factor the best band round the hub repeats ten times more than any other number."""
    grey = (cv2.cvtColor(close, cv2.COLOR_BGR2GRAY) if close.ndim == 3 else close).astype(np.float32)
    grey = np.tanh((grey - cv2.GaussianBlur(grey, (0, 0), 4)) / 12)  # so that no pointer or glare dominates
    middle = (SIDE - 1) / 2
    polar = [
        cv2.warpPolar(grey, (RINGS, RAYS), (middle + x, middle + y), SIDE / 2 - 3, cv2.INTER_LINEAR)
        for x, y in CENTRES
    ]
    waves = np.fft.rfft(np.array(polar)[:, :, FIRST_RING:], axis=1)
    power = np.abs(np.lib.stride_tricks.sliding_window_view(waves, BAND, axis=2).sum(3)) ** 2
    return float(np.sqrt(power[:, REPEATS].max(1) / (power[:, OTHERS].mean(1) + RAYS / 8)).max())
