"""The search from the top of the pyramid to its foot."""

import math

import numpy as np

from edge.matching.pyramid import Pyramid
from edge.matching.search import MAX_MATCHES, Search
from edge.matching.shapes.overlap import distinct
from edge.matching.shapes.refine import ANGLE, FIT, POSE_COLUMNS, SCALE, SCORE, SIGN, refine
from edge.matching.shapes.scan import scan
from edge.matching.shapes.template import ROUND, Edges, Template

FULL_TURN = 2 * math.pi
DEFAULT_MIN_SCORE = 0.55
SCAN_SHARE = 0.95
COARSE_FIT = 0.8
JUDGED_FIT = 0.9
JUDGED_TOLERANCE = 0.8
LEVEL_POINTS = 48
JUDGED_POINTS = 128
SCALE_STEP = 1.4
FAINT_SHARE = 0.04
TRACE = None

Bounds = tuple[float, float, float, float]


def least_gradient(edges: Edges) -> float:
    return max(FAINT_SHARE * edges.contrast, 0.5)


def locate(template: Template, pyramid: Pyramid, search: Search) -> np.ndarray:
    min_score = search.min_score or DEFAULT_MIN_SCORE
    bounds, chosen = _angles(template, search)
    top = template.top
    angles = chosen * (FULL_TURN / len(template.rotations))
    chosen = chosen % len(template.rotations)
    octaves: dict[int, list[np.ndarray]] = {}
    for scale in _scales(template, search):
        layer = pyramid.shrunk(top.step * scale)
        peaks = scan(
            layer.pixels,
            template.rotations,
            chosen,
            least_gradient(top),
            min_score * template.top_score * SCAN_SHARE,
            2 if search.polarity == "either" else 1,
            search.polarity == "local",
        )
        poses = np.zeros((len(peaks), POSE_COLUMNS))
        poses[:, :2] = peaks[:, :2] * layer.step + layer.origin
        poses[:, ANGLE] = angles[peaks[:, 2].astype(int)]
        poses[:, SCALE] = scale
        poses[:, SIGN] = 0 if search.polarity == "local" else peaks[:, 3]
        poses[:, FIT] = peaks[:, 4] / template.top_score
        if TRACE is not None:
            TRACE.append(("scan", poses))
        poses, _ = refine(
            *layer, top.points, poses, bounds, 1, 1, least_gradient(top), 0.8, min_score * COARSE_FIT, False
        )
        if TRACE is not None:
            TRACE.append(("top", poses))
        octaves.setdefault(round(math.log2(scale)), []).append(poses)
    judged = template.levels[template.judge]
    found, fits = [], []
    for octave, groups in octaves.items():
        poses = np.concatenate(groups)
        for edges in template.levels[: template.judge : -1]:
            if edges.step < top.step / 1.3:
                layer = pyramid.level(max(round(math.log2(edges.step)) + octave, 0))
                poses, _ = refine(
                    *layer,
                    edges.points[:LEVEL_POINTS],
                    poses,
                    bounds,
                    2,
                    1,
                    least_gradient(edges),
                    0.9,
                    min_score * COARSE_FIT,
                    False,
                )
                if TRACE is not None:
                    TRACE.append((f"s{edges.step:g}", poses))
        layer = pyramid.level(max(round(math.log2(judged.step)) + octave, 0))
        poses, fitting = refine(
            *layer,
            judged.points[:JUDGED_POINTS],
            poses,
            bounds,
            2,
            2,
            least_gradient(judged),
            JUDGED_TOLERANCE,
            min_score * JUDGED_FIT,
            False,
        )
        if TRACE is not None:
            TRACE.append(("judge", poses))
        found.append(poses)
        fits.append(fitting)
    poses, fitting = np.concatenate(found), np.concatenate(fits)
    order = np.argsort(-poses[:, SCORE] - poses[:, FIT])
    order = order[poses[order, SCORE] >= min_score]
    poses = poses[order]
    poses = poses[
        distinct(
            poses,
            fitting[order],
            judged.points[:JUDGED_POINTS],
            template.near_edge,
            judged.step,
            0.2 * template.thickness,
            search.max_matches or MAX_MATCHES,
        )
    ]
    for pose in poses:
        octave = round(math.log2(pose[SCALE]))
        for place in range(template.judge - 1, -1, -1) if template.judge else [0]:
            edges = template.levels[place]
            layer = pyramid.level(max(round(math.log2(edges.step)) + octave, 0))
            better, _ = refine(
                *layer,
                edges.points[: None if place == 0 else JUDGED_POINTS],
                pose[None],
                bounds,
                1,
                1,
                least_gradient(edges),
                1.0,
                0.5 * pose[FIT],
                place == 0,
            )
            if len(better):
                pose[:SIGN] = better[0, :SIGN]
    return poses


def _angles(template: Template, search: Search) -> tuple[Bounds, np.ndarray]:
    low, high = map(math.radians, search.angles)
    whole = high - low >= FULL_TURN - 1e-9
    first, last = (-math.pi, math.pi) if whole else (low, high)
    period = 0.0 if template.symmetry == ROUND else FULL_TURN / template.symmetry
    if last - first > period:
        first = min(max(-period / 2, first), last - period)
        last = first + period
    if template.symmetry == ROUND:
        low = high = first
    elif whole:
        low, high = -math.inf, math.inf
    step = FULL_TURN / len(template.rotations)
    chosen = np.arange(round(first / step), round(last / step) + 1)[: len(template.rotations)]
    smallest, largest = search.scales or (1, 1)
    return (low, high, float(smallest), float(largest)), chosen


def _scales(template: Template, search: Search) -> list[float]:
    smallest, largest = search.scales or (1, 1)
    count = max(math.ceil(math.log(largest / smallest) * template.radius / template.top.step / SCALE_STEP), 1)
    return [smallest * (largest / smallest) ** ((n + 0.5) / count) for n in range(count)]
