"""A target that is known by its edges (Steger, "Occlusion, clutter, and illumination invariant object
recognition", 2002)."""

import cmath
import math
from functools import cache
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
    ) -> ShapeModel:
        """Teach a grey or BGR picture, or a region of it. Edges where the mask is black are left out."""
        grey, mask, region = cut_template(picture, region, mask)
        return cls(name, region, teach(grey, mask))

    @classmethod
    def load(cls, path: str | Path, name: str | None = None) -> ShapeModel:
        def build(arrays: Arrays) -> ShapeModel:
            return cls(name or Path(path).stem, stored_region(arrays["region"]), Template.from_arrays(arrays))

        return load_model(path, cls.KIND, cls.VERSION, build)

    def save(self, path: str | Path) -> None:
        save_model(path, self.KIND, self.VERSION, {"region": self.taught_region} | self.template.as_arrays())

    @property
    def points(self) -> np.ndarray:
        return self.template.outline

    def warm_up(self, search: Search | None = None) -> None:
        compile_kernels()
        self.template.prepare()
        noise = np.random.default_rng(0).integers(0, 255, (480, 640), np.uint8)
        for _ in range(2):  # the allocator keeps large blocks only from their second use on
            self.locate(Pyramid(noise), search or Search(), 0, 0)

    def locate(self, pyramid: Pyramid, search: Search, left: int, top: int) -> list[Match]:
        _, _, width, height = self.taught_region
        centre = complex(width - 1, height - 1) / 2 - complex(*self.template.centroid)
        falling, rising = complex(width, height) / 2, complex(width, -height) / 2  # half of each diagonal
        matches = []
        for x, y, angle, scale, _, _, score, _ in locate(self.template, pyramid, search).tolist():
            turn = cmath.rect(scale, -angle)  # y runs down
            at, a, b = complex(left + x, top + y) + centre * turn, falling * turn, rising * turn
            x, y = at.real, at.imag
            quad = (
                (x - a.real, y - a.imag),
                (x + b.real, y + b.imag),
                (x + a.real, y + a.imag),
                (x - b.real, y - b.imag),
            )
            matches.append(
                Match(self.name, x, y, wrap_angle(math.degrees(angle)), scale, min(score, 1.0), quad)
            )
        return matches


@cache
def compile_kernels() -> None:
    """Compile, or load from the cache, all that teaching and finding a shape needs."""
    square = np.pad(np.full((48, 48), 255, np.uint8), 8)
    ShapeModel.from_picture(square).find(np.tile(square, (2, 2)), scales=(0.9, 1.1))
