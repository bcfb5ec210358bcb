"""Proposes a field for each number in view."""

from typing import Any

import cv2
import numpy as np

from edge.digits.reader import Reader
from edge.results import Quad
from edge.service.console_protocol import Pixels
from edge.settings import CameraSettings

Sides = list[int]  # left, top, right and bottom; the last two are just outside

# In digit heights. Most displays fill from the right, so a longer number needs room on the left.
MOST_ROOM, LEAST_ROOM = (2.5, 0.35, 1.0, 0.35), 0.15
SAME_GROUND = 0.3  # of the digits' contrast; a bezel differs by more


def propose(pixels: Pixels, camera: CameraSettings) -> list[dict[str, Any]]:
    reader = Reader(
        camera.method, angles=camera.angles, digits=camera.digits_model, decimal_mark=camera.decimal_mark
    )
    readings = reader.read(picture := pixels.as_array())
    proposals = []
    for reading in readings:
        others = [other.quad for other in readings if other is not reading]
        left, top, right, bottom = _with_room(picture, reading.quad, others)
        region = left, top, right - left, bottom - top
        proposals.append({"text": reading.text, "quad": reading.quad, "region": region})
    return proposals


def _with_room(picture: np.ndarray, quad: Quad, others: list[Quad]) -> Sides:
    """Widen a number's box over its own ground, up to the edge of its display or half way to a neighbour."""
    sides, height = _sides(quad, picture), float(np.linalg.norm(np.subtract(quad[0], quad[3])))
    left, top, right, bottom = sides
    smooth = cv2.blur(np.atleast_3d(picture), (3, 3)).reshape(*picture.shape[:2], -1).astype(np.int16)
    inside = smooth[top:bottom, left:right]
    ground = np.median(inside, axis=(0, 1))
    contrast = np.percentile(np.abs(inside - ground).max(axis=2), 95)
    rows, columns = smooth[:, left:right], smooth[top:bottom].swapaxes(0, 1)
    outwards = columns[:left][::-1], rows[:top][::-1], columns[right:], rows[bottom:]
    neighbours = [_sides(other, picture) for other in others]
    for side, (strip, most) in enumerate(zip(outwards, MOST_ROOM, strict=True)):
        sign, across = (1 if side > 1 else -1), 1 - side % 2
        lines = np.median(strip[: round(most * height)], axis=1)
        is_ground = np.abs(lines - ground).max(axis=1, initial=0) <= SAME_GROUND * contrast
        room = max(int(np.argmin([*is_ground, False])), round(LEAST_ROOM * height))
        for other in neighbours:
            gap = sign * (other[(side + 2) % 4] - sides[side])
            is_beside = other[across] < (right, bottom)[across] and other[across + 2] > (left, top)[across]
            if is_beside and sign * (other[side] - sides[side]) > 0:
                room = min(room, max(gap // 2, 0))
        sides[side] += sign * min(room, len(strip))
    return sides


def _sides(quad: Quad, picture: np.ndarray) -> Sides:
    size = np.array(picture.shape[1::-1])
    low = np.clip(np.floor(np.min(quad, axis=0)), 0, size - 1)
    return [int(side) for side in (*low, *np.clip(np.ceil(np.max(quad, axis=0)), low + 1, size))]
