"""Applies a field's `decimals` and `unit` to what was read."""

import re
from dataclasses import replace
from decimal import Decimal

from edge.digits.text import parse_value
from edge.results import Reading
from edge.units import convert


def with_decimals(reading: Reading, decimals: int | None, decimal_mark: str | None) -> Reading:
    """Place a point that was not seen, and settle what "1,000" is worth.

    A point that was seen in another place stays there, for the rules to reject.
    """
    text = reading.text
    if decimals is None or ":" in text:
        return reading
    mark, tail = _last_mark(text)
    if not mark and 0 < decimals <= count_digits(text):
        mark = decimal_mark or "."
        text = text[:-decimals] + mark + text[-decimals:]
    elif decimals == 0 and mark == "," and decimal_mark is None and len(tail) == 3:
        mark = "."
    elif not mark or len(tail) != decimals:
        return reading
    return replace(reading, text=text, value=parse_value(text, mark))


def with_colons(digits: str) -> str:
    """Return a clock's digits with the colons that blink between them."""
    return re.sub(r"(?<=\d)(?=(\d\d)+$)", ":", digits)


def in_unit(reading: Reading, shown: str | None, wanted: str | None) -> Reading:
    """Convert a reading's text and value from the unit beside it to the field's, if it has both."""
    if reading.value is None or not shown or not wanted or shown == wanted:
        return reading
    number = convert(Decimal(f"{reading.value:.{count_decimals(reading)}f}"), shown, wanted)
    text = f"{number:f}"
    return replace(reading, text=text, value=parse_value(text, "."))


def count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def count_decimals(reading: Reading) -> int:
    return 0 if isinstance(reading.value, int) else len(_last_mark(reading.text)[1])


def _last_mark(text: str) -> tuple[str, str]:
    """Return the last point or comma and the digits after it."""
    found = re.search(r"([.,])(\d*)$", text)
    return (found[1], found[2]) if found else ("", "")
