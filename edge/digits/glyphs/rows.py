"""Strings blobs that look like digits into rows, and cuts a row out of the picture, level and at one size."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.kernels import kernel
from edge.matching.shrinking import box_halved
from edge.results import Point

HEIGHT = 32  # px, of the digits in a strip
STRIP_ROWS = 58  # leaves room for commas and an uneven hand
MIDDLE = (STRIP_ROWS - 1) / 2
MARGIN = 1.9  # digit heights beyond a row's known ends, in which a further digit would show
MAX_PITCH = 2.1  # digit heights from one digit's middle to the next
ANGLE_SLACK = 8  # degrees past the range; a row's angle is no more exact than that

# Columns of a table of seeds.
X, Y, TALL, ANGLE = range(4)


@dataclass(frozen=True)
class Row:
    """Where a number may be: its middle, angle, length and digit height in the picture's pixels."""

    x: float
    y: float
    angle: float
    length: float
    height: float

    @property
    def columns(self) -> int:
        return round((self.length / self.height + 2 * MARGIN) * HEIGHT)

    def place(self, column: float, row: float) -> Point:
        """Return where a point of the strip is in the picture."""
        scale, turn = self.height / HEIGHT, math.radians(self.angle)
        along, down = (column - (self.columns - 1) / 2) * scale, (row - MIDDLE) * scale
        cos, sin = math.cos(turn), math.sin(turn)
        return self.x + along * cos + down * sin, self.y - along * sin + down * cos

    def strip(self, pyramid: list[np.ndarray], paper: float) -> np.ndarray:
        """Return the row as (STRIP_ROWS, columns) grey, with `paper` beyond the picture."""
        level = min(max(int(math.log2(self.height / (0.85 * HEIGHT))), 0), len(pyramid) - 1)
        shrink, turn = 0.5**level, math.radians(self.angle)
        cos, sin = (self.height / HEIGHT * shrink * part for part in (math.cos(turn), math.sin(turn)))
        x, y = ((corner + 0.5) * shrink - 0.5 for corner in self.place(0, 0))
        return cv2.warpAffine(
            pyramid[level],
            np.array([[cos, sin, x], [-sin, cos, y]]),
            (self.columns, STRIP_ROWS),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=(paper,),
        )

    def box(self, margin: float) -> tuple[float, ...]:
        """Return x, y, half width, half height, cosine and sine, grown by `margin` digit heights."""
        turn, grown = math.radians(self.angle), margin * self.height
        return (
            self.x,
            self.y,
            self.length / 2 + grown,
            self.height / 2 + grown,
            math.cos(turn),
            math.sin(turn),
        )


def pyramid_of(grey: np.ndarray, smallest: int) -> list[np.ndarray]:
    levels = [grey]
    while min(levels[-1].shape) >= 2 * smallest:
        levels.append(box_halved(levels[-1]))
    return levels


@kernel
def seed_table(points: np.ndarray, spans: np.ndarray, angles: np.ndarray, scale: float) -> np.ndarray:
    """Return each blob's middle and height as seen at its angle, in pixels `scale` times as fine."""
    seeds = np.empty((len(spans), 4))
    for seed in range(len(spans)):
        cos, sin = math.cos(math.radians(angles[seed])), math.sin(math.radians(angles[seed]))
        left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
        for point in range(spans[seed, 0], spans[seed, 1]):
            along = points[point, 0] * cos - points[point, 1] * sin
            down = points[point, 0] * sin + points[point, 1] * cos
            left, top, right, bottom = min(left, along), min(top, down), max(right, along), max(bottom, down)
        along, down = (left + right) / 2, (top + bottom) / 2
        seeds[seed, X] = (along * cos + down * sin + 0.5) * scale - 0.5
        seeds[seed, Y] = (down * cos - along * sin + 0.5) * scale - 0.5
        seeds[seed, TALL], seeds[seed, ANGLE] = (bottom - top + 1) * scale, angles[seed]
    return seeds


@kernel
def row_through(
    seeds: np.ndarray, proofs: np.ndarray, free: np.ndarray, first: int, low: float, high: float
) -> tuple[float, float, float, float, float, float]:
    """Return the fields of the Row through a seed and the sum of its seeds' proofs, and take those seeds."""
    x, y, height, angle = seeds[first, X], seeds[first, Y], seeds[first, TALL], seeds[first, ANGLE]
    free[first] = False
    members = [first]
    angle = _towards_neighbour(seeds, free, first, low, high)
    start = end = 0.0
    while True:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        nearest, reach = -1, MAX_PITCH * height
        for seed in range(len(seeds)):
            dx, dy = seeds[seed, X] - x, seeds[seed, Y] - y
            beyond = max(start - (dx * cos - dy * sin), dx * cos - dy * sin - end)
            in_line = abs(dx * sin + dy * cos) < 0.4 * height and 0.65 < seeds[seed, TALL] / height < 1.5
            if free[seed] and in_line and beyond < reach:
                nearest, reach = seed, beyond
        if nearest < 0:
            return x, y, angle, end - start + 0.6 * height, height, proofs[np.array(members)].sum()
        free[nearest] = False
        if reach > 0.25 * height:  # a nearer one is the same digit again
            members.append(nearest)
            x, y, angle, end, height = fit_row(seeds[np.array(members)], angle)
            start = -end


@kernel
def _towards_neighbour(seeds: np.ndarray, free: np.ndarray, first: int, low: float, high: float) -> float:
    """Return the direction of the row through a seed and its likeliest neighbour, or else its own angle."""
    height, own = seeds[first, TALL], seeds[first, ANGLE]
    best, angle = np.inf, own
    for seed in range(len(seeds)):
        dx, dy = seeds[seed, X] - seeds[first, X], seeds[seed, Y] - seeds[first, Y]
        pitch = math.sqrt(dx * dx + dy * dy) / height
        if free[seed] and 0.3 < pitch < MAX_PITCH and 0.65 < seeds[seed, TALL] / height < 1.5:
            swing = (math.degrees(math.atan2(-dy, dx)) - own + 90) % 180 - 90
            other_swing = (own + swing - seeds[seed, ANGLE] + 90) % 180 - 90
            cost = pitch + (abs(swing) + abs(other_swing)) / 40
            if abs(swing) < 40 and cost < best and in_range(own + swing, low, high):
                best, angle = cost, own + swing
    return angle


@kernel
def in_range(angle: float, low: float, high: float) -> bool:
    return (angle - low + ANGLE_SLACK) % 360 <= high - low + 2 * ANGLE_SLACK


@kernel
def fit_row(digits: np.ndarray, angle: float) -> tuple[float, float, float, float, float]:
    """Return x, y, angle, half length and height of the line near `angle` through (n, 3) digits."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    x, y = digits[:, X].mean(), digits[:, Y].mean()
    start = end = spread = climb = 0.0
    for digit in range(len(digits)):
        dx, dy = digits[digit, X] - x, digits[digit, Y] - y
        along, up = dx * cos - dy * sin, -dx * sin - dy * cos
        start, end, spread, climb = min(start, along), max(end, along), spread + along**2, climb + along * up
    angle += math.degrees(math.atan2(climb, spread))
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    heights = sorted([digits[digit, TALL] for digit in range(len(digits))])
    middle = (start + end) / 2
    return x + middle * cos, y - middle * sin, angle, (end - start) / 2, heights[len(heights) // 2]
