"""Strings blobs that look like digits into rows, and cuts a row out of the picture, level and at one size."""

import cmath
import math

import cv2
import numpy as np

from edge.kernels import kernel
from edge.matching.pyramid import Pyramid
from edge.results import Point

HEIGHT = 32  # px, of the digits in a strip
STRIP_ROWS = 58  # leaves room for commas and an uneven hand
MIDDLE = (STRIP_ROWS - 1) / 2
MARGIN = 1.9  # digit heights beyond a row's known ends, in which a further digit would show
MAX_PITCH = 2.1  # digit heights from one digit's middle to the next
ANGLE_SLACK = 8  # degrees past the range; a row's angle is no more exact than that
SEED_FIT, BAR_FIT = 0.88, 0.93  # any bar is a fair 1
ONE_PROOF = 0.3  # how much a 1 says for its number, where another digit says 1

# Columns of a table of seeds.
X, Y, TALL, ANGLE = range(4)


class Row:
    """Where a number may be: its middle, angle, length and digit height in the picture's pixels."""

    def __init__(self, x: float, y: float, angle: float, length: float, height: float) -> None:
        self.x, self.y, self.angle, self.length, self.height = x, y, angle, length, height
        self.columns = round((length / height + 2 * MARGIN) * HEIGHT)
        self._step = cmath.rect(
            height / HEIGHT, -math.radians(angle)
        )  # from one column of the strip to the next
        self._origin = complex(x, y) - complex((self.columns - 1) / 2, MIDDLE) * self._step

    def place(self, column: float, row: float) -> Point:
        """Return where a point of the strip is in the picture."""
        place = self._origin + complex(column, row) * self._step
        return place.real, place.imag

    def fitted_to(self, digits: list[tuple[Point, float]]) -> Row:
        """Return the row through digits of this one's strip, each given as its middle and its height."""
        table = np.array([(*self.place(*middle), height * abs(self._step)) for middle, height in digits])
        x, y, angle, reach, height = fit_row(table, self.angle)
        return Row(x, y, angle, 2 * reach + 0.6 * height, height)

    def strip(self, pyramid: list[np.ndarray], paper: float) -> np.ndarray:
        """Return the row as (STRIP_ROWS, columns) grey, with `paper` beyond the picture."""
        level = min(max(int(math.log2(self.height / (0.85 * HEIGHT))), 0), len(pyramid) - 1)
        step, origin = self._step / 2**level, (self._origin + 0.5 + 0.5j) / 2**level - 0.5 - 0.5j
        return cv2.warpAffine(
            pyramid[level],
            np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]),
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
        levels.append(Pyramid(levels[-1]).level(1).pixels)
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
def rows_among(
    points: np.ndarray,
    spans: np.ndarray,
    scores: np.ndarray,
    angles: np.ndarray,
    scale: float,
    low: float,
    high: float,
) -> np.ndarray:
    """Return the rows that blobs with these (n, classes) fits seed: a Row's fields, proof, blob and digit."""
    count = len(spans)
    digits, turns = np.empty(count, np.int64), np.empty(count, np.float32)
    proofs, merits, free = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    for blob in range(count):
        digit = digits[blob] = scores[blob, :10].argmax()
        turns[blob], proofs[blob] = angles[blob, digit], ONE_PROOF if digit == 1 else 1.0
        free[blob] = scores[blob, digit] >= max(scores[blob, 10:].max(), BAR_FIT if digit == 1 else SEED_FIT)
        merits[blob] = proofs[blob] + scores[blob, digit]
    rows, found = np.empty((count, 8)), 0
    seeds = seed_table(points, spans, turns, scale)
    for _ in range(count):
        first = merits.argmax()
        merits[first] = -np.inf
        if free[first]:
            row = rows[found]
            row[0], row[1], row[2], row[3], row[4], row[5] = row_through(
                seeds, proofs, free, first, low, high
            )
            row[6], row[7] = first, digits[first]
            found += in_range(row[2], low, high)
    return rows[:found]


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
