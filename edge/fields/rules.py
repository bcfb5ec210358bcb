"""The rules that a settled reading must meet, and the last good value that some of them need."""

from dataclasses import dataclass

from edge.fields.formats import count_decimals, count_digits
from edge.results import Reading
from edge.settings import FieldSettings

ROUNDING = 1e-6  # of a step of the last digit: in floats, 12.6 - 12.5 is not 0.1


@dataclass(frozen=True)
class LastGood:
    text: str
    value: int | float
    unit: str | None
    since: float  # the source's time when it first was the value
    seen: float  # and when it last was


def step_of(reading: Reading) -> float:
    """Return what one step of the last digit is worth."""
    return 10.0 ** -count_decimals(reading)


def is_within(reading: Reading, value: float | None, tolerance: float) -> bool:
    if reading.value is None or value is None:
        return False
    return abs(reading.value - value) <= tolerance + ROUNDING * step_of(reading)


def needs_history(rules: FieldSettings) -> bool:
    return rules.only_increases or rules.max_rate is not None


def broken_rule(rules: FieldSettings, reading: Reading, last: LastGood | None, seconds: float) -> str | None:
    """Return which rule a reading breaks, in words, or None."""
    value = reading.value
    if rules.digits is not None and count_digits(reading.text) != rules.digits:
        return f"it has {count_digits(reading.text)} digits, and `digits` is {rules.digits}"
    if value is None:
        numeric = needs_history(rules) or (rules.decimals, rules.min, rules.max) != (None, None, None)
        return "it is not a number" if numeric else None
    if rules.decimals is not None and count_decimals(reading) != rules.decimals:
        return f"it has {count_decimals(reading)} decimals, and `decimals` is {rules.decimals}"
    if rules.min is not None and value < rules.min:
        return f"it is below `min`, {rules.min:.15g}"
    if rules.max is not None and value > rules.max:
        return f"it is above `max`, {rules.max:.15g}"
    if last is None or is_within(reading, last.value, rules.tolerance):
        return None
    if rules.only_increases and value < last.value:
        return f"it is below the last good value, {last.text}, and `only_increases` is set"
    if rules.max_rate is not None:
        # The quantity may have crept through one step of the last digit while the display stood still.
        crept = min(step_of(reading), rules.max_rate * (last.seen - last.since))
        if not is_within(reading, last.value, rules.max_rate * (seconds - last.seen) + crept):
            return f"it is further from the last good value, {last.text}, than `max_rate` allows"
    return None
