"""The search, from the top of the pyramid to its foot."""

import numpy as np

from edge.errors import InputError
from edge.matching.pyramid import Pyramid
from edge.matching.search import Search
from edge.matching.shapes.overlap import distinct
from edge.matching.shapes.plan import COARSE_FIT, JUDGED_TOLERANCE, Octave, Plan, Stage, plan_search
from edge.matching.shapes.refine import FIT, SCORE, WHOLE, refine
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


def locate(template: Template, pyramid: Pyramid, search: Search) -> np.ndarray:
    """Return the poses of the template's instances, best first."""
    plan = plan_search(template, search)
    if pyramid.grey.size > MAX_PIXELS * (template.top.step * plan.bounds[2]) ** 2:
        raise InputError("the picture is too large for so small a shape; raise the scales or give a region")
    found = [_descend(template, pyramid, plan, octave, SIGNS[search.polarity]) for octave in plan.octaves]
    poses = found[0]
    if len(found) > 1:
        poses = np.concatenate(found)
        everywhere = np.zeros((len(poses), len(template.top.points)), np.float32)
        poses = _thinned(template, poses, everywhere, template.top.points, -1.0)
    return poses[(-poses[:, SCORE]).argsort()[: search.max_matches]] if len(poses) > 1 else poses


def _descend(template: Template, pyramid: Pyramid, plan: Plan, octave: Octave, signs: int) -> np.ndarray:
    def fitted(poses: np.ndarray, stage: Stage, least_score: float = -1.0) -> tuple[np.ndarray, np.ndarray]:
        level, points, faintest, reach, tolerance, least_fit = stage
        layer = pyramid.level(level)
        return refine(
            *layer, points, poses, plan.bounds, faintest, reach, 3, tolerance, least_fit, least_score
        )

    groups = [_candidates(template, pyramid, plan, scale, signs) for scale in octave.scales]
    poses = groups[0] if len(groups) == 1 else np.concatenate(groups)
    for stage in octave.verifying:
        poses = _thinned(template, *fitted(poses, stage), stage.points, CLEAR_LEAD)
    *between, last = octave.scoring
    for stage in between:
        poses, _ = fitted(poses, stage)
    poses = _thinned(template, *fitted(poses, last, plan.min_score), last.points, -1.0)
    for stage in octave.polishing:
        poses[:, :FIT] = fitted(poses, stage)[0][:, :FIT]
    return poses


def _candidates(template: Template, pyramid: Pyramid, plan: Plan, scale: float, signs: int) -> np.ndarray:
    """Scan the top layer for one scale, and return the poses that fit it."""
    points, faintest = template.top.points, template.top.faintest
    layer = pyramid.shrunk(template.top.step * scale)
    rotations = template.rotations, template.reach, plan.first_rotation, plan.rotations
    poses = scan(*layer, *rotations, scale, faintest, SCAN_SHARE * plan.min_score * template.top_score, signs)
    limits = JUDGED_TOLERANCE, COARSE_FIT * plan.min_score, -1.0
    poses = _thinned(
        template, *refine(*layer, points, poses, plan.bounds, faintest, 1, 2, *limits), points, CLEAR_LEAD
    )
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
