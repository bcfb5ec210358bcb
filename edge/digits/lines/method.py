"""The `auto` method: find boxes, read each, look again at the doubtful, and keep what is sure."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.digits.lines.boxes import Box, first_rivals
from edge.digits.lines.finder import Finder
from edge.digits.lines.inputs import DIGIT_HEIGHT
from edge.digits.lines.line_reader import MARGIN, LineReader
from edge.digits.lines.pyramid import Pyramid
from edge.digits.lines.spelling import Spelling, spell
from edge.digits.text import NumberFormat
from edge.results import Digit, Range, Reading, wrap_angle

SURE = 0.9  # no second look is needed from this probability
HOPELESS = 0.12  # and none helps below it
LEAST_CONFIDENCE = 0.55
CLEAR_END = 0.75  # heights from a number's outer digit to the strip's end, short of which more may follow
LOOKS = 3


@dataclass
class Candidate:
    spelling: Spelling
    strip: Box  # what was cut
    box: Box  # where the reader puts the number
    probability: float
    open_ends: tuple[bool, bool]


class AutoMethod:
    def __init__(self, angles: Range, digits: str | Path | None, explain: bool) -> None:
        self._finder, self._reader = Finder(angles), LineReader()
        self._explain = explain

    def read(self, picture: np.ndarray, single: bool, number_format: NumberFormat) -> list[Reading]:
        readings = [
            self._reading(c) for c in self.candidates(picture, single, number_format) if c.spelling.text
        ]
        return [r for r in readings if r.confidence >= LEAST_CONFIDENCE]

    def candidates(self, picture: np.ndarray, single: bool, number_format: NumberFormat) -> list[Candidate]:
        pyramid = Pyramid(picture)
        boxes = self._finder.find(pyramid)
        pending = [c for cs in self._look(pyramid, boxes, number_format) for c in cs]
        done = []
        for look in range(1, LOOKS):
            again = []
            for c in pending:
                doubtful = (
                    look == 1 and c.probability < SURE and (c.probability > HOPELESS or c.box.score > 0.8)
                )
                (again if any(c.open_ends) or doubtful else done).append(c)
            pending = []
            for c, cs in zip(
                again, self._look(pyramid, [_wider(c) for c in again], number_format), strict=True
            ):
                if len(cs) == 1 and not any(c.open_ends):
                    a, b = sorted([c, cs[0]], key=lambda c: -c.probability)
                    if a.spelling.text != b.spelling.text and b.spelling.text:
                        a.probability *= 1 - b.probability * 0.7
                    cs = [a]
                pending += cs
        done += [c for c in pending if not any(c.open_ends)]
        if len(done) < 2:
            return done
        done.sort(
            key=lambda c: -(max(c.probability, 0.3) * c.box.score * (c.box.length * c.box.height) ** 0.5)
        )
        rivals = first_rivals(np.array([c.box for c in done]))
        return [c for index, c in enumerate(done) if rivals[index] == index]

    def _look(self, pyramid: Pyramid, boxes: list[Box], number_format: NumberFormat) -> list[list[Candidate]]:
        return [
            [
                _candidate(s, box)
                for s in spell(line, number_format)
                if s.digits[0].along < box.length / 2 and s.digits[-1].along > -box.length / 2
            ]
            for box, line in zip(boxes, self._reader.read(pyramid, boxes), strict=True)
        ]

    def _reading(self, c: Candidate) -> Reading:
        digits = tuple(
            Digit(
                int(mark.label),
                mark.presence * max(mark.odds),
                *c.strip.point(mark.along, mark.down),
                tuple(mark.odds[:10]) if self._explain else None,
            )
            for mark in c.spelling.digits
        )
        return Reading(
            c.spelling.text,
            None,
            c.probability * min(1, c.box.score + 0.15),
            wrap_angle(math.degrees(c.box.angle)),
            c.box.quad(),
            digits,
        )


def _candidate(spelling: Spelling, strip: Box) -> Candidate:
    digits, count = spelling.digits, len(spelling.digits)
    tallest = max(mark.height for mark in digits)
    full = [mark for mark in digits if mark.height > 0.8 * tallest]
    height, middle, level = (
        sum(values) / len(full)
        for values in zip(*((mark.height, mark.along, mark.down) for mark in full), strict=True)
    )
    slope = sum((mark.along - middle) * (mark.down - level) for mark in full) / (
        sum((mark.along - middle) ** 2 for mark in full) + height**2
    )
    reach = (
        min((digits[-1].along - digits[0].along) / (count - 1) / 2, 0.5 * height)
        if count > 1
        else 0.35 * height
    )
    start, end = spelling.marks[0].along - reach, digits[-1].along + reach
    along = (start + end) / 2
    box = Box(
        *strip.point(along, level + (along - middle) * slope),
        end - start,
        height,
        strip.angle - math.atan(slope),
        strip.score,
    )
    edge = strip.length / 2 + MARGIN / DIGIT_HEIGHT * strip.height
    clear = CLEAR_END * min(height, strip.height)
    return Candidate(
        spelling,
        strip,
        box,
        spelling.probability * (1 if spelling.text else 0.3),
        (digits[0].along + edge < clear, edge - digits[-1].along < clear),
    )


def _wider(candidate: Candidate) -> Box:
    box = candidate.box
    left, right = (box.height * (1.6 if is_open else 0.15) for is_open in candidate.open_ends)
    x, y = box.point((right - left) / 2)
    return box._replace(x=x, y=y, length=box.length + left + right)
