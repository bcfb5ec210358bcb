"""Measures how much a picture has changed, so that only a changed one is read again."""

import math

import cv2
import numpy as np

from edge.pipeline.outcome import AT_REST, UNCHANGED, Look, Patch
from edge.pixels import as_grey
from edge.results import Quad, Region

CELLS_A_DIGIT = 12  # at least, so that a decimal point fills most of two by two cells
COARSE_CELL, COARSE_PIXELS = 4, 1_000_000  # the cell is twice that in a larger frame
# Where no digit has been read, the faintest that may come has half the patch's range, within these levels.
FAINTEST = 12.0, 40.0
NOISE_PEAK = 9.0  # times the median difference
MOST_NOISE = 0.35  # of the contrast. More is no longer told from a change
WOBBLE = 0.3  # of a cell, that a camera may shake by
NEIGHBOURS = np.ones((3, 3), np.uint8)


class Fingerprinter:
    """Takes and compares the patches of one frame, averaging each of them only once."""

    def __init__(self, picture: np.ndarray) -> None:
        self.picture = picture
        self.size = picture.shape[1], picture.shape[0]
        self._averages: dict[tuple[Region, int, bool], np.ndarray] = {}

    def whole(self, contrast: float | None = None) -> Patch:
        """Return a patch of all the frame, in which any new number or part shows."""
        width, height = self.size
        cell = COARSE_CELL * (1 if width * height <= COARSE_PIXELS else 2)
        cell = cell if min(width, height) >= cell else 1
        return self._patch((0, 0, width - width % cell, height - height % cell), cell, contrast, False)

    def around(
        self, quad: Quad, digit_height: float, contrast: float | None, margin: float = 0.0
    ) -> list[Patch]:
        """Return a fine patch of a quad, if it is in the frame. The side margins are in digit heights."""
        cell = 2 ** int(math.log2(max(1, digit_height / CELLS_A_DIGIT)))
        reaches = margin * digit_height, margin * digit_height / 4
        spans = []
        for points, reach, limit in zip(zip(*quad, strict=True), reaches, self.size, strict=True):
            start, end = max(0, int(min(points) - reach)), min(limit, int(max(points) + reach) + cell + 1)
            spans.append((start, (end - start) // cell * cell))
        (left, width), (top, height) = spans
        return (
            [self._patch((left, top, width, height), cell, contrast, True)] if min(width, height) > 0 else []
        )

    def change_since(self, look: Look | None) -> float:
        """Return the largest change in a look's patches, as a share of their contrast."""
        if look is None or look.size != self.size:
            return math.inf
        return max(map(self._change, look.fingerprint), default=0.0)

    def _change(self, patch: Patch) -> float:
        now = self._average(patch.region, patch.cell, patch.is_fine)
        if now.size != len(patch.pixels):
            return math.inf
        then = np.frombuffer(patch.pixels, np.uint8).reshape(now.shape)
        difference = cv2.subtract(now, then, dtype=cv2.CV_16S)
        if patch.is_fine:  # a sliding window, so that a point on the corner of four cells counts in full
            difference = cv2.blur(difference, (2, 2), anchor=(0, 0))
        peak = cv2.norm(difference, cv2.NORM_INF)
        if peak <= AT_REST * patch.contrast:
            return peak / patch.contrast
        sizes = cv2.convertScaleAbs(difference)
        is_noise = (
            peak < MOST_NOISE * patch.contrast
            and 2 * np.count_nonzero(sizes > peak / NOISE_PEAK) > sizes.size
        )
        if patch.is_fine and not is_noise:
            # An edge that is in both pictures has only wobbled.
            edges = cv2.min(*(cv2.morphologyEx(one, cv2.MORPH_GRADIENT, NEIGHBOURS) for one in (now, then)))
            peak = float(cv2.addWeighted(sizes, 1, edges, -WOBBLE, 0).max())
        return max(0.0 if is_noise else peak / patch.contrast, (AT_REST + UNCHANGED) / 2)

    def _patch(self, region: Region, cell: int, contrast: float | None, is_fine: bool) -> Patch:
        pixels = self._average(region, cell, is_fine)
        if contrast is None:
            contrast = min(max((int(pixels.max()) - int(pixels.min())) / 2, FAINTEST[0]), FAINTEST[1])
        return Patch(region, cell, contrast, is_fine, pixels.tobytes())

    def _average(self, region: Region, cell: int, is_fine: bool) -> np.ndarray:
        key = region, cell, is_fine
        if key not in self._averages:
            left, top, width, height = region
            part = self.picture[top : top + height, left : left + width]
            part = part if is_fine else as_grey(part)
            while cell > 1:  # OpenCV halves much faster than it divides by anything else
                part, cell = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), cell // 2
            self._averages[key] = part
        return self._averages[key]
