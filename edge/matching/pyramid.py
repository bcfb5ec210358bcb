"""One picture at ever smaller sizes, each made on first use and shared by every target."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from edge.matching.shrinking import box_halved, gaussian_halved, resampled

Result = TypeVar("Result")


class Layer(NamedTuple):
    """A shrunk picture. Its pixel i lies at `i * step + origin` in the full one, along x and y alike."""

    pixels: np.ndarray
    step: float
    origin: float


class Pyramid:
    def __init__(self, grey: np.ndarray) -> None:
        self.grey = grey
        self._levels = [Layer(grey, 1.0, 0.0)]
        self._derived: dict[Hashable, Any] = {}

    def level(self, number: int) -> Layer:
        """Return the picture halved this many times."""
        while len(self._levels) <= number:
            pixels, step, origin = self._levels[-1]
            if step == 1 and min(pixels.shape) > 1:
                # The first halving touches most pixels, and a box is three times as fast as a Gaussian.
                self._levels.append(Layer(box_halved(pixels), 2.0, 0.5))
            else:
                self._levels.append(Layer(gaussian_halved(pixels), 2 * step, origin))
        return self._levels[number]

    def shrunk(self, step: float) -> Layer:
        """Return the picture at any step, resampled from the next finer level."""
        pixels, source_step, origin = self.level(max(math.floor(math.log2(step)), 0))
        ratio = source_step / step
        if ratio == 1 or min(pixels.shape) * ratio < 1:
            return Layer(pixels, source_step, origin)
        return Layer(resampled(pixels, ratio), step, origin + (step - source_step) / 2)

    def shared(self, key: Hashable, derive: Callable[[], Result]) -> Result:
        """Return something derived from this picture, which only the first to ask for it computes."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]
