"""Probes that tell whether an outline turns where the template's does, or runs straight on."""

import numpy as np

from edge.matching.shapes.records import POSE, new
from edge.matching.shapes.sample import Sample
from edge.matching.shapes.template import Edges

# Pixels along the edge, from its last point before the corner.
STRAIGHT = (-9, -6, -3, 0)  # the edge must be straight for so long
LEADING, ENDED, BEYOND = (-3, 0), 3, (5, 7, 9)
FOLLOWING = (3, 5, 7)  # from the corner, along the next edge
NEXT_EDGE_COSINE = 0.75
APART, MOST_CORNERS = 5, 24
MOST_TRIED = 2000
PLAIN_LINES, PLAIN_SHARE = 8, 0.75  # a shape is plain if so few straight lines hold so much of its edges


def is_plain(edges: Edges) -> bool:
    """Say whether a few straight edges of other things could pass for these spread-out points."""
    places, normals = edges.points[:128, :2] / edges.step, edges.points[:128, 2:4]
    off_line = np.abs(normals @ places.T - (normals * places).sum(axis=1, keepdims=True))
    in_line, left = (off_line < 1.5) & (normals @ normals.T > 0.98), np.ones(len(places), bool)
    for _ in range(PLAIN_LINES):
        left &= ~in_line[(in_line & left).sum(axis=1).argmax()]
    return bool(left.mean() <= 1 - PLAIN_SHARE)


def corner_probes(sample: Sample, edges: Edges) -> np.ndarray:
    """Return the probes of one corner after another, as points in the template's pixels."""
    points = edges.points[:: len(edges.points) // MOST_TRIED + 1]
    both_ways = np.concatenate((points, points))
    tangents = np.concatenate((points[:, [3, 2]] * (1, -1), points[:, [3, 2]] * (-1, 1))) * edges.step
    as_taught = np.array([new(POSE, scale=1, sign=1)])

    def shifted(ends: np.ndarray, shifts: tuple[int, ...]) -> np.ndarray:
        moved = np.repeat(both_ways[ends, None], len(shifts), axis=1)
        moved[..., :2] += tangents[ends, None] * np.array(shifts)[:, None]
        return moved.reshape(-1, points.shape[1])

    def gaps(ends: np.ndarray, shifts: tuple[int, ...]) -> np.ndarray:
        distances = sample.distances(edges.step, shifted(ends, shifts), as_taught, edges.faintest)
        return np.abs(distances).reshape(len(ends), len(shifts))

    ends = np.arange(len(both_ways))
    ends = ends[(gaps(ends, (ENDED,)) > 1).all(axis=1)]
    ends = ends[(gaps(ends, BEYOND) > 1.5).all(axis=1)]
    ends = ends[(gaps(ends, STRAIGHT) < 0.5).all(axis=1)]
    lengths = (gaps(ends, tuple(range(-12, -60, -6))) < 1).cumprod(axis=1).sum(axis=1)
    probes: list[np.ndarray] = []
    taken: list[int] = []
    for end in ends[np.argsort(-lengths, kind="stable")].tolist():
        near = np.hypot(*(both_ways[taken, :2] - both_ways[end, :2]).T) < APART * edges.step
        if (near & (tangents[taken] @ tangents[end] > 0.5 * edges.step**2)).any():
            continue
        apart = np.hypot(*(points[:, :2] - both_ways[end, :2] - 2 * tangents[end]).T) / edges.step
        apart[np.abs(points[:, 2:4] @ both_ways[end, 2:4]) > NEXT_EDGE_COSINE] = np.inf
        misses = np.abs(apart - np.array(FOLLOWING)[:, None])
        if misses.min(axis=1).max() < 1.5:
            taken.append(end)
            probes += shifted(np.array([end]), LEADING + BEYOND), points[misses.argmin(axis=1)]
            if len(taken) == MOST_CORNERS:
                break
    return np.concatenate([points[:0], *probes])
