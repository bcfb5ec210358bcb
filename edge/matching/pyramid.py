"""One picture at ever smaller sizes, each made on first use and shared by every target."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np

Result = TypeVar("Result")


class Layer(NamedTuple):
    """A shrunk picture. Its pixel i lies at `i * step + origin` in the full one, along x and y alike."""

    pixels: np.ndarray
    step: float
    origin: float


class Pyramid:
    def __init__(self, grey: np.ndarray) -> None:
        self.grey = grey
        self._levels = [_layer(grey, 1.0, 0.0)]
        self._derived: dict[Hashable, Any] = {}

    def level(self, number: int) -> Layer:
        """Return the picture halved this many times."""
        while len(self._levels) <= number:
            pixels, step, origin = self._levels[-1]
            height, width = pixels.shape
            if step == 1 and min(height, width) > 1:
                # The first halving touches most pixels, and a box is three times as fast as a Gaussian.
                even = pixels[: height & ~1, : width & ~1]
                halved = cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
                self._levels.append(_layer(halved, 2.0, 0.5))
            else:
                halved = cv2.pyrDown(pixels, borderType=cv2.BORDER_REPLICATE)
                self._levels.append(_layer(halved, 2 * step, origin))
        return self._levels[number]

    def shrunk(self, step: float) -> Layer:
        """Return the picture at any step, resampled from the next finer level."""
        pixels, source_step, origin = self.level(max(math.floor(math.log2(step)), 0))
        ratio = source_step / step
        if ratio == 1 or min(pixels.shape) * ratio < 1:
            return Layer(pixels, source_step, origin)
        resized = cv2.resize(pixels, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_LINEAR)
        return _layer(resized, step, origin + (step - source_step) / 2)

    def shared(self, key: Hashable, derive: Callable[[], Result]) -> Result:
        """Return something derived from this picture, which only the first to ask for it computes."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]


def _layer(pixels: np.ndarray, step: float, origin: float) -> Layer:
    # Frames in shared memory are read-only, and numba would compile each kernel once for either kind.
    view = pixels.view()
    view.setflags(write=False)
    return Layer(view, step, origin)
