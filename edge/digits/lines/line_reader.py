"""Runs the line reader on strips, and turns its steps into the marks that it saw."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edge.digits.lines.alphabet import ALPHABET, BLANK, GAP, PUNCTUATION
from edge.digits.lines.inputs import DIGIT_HEIGHT, SPACER, STEP, STRIP_HEIGHT, reader_input
from edge.digits.lines.levels import Levels, cut
from edge.digits.network import Network
from edge.geometry import Box
from edge.kernels import leaf_kernel

ROW_WIDTH = 1024  # strip pixels in one run of the network, which then stays in the CPU's cache
MAX_WIDTH = 8000  # some 500 digits
FAINT = 0.03  # the least probability that is taken note of
PLAINLY_BLANK = 7  # the lead in logits over every other class
CLASSES = BLANK + 1
# Which classes compete for one place. A point can stand closer to a digit than two digits can.
KINDS = np.array([2 if label == GAP else int(label in PUNCTUATION) for label in ALPHABET])
_MEASURES = 10  # of a mark, before its odds


class Mark(NamedTuple):
    """Something that may be on the line. Places and sizes are picture pixels, from the strip's centre."""

    label: str  # its likeliest class
    presence: float  # the probability that anything is there
    share: float  # and, if so, that it is this
    digit_share: float  # or any digit
    along: float
    down: float
    height: float
    segments: float  # the probabilities of the alphabet's LETTERINGS
    hand: float
    wheels: float
    odds: np.ndarray  # of each class, given that something is there


class Strip(NamedTuple):
    """A box to read, as tall as its digits, and how much wider than high its pixels are made."""

    box: Box
    stretch: float = 1.0

    @property
    def width(self) -> int:
        return min(
            math.ceil(self.box.length / self.box.height * DIGIT_HEIGHT * self.stretch / 4) * 4, MAX_WIDTH
        )

    def picture(self, levels: Levels) -> np.ndarray:
        taller = self.box._replace(height=self.box.height * STRIP_HEIGHT / DIGIT_HEIGHT)
        return cut(levels, taller, (self.width, STRIP_HEIGHT))


class LineReader:
    def __init__(self) -> None:
        self._network = Network("reader")

    def read(self, levels: Levels, strips: list[Strip]) -> list[list[Mark]]:
        """Return the marks in each strip, from left to right."""
        outputs = self.outputs([strip.picture(levels) for strip in strips])
        return [marks_of(output, strip.box) for output, strip in zip(outputs, strips, strict=True)]

    def outputs(self, pictures: list[np.ndarray]) -> list[np.ndarray]:
        """Return the network's (columns, outputs) for each strip's picture. A column is two steps."""
        return [output for (output,) in _by_rows(lambda blocks: [self._network(blocks)], pictures)]

    def outputs_and_features(self, pictures: list[np.ndarray]) -> list[list[np.ndarray]]:
        """Return those, each with the (columns, features) from which the last layer made them."""
        return _by_rows(self._network.all_outputs, pictures)


def _by_rows(
    run: Callable[[np.ndarray], list[np.ndarray]], pictures: list[np.ndarray]
) -> list[list[np.ndarray]]:
    """Run strips side by side, and return each one's columns of every output."""
    outputs: list[list[np.ndarray]] = []
    row, starts = [], [0]
    for index, picture in enumerate(pictures, 1):
        row.append(reader_input(picture))
        starts.append(starts[-1] + (picture.shape[1] + SPACER) // 4)
        if starts[-1] * 4 >= ROW_WIDTH or index == len(pictures):
            blocks = np.zeros((1, *row[0].shape[:2], starts[-1] * 2 - SPACER // 2), np.float32)
            for start, part in zip(starts, row, strict=False):
                blocks[0, :, :, 2 * start : 2 * start + part.shape[2]] = part
            whole = [np.ascontiguousarray(output[0, :, 0].T) for output in run(blocks)]
            outputs += [
                [output[start : start + part.shape[2] // 2] for output in whole]
                for start, part in zip(starts, row, strict=False)
            ]
            row, starts = [], [0]
    return outputs


def marks_of(output: np.ndarray, box: Box) -> list[Mark]:
    steps = 2 * len(output)
    odds, mass = np.empty((steps + 2, CLASSES), np.float32), np.zeros((3, steps + 2), np.float32)
    table = np.zeros((steps, _MEASURES + BLANK), np.float32)
    _soften(output, KINDS, odds, mass)
    table = table[: _peaks(output, KINDS, odds, mass, box.length / steps, box.height, table)]
    rows = zip(table[:, :_MEASURES].tolist(), table[:, _MEASURES:], strict=True)
    marks = [Mark._make((ALPHABET[int(row[0])], *row[1:], own)) for row, own in rows]
    return sorted(marks, key=lambda mark: mark.along)


@leaf_kernel
def _soften(output: np.ndarray, kinds: np.ndarray, odds: np.ndarray, mass: np.ndarray) -> None:
    """Fill in each step's probability of each class, and of each kind of class."""
    for step in range(2 * len(output)):
        logits, first, total = output[step // 2], step % 2 * CLASSES, 0.0
        highest = logits[first]
        for label in range(BLANK):
            highest = max(highest, logits[first + label])
        if logits[first + BLANK] - highest > PLAINLY_BLANK:  # as most steps are; no mark will use their odds
            continue
        highest = max(highest, logits[first + BLANK])
        for label in range(CLASSES):
            lead = logits[first + label] - highest
            odds[step, label] = math.exp(lead) if lead > -12 else 0.0
            total += odds[step, label]
        for label in range(BLANK):
            odds[step, label] /= total
            mass[kinds[label], step] += odds[step, label]


@leaf_kernel
def _peaks(
    output: np.ndarray,
    kinds: np.ndarray,
    odds: np.ndarray,
    mass: np.ndarray,
    pitch: float,
    height: float,
    table: np.ndarray,
) -> int:
    """Fill in a row of a `Mark`'s numbers for each peak of each kind, and return their count."""
    count = 0
    for kind in range(3):
        level, absent, total, place, peak = mass[kind], 1.0, 0.0, 0.0, 0.0
        for step in range(2 * len(output)):
            here, best, is_overtaken = level[step], 0, False
            if here < FAINT or count == len(table):
                continue
            row = table[count]
            absent, peak = absent * (1 - here), max(peak, here)
            total, place = total + here * here, place + here * here * (step + 0.5)
            for label in range(BLANK):
                row[_MEASURES + label] += odds[step, label] * here * (kinds[label] == kind)
                best = label if row[_MEASURES + label] > row[_MEASURES + best] else best
            # A mark ends before a blank, at a dip, or where another class takes over.
            if level[step + 1] >= FAINT and odds[step, best] > 0.7:
                for label in range(BLANK):
                    is_overtaken |= label != best and kinds[label] == kind and odds[step + 1, label] > 0.7
            is_dip = here <= level[step + 1] and here < 0.6 * min(peak, max(level[step + 1], level[step + 2]))
            if level[step + 1] < FAINT or is_dip or is_overtaken:
                for label in range(BLANK):
                    row[_MEASURES + label] /= total
                    row[3] += row[_MEASURES + label] * (label < 10)
                column = output[int(place / total) // 2]
                row[0], row[1], row[2] = best, 1 - absent, row[_MEASURES + best]
                row[4] = (place / total - len(output) + 0.5 / STEP) * pitch
                row[5] = (column[2 * CLASSES] + 0.5 / DIGIT_HEIGHT) * height
                row[6] = math.exp(min(max(column[2 * CLASSES + 1], -1.2), 0.7)) * height
                for lettering in range(3):
                    row[7 + lettering] = 1 / (1 + math.exp(-column[2 * CLASSES + 2 + lettering]))
                count, absent, total, place, peak = count + 1, 1.0, 0.0, 0.0, 0.0
    return count
