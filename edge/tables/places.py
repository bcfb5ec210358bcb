"""Finds the numbers that keep their place through a recording, so that each can become a field."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from edge.geometry import Box
from edge.results import Reading, Region

SAME_HEIGHT = 1.4  # as a ratio
LEAST_SIGHTINGS = 3  # fewer may be a glint that passed for a digit
MOST_DRIFT = 2.5  # digit heights in all; a camera in the hand wanders less, and a passing thing more
SIDE_MARGIN, TOP_MARGIN = 1.5, 0.3  # digit heights, for a sign or a digit that no sample showed

Bounds = tuple[float, float, float, float]  # left, top, right, bottom


class Place(NamedTuple):
    region: Region
    example: str


def steady_places(samples: Sequence[Sequence[Reading]], size: tuple[int, int]) -> list[Place]:
    """Return the places in reading order. `samples` are the readings of frames from all of the recording."""
    least = min(LEAST_SIGHTINGS, math.ceil(len(samples) / 2))
    trails = [trail for trail in _trails(samples) if len(trail) >= least and _drift(trail) <= MOST_DRIFT]
    bounds = [_bounds(trail) for trail in trails]
    places = []
    for trail, own in zip(trails, bounds, strict=True):
        others = [other for other in bounds if other is not own]
        # Where one number has been in another's place, a region could not tell them apart.
        if not any(_holds_middle(own, other) for other in others):
            places.append((_height(trail), Place(_region(own, others, _height(trail), size), trail[0].text)))
    line = min((height for height, _ in places), default=1)
    return sorted((place for _, place in places), key=lambda one: (one.region[1] // line, one.region[0]))


def _trails(samples: Iterable[Sequence[Reading]]) -> list[list[Reading]]:
    trails: list[list[Reading]] = []
    for readings in samples:
        ends = [(Box.of(trail[-1].quad), trail) for trail in trails]
        for reading in readings:
            box = Box.of(reading.quad)
            near = [end for end in ends if end[0].is_as_tall(box, SAME_HEIGHT) and _is_beside(end[0], box)]
            if near:
                min(near, key=lambda end: end[0].distance(box))[1].append(reading)
            else:
                trails.append([reading])
    return trails


def _is_beside(one: Box, other: Box) -> bool:
    return one.shares_a_line(other) or one.distance(other) < 1


def _drift(trail: Sequence[Reading]) -> float:
    """Return how far the steadiest of its two ends and its middle has moved, in digit heights."""
    boxes = [Box.of(reading.quad) for reading in trail]
    paths = ([box.point(side * box.length) for box in boxes] for side in (-0.5, 0, 0.5))
    return min(max(math.dist(one, other) for one in path for other in path) for path in paths) / _height(
        trail
    )


def _height(trail: Sequence[Reading]) -> float:
    return statistics.median(Box.of(reading.quad).height for reading in trail)


def _bounds(trail: Sequence[Reading]) -> Bounds:
    xs, ys = zip(*(corner for reading in trail for corner in reading.quad), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _holds_middle(own: Bounds, other: Bounds) -> bool:
    return own[0] < (other[0] + other[2]) / 2 < own[2] and own[1] < (other[1] + other[3]) / 2 < own[3]


def _region(own: Bounds, others: Iterable[Bounds], height: float, size: tuple[int, int]) -> Region:
    """Add the margins, but no further than halfway to a neighbour."""
    left, right = own[0] - SIDE_MARGIN * height, own[2] + SIDE_MARGIN * height
    top, bottom = own[1] - TOP_MARGIN * height, own[3] + TOP_MARGIN * height
    for other in others:
        if other[0] >= right or other[2] <= left or other[1] >= bottom or other[3] <= top:
            continue
        if other[3] < (own[1] + own[3]) / 2:
            top = max(top, min((other[3] + own[1]) / 2, own[1]))
        elif other[1] > (own[1] + own[3]) / 2:
            bottom = min(bottom, max((other[1] + own[3]) / 2, own[3]))
        elif other[0] < own[0]:
            left = max(left, min((other[2] + own[0]) / 2, own[0]))
        else:
            right = min(right, max((other[0] + own[2]) / 2, own[2]))
    x, y = max(math.floor(left), 0), max(math.floor(top), 0)
    return x, y, min(math.ceil(right) + 1, size[0]) - x, min(math.ceil(bottom) + 1, size[1]) - y
