"""Reads a display's small last digits again at their own size, where a unit above them is out of view."""

from dataclasses import replace
from itertools import takewhile

from edge.digits.lines.grammar import text_of
from edge.digits.lines.levels import Levels
from edge.digits.lines.line_reader import LineReader, Mark, Strip
from edge.digits.lines.looks import Look
from edge.geometry import Box

SMALL = 0.8  # of the number's height
LARGEST = 0.58  # likewise. The reader takes a digit with a unit above it for taller than it is
CLEAR = 0.85  # the probability from which a close-up is believed


def with_close_ups(reader: LineReader, levels: Levels, looks: list[Look]) -> list[Look]:
    tails = {look: tail for look in looks if (tail := _tail(look))}
    strips = [_strip(look, tail) for look, tail in tails.items()]
    amended = {
        look: _amended(look, tail, line, strip.box.height)
        for (look, tail), strip, line in zip(tails.items(), strips, reader.read(levels, strips), strict=True)
    }
    return [amended.get(look, look) for look in looks]


def _tail(look: Look) -> list[Mark]:
    if not look.text or look.digits[0].segments < 0.5 or look.probability < 0.2:
        return []
    return list(takewhile(lambda mark: mark.height < SMALL * look.box.height, reversed(look.digits)))[::-1]


def _strip(look: Look, tail: list[Mark]) -> Strip:
    first, last = tail[0], tail[-1]
    height = min(last.height, LARGEST * look.box.height)
    centre = look.strip.box.point((first.along + last.along) / 2, last.down + (last.height - height) / 2)
    return Strip(Box(*centre, last.along - first.along + 2.6 * height, height, look.box.angle))


def _amended(look: Look, tail: list[Mark], line: list[Mark], height: float) -> Look:
    reach = (tail[-1].along - tail[0].along + 0.7 * height) / 2
    seen = [
        mark for mark in line if abs(mark.along) < reach and mark.presence > 0.5 and mark.digit_share > 0.5
    ]
    if len(seen) != len(tail) or any(mark.presence * mark.share < CLEAR for mark in seen):
        return look
    better = {
        old.along: new._replace(along=old.along, down=old.down, height=old.height)
        for old, new in zip(tail, seen, strict=True)
    }
    marks, whole = (
        [better.get(mark.along, mark) for mark in some] for some in (look.number.marks, look.line)
    )
    return replace(look, number=look.number._replace(text=text_of(marks), marks=marks), line=whole)
