"""The points, colons and minus sign of a number whose digits have been found in a band of ink."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.digits.taught.slide import TALL, WINDOW

TOP = (WINDOW - TALL) // 2  # of the digits in a window
# The rows of a window in which each is sought. A colon has a dot in both of its ranges.
FOOT, WAIST = slice(TOP + TALL - 4, WINDOW - 1), slice(WINDOW // 2 - 3, WINDOW // 2 + 4)
UPPER, LOWER = slice(TOP + 3, TOP + 10), slice(TOP + 13, TOP + TALL - 1)
RING = cv2.circle(np.zeros((7, 7), np.uint8), (3, 3), 3, 1)
BAR, ABOVE_AND_BELOW = np.ones((1, 5), np.uint8), np.array([[1, 0, 0, 0, 0, 0, 0, 0, 1]], np.uint8).T
# In the contrast of the digits.
PLAIN, FAINT, OVER_OTHERS = 0.3, 0.1, 0.12


class Gap(NamedTuple):
    """How far each thing stands out before a digit, in the contrast of the digits."""

    point: float
    foot: float  # a point, or one that touches a digit
    colon: float
    bar: float


def gaps_of(ink: np.ndarray, y: int, extents: list[tuple[float, float]]) -> list[Gap]:
    """Return the gap before each digit, given their first and last columns and their window's top."""
    left = max(int(extents[0][0]) - TALL, 0)
    row = cv2.GaussianBlur(ink[y : y + WINDOW + 2, left : int(extents[-1][1]) + 2], (3, 3), 0.6)
    peaks = row[TOP : TOP + TALL].max(axis=0)
    ends = [(max(int(first) - left, 0), int(last) - left) for first, last in extents]
    contrasts = sorted(float(peaks[first : last + 1].max(initial=0)) for first, last in ends)
    dots, flat = row - cv2.dilate(row, RING), row - cv2.dilate(row, ABOVE_AND_BELOW)
    columns = np.array(
        [
            dots[FOOT].max(axis=0),
            flat[FOOT].max(axis=0),
            np.minimum(dots[UPPER].max(axis=0), dots[LOWER].max(axis=0)),
            cv2.erode(flat[WAIST], BAR, borderValue=0).max(axis=0),
        ]
    ) / (contrasts[len(contrasts) // 2] + 1e-3)
    gaps, start = [], 0
    for first, last in ends:
        # A point may stand under a digit's side, where only its being alone tells it from the digit.
        point, _, colon, _ = columns[:, max(start - 3, 0) : first + 2].max(axis=1, initial=0).tolist()
        _, foot, _, bar = columns[:, start : max(first - 1, start + 1)].max(axis=1, initial=0).tolist()
        gaps.append(Gap(point, foot, colon, bar))
        start = last + 2
    return gaps


class Punctuation:
    """What the lessons say of a display's signs: where its point is, and what only looks like one."""

    def __init__(self, lessons: list[tuple[str, list[Gap]]], decimals: int | None) -> None:
        self._decimals, texts = decimals, "".join(text for text, _ in lessons)
        self._point, self._has_colon = "," if "," in texts else ".", ":" in texts
        points, others, bars = [], [0.0], [0.0]
        for text, gaps in lessons:
            signs = [before for before, label in zip(" " + text, text, strict=False) if label.isdecimal()]
            points += [gap for sign, gap in zip(signs, gaps, strict=True) if sign in ".,"]
            others += [gap.point for sign, gap in zip(signs, gaps, strict=True) if sign not in ".,:"]
            bars += [gaps[0].bar] * (text[0] != "-")
        # Where no lesson has a point, a speck must stand out far more than theirs did to be one.
        self._least_point = max(PLAIN, max(others) * (1.6 if decimals == 0 else 1) + OVER_OTHERS)
        self._least_bar = max(PLAIN, max(bars) + OVER_OTHERS)
        self._is_unseen = not all(map(_may_have_point, points))

    def spelt(self, digits: str, gaps: list[Gap]) -> str:
        signs = [":" * (self._has_colon and gap.colon > FAINT + OVER_OTHERS) for gap in gaps]
        best = max(range(len(gaps)), key=lambda place: gaps[place].point * (not signs[place]))
        point = best if gaps[best].point > self._least_point else None
        if self._decimals and (usual := len(digits) - self._decimals) > 0:
            has_moved = point is not None and gaps[usual].point < gaps[point].point / 2
            if not has_moved and (self._is_unseen or _may_have_point(gaps[usual])):
                point = usual
        if point is not None:
            signs[point] = self._point
        signs[0] = "-" * (gaps[0].bar > self._least_bar) + signs[0].strip(":")
        return "".join(sign + digit for sign, digit in zip(signs, digits, strict=True))


def _may_have_point(gap: Gap) -> bool:
    return gap.point > FAINT or gap.foot > PLAIN
