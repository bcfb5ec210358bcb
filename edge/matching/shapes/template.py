"""A taught shape's data, and its form in a model file."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np

from edge.matching.shapes.descend import CORNER_PROBES
from edge.matching.shapes.records import (
    EDGE_MAP_SIDE,
    MOST_LEVELS,
    MOST_POINTS,
    MOST_ROTATIONS,
    MOST_TURNS,
    POINT_COLUMNS,
    TOP_POINTS,
)
from edge.matching.shapes.scan import GROUP
from edge.modelfile import Arrays, expect

ROUND = 0  # the `symmetry` of a shape that looks the same at every angle
FAINT_SHARE = 0.04  # of the taught contrast; a part in deep shadow keeps about this much
MAX_TOP_RADIUS = 100  # pixels on the top layer; the rotations are stored as int8


class Edges(NamedTuple):
    """The edges on one layer."""

    points: np.ndarray  # (n, POINT_COLUMNS); any first few are spread out
    step: float  # template pixels to a pixel of the layer
    contrast: float  # their median gradient, in grey levels to a pixel of the layer

    @property
    def faintest(self) -> float:
        """The gradient below which a picture counts as flat."""
        return max(FAINT_SHARE * self.contrast, 0.5)


class Marks(NamedTuple):
    """What tells a nearly symmetric shape's true angle from the others."""

    edges: Edges
    turns: np.ndarray  # radians about the axis at which all else fits, within one period; the first is 0
    lead: float  # by which the marks fit better at the true angle than at any other
    spacing: float  # of the turns, where the shape is round; else 0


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
    axis: tuple[float, float] = (0.0, 0.0)  # of its symmetry, or near-symmetry, from the centroid
    marks: Marks | None = None
    corners: np.ndarray = field(default_factory=lambda: np.empty((0, POINT_COLUMNS), np.float32))  # probes

    @cached_property
    def radius(self) -> float:
        return float(np.hypot(*(self.outline - self.centroid).T).max())

    @cached_property
    def reach(self) -> int:
        return reach(self.rotations)

    @cached_property
    def cell(self) -> float:
        return max(self.levels[self.judged].step, self.radius / (EDGE_MAP_SIDE // 2 - 4))

    @cached_property
    def near_edge(self) -> np.ndarray:
        """A square map around the centroid, in pixels of size `cell`, of where there are edges."""
        side = EDGE_MAP_SIDE
        columns, rows = ((self.outline - self.centroid) / self.cell + side / 2).astype(int).T
        drawn = np.zeros((side, side), np.uint8)
        drawn[rows, columns] = 1
        return cv2.dilate(drawn, np.ones((3, 3), np.uint8))

    @cached_property
    def with_marks(self) -> Edges:
        """The marks, and as many other points as hold the rest of the pose."""
        assert self.marks
        edges = self.marks.edges
        others = next(level for level in self.levels if level.step == edges.step).points[: 2 * TOP_POINTS]
        return edges._replace(points=np.concatenate((edges.points, others))[:MOST_POINTS])

    def as_arrays(self) -> dict[str, Any]:
        layers = (*self.levels, self.top)
        arrays = {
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
            "axis": self.axis,
            "corners": self.corners,
        }
        if self.marks:
            (points, step, contrast), turns, lead, spacing = self.marks
            arrays |= {"marks": points, "turns": turns, "marks_figures": (step, contrast, lead, spacing)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Template:
        """Check all that the kernels rely on, since they do not check their indices."""
        steps = expect(arrays["steps"], np.float64, None).tolist()
        contrasts = expect(arrays["contrasts"], np.float64, len(steps)).tolist()
        *levels, top = (
            Edges(_stored_points(arrays[f"points{place}"]), step, contrasts[place])
            for place, step in enumerate(steps)
        )
        x, y = expect(arrays["centroid"], np.float64, 2).tolist()
        axis_x, axis_y = expect(arrays.get("axis", np.zeros(2)), np.float64, 2).tolist()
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
            (axis_x, axis_y),
            _stored_marks(arrays, levels) if "marks" in arrays else None,
            _stored_points(arrays.get("corners", top.points[:0])),
        )
        angles, count, _ = template.rotations.shape
        if not (
            0 <= template.scored <= template.judged < len(levels) <= MOST_LEVELS
            and all(len(edges.points) and 1 <= edges.step <= 4096 for edges in (*levels, top))
            and all(coarser.step == 2 * finer.step for finer, coarser in pairwise(levels))
            and 0 < angles <= MOST_ROTATIONS
            and count in range(GROUP, min(TOP_POINTS, len(top.points)) + 1, GROUP)
            and template.reach <= MAX_TOP_RADIUS
            and 0 < template.radius <= 1024 * levels[template.judged].step
            and 0 < template.top_score <= 1
            and 0 <= template.symmetry <= 360
            and len(template.corners) % CORNER_PROBES == 0
            and not (template.marks and template.symmetry == ROUND)
        ):
            raise ValueError("impossible shape")
        return template


def _stored_points(array: np.ndarray) -> np.ndarray:
    """Points that are stored without their last column all have a sign."""
    points = expect(array, np.float32, None, None)
    if points.shape[1] == POINT_COLUMNS - 1:
        points = np.pad(points, ((0, 0), (0, 1)), constant_values=1)
    if len(points) > MOST_POINTS or np.abs(points).max(initial=0) > 1e5:
        raise ValueError("impossible points")
    return expect(points, np.float32, None, POINT_COLUMNS)


def _stored_marks(arrays: Arrays, levels: list[Edges]) -> Marks:
    step, contrast, lead, spacing = expect(arrays["marks_figures"], np.float64, 4).tolist()
    points, turns = _stored_points(arrays["marks"]), expect(arrays["turns"], np.float64, None)
    if not (len(points) and 0 < len(turns) <= MOST_TURNS and any(edges.step == step for edges in levels)):
        raise ValueError("impossible marks")
    return Marks(Edges(points, step, contrast), turns, lead, spacing)


def reach(rotations: np.ndarray) -> int:
    """Return the largest offset among the rotations."""
    return max(int(np.abs(rotations[..., :2].astype(int)).max()), 1)


def thickness(outline: np.ndarray) -> float:
    """Return the width of the narrowest box that holds these points."""
    return float(min(cv2.minAreaRect(outline)[1]))
