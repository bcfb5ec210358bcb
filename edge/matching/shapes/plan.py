"""Which rotations, scales and pyramid levels a search takes. It depends on no picture, so it is kept."""

import math
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from edge.errors import InputError
from edge.matching.search import Search
from edge.matching.shapes.refine import Bounds
from edge.matching.shapes.template import ROUND, Template

DEFAULT_MIN_SCORE = 0.55  # a part that is a third hidden still passes with room to spare
SCALE_STEP = 1.4  # pixels that the outermost point moves on the top layer from one scale to the next
SMALLEST_RADIUS = 3  # pixels; below it a shape has no outline left
FINEST_TOP_STEP = 0.25  # the top layer may be the picture enlarged this much

# A coarse pose need only be on course, so it gets few points and passes at less than `min_score`.
COARSE_POINTS, COARSE_FIT, COARSE_TOLERANCE = 48, 0.8, 0.9
# Of some 1,500 generated look-alikes the best fitted 0.50, and parts with a quarter hidden at least 0.69.
JUDGED_POINTS, JUDGED_FIT, JUDGED_TOLERANCE = 128, 0.93, 0.8
TOLERANCE_SHARE = 1 / 35  # of the radius, for a small shape, which would fit any blob within 0.8 px
FINE_TOLERANCE = 1.0


class Stage(NamedTuple):
    """One fit of the poses to a level of the picture's pyramid."""

    level: int
    points: np.ndarray
    faintest: float
    reach: int
    tolerance: float
    least_fit: float


class Octave(NamedTuple):
    """Scales so close together that they go down the same levels."""

    scales: list[float]
    verifying: list[Stage]  # weak poses drop out
    scoring: list[Stage]  # the last one gives the score
    polishing: list[Stage]  # for the pose alone


class Plan(NamedTuple):
    min_score: float
    first_rotation: int
    rotations: int
    bounds: Bounds
    octaves: list[Octave]


@lru_cache(maxsize=32)
def plan_search(template: Template, search: Search) -> Plan:
    min_score = search.min_score or DEFAULT_MIN_SCORE
    smallest, largest = map(float, search.scales or (1, 1))
    least_scale = max(SMALLEST_RADIUS / template.radius, FINEST_TOP_STEP / template.top.step)
    if smallest < min(least_scale, 1):
        raise InputError(
            f"at scale {smallest:g} the shape is too small to find;"
            f" start the scales at {math.ceil(min(least_scale, 1) * 100) / 100:g} or more"
        )
    ratio = largest / smallest
    count = max(math.ceil(math.log(ratio) * template.radius / template.top.step / SCALE_STEP), 1)
    scales = [smallest * ratio ** ((n + 0.5) / count) for n in range(count)]
    octaves = [
        _octave(template, list(group), shift, min_score)
        for shift, group in groupby(scales, lambda scale: round(math.log2(scale)))
    ]
    first, rotations, lowest, highest = _angles(template, search)
    return Plan(min_score, first, rotations, (lowest, highest, smallest, largest), octaves)


def _angles(template: Template, search: Search) -> tuple[int, int, float, float]:
    """Return the first rotation to scan, how many, and the bounds on a pose's angle in radians."""
    lowest, highest = map(math.radians, search.angles)
    first, last = lowest, highest
    if search.angles[1] - search.angles[0] >= 360:
        first, last, lowest, highest = -math.pi, math.pi, -math.inf, math.inf
    period = 0.0 if template.symmetry == ROUND else math.tau / template.symmetry
    if last - first > period:  # of the poses that look the same, take the one nearest to upright
        upright = round((first + last) / 2 / math.tau) * math.tau
        first = min(max(upright - period / 2, first), last - period)
        last = first + period
    if template.symmetry == ROUND:
        lowest = highest = first
    available = len(template.rotations)
    start, end = round(first / math.tau * available), round(last / math.tau * available)
    return start, min(end - start + 1, available), lowest, highest


def _octave(template: Template, scales: list[float], shift: int, min_score: float) -> Octave:
    finest = round(math.log2(template.levels[0].step)) + shift  # the picture's level for the model's first

    def stage(level: int, count: int | None, reach: int, tolerance: float, least_fit: float) -> Stage:
        edges = template.levels[min(max(level - finest, 0), len(template.levels) - 1)]
        return Stage(level, edges.points[:count], edges.faintest, reach, tolerance, least_fit)

    judged, scored = max(finest + template.judged, 0), max(finest + template.scored, 0)
    coarsest = math.floor(
        math.log2(template.top.step * scales[0] / 1.3)
    )  # one just below the top adds little
    verifying = [
        stage(level, COARSE_POINTS, 2, COARSE_TOLERANCE, COARSE_FIT * min_score)
        for level in range(min(coarsest, finest + len(template.levels) - 1), judged, -1)
    ]
    tolerance = min(max(TOLERANCE_SHARE * template.radius * scales[0] / 2**judged, 0.5), JUDGED_TOLERANCE)
    verifying.append(stage(judged, JUDGED_POINTS, 2, tolerance, JUDGED_FIT * min_score))
    scoring = [stage(level, JUDGED_POINTS, 1, FINE_TOLERANCE, 0.0) for level in range(judged - 1, scored, -1)]
    scoring.append(stage(scored, None, 1, FINE_TOLERANCE, 0.0))
    polishing = [
        stage(level, JUDGED_POINTS if level else None, 1, FINE_TOLERANCE, 0.0)
        for level in range(scored - 1, max(finest - max(shift, 0), 0) - 1, -1)
    ]
    return Octave(scales, verifying, scoring, polishing)
