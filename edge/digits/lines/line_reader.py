"""Runs the line reader on boxes, and turns its steps into the marks that it saw."""

import math
from typing import NamedTuple

import numpy as np

from edge.digits.lines.alphabet import ALPHABET, BLANK, GAP, LETTERS, SMUDGE
from edge.digits.lines.boxes import Box
from edge.digits.lines.inputs import DIGIT_HEIGHT, SPACER, STEP, STRIP_HEIGHT, reader_input
from edge.digits.lines.pyramid import Pyramid
from edge.digits.network import Network
from edge.kernels import kernel

MARGIN = 18  # strip pixels at each end: enough to see a sign or a digit that the finder left out
ROW_WIDTH = 1024  # strip pixels in one run of the network, which then stays in the CPU's cache
MAX_WIDTH = 8000  # some 500 digits
FAINT = 0.03  # the least probability that is taken note of
# Which classes compete for one place. A point can stand closer to a digit than two digits can.
GLYPH, PUNCTUATION, SPACE = range(3)
KINDS = np.array(
    [
        SPACE if label == GAP else GLYPH if label.isdigit() or label in LETTERS + SMUDGE else PUNCTUATION
        for label in ALPHABET
    ]
)


class Mark(NamedTuple):
    """Something that may be on the line. Places and sizes are picture pixels, from the box's centre."""

    label: str  # its likeliest class
    presence: float  # the probability that anything is there
    along: float
    down: float
    height: float
    odds: list[float]  # of each class, given that something is there


class Strip(NamedTuple):
    """A box to read, and how much wider than high its pixels are made."""

    box: Box
    stretch: float = 1.0

    @property
    def zoom(self) -> tuple[float, float]:
        return DIGIT_HEIGHT / self.box.height * self.stretch, DIGIT_HEIGHT / self.box.height

    @property
    def width(self) -> int:
        return min(math.ceil((self.box.length * self.zoom[0] + 2 * MARGIN) / 4) * 4, MAX_WIDTH)


class LineReader:
    def __init__(self) -> None:
        self._network = Network("reader")

    def read(self, pyramid: Pyramid, strips: list[Strip]) -> list[list[Mark]]:
        """Return the marks in and just beyond each strip's box, from left to right."""
        lines: list[list[Mark]] = []
        row: list[tuple[np.ndarray, tuple[float, float]]] = []
        filled = 0
        for index, strip in enumerate(strips, 1):
            zoom, width = strip.zoom, strip.width
            row.append((reader_input(pyramid.cut(strip.box, zoom, (width, STRIP_HEIGHT))), zoom))
            filled += width
            if filled >= ROW_WIDTH or index == len(strips):
                lines += self._read_row(row)
                row, filled = [], 0
        return lines

    def _read_row(self, row: list[tuple[np.ndarray, tuple[float, float]]]) -> list[list[Mark]]:
        spacer = np.zeros((*row[0][0].shape[:2], SPACER // 2), np.float32)
        joined = np.concatenate([part for blocks, _ in row for part in (spacer, blocks)][1:], axis=2)
        output = self._network(joined[None])[0]
        lines, start = [], 0
        for blocks, zoom in row:
            columns = blocks.shape[2] // 2
            marks = _marks(
                np.ascontiguousarray(output[:, 0, start : start + columns].T), KINDS, zoom
            ).tolist()
            lines.append(
                [
                    Mark._make((ALPHABET[int(mark[0])], *mark[1:5], mark[5:]))
                    for mark in sorted(marks, key=lambda mark: mark[2])
                ]
            )
            start += columns + SPACER // 4
        return lines


@kernel
def _marks(output: np.ndarray, kinds: np.ndarray, zoom: tuple[float, float]) -> np.ndarray:
    """Return a row of `Mark`'s numbers for each peak in a strip's (columns, 38) output."""
    steps = 2 * len(output)
    odds, mass = np.empty((steps, BLANK + 1)), np.zeros((3, steps + 1))
    for step in range(steps):
        first = step % 2 * (BLANK + 1)
        highest, total = -np.inf, 0.0
        for label in range(BLANK + 1):
            highest = max(highest, output[step // 2, first + label])
        for label in range(BLANK + 1):
            odds[step, label] = math.exp(output[step // 2, first + label] - highest)
            total += odds[step, label]
        for label in range(BLANK):
            odds[step, label] /= total
            mass[kinds[label], step] += odds[step, label]
    marks, count = np.zeros((3 * steps, 5 + BLANK)), 0
    for kind in range(3):
        level, start = mass[kind], 0
        for step in range(steps):
            if level[step] < FAINT:
                start = step + 1
            elif level[step + 1] < FAINT or _ends_here(odds, level, start, step):
                _gather(output, odds, kinds, kind, level, start, step + 1, zoom, marks[count])
                count, start = count + 1, step + 1
    return marks[:count]


@kernel
def _ends_here(odds: np.ndarray, level: np.ndarray, start: int, step: int) -> bool:
    """Say whether a mark ends although no blank follows: at a dip, or where another class takes over."""
    if step == start:
        return False
    ahead = max(level[step + 1], level[min(step + 2, len(level) - 1)])
    if level[step] <= level[step + 1] and level[step] < min(0.6 * level[start:step].max(), 0.6 * ahead):
        return True
    now, then = odds[step, :BLANK].argmax(), odds[step + 1, :BLANK].argmax()
    return now != then and min(odds[step, now], odds[step + 1, then]) > 0.7


@kernel
def _gather(
    output: np.ndarray,
    odds: np.ndarray,
    kinds: np.ndarray,
    kind: int,
    level: np.ndarray,
    start: int,
    end: int,
    zoom: tuple[float, float],
    mark: np.ndarray,
) -> None:
    absent, total, place, best = 1.0, 0.0, 0.0, 0
    for step in range(start, end):
        absent *= 1 - level[step]
        total += level[step] ** 2
        place += level[step] ** 2 * (step + 0.5)
        for label in range(BLANK):
            mark[5 + label] += odds[step, label] * level[step] * (kinds[label] == kind)
    for label in range(BLANK):
        mark[5 + label] /= total
        best = label if mark[5 + label] > mark[5 + best] else best
    column = output[int(place / total) // 2]
    mark[0], mark[1], mark[2] = best, 1 - absent, ((place / total - len(output)) * STEP + 0.5) / zoom[0]
    mark[3], mark[4] = (
        (column[-2] * DIGIT_HEIGHT + 0.5) / zoom[1],
        math.exp(min(max(column[-1], -1.2), 0.7)) * DIGIT_HEIGHT / zoom[1],
    )
