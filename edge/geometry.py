"""Oriented boxes, quads and upright cuts. Importing it loads neither NumPy nor OpenCV."""

import math
from typing import TYPE_CHECKING, NamedTuple

from edge.results import Point, Quad

if TYPE_CHECKING:
    import numpy as np


class Box(NamedTuple):
    x: float  # of the centre
    y: float
    length: float  # along the text
    height: float
    angle: float = 0.0  # radians, counter-clockwise on screen

    @classmethod
    def of(cls, quad: Quad) -> Box:
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad
        along_x, along_y = (bx + cx - ax - dx) / 2, (by + cy - ay - dy) / 2
        length = math.hypot(along_x, along_y) or 1.0
        height = math.hypot(cx + dx - ax - bx, cy + dy - ay - by) / 2 or 1.0
        angle = math.atan2(0.0 - along_y, along_x)
        return cls((ax + bx + cx + dx) / 4, (ay + by + cy + dy) / 4, length, height, angle)

    def point(self, along: float, down: float = 0) -> Point:
        """Return the point so many pixels along and below the centre."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos + down * sin, self.y - along * sin + down * cos

    def offset(self, x: float, y: float) -> Point:
        """Return how many pixels along and below the centre a point is."""
        x, y, cos, sin = x - self.x, y - self.y, math.cos(self.angle), math.sin(self.angle)
        return x * cos - y * sin, x * sin + y * cos

    def quad(self) -> Quad:
        along, down = self.length / 2, self.height / 2
        return (
            self.point(-along, -down),
            self.point(along, -down),
            self.point(along, down),
            self.point(-along, down),
        )

    def grown(self, before: float, after: float) -> Box:
        """Return the box with so many pixels more at its start and at its end."""
        return Box(*self.point((after - before) / 2), self.length + before + after, self.height, self.angle)

    def turned_over(self) -> Box:
        return self._replace(angle=math.remainder(self.angle + math.pi, math.tau))

    def distance(self, other: Box) -> float:
        """Return how far apart the centres are, in heights of this box."""
        return math.hypot(other.x - self.x, other.y - self.y) / self.height

    def is_as_tall(self, other: Box, ratio: float) -> bool:
        return 1 / ratio <= other.height / self.height <= ratio

    def shares_a_line(self, other: Box) -> bool:
        """Say whether the two overlap as two texts on one display would."""
        along, down = self.offset(other.x, other.y)
        return abs(down) < 0.6 * self.height and abs(along) < (self.length + other.length) / 2


def cut_to_picture(quad: Quad, size: tuple[int, int]) -> np.ndarray:
    """Return the homography from a cut of `size` to the picture. The quad is its corner pixels."""
    import cv2
    import numpy as np

    right, bottom = max(size[0] - 1, 1), max(size[1] - 1, 1)
    corners = np.array([(0, 0), (right, 0), (right, bottom), (0, bottom), *quad], np.float32)
    return cv2.getPerspectiveTransform(corners[:4], corners[4:])


def upright_cut(picture: np.ndarray, quad: Quad, size: tuple[int, int]) -> np.ndarray:
    """Return a quad of the picture as a (width, height) picture. Beyond its border the edge repeats."""
    import cv2

    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warp = cut_to_picture(quad, size)
    return cv2.warpPerspective(picture, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
