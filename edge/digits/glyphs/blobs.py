"""Finds strokes that could be a digit: connected ink, dark or light, on one level of a pyramid.

Ink is kept as runs, rows of (y, first x, x past the last), so the work follows the ink and not the area.
"""

from functools import cache

import cv2
import numpy as np
from numba import int32, uint8, uint32

from edge.kernels import kernel

BLOCK = 8  # px; thresholds are set for blocks of this side
LOCAL_SHARE = 0.45  # of the strongest ink nearby: a stroke's true edge, under which lie bloom and ghosts
MIN_INK, MAX_NOISE = 7, 30  # grey levels; the threshold that noise sets stays between these
SMALLEST, LARGEST = 13, 64  # px on a level; other sizes are met on other levels
FAINT = 50  # grey levels; weaker strokes may not survive halving, so they are taken at any size
BRIDGE = 3  # px; segments and broken strokes this near are also tried as one blob
MAX_ROUGHNESS, MAX_LEAK = 0.18, 0.05  # see `ground`; 97% of real digits are well under both
OVER_NOISE = 2.0  # a digit's peak against the threshold that noise sets

# Columns of a table of blobs.
LEFT, TOP, RIGHT, BOTTOM, AREA, PEAK, PAPER, ROUGHNESS, LEAK = range(9)


def strokes(grey: np.ndarray, dark: bool, window: int) -> np.ndarray:
    """Return how far what is narrower than `window` stands out. Shadows and other steps give nothing."""
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT if dark else cv2.MORPH_TOPHAT, _square(window))


@cache
def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


@kernel
def find_blobs(
    grey: np.ndarray, ink: np.ndarray, taken: np.ndarray, scale: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a table of digit-like blobs, their ink points, and each one's span of those.

    Blobs in the `taken` boxes, whose pixels are `scale` times as fine, are left out.
    """
    noise = noise_level(ink)
    runs = ink_runs(ink, noise)
    apart, bridged = label_runs(runs, 1), label_runs(runs, BRIDGE)
    both = np.concatenate((apart, bridged + len(runs)))
    table = _measure(ink, runs, both)
    places = np.full(len(table), -1, np.int32)
    count = total = 0
    spans = np.empty((len(table), 2), np.int64)
    for blob in range(len(table)):
        is_twin = blob >= len(runs) and table[blob, AREA] == table[blob - len(runs), AREA]
        if (
            table[blob, PEAK] >= OVER_NOISE * noise
            and not is_twin
            and _is_candidate(grey, ink, table[blob], taken, scale)
        ):
            places[blob], spans[count, 0], spans[count, 1] = count, total, total
            count, total = count + 1, total + int(table[blob, AREA])
    table, spans = table[places >= 0], spans[:count]
    points = np.empty((total, 3), np.float32)
    for member in range(len(both)):
        place = places[both[member]]
        if place >= 0:
            run = runs[member % len(runs)]
            spans[place, 1] = copy_points(ink, run, table[place, PEAK] / 4, points, spans[place, 1])
    return table, points, spans


@kernel
def noise_level(ink: np.ndarray) -> int:
    """Return the level under which ink is noise. Noise fills the lower half, and ink does not."""
    counts = np.zeros(256, np.int64)
    for row in range(0, ink.shape[0], 5):
        for column in range(row % 7, ink.shape[1], 7):
            counts[ink[row, column]] += 1
    total, level, below = counts.sum(), 0, 0
    while 2 * (below + counts[level]) < total:
        level, below = level + 1, below + counts[level]
    median = level - 0.5 + (total / 2 - below) / max(counts[level], 1)
    return int(min(max(3.2 * median + 1, MIN_INK), MAX_NOISE))


@kernel
def ink_runs(ink: np.ndarray, floor: int) -> np.ndarray:
    """Return the int32 (n, 3) runs above both `floor` and a share of the strongest ink nearby."""
    height, width = ink.shape
    peaks = _block_peaks(ink)
    busy = np.empty((peaks.shape[1], 2), np.int32)
    runs = np.empty((1024, 3), np.int32)
    count = 0
    for band in range(len(peaks) - 2):
        blocks = 0
        for block in range(peaks.shape[1] - 2):
            if peaks[band + 1, block + 1] > floor:
                nearby = 0
                for row in range(band, band + 3):
                    nearby = max(nearby, peaks[row, block], peaks[row, block + 1], peaks[row, block + 2])
                busy[blocks, 0], busy[blocks, 1] = block * BLOCK, max(floor, int(nearby * LOCAL_SHARE))
                blocks += 1
        while count + blocks * BLOCK * BLOCK > len(runs):
            runs = np.concatenate((runs, runs))
        for row in range(band * BLOCK, min((band + 1) * BLOCK, height)):
            line, end = ink[row], -1
            for block in range(blocks):
                for column in range(busy[block, 0], min(busy[block, 0] + BLOCK, width)):
                    if line[uint32(column)] > busy[block, 1]:
                        if column != end:
                            runs[count, 0], runs[count, 1] = row, column
                            count += 1
                        end = runs[count - 1, 2] = column + 1
    return runs[:count]


@kernel
def _block_peaks(ink: np.ndarray) -> np.ndarray:
    """Return each block's strongest ink, with a border of empty blocks."""
    height, width = ink.shape
    bands, blocks = -(-height // BLOCK), -(-width // BLOCK)
    peaks = np.zeros((bands + 2, blocks + 2), np.uint8)
    columns = np.empty(blocks * BLOCK, np.uint8)
    for band in range(bands):
        columns[:] = 0
        for row in range(band * BLOCK, min((band + 1) * BLOCK, height)):
            line = ink[row]
            for column in range(width):
                columns[column] = max(columns[column], line[column])
        for block in range(blocks):
            peak = uint8(0)
            for column in range(BLOCK):
                peak = max(peak, columns[uint32(block * BLOCK + column)])
            peaks[band + 1, block + 1] = peak
    return peaks


@kernel
def label_runs(runs: np.ndarray, reach: int) -> np.ndarray:
    """Return, for each run, the first run of its blob. Pixels within `reach` of each other are joined."""
    parents = np.arange(len(runs), dtype=np.int32)
    for rise in range(reach + 1):
        first = 0
        for run in range(len(runs)):
            row, start, end = runs[run, 0] - rise, runs[run, 1], runs[run, 2]
            while runs[first, 0] < row or (runs[first, 0] == row and runs[first, 2] + reach <= start):
                first += 1
            other = first
            while other < run and runs[other, 0] == row and runs[other, 1] < end + reach:
                mine, theirs = _root(parents, run), _root(parents, other)
                parents[max(mine, theirs)] = min(mine, theirs)
                other += 1
    for run in range(len(runs)):
        parents[run] = parents[parents[run]]
    return parents


@kernel(inline="always")
def _root(parents: np.ndarray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def _measure(ink: np.ndarray, runs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return a table with a row for each label. `labels` goes through the runs once or more."""
    table = np.zeros((len(labels), 9), np.float32)
    for member in range(len(labels)):
        run, blob = member % len(runs), labels[member]
        row, start, end = runs[run, 0], runs[run, 1], runs[run, 2]
        if not table[blob, AREA]:
            table[blob, LEFT], table[blob, TOP] = start, row
        table[blob, LEFT], table[blob, RIGHT] = min(table[blob, LEFT], start), max(table[blob, RIGHT], end)
        table[blob, BOTTOM] = row + 1
        table[blob, AREA] += end - start
        table[blob, PEAK] = max(table[blob, PEAK], ink[row, (start + end) // 2])
    return table


@kernel
def _is_candidate(grey: np.ndarray, ink: np.ndarray, blob: np.ndarray, taken: np.ndarray, scale: int) -> bool:
    """Say whether a blob is worth matching, and fill in its ground if so."""
    size = max(blob[RIGHT] - blob[LEFT], blob[BOTTOM] - blob[TOP])
    if size < SMALLEST or (size > LARGEST and blob[PEAK] > FAINT) or size > 8 * LARGEST:
        return False
    if is_taken((blob[LEFT] + blob[RIGHT]) / 2 * scale, (blob[TOP] + blob[BOTTOM]) / 2 * scale, taken):
        return False
    margin = int(2 + size / 10)
    box = (
        int(blob[LEFT]) - margin,
        int(blob[TOP]) - margin,
        int(blob[RIGHT]) + margin,
        int(blob[BOTTOM]) + margin,
    )
    blob[PAPER], blob[ROUGHNESS], blob[LEAK] = ground(grey, ink, box, blob[PEAK] * 0.8)
    return blob[ROUGHNESS] < MAX_ROUGHNESS and blob[LEAK] < MAX_LEAK


@kernel
def is_taken(x: float, y: float, taken: np.ndarray) -> bool:
    """Say whether a point is in one of (n, 6) boxes: x, y, half width, half height, cosine and sine."""
    for box in range(len(taken)):
        dx, dy, cos, sin = x - taken[box, 0], y - taken[box, 1], taken[box, 4], taken[box, 5]
        if abs(dx * cos - dy * sin) < taken[box, 2] and abs(dx * sin + dy * cos) < taken[box, 3]:
            return True
    return False


@kernel
def ground(
    grey: np.ndarray, ink: np.ndarray, box: tuple[int, int, int, int], strength: float
) -> tuple[float, float, float]:
    """Return the level, the roughness and the leak of what is not ink in a box.

    Digits stand on even ground, and twigs do not. Roughness is the mean step over two pixels, as a share of
    `strength`, which the edge of a shadow hardly raises. Leak is the share of the ground that has the ink's
    own shade, as there is around the gap between two strokes.
    """
    left, right = max(box[0], 0), min(max(box[2], 0), grey.shape[1] - 2)
    rows = range(max(box[1], 0), min(box[3], len(grey) - 2))
    haze, solid = uint8(strength * 0.3), uint8(strength * 0.6)
    strokes = stroke_shades = 0
    for row in rows:
        shades, inks = grey[row, left:right], ink[row, left:right]
        count = total = int32(0)
        for column in range(len(shades)):
            is_stroke = int32(inks[column] > solid)
            count, total = int32(count + is_stroke), int32(total + is_stroke * shades[column])
        strokes, stroke_shades = strokes + count, stroke_shades + total
    shade, near = int32(stroke_shades / max(strokes, 1)), int32(strength * 0.35)
    count = total = steps = leaks = 0
    for row in rows:
        shades, beside, under = grey[row, left:right], grey[row, left + 2 :], grey[row + 2, left:]
        inks, inks_beside, inks_under = ink[row, left:], ink[row, left + 2 :], ink[row + 2, left:]
        row_count = row_total = row_steps = row_leaks = int32(0)
        for column in range(len(shades)):
            is_ground = int32(max(inks[column], inks_beside[column], inks_under[column]) <= haze)
            here = int32(shades[column])
            step = abs(int32(here - int32(beside[column]))) + abs(int32(here - int32(under[column])))
            row_count, row_total = int32(row_count + is_ground), int32(row_total + is_ground * here)
            row_steps = int32(row_steps + is_ground * step)
            row_leaks = int32(row_leaks + is_ground * (abs(int32(here - shade)) < near))
        count, total, steps, leaks = (
            count + row_count,
            total + row_total,
            steps + row_steps,
            leaks + row_leaks,
        )
    if not count:
        return 0.0, 1.0, 1.0
    return total / count, steps / (2 * count * max(strength, 1)), leaks / count


@kernel(inline="always")
def copy_points(ink: np.ndarray, run: np.ndarray, haze: float, points: np.ndarray, count: int) -> int:
    """Write a run's pixels after the first `count` points, and return the new count."""
    for column in range(run[1], run[2]):
        points[count, 0], points[count, 1] = column, run[0]
        points[count, 2] = max(ink[run[0], column] - haze, 1.0)
        count += 1
    return count
