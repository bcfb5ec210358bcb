"""Finds the text that fits a field's `pattern` among what was read."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from edge.digits.text import parse_value
from edge.digits.view import Character, Line
from edge.geometry import Box
from edge.results import Digit, Reading

# Characters that many typefaces and all segment displays draw alike, so that only the pattern can part them.
TWINS = ("0Oo", "1Il", "2Zz", "5Ss", "8B", "Cc", "Kk", "Pp", "Uu", "Vv", "Ww", "Xx", ".,")
LEAST_RIVAL = 0.05
MOST_TRIES = 2000  # for each stretch of a line; the fewest changes are tried first
MOST_WORDS = 6


class Choice(NamedTuple):
    label: str
    probability: float


def fitting(pattern: str, lines: Sequence[Line], decimal_mark: str | None) -> Reading | None:
    """Return the line, or the run of words in one, that fits best. A tie in length goes to the surer."""
    fits = (
        (len(characters), fit[1], fit[0], characters, line)
        for line in lines
        for characters in _stretches(line)
        if (fit := _fit(re.compile(pattern), characters))
    )
    best = max(fits, key=lambda fit: fit[:2], default=None)
    if best is None:
        return None
    _, confidence, labels, characters, line = best
    digits = tuple(
        Digit(int(label), one.confidence, one.x, one.y)
        for label, one in zip(labels, characters, strict=True)
        if label.isdecimal()
    )
    text, angle = "".join(labels), math.degrees(Box.of(line.quad).angle)
    return Reading(text, parse_value(text, decimal_mark), confidence, angle, line.quad, digits)


def _stretches(line: Line) -> Iterator[Sequence[Character]]:
    """Yield each run of words. One does not end between two digits: that would be half of a number."""
    labels = [one.label for one in line.characters]
    breaks = [
        place
        for place, label in enumerate(labels[1:-1], 1)
        if label == " " and not (labels[place - 1].isdigit() and labels[place + 1].isdigit())
    ]
    for before, after in combinations([-1, *breaks[:MOST_WORDS], len(labels)], 2):
        yield line.characters[before + 1 : after]


def _fit(pattern: re.Pattern[str], characters: Sequence[Character]) -> tuple[list[str], float] | None:
    """Return the labels that fit with the fewest changes, and the confidence of the weakest."""
    choices = [_choices(one) for one in characters]
    open_places = [place for place, options in enumerate(choices) if len(options) > 1]
    changes = (
        dict(zip(places, others, strict=True))
        for count in range(len(open_places) + 1)
        for places in combinations(open_places, count)
        for others in product(*(choices[place][1:] for place in places))
    )
    read = [one.label for one in characters]
    for change in islice(changes, MOST_TRIES):
        labels = read.copy()
        for place, choice in change.items():
            labels[place] = choice.label
        if pattern.fullmatch("".join(labels)):
            return labels, min(_certainty(pattern, labels, place, one) for place, one in enumerate(choices))
    return None


def _choices(character: Character) -> list[Choice]:
    """Return what a character may be, its own label first. A space may be nothing."""
    label, rivals = character.label, character.rivals
    if label == " ":
        return [Choice(" ", 1.0), Choice("", 0.0)]
    others = {rival for rival, chance in rivals.items() if chance >= LEAST_RIVAL} | set(_twins(label))
    ranked = sorted(others - {label}, key=lambda other: (-rivals.get(other, 0.0), other))
    return [Choice(label, character.confidence), *(Choice(other, rivals.get(other, 0.0)) for other in ranked)]


def _certainty(pattern: re.Pattern[str], labels: list[str], place: int, choices: list[Choice]) -> float:
    """Return a label's probability, with that of its twins that the pattern rules out."""
    label, before, after = labels[place], "".join(labels[:place]), "".join(labels[place + 1 :])
    if choices[0].label == " ":
        return 1.0
    shares = (
        chance
        for other, chance in choices
        if other == label or (other in _twins(label) and not pattern.fullmatch(before + other + after))
    )
    return min(1.0, sum(shares))


def _twins(label: str) -> str:
    return next((group for group in TWINS if label in group), label)
