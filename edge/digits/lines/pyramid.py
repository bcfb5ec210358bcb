"""A picture at every halving, and straightened cuts from it."""

import math

import cv2
import numpy as np

from edge.digits.lines.boxes import Box

SMALLEST = 6  # pixels; no digit is found below this


class Pyramid:
    def __init__(self, picture: np.ndarray) -> None:
        self.levels = [picture]
        while min(picture.shape[:2]) >= 2 * SMALLEST:
            even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
            picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self.levels.append(picture)

    def cut(self, box: Box, zoom: tuple[float, float], size: tuple[int, int]) -> np.ndarray:
        """Return a BGR picture of `size` around a box's centre, upright, with a `zoom` along and across."""
        # The level from which at most 1.6 pixels go into one, so that no thin stroke falls between samples.
        level = min(max(math.ceil(-math.log2(min(zoom) * 1.6)), 0), len(self.levels) - 1)
        left, top = box.point((1 - size[0]) / 2 / zoom[0], (1 - size[1]) / 2 / zoom[1])
        shrink = 0.5**level
        cos, sin = math.cos(box.angle) * shrink, math.sin(box.angle) * shrink
        warp = np.array(
            (
                (cos / zoom[0], sin / zoom[1], (left + 0.5) * shrink - 0.5),
                (-sin / zoom[0], cos / zoom[1], (top + 0.5) * shrink - 0.5),
            )
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(self.levels[level], warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return cut if cut.ndim == 3 else cv2.cvtColor(cut, cv2.COLOR_GRAY2BGR)
