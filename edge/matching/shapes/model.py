"""A target that is known by its edges (Steger, "Occlusion, clutter, and illumination invariant object
recognition", 2002)."""

import math
from pathlib import Path

import numpy as np

from edge.matching.pyramid import Pyramid
from edge.matching.search import Search
from edge.matching.shapes.locate import locate
from edge.matching.shapes.teach import teach
from edge.matching.shapes.template import Template
from edge.matching.taught import Target, cut_template, stored_region
from edge.modelfile import Arrays, load_model, save_model
from edge.results import Match, Region, wrap_angle


class ShapeModel(Target):
    """Finds a rigid shape at any angle, to a small fraction of a pixel, whatever the lighting.

    >>> model = ShapeModel.from_picture(part)
    >>> for match in model.find(picture, scales=(0.8, 1.2)):
    ...     print(match.x, match.y, match.angle)
    """

    KIND = "shape"
    VERSION = 1

    def __init__(self, name: str, taught_region: Region, template: Template) -> None:
        super().__init__(name, taught_region)
        self.template = template

    @classmethod
    def from_picture(
        cls,
        picture: np.ndarray,
        region: Region | None = None,
        mask: np.ndarray | None = None,
        name: str = "shape",
    ) -> "ShapeModel":
        """Teach a grey or BGR picture, or a region of it. Edges where the mask is black are left out."""
        grey, mask, region = cut_template(picture, region, mask)
        return cls(name, region, teach(grey, mask))

    @classmethod
    def load(cls, path: str | Path, name: str | None = None) -> "ShapeModel":
        def build(arrays: Arrays) -> "ShapeModel":
            return cls(name or Path(path).stem, stored_region(arrays["region"]), Template.from_arrays(arrays))

        return load_model(path, cls.KIND, cls.VERSION, build)

    def save(self, path: str | Path) -> None:
        save_model(path, self.KIND, self.VERSION, {"region": self.taught_region} | self.template.as_arrays())

    @property
    def points(self) -> np.ndarray:
        return self.template.outline

    def warm_up(self) -> None:
        self.find(np.zeros((64, 64), np.uint8))

    def locate(self, pyramid: Pyramid, search: Search, left: int, top: int) -> list[Match]:
        poses = locate(self.template, pyramid, search).tolist()
        matches = [
            self._match(left + x, top + y, angle, scale, score) for x, y, angle, scale, _, _, score in poses
        ]
        return sorted(matches, key=lambda match: -match.score)

    def _match(self, x: float, y: float, angle: float, scale: float, score: float) -> Match:
        """Describe the pose whose centroid lies at x, y."""
        _, _, width, height = self.taught_region
        centroid = complex(*self.template.centroid)
        turn = complex(math.cos(angle), -math.sin(angle)) * scale

        def land(column: float, row: float) -> tuple[float, float]:
            offset = (complex(column, row) - centroid) * turn
            return x + offset.real, y + offset.imag

        right, bottom = width - 0.5, height - 0.5
        quad = land(-0.5, -0.5), land(right, -0.5), land(right, bottom), land(-0.5, bottom)
        centre = land((width - 1) / 2, (height - 1) / 2)
        return Match(self.name, *centre, wrap_angle(math.degrees(angle)), scale, min(score, 1.0), quad)
