"""Finds the numbers in a picture, at every size, as oriented boxes.

One small network runs on each level of the pyramid. For every 4x4 cell it says whether the cell is on the
middle of a number, and if so where that number's centre line and ends are, its height and its angle.
"""

import math
from itertools import product

import numpy as np

from edge.digits.lines.boxes import Box, is_lone, joined
from edge.digits.lines.inputs import CELL, finder_canvas, finder_input
from edge.digits.lines.patches import Patch, busy_patches, packed
from edge.digits.lines.pyramid import Pyramid
from edge.digits.network import Network
from edge.kernels import kernel
from edge.pixels import as_grey
from edge.results import Range, wrap_angle

USUAL_HEIGHT = 13  # the network gives the logarithm of a height over this
ON_NUMBER = 0.25  # the probability from which a cell belongs to a box
LEAST_SCORE = 0.3  # of a box's best cell
SMALL_PICTURE = 40_000  # pixels. Larger ones start at half size, where 12 px digits are still found
REACH = 50  # degrees either way that the network knows; quarter turns of the picture give the rest
SLACK = 15  # degrees by which a box may lie outside the range asked for: a lone digit's angle is rough
# A number is seen on two levels, and where it is small anything looks like one. So only the finest level
# answers for less than this many of its pixels.
LEAST_HEIGHT = 9.5
SLANTING = 0.4  # the sine of twice the angle: 12 degrees from level or upright
REFOUND_HEIGHT = 16  # px
RUN_PIXELS = 400_000  # patches share a run of the network up to this size


class Finder:
    def __init__(self, angles: Range) -> None:
        self._network = Network("finder")
        self._middle, self._spread = (angles[0] + angles[1]) / 2, (angles[1] - angles[0]) / 2
        nearest = range(math.floor((angles[0] + REACH) / 90), math.ceil((angles[1] - REACH) / 90) + 1)
        self._quarters = sorted({quarter % 4 for quarter in nearest or [round(self._middle / 90)]})

    def find(self, pyramid: Pyramid) -> list[Box]:
        height, width = pyramid.levels[0].shape[:2]
        finest = int(height * width > SMALL_PICTURE and len(pyramid.levels) > 1)
        patches = [
            patch
            for level, picture in enumerate(pyramid.levels[finest:], finest)
            if level == finest or min(picture.shape[:2]) >= LEAST_HEIGHT
            for patch in busy_patches(as_grey(picture), level)
        ]
        found = [np.empty((0, 6))]
        for quarter, run in product(self._quarters, _runs(patches)):
            turned = [
                np.ascontiguousarray(np.rot90(patch.grey, -quarter)) if quarter else patch.grey
                for patch in run
            ]
            for patch, grey, boxes in zip(run, turned, self._boxes_in(turned), strict=True):
                if len(boxes):
                    boxes = boxes if patch.level == finest else boxes[boxes[:, 3] >= LEAST_HEIGHT]
                    _turn_back(boxes, quarter, *grey.shape)
                    boxes[:, :2] += patch.left + 0.5, patch.top + 0.5
                    boxes[:, :4] *= 2**patch.level
                    found.append(boxes)
        boxes = np.concatenate(found)
        boxes[:, :2] -= 0.5
        return [box for box in joined(boxes) if self.allows(box.angle)]

    def refound(self, pyramid: Pyramid, boxes: list[Box]) -> list[Box]:
        """Find each slanting number again in a level cut, where its ends and its height come out better."""
        slanting = [box for box in boxes if not is_lone(box) and abs(math.sin(2 * box.angle)) > SLANTING]
        if not slanting:
            return boxes
        zooms = [REFOUND_HEIGHT / box.height for box in slanting]
        sizes = [
            (round(box.length * zoom) + 8 * REFOUND_HEIGHT, 3 * REFOUND_HEIGHT)
            for box, zoom in zip(slanting, zooms, strict=True)
        ]
        cuts = [
            as_grey(pyramid.cut(box, (zoom, zoom), size))
            for box, zoom, size in zip(slanting, zooms, sizes, strict=True)
        ]
        better = {}
        for box, zoom, size, found in zip(slanting, zooms, sizes, self._boxes_in(cuts), strict=True):
            found[:, :2] -= (size[0] - 1) / 2, (size[1] - 1) / 2
            found[:, :4] /= zoom
            same = [
                one
                for one in joined(found)
                if abs(one.y) < box.height / 2 and abs(one.x) < (box.length + one.length) / 2
            ]
            if same:
                one = same[0]
                better[box] = Box(
                    *box.point(one.x, one.y), one.length, one.height, box.angle + one.angle, one.score
                )
        return [better.get(box, box) for box in boxes]

    def allows(self, angle: float) -> bool:
        return abs(wrap_angle(math.degrees(angle) - self._middle)) <= self._spread + SLACK

    def _boxes_in(self, greys: list[np.ndarray]) -> list[np.ndarray]:
        inputs = [finder_input(grey) for grey in greys]
        places, size = packed([blocks.shape[1:] for blocks in inputs])
        spans = [(*place, *blocks.shape[1:]) for place, blocks in zip(places, inputs, strict=True)]
        canvas = finder_canvas(*size)
        for (row, column, rows, columns), blocks in zip(spans, inputs, strict=True):
            canvas[:, row + 1 : row + 1 + rows, column + 1 : column + 1 + columns] = blocks
        output = self._network(canvas[None])[0]
        return [_boxes(output, *span) for span in spans]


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


def _turn_back(boxes: np.ndarray, quarter: int, height: int, width: int) -> None:
    """Move boxes, in place, out of a picture of this size that was turned clockwise by so many quarters."""
    for _ in range(quarter):
        boxes[:, 0], boxes[:, 1] = boxes[:, 1].copy(), width - 1 - boxes[:, 0]
        boxes[:, 4] += math.pi / 2
        height, width = width, height


@kernel
def _boxes(output: np.ndarray, top: int, left: int, rows: int, columns: int) -> np.ndarray:
    """Return an (n, 6) box for each connected patch of cells, in one level's part of a (24, r, c) output."""
    least = math.log(ON_NUMBER / (1 - ON_NUMBER))
    waiting = np.zeros((rows + 2, columns + 2), np.bool_)
    for row in range(rows):
        for column in range(columns):
            y, x = row + top, column + left
            waiting[row + 1, column + 1] = output[y % 2 * 2 + x % 2, y // 2, x // 2] > least
    seeds = np.flatnonzero(waiting)
    queue, cells = np.empty((len(seeds), 2), np.int64), np.empty((len(seeds), 8))
    boxes, count = np.empty((len(seeds), 6)), 0
    for seed in seeds:
        row, column = divmod(int(seed), columns + 2)
        if not waiting[row, column]:
            continue
        waiting[row, column] = False
        queue[0, 0], queue[0, 1], size, done = row, column, 1, 0
        while done < size:
            row, column = queue[done, 0], queue[done, 1]
            y, x = row - 1 + top, column - 1 + left
            for channel in range(6):
                cells[done, channel] = output[channel * 4 + y % 2 * 2 + x % 2, y // 2, x // 2]
            cells[done, 6], cells[done, 7] = (column - 0.5) * CELL - 0.5, (row - 0.5) * CELL - 0.5
            done += 1
            for y, x in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                if waiting[y, x]:
                    waiting[y, x] = False
                    queue[size, 0], queue[size, 1] = y, x
                    size += 1
        _fit(cells[:size], boxes[count])
        count += boxes[count, 5] >= LEAST_SCORE
    return boxes[:count]


@kernel
def _fit(cells: np.ndarray, box: np.ndarray) -> None:
    """Fill in a box from (n, 8) cells: logit, drop to the centre line, height, angle, both ends, x and y."""
    total = log_height = angle = best = 0.0
    for cell in cells:
        probability = 1 / (1 + math.exp(-cell[0]))
        best, cell[0] = max(best, probability), probability**2
        total += cell[0]
        log_height += cell[0] * cell[2]
        angle += cell[0] * cell[3]
    height, angle = USUAL_HEIGHT * math.exp(min(max(log_height / total, -1.2), 1.5)), angle / total
    cos, sin = math.cos(angle), math.sin(angle)
    middle = level = 0.0
    first, last = np.inf, -np.inf
    for cell in cells:  # from here on x is along the number, and y is its centre line
        cell[6], cell[7] = cell[6] * cos - cell[7] * sin, cell[6] * sin + cell[7] * cos + cell[1] * height
        middle += cell[0] * cell[6] / total
        level += cell[0] * cell[7] / total
        first, last = min(first, cell[6]), max(last, cell[6])
    start = start_weight = end = end_weight = rise = 0.0
    run = total * height**2 * 0.3  # a short number keeps the angle that the network gave
    for cell in cells:
        rise += cell[0] * (cell[6] - middle) * (cell[7] - level)
        run += cell[0] * (cell[6] - middle) ** 2
        if cell[6] < first + height * 0.7:
            start += cell[0] * (cell[6] - max(cell[4], 0.1) * height)
            start_weight += cell[0]
        if cell[6] > last - height * 0.7:
            end += cell[0] * (cell[6] + max(cell[5], 0.1) * height)
            end_weight += cell[0]
    start, end = min(start / start_weight, first - 1), max(end / end_weight, last + 1)
    along = (start + end) / 2
    down = level + (along - middle) * rise / run
    box[0], box[1] = along * cos + down * sin, down * cos - along * sin
    box[2], box[3], box[4], box[5] = end - start, height, angle - math.atan(rise / run), best
