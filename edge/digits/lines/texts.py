"""The lines of text in a picture, and what a field shows in place of a number."""

import math
import re

import numpy as np

from edge.digits.lines.alphabet import ALPHABET, GAP
from edge.digits.lines.candidates import Candidate
from edge.digits.lines.grammar import text_of, written
from edge.digits.lines.line_reader import FAINT, Mark
from edge.digits.lines.looks import box_of
from edge.digits.lines.survey import Row
from edge.digits.view import HIDDEN, ICON, Character, Line
from edge.geometry import Box

LEAST_CONFIDENCE = 0.3  # of a line that is shown
LEAST_SHARE = 0.25  # of a field's height that what it shows must fill: less is a label
TALLER = 1.3  # a word that is so much taller than every number is what the display shows
# A meter's overload is a 1 in its first cell, with so many heights of blank cells after it.
OVERLOAD_ROOM = 1.7


def lines_of(rows: list[Row], kept: list[Candidate]) -> list[Line]:
    """Return each row's text. Where a later look at a row was the one believed, its text stands."""
    believed: dict[Box, list[Candidate]] = {}
    for one in kept:
        believed.setdefault(one.best.find.box, []).append(one)
    lines = []
    for row in rows:
        own = [one.best for one in believed.get(row.find.box, ())]
        if len(own) == 1 and own[0].text not in text_of(row.marks):
            row = Row(written(own[0].line), own[0].strip, row.find)
        if row.marks:
            lines.append((bool(own), _line(row.marks, row.strip.box)))
    distinct: list[tuple[Box, Line]] = []
    for _, line in sorted(lines, key=lambda pair: (pair[0], _weight(pair[1])), reverse=True):
        box = Box.of(line.quad)
        if not any(other.shares_a_line(box) and _mostly_within(box, other) for other, _ in distinct):
            distinct.append((box, line))
    return [line for _, line in distinct]


def _weight(line: Line) -> float:
    return sum(one.confidence**2 for one in line.characters if one.label not in ICON + GAP)


def _mostly_within(box: Box, other: Box) -> bool:
    return abs(other.offset(box.x, box.y)[0]) < max(other.length, box.length) / 2


def _line(marks: list[Mark], cut: Box) -> Line:
    characters = tuple(
        Character(
            mark.label,
            mark.presence * mark.share,
            *cut.point(mark.along, mark.down),
            mark.height,
            {mark.label: mark.share} if mark.share > 1 - FAINT else _rivals(mark),
        )
        for mark in marks
    )
    confidence = math.prod(one.confidence for one in characters if one.label != GAP)
    # A small unit may have been taken for a last point, and has a line of its own.
    solid = marks[:-1] if len(marks) > 1 and marks[-1].label in ".," else marks
    return Line(text_of(marks), confidence, box_of(solid, cut).quad(), characters)


def _rivals(mark: Mark) -> dict[str, float]:
    return {
        ALPHABET[label]: float(mark.odds[label])
        for label in np.flatnonzero(mark.odds >= min(FAINT, mark.share))
    }


def shown_instead(lines: list[Line], kept: list[Candidate], size: tuple[int, int]) -> str | None:
    """Return what a field shows in place of a number, if it is not one of the kept."""
    if len(kept) == 1 and _is_overload(kept[0], size[0]):
        return kept[0].best.text
    tallest = max([TALLER * one.best.box.height for one in kept], default=LEAST_SHARE * size[1])
    words = [
        line
        for line in lines
        if line.confidence > LEAST_CONFIDENCE
        and Box.of(line.quad).height > tallest
        and re.match(r"[-.]*[A-Za-z]|--", line.text)
        and not {HIDDEN, ICON} & set(line.text)
    ]
    return max(words, key=lambda line: Box.of(line.quad).height).text if words else None


def _is_overload(candidate: Candidate, width: int) -> bool:
    look = candidate.best
    before, after = look.box.x, width - look.box.x
    is_bare_one = look.text in ("1", "-1") and look.digits[0].segments > 0.5
    return is_bare_one and after > max(OVERLOAD_ROOM * look.box.height, 1.5 * before)
