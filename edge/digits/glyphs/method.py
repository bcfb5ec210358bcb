"""The glyph methods as a Reader uses them: the shared finder, then one classifier on each digit."""

import math
from pathlib import Path

import numpy as np

from edge.digits.glyphs.choice import load_classifier
from edge.digits.glyphs.classifier import Verdict
from edge.digits.glyphs.edge_templates import load_templates
from edge.digits.glyphs.finder import Finder, Number
from edge.digits.text import NumberFormat
from edge.digits.view import Character, Line, View
from edge.pixels import as_grey
from edge.results import Digit, Range, Reading, wrap_angle


class GlyphMethod:
    def __init__(self, name: str, angles: Range, digits: str | Path | None, explain: bool) -> None:
        """`digits` is a model made by `teach digits` or `teach glyphs`."""
        self._finder = Finder(load_templates(digits), angles)
        # The finder has the edge templates' verdicts already.
        self._classifier = None if name == "edge" else load_classifier(name, digits)
        self._explain = explain

    def look(self, picture: np.ndarray, single: bool, number_format: NumberFormat, with_lines: bool) -> View:
        readings = [reading for reading, _ in self.read_with_fit(picture, single)]
        return View(readings, [line_of(reading) for reading in readings * with_lines])

    def read_with_fit(self, picture: np.ndarray, single: bool) -> list[tuple[Reading, float]]:
        """Return each reading with its mean fit, which is 0 unless most of its templates are taught."""
        found = []
        for number in self._finder.find(as_grey(picture), trusting=single):
            verdicts = self._verdicts(number)
            if not any(verdict.refused for verdict in verdicts):
                taught = sum(digit.family == "taught" for digit in number.digits) / len(verdicts)
                found.append((self._reading(number, verdicts), number.fit * (taught >= 0.5)))
        return found

    def _verdicts(self, number: Number) -> list[Verdict]:
        if self._classifier is None:
            return [digit.verdict for digit in number.digits if digit.verdict]
        return self._classifier.classify(np.array([digit.glyph for digit in number.digits]))

    def _reading(self, number: Number, verdicts: list[Verdict]) -> Reading:
        answers = iter(verdicts)
        text = "".join(
            str(next(answers).digit) if part.text.isdigit() else part.text for part in number.symbols
        )
        digits = tuple(
            Digit(
                verdict.digit,
                verdict.confidence,
                *number.row.place(*symbol.middle),
                scores=verdict.scores if self._explain else None,
                template=verdict.template if self._explain else None,
            )
            for symbol, verdict in zip(number.digits, verdicts, strict=True)
        )
        confidence = math.prod(digit.confidence for digit in digits)
        return Reading(text, None, confidence, wrap_angle(number.fitted_row.angle), number.quad(), digits)


def line_of(reading: Reading) -> Line:
    """Return a number as a line. Its punctuation takes the place of the digit before it."""
    height, characters, count = math.dist(reading.quad[0], reading.quad[3]), [], 0
    for label in reading.text:
        count += label.isdecimal()
        digit = reading.digits[max(count - 1, 0)]
        sure = digit.confidence
        characters.append(Character(label, sure, digit.x, digit.y, height, {label: sure}))
    return Line(reading.text, reading.confidence, reading.quad, tuple(characters))
