"""Chooses between what the networks read and what the user's own templates do."""

import cv2
import numpy as np

from edge.results import Reading

OWN_FIT = 0.93  # taught templates fit the display that they came from this well, and other digits less
SURE = 0.9


def with_taught(readings: list[Reading], taught: list[tuple[Reading, float]]) -> list[Reading]:
    """`taught` has each reading with how well taught templates fit it."""
    for theirs, fit in (pair for pair in taught if pair[1]):
        rivals = [reading for reading in readings if _overlap(reading, theirs)]
        # The networks are better at points, signs and faint digits, so they keep what they agree on.
        agreed = any(_figures(theirs) in _figures(rival) for rival in rivals)
        if not agreed and (fit >= OWN_FIT or not any(rival.confidence >= SURE for rival in rivals)):
            readings = [*(reading for reading in readings if reading not in rivals), theirs]
    return readings


def _figures(reading: Reading) -> str:
    return "".join(str(digit.digit) for digit in reading.digits)


def _overlap(one: Reading, other: Reading) -> bool:
    quads = np.array([one.quad, other.quad], np.float32)
    return cv2.intersectConvexConvex(*quads)[0] > 0.3 * min(map(cv2.contourArea, quads))
