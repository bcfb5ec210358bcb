"""Turns a template picture into edges on each level, a top layer that suits it, and its rotations."""

import math
from dataclasses import replace

import cv2
import numpy as np

from edge.errors import InputError
from edge.matching.pyramid import Layer, Pyramid
from edge.matching.shapes.edges import edge_points, noise_level, spread_out
from edge.matching.shapes.refine import ANGLE, FIT, POSE_COLUMNS, SCALE, SIGN, X, Y, refine
from edge.matching.shapes.scan import DIRECTIONS, GROUP, scan
from edge.matching.shapes.template import MAX_TOP_RADIUS, ROUND, Edges, Template, reach, thickness

FEWEST_POINTS = 16
LEVEL_POINTS = 384  # more than this hardly improves a pose
OUTLINE_POINTS = 4000
BORDER = 1  # pixels; the gradient on the template's rim depends on what lies outside it
MASK_GROWTH = 2  # pixels, so that a mask drawn along the part's outline keeps that outline
JUDGED_RADIUS = 48  # a match is verified on the finest level where the shape's radius is at most this
TOP_RADII = (8, 9.5, 11, 13, 16, 20, 26, 36, 50, 70, MAX_TOP_RADIUS - 2)  # tried in turn; cost is their cube
NEAR_A_LEVEL = 0.1  # octaves; so near a level of the pyramid, that level saves resampling the picture
TOP_THICKNESS = 5  # pixels that a slender shape must keep across
TOP_POINTS = 32
STEADY_SCORE = 0.75
ANGLE_STEP = 1.6  # pixels that the outermost point moves from one rotation to the next
SYMMETRIC_FIT = 0.95
HIGHEST_SYMMETRY = 36


def teach(grey: np.ndarray, mask: np.ndarray | None) -> Template:
    usable = np.zeros_like(grey)
    usable[BORDER:-BORDER, BORDER:-BORDER] = 255
    if mask is not None:
        usable &= cv2.dilate(mask, np.ones((2 * MASK_GROWTH + 1,) * 2, np.uint8))
    pyramid, noise = Pyramid(grey), noise_level(grey)

    def edges_of(layer: Layer) -> Edges:
        points, contrast = edge_points(layer, usable, noise)
        return Edges(points, layer.step, contrast)

    levels = [edges_of(pyramid.level(n)) for n in range(max(int(math.log2(max(grey.shape) / 12)), 0) + 1)]
    while levels and len(levels[0].points) < FEWEST_POINTS:  # a soft or noisy edge shows on a coarser level
        del levels[0]
    if not levels:
        raise InputError(
            "the template has no usable edges; choose a sharper region with more contrast,"
            " and leave a margin around the shape"
        )
    levels = levels[: next((n for n, edges in enumerate(levels) if len(edges.points) < GROUP), None)]
    radii = [_radius(edges.points[:, :2] - edges.points[:, :2].mean(axis=0)) / edges.step for edges in levels]
    judge = next((n for n, radius in enumerate(radii) if radius <= JUDGED_RADIUS), len(levels) - 1)
    judged = levels[judge].points
    _check_two_directions(judged)
    centroid = judged[:, :2].mean(axis=0)

    def centred(edges: Edges, count: int) -> Edges:
        points = spread_out(edges.points, count, edges.step)
        points[:, :2] -= centroid
        return edges._replace(points=points)

    drawable = next((edges for edges in levels if len(edges.points) <= OUTLINE_POINTS), levels[-1])
    outline = np.ascontiguousarray(
        (drawable if drawable.step <= levels[judge].step else levels[judge]).points[:, :2]
    )
    radius, across = _radius(judged[:, :2] - centroid), thickness(outline)
    tried = []
    for top_radius in TOP_RADII:
        step = max(radius / top_radius, 1.0)
        if abs(math.log2(step) - round(math.log2(step))) < NEAR_A_LEVEL:
            step = 2.0 ** round(math.log2(step))
        last = step == 1 or top_radius == TOP_RADII[-1]
        if across / step < TOP_THICKNESS and not last:
            continue
        top = edges_of(pyramid.shrunk(step))
        top = top._replace(
            points=top.points[np.hypot(*(top.points[:, :2] - centroid).T) < MAX_TOP_RADIUS * top.step]
        )
        if len(top.points) >= (GROUP if last else FEWEST_POINTS):
            top = centred(top, TOP_POINTS)
            rotations = _rotations(top)
            tried.append((_steadiness(pyramid, centroid, top, rotations), top, rotations))
            if tried[-1][0] >= STEADY_SCORE or len(tried) == 5:
                break
        if last:
            break
    if not tried:
        raise InputError(
            "the template's edges are too fine for its size; choose a smaller region around them"
        )
    top_score, top, rotations = max(tried, key=lambda attempt: attempt[0])
    template = Template(
        outline,
        (float(centroid[0]), float(centroid[1])),
        tuple(centred(edges, LEVEL_POINTS) for edges in levels),
        judge,
        next((n for n, radius in enumerate(radii) if radius <= 128), judge),
        top,
        rotations,
        max(top_score, 0.3),
        symmetry=1,
    )
    return replace(template, symmetry=_symmetry(pyramid, template))


def _radius(offsets: np.ndarray) -> float:
    return float(np.hypot(offsets[:, 0], offsets[:, 1]).max())


def _check_two_directions(points: np.ndarray) -> None:
    weakest, strongest = np.linalg.eigvalsh(points[:, 2:].T @ points[:, 2:])
    if weakest < 0.01 * strongest:
        raise InputError(
            "the template has no usable edges: they all run one way, so it could slide along them;"
            " choose a region with a corner or a curve"
        )


def _rotations(top: Edges) -> np.ndarray:
    points = top.points[: len(top.points) // GROUP * GROUP]
    angles = max(4 * math.ceil(2 * math.pi * _radius(points) / top.step / ANGLE_STEP / 4), 24)
    # With y down, a counter-clockwise turn on screen is a negative one in the complex plane.
    turns = np.exp(-2j * np.pi * np.arange(angles) / angles)[:, None]
    places = (points[:, 0] + 1j * points[:, 1]) / top.step * turns
    directions = np.rint(np.angle((points[:, 2] + 1j * points[:, 3]) * turns) / (2 * np.pi) * DIRECTIONS)
    return np.rint(np.stack([places.real, places.imag, directions % DIRECTIONS], axis=2)).astype(np.int8)


def _steadiness(pyramid: Pyramid, centroid: np.ndarray, top: Edges, rotations: np.ndarray) -> float:
    """Return the top layer's mean score for the template itself, at poses between those of the grid."""
    # A source with 4 to 8 pixels to each of the top layer's is as good as the full one, and much quicker.
    source, step, origin = pyramid.level(max(int(math.log2(top.step)) - 2, 0))
    middle = int(np.abs(rotations[..., :2]).max()) + 4
    side = math.ceil((2 * middle + 1) * top.step / step)
    scores = []
    for trial, (dx, dy) in enumerate([(0.5, 0.5), (0.0, 0.5), (0.3, 0.2), (0.5, 0.1)]):
        index = trial * len(rotations) // 7
        centre = (centroid - origin) / step
        warp = cv2.getRotationMatrix2D(centre.tolist(), (index + 0.4) * 360 / len(rotations), 1)
        warp[:, 2] += (np.array([middle + dx, middle + dy]) + 0.5) * top.step / step - 0.5 - centre
        turned = cv2.warpAffine(source, warp, (side, side), borderMode=cv2.BORDER_REPLICATE)
        pixels = Pyramid(turned).shrunk(top.step / step).pixels
        poses = scan(pixels, 1.0, 0.0, rotations, reach(rotations), index, 2, 1.0, top.faintest, 0.2, 1)
        scores.append(poses[np.hypot(*(poses[:, :2] - middle).T) < 2.5, FIT].max(initial=0))
    return float(np.mean(scores))


def _symmetry(pyramid: Pyramid, template: Template) -> int:
    """Return the highest order of rotation at which the template fits its own picture."""
    edges = template.levels[template.scored]
    layer = pyramid.level(round(math.log2(edges.step)))

    def fits(angle: float) -> bool:
        pose = np.zeros((1, POSE_COLUMNS))
        pose[0, [X, Y, ANGLE, SCALE, SIGN]] = *template.centroid, angle, 1, 1
        bounds = (angle, angle, 1.0, 1.0)
        kept, _ = refine(*layer, edges.points, pose, bounds, edges.faintest, 2, 3, 1.0, SYMMETRIC_FIT, -1.0)
        return bool((kept[:, FIT] >= SYMMETRIC_FIT).any())

    # A small turn fits almost any small shape, so the one nearest to a half turn must fit too.
    every = range(2, HIGHEST_SYMMETRY + 1)
    orders = [n for n in every if fits(math.tau / n) and fits(math.tau * (n // 2) / n)]
    if len(orders) == HIGHEST_SYMMETRY - 1:
        return ROUND
    return max(n for n in (1, *orders) if all(d in orders for d in range(2, n) if n % d == 0))
