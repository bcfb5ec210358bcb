"""The one total that fits the positions of a meter's wheels and pointers.

Each figure follows from its position and from the fraction of a step that all finer ones add up to. A pointer
has turned by just that fraction. A wheel should wait until its neighbour goes from 9 to 0, but real ones
start early or finish late, and some creep all the time.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from edge.digits.text import parse_value
from edge.fields.rules import is_within, step_of
from edge.results import Reading
from edge.settings import FieldSettings

LAST_WHEEL_ARRIVED = 0.25  # the last wheel is read downwards, unless it is this near to the next digit
# Where a wheel's habit shows: at these fractions, by having turned by so much or by standing still.
EARLY_FRACTIONS, EARLY_TURNS = (0.3, 0.88), (0.3, 0.75)
WAITING_FRACTIONS, AT_REST = (0.35, 0.7), 0.15
MOST_ROLL = 2  # steps of the last wheel, or divisions of the finest dial, from frame to frame

Habits = Mapping[int, bool]  # whether a wheel turns early, by its place from the left


class Figure(NamedTuple):
    place: int
    digit: int
    turn: float  # how far its wheel or pointer is past that digit, in steps
    fraction: float  # of a step, in the finer figures


def figures(reading: Reading, dials: int, habits: Habits) -> Iterator[Figure]:
    """Yield the figure of each digit that has a position, from the right. The last `dials` are pointers."""
    placed = [(place, one.position) for place, one in enumerate(reading.digits) if one.position is not None]
    finer: Figure | None = None
    for count, (place, position) in enumerate(reversed(placed)):
        fraction = 0.0
        if finer is None:
            usual = 0.5 - (1e-6 if dials else LAST_WHEEL_ARRIVED)
        else:
            fraction = (finer.digit + min(max(finer.turn if count == 1 else finer.fraction, 0), 0.999)) / 10
            carry = max(finer.fraction if 1 < count <= dials else finer.turn, 0) if finer.digit == 9 else 0
            usual = (
                fraction if count < dials else _usual_turn(fraction, carry, count == dials, habits.get(place))
            )
        digit = math.floor(position - usual + 0.5)
        yield (finer := Figure(place, digit % 10, position - digit, fraction))


def _usual_turn(fraction: float, carry: float, follows_dial: bool, is_early: bool | None) -> float:
    """Return the middle of the one step within which a wheel is likely to be.

    `carry` is how far its neighbour has gone from 9 to 0. Just after that, a wheel is late if anything.
    """
    if is_early:
        return min(fraction - 0.15, 0.7)
    if is_early is not None:
        return min(fraction - 0.15, 0.1 + 0.55 * carry)
    if follows_dial:  # as many of these creep as wait
        return min(fraction - 0.15, fraction / 2 + 0.3 * carry)
    return min(fraction - 0.15, max(0.28, 0.1 + 0.7 * carry))


def resolved(reading: Reading, dials: int = 0, habits: Habits | None = None) -> Reading:
    """Return the reading with the digits that its positions call for."""
    digits = list(reading.digits)
    for figure in figures(reading, dials, habits or {}):
        if figure.digit != digits[figure.place].digit:
            digits[figure.place] = replace(digits[figure.place], digit=figure.digit)
    if tuple(digits) == reading.digits:
        return reading
    new = iter(digits)
    text = re.sub(r"\d", lambda _: str(next(new).digit), reading.text)
    # A meter has no mark between its thousands.
    value = parse_value(text, "," if "," in text else ".") if reading.value is not None else None
    return replace(reading, text=text, value=value, digits=tuple(digits))


def habits_shown(reading: Reading, dials: int) -> dict[int, bool]:
    """Return what this picture shows of the wheels' habits.

    No single picture tells a wheel that has finished early from one that has not begun.
    """
    shown = {}
    for figure in list(figures(reading, dials, {}))[max(dials, 1) :]:
        if _is_in(figure.fraction, EARLY_FRACTIONS) and _is_in(figure.turn, EARLY_TURNS):
            shown[figure.place] = True
        elif _is_in(figure.fraction, WAITING_FRACTIONS) and abs(figure.turn) < AT_REST:
            shown[figure.place] = False
    return shown


def has_rolled_on(before: Reading | None, after: Reading | None, rules: FieldSettings) -> bool:
    """Say whether two frames of a video show one running meter, whose last figure is never at rest."""
    if not (before and after and (rules.wheels or rules.dial)):
        return False
    finest = min((dial.scale for dial in rules.dial), default=step_of(after))
    return is_within(after, before.value, MOST_ROLL * finest)


def _is_in(number: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= number <= limits[1]
