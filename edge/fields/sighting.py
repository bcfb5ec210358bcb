"""What one frame shows of a field, and the geometry that the field logic needs of it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from edge.results import Quad, Reading, State

# How the strip beside a number differs from the number's own background, in shares of its contrast.
Side = tuple[float, ...]


class Surround(NamedTuple):
    left: Side
    right: Side
    top: Side
    bottom: Side


@dataclass(frozen=True)
class Sighting:
    """A reading under the field's format, or else the `state` and `reason` for having none."""

    reading: Reading | None = None
    unit: str | None = None
    surround: Surround | None = None
    place: Quad | None = None  # the field's region in this frame
    crop: bytes | None = None  # a JPEG, when the camera keeps crops
    state: State = "unreadable"
    reason: str = "no number can be read"


class Box(NamedTuple):
    """A quad as its middle, its size and the direction of its text."""

    x: float
    y: float
    width: float
    height: float
    along_x: float
    along_y: float

    @classmethod
    def of(cls, quad: Quad) -> Box:
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad
        along_x, along_y = (bx + cx - ax - dx) / 2, (by + cy - ay - dy) / 2
        width = math.hypot(along_x, along_y) or 1.0
        height = math.hypot(cx + dx - ax - bx, cy + dy - ay - by) / 2 or 1.0
        x, y = (ax + bx + cx + dx) / 4, (ay + by + cy + dy) / 4
        return cls(x, y, width, height, along_x / width, along_y / width)

    def offset(self, other: Box) -> tuple[float, float]:
        """Return how far the other's middle is along the text and down from it, in heights of this box."""
        x, y = (other.x - self.x) / self.height, (other.y - self.y) / self.height
        return x * self.along_x + y * self.along_y, y * self.along_x - x * self.along_y

    def distance(self, other: Box) -> float:
        return math.hypot(*self.offset(other))

    def is_as_tall(self, other: Box, ratio: float) -> bool:
        return 1 / ratio <= other.height / self.height <= ratio

    def shares_a_line(self, other: Box) -> bool:
        """Say whether the two overlap as two texts on one display would."""
        along, down = self.offset(other)
        return abs(down) < 0.6 and abs(along) * self.height < (self.width + other.width) / 2
