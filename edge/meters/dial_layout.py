"""Finds the dials in a photo of a meter, and works out from its value which is which."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from edge.geometry import Box
from edge.meters.pointers import Pointer, PointerFinder
from edge.meters.scale_ring import LIKE_A_DIAL, likeness_to_a_dial
from edge.meters.typed import Typed

SEARCH_SIDE = 800  # a larger photo is searched at this size
TILES = (0.11, 0.18, 0.3, 0.5)  # of the photo's longer side
# A false dial spoils every total, and a missed one is noticed, so this is strict.
LIKELY, SURE = 0.3, 0.85  # the presence of a pointer in a tile, and in a close look
SAME_SIZE = 1.45  # the pointers of one meter differ by less than this factor
AS_CLEAR, LEAST_APART = 0.25, 2.2  # and are this like a dial beside the best, and this many lengths apart
MOST_DIALS = 8
NEIGHBOURS = 1.7  # dials that follow each other are no further apart than this, in the usual spacing
# A layout costs its pointers' squared errors in divisions, and these.
LEFT_OUT, ODD_DIRECTION, DETOUR, TILT = 0.7, 0.15, 0.6, 0.1
WORST_ERROR, WORST_IF_MOVING = 1.2, 0.6


class Dial(NamedTuple):
    pointer: Pointer
    power: int
    clockwise: bool
    zero: float  # radians


def find_pointers(picture: np.ndarray) -> list[Pointer]:
    """Return the pointers of one size that a photo has, the clearest first."""
    zoom = min(1.0, SEARCH_SIDE / max(picture.shape[:2]))
    small = cv2.resize(
        picture, [math.ceil(zoom * end) for end in picture.shape[1::-1]], interpolation=cv2.INTER_AREA
    )
    finder, (height, width) = PointerFinder(), small.shape[:2]
    glimpses = []
    for side in (share * max(height, width) for share in TILES):
        xs, ys = (
            np.linspace(side / 2, end - side / 2, math.ceil(2.5 * end / side)).tolist()
            for end in (width, height)
        )
        for y in ys:
            glimpses += finder.glance(small, [Box(x, y, side, side) for x in xs])
    likely = _distinct(
        sorted((one for one in glimpses if one.presence > LIKELY), key=_clearness, reverse=True), 0.4
    )
    regions = [Box(one.x, one.y, 3.4 * one.length, 3.4 * one.length) for one in likely]
    found = finder.find(small, regions) if regions else []
    likeness = {one: likeness_to_a_dial(small, one) for one in found if _clearness(one) > SURE}
    ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)

    def company(best: Pointer) -> list[Pointer]:
        least = max(LIKE_A_DIAL, AS_CLEAR * likeness[best])
        alike = (one for one in ranked if 1 / SAME_SIZE < one.length / best.length < SAME_SIZE)
        return _distinct([one for one in alike if likeness[one] > least], LEAST_APART)[:MOST_DIALS]

    # The clearest alone may be a part of a pointer, so the size is that which most of them have.
    leaders = (one for one in ranked if likeness[one] > likeness[ranked[0]] / 2)
    kept = max(map(company, leaders), key=lambda some: sum(map(likeness.__getitem__, some)), default=[])
    return [one._replace(x=one.x / zoom, y=one.y / zoom, length=one.length / zoom) for one in kept]


def arrange(
    pointers: Sequence[Pointer], typed: Typed, powers: Sequence[int], tilt: float | None
) -> list[Dial]:
    """Return the dials, coarsest first, that explain the value best. The coarsest has one of the `powers`."""
    zeros = [tilt] if tilt is not None else np.radians(np.arange(-180, 180, 2)).tolist()
    best: tuple[float, list[Dial]] = LEFT_OUT * len(pointers), []
    for chain, detour in _chains(pointers):
        fixed = LEFT_OUT * (len(pointers) - len(chain)) + DETOUR * detour
        # Geared directly to each other, neighbouring dials run in opposite directions.
        for first, second, top, zero in product((True, False), (True, False), powers, zeros):
            cost = fixed + ODD_DIRECTION * (not (first and second)) + TILT * abs(zero) * (tilt is None)
            if cost < best[0]:
                dials = [
                    Dial(one, top - at, second if at % 2 else first, zero) for at, one in enumerate(chain)
                ]
                if (cost := cost + _misfit(dials, typed)) < best[0]:
                    best = cost, dials
    return best[1]


def count_moving(dials: Sequence[Dial]) -> int:
    """Return how many of the finest dials may have moved on between the owner's look and the photo."""
    return len(dials) // 2


def _misfit(dials: list[Dial], typed: Typed) -> float:
    positions = [dial.pointer.position(dial.zero, dial.clockwise) for dial in dials]
    errors = [typed.error(position, dial.power) for position, dial in zip(positions, dials, strict=True)]
    for fine in range(len(dials) - count_moving(dials), len(dials)):
        errors[fine] = min(errors[fine], WORST_IF_MOVING)
    errors += [math.remainder(coarse - fine / 10, 1) for coarse, fine in pairwise(positions)]
    return sum(min(error, WORST_ERROR) ** 2 for error in errors)


def _chains(pointers: Sequence[Pointer]) -> Iterator[tuple[list[Pointer], float]]:
    """Yield each way to go from neighbour to neighbour, with how much longer its steps are than usual."""
    nearest = [
        min((_apart(one, other) for other in pointers if other is not one), default=1) for one in pointers
    ]
    spacing = float(np.median(nearest)) if nearest else 1.0
    chains = [([one], 0.0) for one in pointers]
    while chains:
        yield from chains
        chains = [
            ([*chain, one], detour + max(step - 1, 0))
            for chain, detour in chains
            for one in pointers
            if one not in chain and (step := _apart(one, chain[-1]) / spacing) < NEIGHBOURS
        ][:500]


def _distinct(pointers: list[Pointer], lengths: float) -> list[Pointer]:
    kept: list[Pointer] = []
    for one in pointers:
        # Something far larger or smaller in the same place is another thing.
        rivals = (other for other in kept if 0.5 < one.length / other.length < 2)
        if all(_apart(one, other) > lengths * max(one.length, other.length) for other in rivals):
            kept.append(one)
    return kept


def _clearness(pointer: Pointer) -> float:
    return pointer.presence * pointer.confidence


def _apart(one: Pointer, other: Pointer) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)
