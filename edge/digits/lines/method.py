"""The `auto` method: find boxes, read each, look again at the doubtful, and keep what is sure."""

import math
from pathlib import Path

import numpy as np

from edge.digits.glyphs.edge_templates import load_templates
from edge.digits.glyphs.method import GlyphMethod
from edge.digits.lines.boxes import Box, joined
from edge.digits.lines.candidates import Candidate, unrivalled
from edge.digits.lines.finder import Finder
from edge.digits.lines.line_reader import LineReader, Strip
from edge.digits.lines.opinion import SecondOpinion
from edge.digits.lines.pyramid import Pyramid
from edge.digits.lines.sightings import Sighting
from edge.digits.lines.spelling import spell
from edge.digits.lines.taught import with_taught
from edge.digits.lines.triage import outside, second_chances, worth_reading
from edge.digits.text import NumberFormat
from edge.results import Digit, Range, Reading, wrap_angle

LEAST_CONFIDENCE = 0.5  # below it a reading is more likely wrong than right
MOST_LOOKS = 4
SURE_OF_PLACE = 0.7  # the boxes within a number of this confidence need not be read
CROP_SHARE, CROP_SCORE = 0.72, 0.5  # of a tight crop's height that its digits are taken to fill
CROP_SHAPE = 1.9  # a picture this many times as wide as high may be a tight crop


class AutoMethod:
    def __init__(
        self, angles: Range, digits: str | Path | None, explain: bool, templates: bool = True
    ) -> None:
        """`templates` can be turned off, to measure what they add."""
        self._finder, self._reader, self._explain = Finder(angles), LineReader(), explain
        self._opinion = SecondOpinion(load_templates(digits), angles) if templates else None
        self._taught = GlyphMethod("edge", angles, digits, explain) if digits else None

    def read(self, picture: np.ndarray, single: bool, number_format: NumberFormat) -> list[Reading]:
        pyramid = Pyramid(picture)
        found = self.candidates(pyramid, single, number_format)
        found = [candidate for candidate in found if candidate.confidence >= LEAST_CONFIDENCE]
        readings = [self._reading(candidate) for candidate in found]
        if self._taught:
            readings = with_taught(readings, self._taught.read_with_fit(picture, single))
        return readings

    def candidates(self, pyramid: Pyramid, single: bool, number_format: NumberFormat) -> list[Candidate]:
        boxes = self._finder.find(pyramid)
        first, nested = worth_reading(boxes)
        first = self._finder.refound(pyramid, first)
        first = joined(self._opinion.upright(pyramid, first) if self._opinion else first)
        found = self._examined(pyramid, first, number_format)
        read = [one.best.box for one in found if one.confidence > SURE_OF_PLACE]
        found += self._examined(pyramid, outside(nested + second_chances(boxes, read), read), number_format)
        height, width = pyramid.levels[0].shape[:2]
        may_be_crop = (single or width > CROP_SHAPE * height) and self._finder.allows(0)
        if may_be_crop and not any(
            one.best.box.height > height / 3 or one.probability > 0.5 for one in found
        ):
            whole = Box((width - 1) / 2, (height - 1) / 2, width, height * CROP_SHARE, 0.0, CROP_SCORE)
            found += self._examined(pyramid, [whole], number_format)
        return unrivalled(found)

    def _examined(self, pyramid: Pyramid, boxes: list[Box], number_format: NumberFormat) -> list[Candidate]:
        first = self._look(pyramid, [Strip(box) for box in boxes], number_format, bool(self._taught))
        pending = [
            Candidate(box, (one,), one.has_peer(seen))
            for box, seen in zip(boxes, first, strict=True)
            for one in seen
        ]
        done = []
        for look in range(MOST_LOOKS - 1):
            done += [candidate for candidate in pending if not candidate.wants_another_look]
            again = [candidate for candidate in pending if candidate.wants_another_look]
            strips = [candidate.sightings[-1].next_strip(look) for candidate in again]
            looks = self._look(pyramid, strips, number_format, not look or bool(self._taught))
            pending = [
                one.with_look(sighting, seen)
                for one, seen in zip(again, looks, strict=True)
                for sighting in seen
            ]
        return done + pending

    def _look(
        self, pyramid: Pyramid, strips: list[Strip], number_format: NumberFormat, consult: bool
    ) -> list[list[Sighting]]:
        """Return the numbers that reach into each strip's box. `consult` asks the templates too."""
        seen = []
        for strip, line in zip(strips, self._reader.read(pyramid, strips), strict=True):
            if self._opinion and consult:
                line = self._opinion.revised(pyramid, strip.box, line)
            reach = strip.box.length / 2
            spellings = spell(line, number_format)
            inside = (
                one for one in spellings if one.digits[0].along < reach and one.digits[-1].along > -reach
            )
            seen.append([Sighting.of(spelling, strip) for spelling in inside])
        return seen

    def _reading(self, candidate: Candidate) -> Reading:
        spelling, strip, box = candidate.best.spelling, candidate.best.strip.box, candidate.best.box
        digits = tuple(
            Digit(
                int(mark.label),
                mark.presence * max(mark.odds),
                *strip.point(mark.along, mark.down),
                tuple(mark.odds[:10]) if self._explain else None,
            )
            for mark in spelling.digits
        )
        # On wheels a digit between two others has counted as read, which it is not until a field resolves it.
        confidence = min(candidate.confidence, *(0.5 + digit.confidence / 2 for digit in digits))
        return Reading(
            spelling.text, None, confidence, wrap_angle(math.degrees(box.angle)), box.quad(), digits
        )
