"""A field's region, cut upright out of a frame, and the way back into the frame."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from edge.geometry import Box, cut_to_picture, upright_cut
from edge.results import Quad, Reading, Region

Placement = Callable[[np.ndarray], np.ndarray]  # carries (n, 2) points into the frame

# Of a region's height. No digit fits in a strip this narrow, so none is lost when it is outside the frame.
MOST_OUTSIDE = 0.15
CROP_MARGIN, CROP_WIDTH = 0.3, 640  # in heights, and pixels


def quad_of(region: Region, placement: Placement | None = None) -> Quad:
    """Return the middles of a region's corner pixels, carried into the frame."""
    x, y, width, height = map(float, region)
    right, bottom = x + max(width - 1, 1), y + max(height - 1, 1)
    quad = (x, y), (right, y), (right, bottom), (x, bottom)
    return as_quad(placement(np.array(quad))) if placement else quad


def region_around(quad: Quad, beside: float = 0.0, above: float = 0.0) -> Region:
    """Return the upright rectangle around a quad, with margins in the quad's heights."""
    margins = np.multiply((beside, above), Box.of(quad).height)
    left, top = np.floor(np.min(quad, axis=0) - margins).astype(int).tolist()
    right, bottom = np.ceil(np.max(quad, axis=0) + margins).astype(int).tolist()
    return left, top, right - left + 1, bottom - top + 1


def is_in_view(quad: Quad, size: tuple[int, int]) -> bool:
    slack = MOST_OUTSIDE * Box.of(quad).height
    return all(-slack <= x <= size[0] + slack and -slack <= y <= size[1] + slack for x, y in quad)


class Cutout:
    """The upright `picture` of a quad, as large as it is in the frame unless a `size` is given."""

    def __init__(self, frame: np.ndarray, quad: Quad, size: tuple[int, int] | None = None) -> None:
        box = Box.of(quad)
        self._quad, self._size = quad, size or (round(box.length) + 1, round(box.height) + 1)
        self.picture = upright_cut(frame, quad, self._size)

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        return cv2.perspectiveTransform(points[None], cut_to_picture(self._quad, self._size))[0]


def carried(reading: Reading, placement: Placement) -> Reading:
    points = placement(np.array([*reading.quad, *((digit.x, digit.y) for digit in reading.digits)], float))
    quad, middles = as_quad(points[:4]), points[4:].tolist()
    digits = tuple(replace(one, x=x, y=y) for one, (x, y) in zip(reading.digits, middles, strict=True))
    return replace(reading, quad=quad, angle=math.degrees(Box.of(quad).angle), digits=digits)


def jpeg_around(frame: np.ndarray, quad: Quad) -> bytes | None:
    x, y, width, height = region_around(quad, CROP_MARGIN, CROP_MARGIN)
    part = frame[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    if part.size == 0:
        return None
    step = -(-max(part.shape) // CROP_WIDTH)
    return cv2.imencode(".jpg", part[::step, ::step])[1].tobytes()


def as_quad(corners: np.ndarray) -> Quad:
    a, b, c, d = ((x, y) for x, y in corners.tolist())
    return a, b, c, d
