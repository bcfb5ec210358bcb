"""Finds the words in a picture, at every size and angle, as oriented boxes.

One small network runs on each halving of the picture. For every 4x4 cell it says whether the cell is on a
word, and if so where that word's spine is, its height and its angle.
"""

import math
from typing import NamedTuple

import numpy as np

from edge.digits.lines.inputs import (
    CELL,
    FINDER_OUTPUTS,
    SPINE_INSET,
    USUAL_HEIGHT,
    finder_canvas,
    finder_input,
)
from edge.digits.lines.joining import joined
from edge.digits.lines.levels import Levels
from edge.digits.lines.patches import Patch, busy_patches, packed
from edge.digits.network import Network
from edge.geometry import Box
from edge.kernels import leaf_kernel
from edge.pixels import as_grey

ON_TEXT = -1.1  # the logit from which a cell belongs to a word: one chance in four
LEAST_PART = 0.7  # of the score of a word that is offered by itself too
SMALL_PICTURE = 40_000  # pixels. Larger ones start at half size, where 10 px digits are still found
# A word is seen on two levels, and better on the finer. So only the finest answers for smaller ones.
LEAST_HEIGHT = 9.5
RUN_PIXELS = 500_000  # patches share a run of the network up to this size
SAME_SPINE, SAME_SIZE = 0.33, 0.3  # heights apart, and logarithms of height, of two cells of one word
CELLS_SAY = 0.12  # squared heights; how much the cells' own angles count against the run of the spine


class Find(NamedTuple):
    """A row of words. The box may be upside down."""

    box: Box
    score: float  # the probability that it is text
    digits: float  # and that it has a digit
    upright: float  # from 1 to -1, how sure the network is that the box's top is the text's
    is_part: bool = False  # a single word, which a row has taken in

    def turned_over(self) -> Find:
        return self._replace(box=self.box.turned_over(), upright=-self.upright)


class Finder:
    def __init__(self) -> None:
        self._network = Network("finder")

    def find(self, levels: Levels) -> list[Find]:
        """Return the rows of words, best first, and then their likely parts."""
        steps = list(levels)
        steps = steps[1:] if len(steps) > 1 and math.prod(levels[1].shape[:2]) > SMALL_PICTURE else steps
        patches = [
            patch
            for step in steps
            if step == steps[0] or min(levels[step].shape[:2]) >= LEAST_HEIGHT
            for patch in busy_patches(as_grey(levels[step]), step)
        ]
        words = np.concatenate([np.empty((0, 8)), *(self._words(run, steps[0]) for run in _runs(patches))])
        rows = [Find(Box(*row[:5]), *row[5:]) for row in joined(words).tolist()]
        parts = (
            Find(Box(*word[:5]), *word[5:])._replace(is_part=True)
            for word in words[words[:, 5] > LEAST_PART].tolist()
        )
        return [*rows, *parts]

    def _words(self, patches: list[Patch], finest: int) -> np.ndarray:
        """Return a row of `Find`'s numbers for each word, in the picture's pixels."""
        inputs = [finder_input(patch.grey) for patch in patches]
        places, size = packed([blocks.shape[1:] for blocks in inputs])
        canvas = finder_canvas(*size)
        owners = np.full((canvas.shape[1] - 1, canvas.shape[2] - 1), -1, np.int32)
        for index, ((row, column), blocks) in enumerate(zip(places, inputs, strict=True)):
            there = np.s_[row : row + blocks.shape[1], column : column + blocks.shape[2]]
            canvas[:, 1:, 1:][:, *there], owners[there] = blocks, index
        output = self._network(canvas[None])[0].reshape(FINDER_OUTPUTS, 2, 2, -1, owners.shape[1] // 2)
        on = (output[0] > ON_TEXT).transpose(2, 0, 3, 1).reshape(owners.shape) & (owners >= 0)
        rows, columns = on.nonzero()
        if not len(rows):
            return np.empty((0, 8))
        words, firsts = _fitted(
            output[:, rows % 2, columns % 2, rows // 2, columns // 2].astype(float), rows, columns
        )
        origins = [
            (one.left - at[1] * CELL, one.top - at[0] * CELL, one.step)
            for one, at in zip(patches, places, strict=True)
        ]
        origin = np.array(origins)[owners[rows[firsts], columns[firsts]]]
        is_kept = (words[:, 3] >= LEAST_HEIGHT) | (origin[:, 2] == finest)
        words[:, :2] += origin[:, :2]
        words[:, :4] *= origin[:, 2:]
        words[:, :2] -= 0.5
        return words[is_kept]


def _runs(patches: list[Patch]) -> list[list[Patch]]:
    runs: list[list[Patch]] = []
    filled = math.inf
    for patch in patches:
        if filled + patch.grey.size > RUN_PIXELS:
            runs.append([])
            filled = 0
        runs[-1].append(patch)
        filled += patch.grey.size
    return runs


def _fitted(cells: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the words that (outputs, n) cells make, measured from the canvas's corner, and a cell of each.

    Points are complex numbers. As y runs down, a direction is the conjugate of its angle's turn.
    """
    text, digit = 1 / (1 + np.exp(-cells[:2].clip(-30, 30)))
    heights = USUAL_HEIGHT * np.exp(cells[4].clip(-1.3, 1.2))
    spine = (columns + 0.5) * CELL + cells[2] * heights + 1j * ((rows + 0.5) * CELL + cells[3] * heights)
    axes, groups = cells[5] - 1j * cells[6], np.arange(len(text))
    across = np.exp(-0.5j * np.angle(axes)) / heights
    _link(rows.copy(), columns.copy(), spine, across, np.log(heights), groups)
    order = groups.argsort(kind="stable")
    starts = np.flatnonzero(groups[order] == order)
    sizes = np.diff(starts, append=len(order))
    spine, weights = spine[order], text[order] ** 2
    terms = np.array([heights, axes, cells[7] - 1j * cells[8], digit])[:, order]
    sums = np.add.reduceat(
        np.array([*terms, spine, spine * spine, np.ones_like(spine)]) * weights, starts, axis=1
    )
    height, axis, up, digits, centre, squares = sums[:-1] / sums[-1]
    height = height.real
    direction = np.exp(0.5j * np.angle(squares - centre * centre + CELLS_SAY * height**2 * axis))
    along = ((spine - centre.repeat(sizes)) / direction.repeat(sizes)).real
    start, end = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
    centre += direction * (start + end) / 2
    box = centre.real, centre.imag, end - start + 2 * SPINE_INSET * height, height, -np.angle(direction)
    score = np.maximum.reduceat(text[order], starts)
    return np.array([*box, score, digits.real, (up / direction).real]).T, order[starts]


@leaf_kernel
def _link(
    rows: np.ndarray,
    columns: np.ndarray,
    spine: np.ndarray,
    across: np.ndarray,
    sizes: np.ndarray,
    groups: np.ndarray,
) -> None:
    """Set each cell's group to the first cell of its word. The cells come row by row."""
    above = 0
    for cell in range(len(rows)):
        while (rows[above], columns[above]) < (rows[cell] - 1, columns[cell] - 1):
            above += 1
        for other in (cell - 1, above, above + 1, above + 2):
            if (
                not 0 <= other < cell
                or rows[cell] - rows[other] > 1
                or abs(columns[cell] - columns[other]) > 1
            ):
                continue
            apart = abs(((spine[other] - spine[cell]) * across[cell]).imag)
            if apart < SAME_SPINE and abs(sizes[other] - sizes[cell]) < SAME_SIZE:
                one, two = cell, other
                while groups[one] != one or groups[two] != two:
                    one, two = groups[one], groups[two]
                groups[one] = groups[two] = groups[cell] = min(one, two)
    for cell in range(len(rows)):
        groups[cell] = groups[groups[cell]]
