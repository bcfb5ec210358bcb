"""Oriented boxes around numbers."""

import math
from typing import NamedTuple

import numpy as np

from edge.kernels import kernel
from edge.results import Point, Quad

WIDEST_GAP = 1.3  # heights
LONE = 1.3  # heights; a shorter box holds one digit


class Box(NamedTuple):
    x: float  # of the centre
    y: float
    length: float
    height: float
    angle: float  # radians, counter-clockwise on screen
    score: float

    def point(self, along: float, down: float = 0) -> Point:
        """Return the point so far along and below the centre."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos + down * sin, self.y - along * sin + down * cos

    def quad(self) -> Quad:
        along, down = self.length / 2, self.height / 2
        return (
            self.point(-along, -down),
            self.point(along, -down),
            self.point(along, down),
            self.point(-along, down),
        )


def is_lone(box: Box) -> bool:
    return box.length < LONE * box.height


def joined(boxes: np.ndarray | list[Box]) -> list[Box]:
    """Return the boxes, best first, with the pieces and repeats of each number made one."""
    table = np.array(boxes).reshape(-1, 6)
    return list(map(Box._make, _join(table[np.argsort(-table[:, 5])]).tolist()))


@kernel(inline="always")
def _place(box: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """Return how far along and below a box's centre another's is."""
    x, y, cos, sin = other[0] - box[0], other[1] - box[1], math.cos(box[4]), math.sin(box[4])
    return x * cos - y * sin, x * sin + y * cos


@kernel
def _join(boxes: np.ndarray) -> np.ndarray:
    kept, weights, count = np.empty_like(boxes), np.empty(len(boxes)), 0
    for box in boxes:
        weight = box[5] ** 4 * min(box[2] / box[3], 4)
        for index in range(count):
            first = kept[index]
            if abs(box[0] - first[0]) + abs(box[1] - first[1]) > box[2] + first[2] + 2 * first[3]:
                continue
            along, down = _place(first, box)
            in_line = abs(down) < 0.42 * first[3] and math.cos(box[4] - first[4]) > 0.85
            # A display's 1 or 7 leaves a gap. Whether that parts two numbers is for the reader to say.
            is_even = abs(down) < 0.25 * first[3] and 0.75 < box[3] / first[3] < 1.33
            gap = WIDEST_GAP if is_even and max(box[2], first[2]) > 1.5 * first[3] else 0.15
            touching = abs(along) < (box[2] + first[2]) / 2 + gap * first[3]
            if in_line and touching and 0.62 < box[3] / first[3] < 1.6:
                share = weight / (weight + weights[index])
                start, end = min(along - box[2] / 2, -first[2] / 2), max(along + box[2] / 2, first[2] / 2)
                along, down, cos, sin = (
                    (start + end) / 2,
                    down * share,
                    math.cos(first[4]),
                    math.sin(first[4]),
                )
                first[0] += along * cos + down * sin
                first[1] += down * cos - along * sin
                first[2] = end - start
                first[3] += (box[3] - first[3]) * share
                first[4] += math.sin(box[4] - first[4]) * share
                weights[index] += weight
                break
        else:
            kept[count], weights[count] = box, weight
            count += 1
    return kept[:count]


@kernel
def overlaps(boxes: np.ndarray) -> list[tuple[int, int]]:
    """Return the pairs of (n, 6) boxes that claim the same ink."""
    pairs = []
    for index, box in enumerate(boxes):
        for earlier, other in enumerate(boxes[:index]):
            if abs(box[0] - other[0]) + abs(box[1] - other[1]) > box[2] + other[2] + other[3] + box[3]:
                continue
            large, small = (box, other) if box[2] * box[3] > other[2] * other[3] else (other, box)
            along, down = _place(large, small)
            shared = (large[2] + small[2]) / 2 - abs(along)
            if abs(down) < 0.55 * large[3] and shared > min(0.6 * small[2], 0.5 * small[3]):
                pairs.append((earlier, index))
    return pairs
