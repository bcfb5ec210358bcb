"""A meter's value as its owner types it."""

import math
import re
from typing import NamedTuple, Self

from edge.errors import InputError


class Typed(NamedTuple):
    """It is cut off after `decimals`, not rounded."""

    value: float
    decimals: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([0-9]{1,12})(?:[.,]([0-9]{0,8}))?", text.strip())
        if not found:
            raise InputError(f"{text!r} is no meter's value; write it as 530.0707, with no unit")
        return cls(float(f"{found[1]}.{found[2] or 0}"), len(found[2] or ""))

    def allows(self, value: float, below: float, above: float) -> bool:
        return -below <= value - self.value <= above + 10.0**-self.decimals

    def error(self, position: float, power: int) -> float:
        """Return by how many divisions a pointer of 10**power misses it."""
        unknown = 10.0 ** (-self.decimals - power)
        if unknown >= 10:
            return 0.0
        off = math.remainder(position - self.value / 10.0**power - unknown / 2, 10)
        return max(abs(off) - unknown / 2, 0)
