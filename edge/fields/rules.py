"""The rules that a reading must meet on its own. Those that need a past are in `history`."""

import math
from dataclasses import dataclass
from typing import Literal

from edge.fields.formats import count_decimals, count_digits
from edge.results import Reading
from edge.settings import FieldSettings

ROUNDING = 1e-6  # of a step of the last digit: in floats, 12.6 - 12.5 is not 0.1


@dataclass(frozen=True)
class Verdict:
    """What becomes of a reading. While one is `pending`, the field's value stands as it is."""

    state: Literal["ok", "rejected", "pending"]
    reading: Reading
    reason: str | None = None
    total: int | float | None = None
    rate: float | None = None


def step_of(reading: Reading) -> float:
    """Return what one step of the last digit is worth."""
    return 10.0 ** -count_decimals(reading)


def is_within(reading: Reading, value: float | None, tolerance: float) -> bool:
    if reading.value is None or value is None:
        return False
    return abs(reading.value - value) <= tolerance + ROUNDING * step_of(reading)


def needs_history(rules: FieldSettings) -> bool:
    return rules.only_increases or rules.max_rate is not None


def decimals_of(rules: FieldSettings) -> int | None:
    """Return how many decimals a value has. The finest dial gives two figures: its own, and a tenth."""
    if not rules.dial:
        return rules.decimals
    return max(0, 1 - round(math.log10(min(dial.scale for dial in rules.dial))))


def broken_rule(rules: FieldSettings, reading: Reading) -> str | None:
    """Return which rule a reading breaks, in words, or None."""
    value, decimals = reading.value, decimals_of(rules)
    # With dials, `digits` counts the wheels alone, and the meter's reader has checked it.
    if rules.digits is not None and not rules.dial and count_digits(reading.text) != rules.digits:
        return f"it has {count_digits(reading.text)} digits, and `digits` is {rules.digits}"
    if value is None:
        numeric = needs_history(rules) or (decimals, rules.min, rules.max) != (None, None, None)
        return "it is not a number" if numeric else None
    if decimals is not None and count_decimals(reading) != decimals:
        return f"it has {count_decimals(reading)} decimals, and `decimals` is {decimals}"
    if rules.min is not None and value < rules.min:
        return f"it is below `min`, {rules.min:.15g}"
    if rules.max is not None and value > rules.max:
        return f"it is above `max`, {rules.max:.15g}"
    return None
