"""A band of the picture, cut so that the digits of a fixed camera stand upright in it, at one size."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from edge.digits.lines.levels import MOST_MERGED, Levels
from edge.results import Point

NEAR_WHITE = 20  # grey levels; they keep the noise on white paper from being stretched


class Camera(NamedTuple):
    """How a fixed camera sees a display."""

    scale: float  # picture pixels for each of a band's
    angle: float
    slant: float
    colour: np.ndarray  # the mix of blue, green and red in which the digits are light
    stroke: int  # px in a band; anything wider is ground
    headroom: float  # of their ground
    strength: float  # of their edges

    @property
    def axes(self) -> np.ndarray:
        """The matrix that takes a band's coordinates, in which digits stand upright, to the picture's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.scale * np.array([[cos, sin - self.slant * cos], [-sin, cos + self.slant * sin]])

    def to_band(self, points: np.ndarray | Point) -> np.ndarray:
        (a, b), (c, d) = self.axes.tolist()
        return np.asarray(points) @ (np.array([[d, -c], [-b, a]]) / (a * d - b * c))

    def band(self, levels: Levels, corner: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Return the float32 ink of a (width, height) part of the band's plane."""
        step = next((step for step in levels if self.scale <= MOST_MERGED * step), None) or max(levels)
        axes = self.axes
        warp = np.column_stack((axes, axes @ corner + 0.5 - step / 2)) / step
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        part = cv2.warpAffine(levels[step], warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        shades: np.ndarray = part.astype(np.float32)
        shades = shades * self.colour.sum() if part.ndim == 2 else cv2.transform(shades, self.colour[None])
        return ink_of(shades, self.colour, self.stroke, self.headroom)


def ground_of(shades: np.ndarray, stroke: int) -> np.ndarray:
    return cv2.morphologyEx(shades, cv2.MORPH_OPEN, np.ones((stroke, stroke), np.uint8))


def headroom_of(ground: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Return how far the ground is from white. Glare takes as much of this as it does of the contrast."""
    return np.abs(ground - 255 * colour.sum()) + np.float32(NEAR_WHITE)


def ink_of(shades: np.ndarray, colour: np.ndarray, stroke: int, usual_headroom: float) -> np.ndarray:
    """Return how far the strokes stand above their ground, as they would without glare."""
    ground = ground_of(shades, stroke)
    return (shades - ground) * np.maximum(np.float32(usual_headroom) / headroom_of(ground, colour), 1)
