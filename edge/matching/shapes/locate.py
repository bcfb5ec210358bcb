"""The search, from the top of the pyramid to its foot."""

import numpy as np

from edge.errors import InputError
from edge.matching.pyramid import Layer, Pyramid
from edge.matching.search import Search
from edge.matching.shapes.overlap import around_the_lost, distinct
from edge.matching.shapes.plan import COARSE_FIT, JUDGED_TOLERANCE, Octave, Plan, Stage, plan_search
from edge.matching.shapes.refine import FIT, SCORE, SURE_SCORE, WHOLE, refine
from edge.matching.shapes.scan import scan
from edge.matching.shapes.template import Template
from edge.pixels import MAX_PIXELS

SIGNS = {"local": 0, "same": 1, "either": 2}
SCAN_SHARE = 0.95  # of what a part that just reaches `min_score` would score on the top layer
# A part that is blurred, or a little off in size, has no edge quite where the model has. It is told from
# a look-alike by all of its outline fitting on the top layer once its size is free. Generated look-alikes
# reach 0.78 there.
WHOLE_FIT, WHOLE_SCALE = 0.83, 1.13
CLEAR_LEAD = 0.2  # in fit; until the last level, a pose gives way only to one that is this much better
STRONG_SHARE = 0.85  # of the template's own score on the top layer
CROWD = 4  # peaks for each match that is wanted, from which the strong ones are tried alone first

Peaks = tuple[Layer, np.ndarray]  # a top layer, and the poses that its scan gave


def locate(template: Template, pyramid: Pyramid, search: Search) -> np.ndarray:
    """Return the poses of the template's instances, best first."""
    plan = plan_search(template, search)
    if pyramid.grey.size > MAX_PIXELS * (template.top.step * plan.bounds[2]) ** 2:
        raise InputError("the picture is too large for so small a shape; raise the scales or give a region")
    found = [_find_in_octave(template, pyramid, plan, octave, search) for octave in plan.octaves]
    poses = found[0]
    if len(found) > 1:
        poses = np.concatenate(found)
        everywhere = np.zeros((len(poses), len(template.top.points)), np.float32)
        poses = _thinned(template, poses, everywhere, template.top.points, -1.0)
    return poses[(-poses[:, SCORE]).argsort()[: search.max_matches]] if len(poses) > 1 else poses


def _find_in_octave(
    template: Template, pyramid: Pyramid, plan: Plan, octave: Octave, search: Search
) -> np.ndarray:
    peaks = [_scan(template, pyramid, plan, scale, SIGNS[search.polarity]) for scale in octave.scales]
    wanted = search.max_matches
    if wanted and sum(len(poses) for _, poses in peaks) > CROWD * wanted:
        # When enough whole parts turn up among the strong peaks, the weak ones could not displace them.
        strong = [
            (layer, poses[poses[:, SCORE] >= STRONG_SHARE * template.top_score]) for layer, poses in peaks
        ]
        if sum(len(poses) for _, poses in strong) >= wanted:
            poses = _descend(template, pyramid, plan, octave, strong)
            if np.count_nonzero(poses[:, SCORE] >= SURE_SCORE) >= wanted:
                return poses
    return _descend(template, pyramid, plan, octave, peaks)


def _descend(
    template: Template, pyramid: Pyramid, plan: Plan, octave: Octave, peaks: list[Peaks]
) -> np.ndarray:
    groups = [_fitted_on_top(template, plan, layer, poses) for layer, poses in peaks]
    coarse = groups[0] if len(groups) == 1 else np.concatenate(groups)
    poses, distances = _verified(template, pyramid, plan, octave, coarse)
    retried = around_the_lost(coarse, poses, template.radius, template.top.step)
    points = octave.scoring[-1].points
    if len(retried):
        layer, faintest = peaks[len(peaks) // 2][0], template.top.faintest
        limits = JUDGED_TOLERANCE, COARSE_FIT * plan.min_score, -1.0
        retried, _ = refine(*layer, template.top.points, retried, plan.bounds, faintest, 1, 3, *limits)
        more, more_distances = _verified(template, pyramid, plan, octave, retried)
        poses, distances = np.concatenate((poses, more)), np.concatenate((distances, more_distances))
    poses = _thinned(template, poses, distances, points, -1.0)
    for stage in octave.polishing:
        poses[:, :FIT] = _fitted(pyramid, plan, poses, stage)[0][:, :FIT]
    return poses


def _verified(
    template: Template, pyramid: Pyramid, plan: Plan, octave: Octave, poses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take poses down to the level that gives the score. Return those that pass, and their distances."""
    for stage in octave.verifying:
        poses = _thinned(template, *_fitted(pyramid, plan, poses, stage), stage.points, CLEAR_LEAD)
    *between, last = octave.scoring
    for stage in between:
        poses, _ = _fitted(pyramid, plan, poses, stage)
    return _fitted(pyramid, plan, poses, last, plan.min_score)


def _fitted(
    pyramid: Pyramid, plan: Plan, poses: np.ndarray, stage: Stage, least_score: float = -1.0
) -> tuple[np.ndarray, np.ndarray]:
    level, points, faintest, reach, tolerance, least_fit = stage
    return refine(
        *pyramid.level(level),
        points,
        poses,
        plan.bounds,
        faintest,
        reach,
        3,
        tolerance,
        least_fit,
        least_score,
    )


def _scan(template: Template, pyramid: Pyramid, plan: Plan, scale: float, signs: int) -> Peaks:
    layer = pyramid.shrunk(template.top.step * scale)
    rotations = template.rotations, template.reach, plan.first_rotation, plan.rotations
    least_score = SCAN_SHARE * plan.min_score * template.top_score
    return layer, scan(*layer, *rotations, scale, template.top.faintest, least_score, signs)


def _fitted_on_top(template: Template, plan: Plan, layer: Layer, poses: np.ndarray) -> np.ndarray:
    points, faintest = template.top.points, template.top.faintest
    limits = JUDGED_TOLERANCE, COARSE_FIT * plan.min_score, -1.0
    poses, distances = refine(*layer, points, poses, plan.bounds, faintest, 1, 2, *limits)
    poses = _thinned(template, poses, distances, points, CLEAR_LEAD)
    lowest, highest, smallest, largest = plan.bounds
    loose = lowest, highest, smallest / WHOLE_SCALE, largest * WHOLE_SCALE
    poses, _ = refine(*layer, points, poses, loose, faintest, 2, 2, *limits)
    poses[:, WHOLE] = poses[:, FIT] >= WHOLE_FIT
    return poses


def _thinned(
    template: Template, poses: np.ndarray, distances: np.ndarray, points: np.ndarray, lead: float
) -> np.ndarray:
    if len(poses) < 2:
        return poses
    order = (-poses[:, FIT] if lead > 0 else -poses[:, FIT] - poses[:, SCORE]).argsort()
    return distinct(
        poses, order, distances, points, template.near_edge, template.cell, template.spacing, lead
    )
