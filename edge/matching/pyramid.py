"""One picture at ever smaller sizes, each made on first use and shared by every target."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from edge.matching.shrinking import LAYER, MOST_LEVELS, halve_down_to, resample, size_at, store_size


class Layer(NamedTuple):
    """A shrunk picture. Its pixel i lies at `i * step + origin` in the full one, along x and y alike."""

    pixels: np.ndarray
    step: float
    origin: float

    def flat(self) -> tuple[np.ndarray, np.void]:
        """Return the layer as kernels take it."""
        height, width = self.pixels.shape
        return self.pixels.ravel(), np.array([(0, width, height, self.step, self.origin)], LAYER)[0]


class Pyramid:
    """`store` and `levels` hold the halved pictures, so that a kernel can make and read them by itself."""

    def __init__(self, grey: np.ndarray) -> None:
        height, width = grey.shape
        self.grey = grey
        self.store = np.empty(store_size(height, width), np.uint8)
        self.levels = np.zeros(MOST_LEVELS, LAYER)
        self.levels[0] = 0, width, height, 1.0, 0.0
        self._derived: dict[Hashable, Any] = {}

    def level(self, number: int) -> Layer:
        """Return the picture halved this many times."""
        if number == 0:
            return Layer(self.grey, 1.0, 0.0)
        record = self.levels[number]
        halve_down_to(self.grey.ravel(), self.store, self.levels, number)
        start, width, height, step, origin = record.item()
        return Layer(self.store[start : start + width * height].reshape(height, width), step, origin)

    def shrunk(self, step: float) -> Layer:
        """Return the picture at any step, resampled from the next finer level."""
        number = finer_level(step)
        source, layer = self.level(number), np.zeros(1, LAYER)[0]
        size_at(self.levels[number], float(step), layer)
        _, width, height, step, origin = layer.item()
        if step == source.step:
            return source
        pixels = np.empty((height, width), np.uint8)
        resample(source.pixels.ravel(), self.levels[number], pixels.ravel(), layer)
        return Layer(pixels, step, origin)

    def shared[Result](self, key: Hashable, derive: Callable[[], Result]) -> Result:
        """Return something derived from this picture, which only the first to ask for it computes."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]


def finer_level(step: float) -> int:
    return max(math.floor(math.log2(step)), 0)
