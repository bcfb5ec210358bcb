"""The recipes' one source of chance."""

import math
from random import Random

import cv2
import numpy as np


class Dice(Random):
    """A seeded generator. Scalars come from `random`, which draws them ten times as fast as NumPy."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._noise = np.random.default_rng(seed).standard_normal(1 << 21, np.float32)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def spread(self, low: float, high: float) -> float:
        """Return a number whose logarithm is uniform."""
        return low * (high / low) ** self.random()

    def pick(self, **weights: float) -> str:
        return self.choices(list(weights), list(weights.values()))[0]

    def noise(self, *shape: int) -> np.ndarray:
        """Return read-only unit normal noise."""
        start = self.randrange(self._noise.size - math.prod(shape))
        return self._noise[start : start + math.prod(shape)].reshape(shape)

    def field(self, height: int, width: int, wavelength: float) -> np.ndarray:
        """Return smooth noise of about unit deviation."""
        coarse = self.noise(int(height / wavelength) + 2, int(width / wavelength) + 2)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
