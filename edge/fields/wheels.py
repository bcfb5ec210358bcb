"""Meter wheels that rest between two digits."""

import math
import re
from dataclasses import replace

from edge.digits.text import parse_value
from edge.results import Digit, Reading

# A wheel is between two digits when the weaker one has this share of their score. Beside a 9 or a 0
# that is where wheels do turn, so a hint is enough.
BETWEEN_SHARE, BETWEEN_SHARE_AT_CARRY = 0.2, 0.05


def with_wheels_resolved(reading: Reading, decimal_mark: str | None) -> Reading:
    """Choose the digit of each wheel that shows two, from the right. The digits must have `scores`.

    A wheel turns while its right-hand neighbour goes from 9 to 0. It has not arrived while that
    neighbour is high, and has once it is low.
    """
    resolved: list[Digit] = []
    for digit in reversed(reading.digits):
        resolved.append(_resolved(digit, resolved[-1].digit if resolved else None))
    digits = tuple(reversed(resolved))
    if digits == reading.digits:
        return reading
    figures = iter(digits)
    text = re.sub(r"\d", lambda _: str(next(figures).digit), reading.text)
    confidence = max(reading.confidence, math.prod(digit.confidence for digit in digits))
    return replace(
        reading, text=text, value=parse_value(text, decimal_mark), digits=digits, confidence=confidence
    )


def _resolved(digit: Digit, neighbour: int | None) -> Digit:
    if not digit.scores:
        return digit
    scores = digit.scores
    lower = max((digit.digit - 1) % 10, digit.digit, key=lambda low: scores[low] + scores[(low + 1) % 10])
    upper = (lower + 1) % 10
    both = scores[lower] + scores[upper]
    least = BETWEEN_SHARE_AT_CARRY if neighbour in (9, 0) else BETWEEN_SHARE
    if min(scores[lower], scores[upper]) <= least * both:
        return digit
    if neighbour is not None:
        figure = lower if neighbour >= 5 else upper
    else:
        # A meter is read downwards. At a carry the nearer digit is safer: other wheels turn with it.
        figure = digit.digit if upper == 0 else lower
    return replace(digit, digit=figure, confidence=min(1.0, both / sum(scores)))
