"""A field's region, cut upright out of a frame, and the way back into the frame."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from edge.fields.sighting import Box
from edge.results import Quad, Reading, Region

Placement = Callable[[np.ndarray], np.ndarray]  # from points of the taught picture to the frame's

# Of a region's height. No digit fits in a strip this narrow, so none is lost when it is outside the frame.
MOST_OUTSIDE = 0.15
CROP_MARGIN, CROP_WIDTH = 0.3, 640  # in heights, and pixels


def quad_of(region: Region, placement: Placement | None = None) -> Quad:
    """Return the middles of a region's corner pixels, carried into the frame."""
    x, y, width, height = region
    right, bottom = x + max(width - 1, 1), y + max(height - 1, 1)
    corners = np.array([(x, y), (right, y), (right, bottom), (x, bottom)], float)
    return _as_quad(placement(corners) if placement else corners)


def is_in_view(quad: Quad, size: tuple[int, int]) -> bool:
    slack = MOST_OUTSIDE * Box.of(quad).height
    return all(-slack <= x <= size[0] + slack and -slack <= y <= size[1] + slack for x, y in quad)


class Cutout:
    """The upright `picture` of a quad, as large as it is in the frame unless a `size` is given."""

    def __init__(self, frame: np.ndarray, quad: Quad, size: tuple[int, int] | None = None) -> None:
        box = Box.of(quad)
        width, height = (size[0] - 1, size[1] - 1) if size else (round(box.width), round(box.height))
        width, height = max(width, 1), max(height, 1)
        upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
        self._to_frame = cv2.getPerspectiveTransform(upright, np.array(quad, np.float32))
        self.picture = cv2.warpPerspective(
            frame,
            self._to_frame,
            (width + 1, height + 1),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def in_frame(self, reading: Reading) -> Reading:
        points = np.array([[*reading.quad, *((digit.x, digit.y) for digit in reading.digits)]], float)
        points = cv2.perspectiveTransform(points, self._to_frame)[0]
        quad, middles = _as_quad(points[:4]), points[4:].tolist()
        box = Box.of(quad)
        return replace(
            reading,
            quad=quad,
            angle=math.degrees(math.atan2(0.0 - box.along_y, box.along_x)),
            digits=tuple(replace(one, x=x, y=y) for one, (x, y) in zip(reading.digits, middles, strict=True)),
        )


def jpeg_around(frame: np.ndarray, quad: Quad) -> bytes | None:
    margin = CROP_MARGIN * Box.of(quad).height
    left, top = np.maximum(np.min(quad, axis=0) - margin, 0).astype(int)
    right, bottom = np.maximum(np.max(quad, axis=0) + margin, 0).astype(int)
    part = frame[top:bottom, left:right]
    if part.size == 0:
        return None
    step = -(-max(part.shape) // CROP_WIDTH)
    return cv2.imencode(".jpg", part[::step, ::step])[1].tobytes()


def _as_quad(corners: np.ndarray) -> Quad:
    a, b, c, d = ((x, y) for x, y in corners.tolist())
    return a, b, c, d
