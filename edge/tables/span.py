"""The part of a recording that is wanted, and the moments in it at which `--every` asks for a row."""

import math
from typing import NamedTuple

from camera.frames import INSTANT


class Span(NamedTuple):
    start: float = 0.0
    end: float = math.inf
    every: float | None = None

    def tick_from(self, seconds: float) -> float:
        """Return the first wanted time at or after this one, or infinity."""
        tick = max(seconds, self.start)
        if self.every:
            tick = self.start + self.every * math.ceil((tick - self.start - INSTANT) / self.every)
        return tick if tick <= self.end + INSTANT else math.inf

    def tick_after(self, seconds: float) -> float:
        return self.tick_from(seconds + 3 * INSTANT)
