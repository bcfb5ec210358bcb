"""Tells a picture that differs only by sensor noise from one in which a segment or a point has changed."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from edge.pipeline.outcome import Look, Patch
from edge.pixels import as_grey
from edge.results import Quad, Region

CELLS_A_DIGIT = 12  # at least, so that a decimal point fills most of two by two cells
COARSE_CELL, COARSE_PIXELS = 4, 1_000_000  # the cell is twice that in a larger frame
# Grey levels. Noise of sigma 3 in both frames stays under PIXEL_NOISE / n in an average of n by n pixels.
# Compression noise does not average out, hence the floor.
PIXEL_NOISE, LEAST_CHANGE = 23.0, 6.0
# In a noisier picture the bar follows the mean difference, but only up to twice its usual height.
NOISE_PEAK = 7.0


class Fingerprinter:
    """Takes and compares the patches of one frame, averaging each of them only once."""

    def __init__(self, picture: np.ndarray) -> None:
        self._picture = picture
        self.size = picture.shape[1], picture.shape[0]
        self._averages: dict[tuple[Region, int, bool], np.ndarray] = {}

    def whole(self) -> Patch:
        """Return a patch of all the frame, in which any new number or part shows."""
        width, height = self.size
        cell = COARSE_CELL * (1 if width * height <= COARSE_PIXELS else 2)
        cell = cell if min(width, height) >= cell else 1
        return self._patch((0, 0, width - width % cell, height - height % cell), cell, False)

    def around(self, areas: Iterable[tuple[Quad, float]], margin: float = 0.0) -> tuple[Patch, ...]:
        """Return fine patches of quads with digits of a given height, and side margins in such heights."""
        patches = []
        for quad, digit_height in areas:
            cell = 2 ** int(math.log2(max(1, digit_height / CELLS_A_DIGIT)))
            reaches = margin * digit_height, margin * digit_height / 4
            spans = []
            for points, reach, limit in zip(zip(*quad, strict=True), reaches, self.size, strict=True):
                start, end = max(0, int(min(points) - reach)), min(limit, int(max(points) + reach) + cell + 1)
                spans.append((start, (end - start) // cell * cell))
            (left, width), (top, height) = spans
            if width > 0 and height > 0:
                patches.append(self._patch((left, top, width, height), cell, True))
        return tuple(patches)

    def is_unchanged(self, look: Look) -> bool:
        return look.size == self.size and all(map(self._is_unchanged, look.fingerprint))

    def _is_unchanged(self, patch: Patch) -> bool:
        now = self._average(patch.region, patch.cell, patch.fine)
        if now.size != len(patch.pixels):
            return False
        then = np.frombuffer(patch.pixels, np.uint8).reshape(now.shape)
        difference = cv2.subtract(now, then, dtype=cv2.CV_16S)
        side = patch.cell
        if patch.fine:  # a sliding window, so that a point on the corner of four cells counts in full
            difference, side = cv2.blur(difference, (2, 2)), 2 * side
        usual = max(LEAST_CHANGE, PIXEL_NOISE / side)
        noise = NOISE_PEAK * cv2.norm(difference, cv2.NORM_L1) / difference.size
        return cv2.norm(difference, cv2.NORM_INF) <= min(max(usual, noise), 2 * usual)

    def _patch(self, region: Region, cell: int, fine: bool) -> Patch:
        return Patch(region, cell, fine, self._average(region, cell, fine).tobytes())

    def _average(self, region: Region, cell: int, fine: bool) -> np.ndarray:
        key = region, cell, fine
        if key not in self._averages:
            left, top, width, height = region
            part = self._picture[top : top + height, left : left + width]
            part = part if fine else as_grey(part)
            while cell > 1:  # OpenCV halves much faster than it divides by anything else
                part, cell = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), cell // 2
            self._averages[key] = part
        return self._averages[key]
