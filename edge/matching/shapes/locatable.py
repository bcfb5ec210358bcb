"""Refuses a template whose place could not be told: it would match in many places, or slide."""

import numpy as np

from edge.errors import InputError
from edge.matching.shapes.records import POSE
from edge.matching.shapes.sample import Sample
from edge.matching.shapes.template import Edges

# Of 28 photographed floors, the grain of nearly all was fainter than this, in grey levels a pixel.
FAINT = 10.0
# Shares of the gradients' energy that lie along the way in which most edges run.
ONE_WAY, MOSTLY_ONE_WAY = 0.01, 0.22
SLIDE, SLIDING_FIT = 5, 0.4  # so many pixels along its grain, a texture still has this share of its edges
STREAKS = 5  # side by side; a slender part has two or four
MANY_MATCHES, VAGUE_SCORE, VAGUE_SHARE = 5, 0.75, 0.75
REMEDY = "choose a region with a logo, a corner or a printed mark"


def check_edges(sample: Sample, edges: Edges) -> None:
    """`edges` are all of a layer's, in the template's pixels."""
    across, grain = _grain(edges)
    if across < ONE_WAY:
        raise InputError(
            "the template has no usable edges: they all run one way, so it could slide along them;"
            " choose a region with a corner or a curve"
        )
    length = np.ptp(edges.points[:, :2] @ grain) / edges.step
    if edges.contrast < FAINT and across < MOSTLY_ONE_WAY and len(edges.points) > STREAKS * length:
        poses = np.zeros(2, POSE)
        poses["x"], poses["y"] = np.outer(grain, (-1, 1)) * SLIDE * edges.step
        poses["scale"] = poses["sign"] = 1
        distances = sample.distances(edges.step, edges.points, poses, edges.faintest)
        if (np.abs(distances) < 1).mean() > SLIDING_FIT:
            raise InputError(
                f"the region cannot be located: it has only faint streaks, as bare wood has, and"
                f" slides along them; {REMEDY}"
            )


def is_weak(edges: Edges) -> bool:
    """Say whether a shape could well match a bare surface, so that its matches are worth counting."""
    return edges.contrast < FAINT or _grain(edges)[0] < MOSTLY_ONE_WAY


def check_matches(scores: list[float]) -> None:
    """Take a weak shape's scores in its own picture. Other parts of its kind would score high there."""
    vague = sum(score < VAGUE_SCORE for score in scores)
    if vague >= max(MANY_MATCHES, VAGUE_SHARE * len(scores)):
        raise InputError(
            f"the region cannot be located: it is so plain that {vague} other places in its own picture"
            f" resemble it; {REMEDY}"
        )


def _grain(edges: Edges) -> tuple[float, np.ndarray]:
    """Return how much of the edges lies across the way in which most of them run, and that way."""
    normals = edges.points[:, 2:4]
    shares, ways = np.linalg.eigh(normals.T @ normals / len(normals))
    return float(shares[0]), ways[:, 0]
