"""The parts of a picture that are worth the finder's time, and how they share a run of its network."""

from typing import NamedTuple

import cv2
import numpy as np
from numba import int32

from edge.kernels import kernel

TILE = 8  # px
# Every digit has a bend or an end, which a wall or the edge of a table has not. In grey levels squared,
# a tile needs this many times the picture's quietest quarter, within these bounds.
OVER_NOISE, FAINTEST, ALWAYS = 3.5, 10.0, 60.0
SURROUND = np.ones((3, 3), np.uint8)  # tiles that go with a busy one
WORTH_CUTTING = 12_000  # px; a smaller picture is taken whole
GAP = 2  # empty blocks between two patches


class Patch(NamedTuple):
    level: int
    left: int
    top: int
    grey: np.ndarray


def busy_patches(grey: np.ndarray, level: int) -> list[Patch]:
    if grey.size < WORTH_CUTTING or min(grey.shape) < 3 * TILE:
        return [Patch(level, 0, 0, grey)]
    bends = _bends(grey)
    quiet = np.partition(bends.ravel(), bends.size // 4)[bends.size // 4]
    busy = cv2.dilate((bends > min(max(OVER_NOISE * quiet, FAINTEST), ALWAYS)).view(np.uint8), SURROUND)
    boxes = cv2.connectedComponentsWithStats(busy, connectivity=4)[2][1:]
    return [
        Patch(level, left, top, np.ascontiguousarray(grey[top:bottom, left:right]))
        for left, top, right, bottom in (_merged(boxes) * TILE).tolist()
    ]


@kernel
def _bends(grey: np.ndarray) -> np.ndarray:
    """Return each tile's mean squared gradient in the direction in which that is least."""
    height, width = grey.shape
    bends = np.empty((-(-height // TILE), -(-width // TILE)), np.float32)
    xx, xy, yy = np.empty((3, bends.shape[1] * TILE), np.int32)
    for row in range(len(bends)):
        xx[:], xy[:], yy[:] = 0, 0, 0
        for y in range(max(row * TILE, 1), min((row + 1) * TILE, height - 1)):
            above, here, below = grey[y - 1], grey[y], grey[y + 1]
            for x in range(width - 2):
                across, down = int32(here[x + 2]) - int32(here[x]), int32(below[x + 1]) - int32(above[x + 1])
                xx[x] += int32(across * across)
                xy[x] += int32(across * down)
                yy[x] += int32(down * down)
        for column in range(bends.shape[1]):
            a = b = c = 0.0
            for x in range(column * TILE, (column + 1) * TILE):
                a, b, c = a + xx[x], b + xy[x], c + yy[x]
            bends[row, column] = ((a + c) / 2 - np.sqrt((a - c) ** 2 / 4 + b * b)) / TILE**2
    return bends


@kernel
def _merged(boxes: np.ndarray) -> np.ndarray:
    """Return left, top, right and bottom of (n, 5) x, y, w, h and area. Some cost less when joined."""
    merged, count = np.empty((len(boxes), 4), np.int64), 0
    for box in boxes:
        left, top, right, bottom = box[0], box[1], box[0] + box[2], box[1] + box[3]
        other = 0
        while other < count:
            a, b, c, d = merged[other]
            joint = (max(right, c) - min(left, a) + 1) * (max(bottom, d) - min(top, b) + 1)
            if joint <= (right - left + 1) * (bottom - top + 1) + (c - a + 1) * (d - b + 1):
                left, top, right, bottom = min(left, a), min(top, b), max(right, c), max(bottom, d)
                count -= 1
                merged[other], other = merged[count], 0
            else:
                other += 1
        merged[count], count = (left, top, right, bottom), count + 1
    return merged[:count]


def packed(shapes: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Return a row and column for each (rows, columns), and the size of the canvas that holds them all."""
    sizes = np.array(shapes) + GAP
    places, size = _packed(sizes, np.argsort(-sizes[:, 0], kind="stable"))
    return [(row, column) for row, column in places.tolist()], (size[0] - GAP, size[1] - GAP)


@kernel
def _packed(sizes: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Drop each piece, tallest first, where it lies highest. Of a few widths, keep the best."""
    best, best_size = np.empty_like(sizes), (2**30, 2**30)
    least = max(sizes[:, 1].max(), int(0.7 * np.sqrt((sizes[:, 0] * sizes[:, 1]).sum())))
    for width in (least, least * 5 // 4, least * 3 // 2 + GAP):
        skyline, places, used = np.zeros(width, np.int64), np.empty_like(sizes), 0
        for piece in order:
            rows, columns = sizes[piece]
            row, column = 2**30, 0
            for start in range(width - columns + 1):
                if start == 0 or skyline[start] != skyline[start - 1]:
                    rest = skyline[start : start + columns].max()
                    row, column = (rest, start) if rest < row else (row, column)
            skyline[column : column + columns] = row + rows
            places[piece], used = (row, column), max(used, column + columns)
        if skyline.max() * used < best_size[0] * best_size[1]:
            best, best_size = places, (skyline.max(), used)
    return best, best_size
