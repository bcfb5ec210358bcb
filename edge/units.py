"""Converts between the units that one display switches among, in decimal arithmetic."""

from decimal import Decimal
from typing import NamedTuple

PREFIXES = {"p": -12, "n": -9, "µ": -6, "m": -3, "c": -2, "d": -1, "": 0, "h": 2, "k": 3, "M": 6, "G": 9}
ELECTRIC = "V", "A", "Ω", "F", "H", "Hz", "W", "Wh", "VA", "Ah", "S", "T"
METRIC = *ELECTRIC, "J", "N", "Pa", "g", "m", "l", "s", "K", "lx", "Sv", "Sv/h"
# How else people type a sign: Greek mu and the ohm sign look like the micro sign and omega.
SPELLINGS = {"\u03bc": "µ", "\u2126": "Ω", "Ohm": "Ω", "ohm": "Ω", "L": "l", "m3": "m³"}


class Measure(NamedTuple):
    """A number in this unit is (number + offset) * size in the base unit."""

    base: str
    size: Decimal
    offset: Decimal = Decimal(0)


MEASURES = {
    prefix + base: Measure(base, Decimal(10) ** power)
    for base in METRIC
    for prefix, power in PREFIXES.items()
}
MEASURES |= {"u" + base: MEASURES["µ" + base] for base in METRIC}
MEASURES |= {"K" + base: MEASURES["k" + base] for base in METRIC}
MEASURES |= {
    "bar": Measure("Pa", Decimal(100_000)),
    "mbar": Measure("Pa", Decimal(100)),
    "psi": Measure("Pa", Decimal("6894.757293168")),
    "mmHg": Measure("Pa", Decimal("133.322387415")),
    "t": Measure("g", Decimal(1_000_000)),
    "lb": Measure("g", Decimal("453.59237")),
    "oz": Measure("g", Decimal("28.349523125")),
    "ct": Measure("g", Decimal("0.2")),
    "in": Measure("m", Decimal("0.0254")),
    "ft": Measure("m", Decimal("0.3048")),
    "m³": Measure("l", Decimal(1000)),
    "min": Measure("s", Decimal(60)),
    "h": Measure("s", Decimal(3600)),
    "°C": Measure("K", Decimal(1), Decimal("273.15")),
    "°F": Measure("K", Decimal(5) / 9, Decimal("459.67")),
}


def respelt(unit: str) -> str:
    """Return a unit with each sign in its one usual spelling."""
    for typed, usual in SPELLINGS.items():
        unit = unit.replace(typed, usual)
    return unit


def can_convert(source: str, target: str) -> bool:
    one, other = MEASURES.get(respelt(source)), MEASURES.get(respelt(target))
    return source == target or bool(one and other and one.base == other.base)


def convert(number: Decimal, source: str, target: str) -> Decimal:
    """Return a number in another unit, with as many decimals as keep each step of its last digit apart."""
    if source == target:
        return number
    old, new = MEASURES[respelt(source)], MEASURES[respelt(target)]
    step = Decimal(1).scaleb(int(number.as_tuple().exponent)) * old.size / new.size
    exact = (number + old.offset) * old.size / new.size - new.offset
    return Decimal(f"{exact:.{max(0, -step.adjusted())}f}")
