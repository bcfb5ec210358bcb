"""A taught shape's data, and its form in a model file."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from edge.matching.shapes.scan import GROUP
from edge.modelfile import Arrays, expect

ROUND = 0  # the `symmetry` of a shape that looks the same at every angle
FAINT_SHARE = 0.04  # of the taught contrast; a part in deep shadow keeps about this much
MAX_TOP_POINTS = 64
MAX_TOP_RADIUS = 100  # pixels on the top layer; the rotations are stored as int8


class Edges(NamedTuple):
    """The edges on one layer."""

    points: np.ndarray  # (n, 4) x, y from the centroid and the unit gradient; any first few are spread out
    step: float  # template pixels to a pixel of the layer
    contrast: float  # their median gradient, in grey levels to a pixel of the layer

    @property
    def faintest(self) -> float:
        """The gradient below which a picture counts as flat."""
        return max(FAINT_SHARE * self.contrast, 0.5)


@dataclass(frozen=True, eq=False)
class Template:
    outline: np.ndarray  # (n, 2) edge points in the template's pixels, dense enough to draw
    centroid: tuple[float, float]
    levels: tuple[Edges, ...]  # finest first, each with twice the step of the one before
    judged: int  # the place in `levels` where a match is told from a look-alike
    scored: int  # and where it gets its score
    top: Edges
    rotations: np.ndarray  # (angles, points, 3) int8 dx, dy and direction of `top`, evenly over the circle
    top_score: float  # what a whole part scores on the top layer when it falls between the grid's poses
    symmetry: int  # how many times it repeats in a full turn, or ROUND

    @cached_property
    def radius(self) -> float:
        return float(np.hypot(*(self.outline - self.centroid).T).max())

    @cached_property
    def reach(self) -> int:
        return reach(self.rotations)

    @cached_property
    def spacing(self) -> float:
        """Two poses whose centroids are closer than this are one part."""
        return 0.2 * thickness(self.outline)

    @cached_property
    def cell(self) -> float:
        return self.levels[self.judged].step

    @cached_property
    def near_edge(self) -> np.ndarray:
        """A square map around the centroid, in pixels of size `cell`, of where there are edges."""
        side = 2 * math.ceil(self.radius / self.cell) + 6
        columns, rows = ((self.outline - self.centroid) / self.cell + side / 2).astype(int).T
        drawn = np.zeros((side, side), np.uint8)
        drawn[rows, columns] = 1
        return cv2.dilate(drawn, np.ones((3, 3), np.uint8))

    def prepare(self) -> None:
        """Work out now what the first crowded picture would otherwise wait for."""
        _ = self.near_edge, self.spacing

    def as_arrays(self) -> dict[str, Any]:
        layers = (*self.levels, self.top)
        return {
            "outline": self.outline,
            "centroid": self.centroid,
            "steps": [edges.step for edges in layers],
            "contrasts": [edges.contrast for edges in layers],
            **{f"points{place}": edges.points for place, edges in enumerate(layers)},
            "judged": self.judged,
            "scored": self.scored,
            "rotations": self.rotations,
            "top_score": self.top_score,
            "symmetry": self.symmetry,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Template:
        """Check all that the kernels rely on, since they do not check their indices."""
        steps = expect(arrays["steps"], np.float64, None).tolist()
        contrasts = expect(arrays["contrasts"], np.float64, len(steps)).tolist()
        *levels, top = (
            Edges(expect(arrays[f"points{place}"], np.float32, None, 4), step, contrasts[place])
            for place, step in enumerate(steps)
        )
        x, y = expect(arrays["centroid"], np.float64, 2).tolist()
        template = cls(
            expect(arrays["outline"], np.float32, None, 2),
            (x, y),
            tuple(levels),
            int(arrays["judged"]),
            int(arrays["scored"]),
            top,
            expect(arrays["rotations"], np.int8, None, None, 3),
            float(arrays["top_score"]),
            int(arrays["symmetry"]),
        )
        angles, count, _ = template.rotations.shape
        if not (
            0 <= template.scored <= template.judged < len(levels)
            and all(len(edges.points) and 1 <= edges.step <= 4096 for edges in (*levels, top))
            and 0 < angles <= 2 * math.pi * MAX_TOP_RADIUS
            and count in range(GROUP, MAX_TOP_POINTS + 1, GROUP)
            and template.reach <= MAX_TOP_RADIUS
            and 0 < template.radius <= 1024 * template.cell
            and 0 < template.top_score <= 1
            and template.symmetry >= 0
        ):
            raise ValueError("impossible shape")
        return template


def reach(rotations: np.ndarray) -> int:
    """Return the largest offset among the rotations."""
    return max(int(np.abs(rotations[..., :2].astype(int)).max()), 1)


def thickness(outline: np.ndarray) -> float:
    """Return the width of the narrowest box that holds these points."""
    return float(min(cv2.minAreaRect(outline)[1]))
