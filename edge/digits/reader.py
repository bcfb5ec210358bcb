"""The reader that users call: one of the methods, on a picture or a region of it."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Protocol, get_args

import numpy as np

from edge.digits.text import MethodName, NumberFormat, parse_value
from edge.digits.view import Line, View
from edge.errors import InputError
from edge.pixels import checked, crop
from edge.results import Quad, Range, Reading, Region

METHODS = get_args(MethodName)
DEFAULT_ANGLES = (-45.0, 45.0)


class Method(Protocol):
    def look(self, picture: np.ndarray, single: bool, number_format: NumberFormat, with_lines: bool) -> View:
        """Return what a checked picture shows, in any order, with each `value` left as None."""


class Reader:
    """Reads the numbers in pictures. Make one and keep it: it holds the loaded models.

    `angles` is the range of tilt to look in. `digits` is a model made by `teach digits`. `explain` adds
    all ten scores to each digit. `decimal_mark`, "." or ",", settles what "1,000" is worth.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        angles: Range = DEFAULT_ANGLES,
        digits: str | Path | None = None,
        explain: bool = False,
        decimal_mark: str | None = None,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"there is no method {method!r}; choose one of {', '.join(METHODS)}")
        if not 0 <= angles[1] - angles[0] <= 360:
            raise InputError(f"angles {angles[0]}:{angles[1]} must run from low to high, 360 degrees at most")
        if decimal_mark not in (None, ".", ","):
            raise InputError(f'the decimal mark must be "." or ",", not {decimal_mark!r}')
        self._method: Method
        if digits and method == "auto":
            from edge.digits.taught.auto import TaughtAuto

            self._method = TaughtAuto(angles, digits, explain)
        elif digits and method == "edge":
            from edge.digits.taught.edge import TaughtEdge

            self._method = TaughtEdge(angles, digits, explain)
        elif method == "auto":
            from edge.digits.lines.method import AutoMethod

            self._method = AutoMethod(angles, explain)
        else:
            from edge.digits.glyphs.method import GlyphMethod

            self._method = GlyphMethod(method, angles, digits, explain)
        self._decimal_mark = decimal_mark

    def read(
        self,
        picture: np.ndarray,
        *,
        region: Region | None = None,
        single: bool = False,
        number_format: NumberFormat | None = None,
    ) -> list[Reading]:
        """Return the numbers in a grey or BGR uint8 picture, in reading order.

        `single` says that the picture or region holds one number, so at most one is returned.
        """
        return self._view(picture, region, single, number_format or NumberFormat(), False).readings

    def look(
        self,
        picture: np.ndarray,
        *,
        region: Region | None = None,
        single: bool = False,
        number_format: NumberFormat | None = None,
    ) -> View:
        """Return what `read` does, with the lines of text that the numbers stand in."""
        return self._view(picture, region, single, number_format or NumberFormat(), True)

    def _view(
        self,
        picture: np.ndarray,
        region: Region | None,
        single: bool,
        number_format: NumberFormat,
        with_lines: bool,
    ) -> View:
        picture, left, top = crop(checked(picture), region) if region else (checked(picture), 0, 0)
        view = self._method.look(picture, single, number_format, with_lines)
        readings = view.readings
        if single and readings:
            readings = [max(readings, key=lambda reading: _prominence(reading, number_format))]
        return View(
            [self._placed(reading, left, top) for reading in in_reading_order(readings)],
            [_moved_line(line, left, top) for line in in_reading_order(view.lines * with_lines)],
            view.shown,
        )

    def _placed(self, reading: Reading, left: int, top: int) -> Reading:
        value = parse_value(reading.text, self._decimal_mark)
        if left == top == 0:
            return replace(reading, value=value)
        digits = tuple(replace(digit, x=digit.x + left, y=digit.y + top) for digit in reading.digits)
        return replace(reading, value=value, quad=_moved(reading.quad, left, top), digits=digits)


def _moved_line(line: Line, left: int, top: int) -> Line:
    if left == top == 0:
        return line
    characters = tuple(one._replace(x=one.x + left, y=one.y + top) for one in line.characters)
    return Line(line.text, line.confidence, _moved(line.quad, left, top), characters)


def _moved(quad: Quad, left: int, top: int) -> Quad:
    a, b, c, d = ((x + left, y + top) for x, y in quad)
    return a, b, c, d


def _prominence(reading: Reading, number_format: NumberFormat) -> tuple[bool, float]:
    height = math.dist(reading.quad[0], reading.quad[3])
    return len(reading.digits) == number_format.digits, height * math.sqrt(len(reading.digits))


def in_reading_order[Seen: (Reading, Line)](readings: list[Seen]) -> list[Seen]:
    """Sort into rows from the top, and each row from the left, as seen with the numbers upright."""
    if len(readings) < 2:
        return readings
    quads = [[complex(*corner) for corner in reading.quad] for reading in readings]
    along = sum(quad[1] - quad[0] for quad in quads) or 1
    centres = [(quad[0] + quad[2]) / 2 * abs(along) / along for quad in quads]
    heights = [abs(quad[3] - quad[0]) for quad in quads]
    downwards = sorted(range(len(quads)), key=lambda index: centres[index].imag)
    places, first = {}, downwards[0]
    for index in downwards:
        if centres[index].imag - centres[first].imag > max(heights[index], heights[first]) / 2:
            first = index
        places[index] = centres[first].imag, centres[index].real
    return [readings[index] for index in sorted(places, key=places.__getitem__)]
