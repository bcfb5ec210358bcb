"""Cuts the ink of a strip into pieces, from left to right: digits, parts of digits, and points.

Blobs that share columns, once the slant is taken out, are one piece, so segments come together. A piece is
cut again where a point leans on it, and, if it is wide, where two digits may have run together.
"""

import numpy as np
from numba import int64, uint8

from edge.digits.glyphs.rows import HEIGHT, MIDDLE, STRIP_ROWS
from edge.kernels import kernel

# Columns of a table of pieces. LEFT and RIGHT are measured on the middle row, along the slant.
LEFT, RIGHT, TOP, BOTTOM, AREA, KIND, JOINED, START, STOP = range(9)
INK, POINT, COLON, WALL, NOTHING = range(5)  # kinds; a wall is a bezel or a ruled line across the row

RULE = 1.5 * HEIGHT  # a level run this long is a line on the paper or a bezel
LOW = MIDDLE + 0.17 * HEIGHT  # a point lies wholly under this
WIDE = 0.8 * HEIGHT  # few single digits are wider
FAINTEST_POINT = 0.5  # of the strokes' strength; under that it is dirt or an unlit point
PAD = STRIP_ROWS // 2  # columns that a slant can add on either side


@kernel
def without_frames(runs: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the runs that are left when bezels and ruled lines are cut back, and which were part of one.

    What crosses the digits' height stays: it is a wall, or a digit that touched the line.
    """
    blobs = _boxes(runs, labels, 0.0)
    is_rule = runs[:, 2] - runs[:, 1] >= RULE
    is_frame = np.zeros(len(runs), np.bool_)
    for run in range(len(runs)):
        blob = labels[run]
        width, height = blobs[blob, RIGHT] - blobs[blob, LEFT], blobs[blob, BOTTOM] - blobs[blob, TOP]
        is_frame[blob] |= is_rule[run] or height > (1.2 if width > 2.5 * HEIGHT else 1.55) * HEIGHT
    kept, framed = np.empty_like(runs), np.empty(len(runs), np.bool_)
    count = 0
    for run in range(len(runs)):
        if not (is_frame[labels[run]] and (is_rule[run] or abs(runs[run, 0] - MIDDLE) > 0.55 * HEIGHT)):
            kept[count, 0], kept[count, 1], kept[count, 2] = runs[run, 0], runs[run, 1], runs[run, 2]
            framed[count], count = is_frame[labels[run]], count + 1
    return kept[:count], framed[:count]


@kernel
def strength_and_stroke(ink: np.ndarray, start: int, stop: int) -> tuple[float, float]:
    """Return the level and the width of a typical stroke between two columns of a strip."""
    squares = cubes = 0
    rows = range(int(MIDDLE - HEIGHT / 2), int(MIDDLE + HEIGHT / 2) + 1)
    for row in rows:
        for level in ink[row, start:stop]:
            squares, cubes = squares + int64(level) ** 2, cubes + int64(level) ** 3
    strength = cubes / max(squares, 1)
    half = uint8(strength * 0.55)
    area = outline = 0
    for row in rows:
        line, above = ink[row, start:stop], ink[row - 1, start:stop]
        for column in range(1, len(line)):
            here = line[column] > half
            area += here
            outline += (here != (line[column - 1] > half)) + (here != (above[column] > half))
    return strength, max(2.3 * area / max(outline, 1), 1.0)


@kernel
def cut_pieces(
    ink: np.ndarray,
    runs: np.ndarray,
    labels: np.ndarray,
    framed: np.ndarray,
    strength: float,
    stroke: float,
    neck: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the table of pieces, their ink points in that order, and the slant.

    A point that touches a digit is cut off where the ink between them thins to `neck` of the point's.
    """
    blobs = _boxes(runs, labels, 0.0)
    peaks = np.zeros(len(runs))
    for run in range(len(runs)):
        peaks[labels[run]] = max(peaks[labels[run]], ink[runs[run, 0], (runs[run, 1] + runs[run, 2]) // 2])
    for blob in range(len(blobs)):
        blobs[blob, KIND] = _kind(blobs[blob], framed[blob], peaks[blob] / strength, stroke)
    slant = _slant(runs, labels, blobs, ink.shape[1])
    kinds = blobs[:, KIND].copy()
    blobs = _boxes(runs, labels, slant)
    blobs[:, KIND] = kinds
    groups, owners = _share_columns(blobs)
    # One slot for each column of each group, so that a cut is a range of slots.
    offsets = np.zeros(len(groups) + 1, np.int64)
    for group in range(len(groups)):
        offsets[group + 1] = offsets[group] + int(groups[group, RIGHT] - groups[group, LEFT])
    slots = np.zeros((offsets[-1], 4), np.float32)  # weight, top, bottom, area
    slots[:, 1] = STRIP_ROWS
    firsts = np.full(len(runs), -1, np.int64)
    for run in range(len(runs)):
        group, row = owners[labels[run]], runs[run, 0]
        if group >= 0:
            firsts[run] = offsets[group] + runs[run, 1] + _shift(row, slant) - int(groups[group, LEFT])
            for step in range(runs[run, 2] - runs[run, 1]):
                slot = firsts[run] + step
                slots[slot, 0] += ink[row, runs[run, 1] + step]
                slots[slot, 1], slots[slot, 2] = min(slots[slot, 1], row), row + 1
                slots[slot, 3] += 1
    pieces = _cut_groups(groups, offsets, slots, stroke, neck)
    return pieces, _points(ink, runs, firsts, slots, 0.2 * strength), slant


@kernel(inline="always")
def _shift(row: int, slant: float) -> int:
    return int(np.floor((row - MIDDLE) * slant + 0.5))


@kernel
def _boxes(runs: np.ndarray, labels: np.ndarray, slant: float) -> np.ndarray:
    """Return a table with a row for each label. For now JOINED counts the runs at the digits' height."""
    blobs = np.zeros((len(runs), 9), np.float32)
    for run in range(len(runs)):
        blob, row = labels[run], runs[run, 0]
        start, end = runs[run, 1] + _shift(row, slant), runs[run, 2] + _shift(row, slant)
        if blob == run:
            blobs[blob, LEFT], blobs[blob, RIGHT], blobs[blob, TOP] = start, end, row
        blobs[blob, LEFT], blobs[blob, RIGHT] = min(blobs[blob, LEFT], start), max(blobs[blob, RIGHT], end)
        blobs[blob, BOTTOM] = row + 1
        blobs[blob, AREA] += end - start
        blobs[blob, JOINED] += abs(row - MIDDLE) < HEIGHT / 2
    return blobs


@kernel(inline="always")
def _kind(blob: np.ndarray, is_framed: bool, peak: float, stroke: float) -> int:
    """Return a blob's kind. Specks, and what belongs to the lines above and below, are NOTHING."""
    width, height = blob[RIGHT] - blob[LEFT], blob[BOTTOM] - blob[TOP]
    below = (blob[TOP] + blob[BOTTOM] - 1) / 2 - MIDDLE
    if blob[AREA] < max(0.25 * stroke**2, 2):
        return NOTHING
    if is_framed or blob[TOP] == 0 or blob[BOTTOM] == STRIP_ROWS:
        if blob[JOINED] < 0.4 * HEIGHT or (width > RULE and height < HEIGHT / 2):
            return NOTHING
        is_bar = HEIGHT <= blob[JOINED] < 1.25 * HEIGHT and height > 1.08 * HEIGHT
        return WALL if is_bar else INK
    if blob[TOP] > LOW and below < 0.72 * HEIGHT and width <= min(0.36 * HEIGHT, 1.6 * height + 1):
        return POINT if height < 0.5 * HEIGHT and peak > FAINTEST_POINT else NOTHING
    return INK if abs(below) < (0.56 if height > 0.2 * HEIGHT else 0.62) * HEIGHT else NOTHING


@kernel
def _slant(runs: np.ndarray, labels: np.ndarray, blobs: np.ndarray, columns: int) -> float:
    """Return the slant, in columns a row, that piles the ink into the fewest columns."""
    steps = np.empty(columns + 2 * PAD + 1, np.int32)
    best, best_slant = 0.0, 0.0
    for twentieths in range(-3, 8):
        steps[:] = 0
        for run in range(len(runs)):
            if blobs[labels[run], KIND] == INK:
                shift = PAD + _shift(runs[run, 0], twentieths / 20)
                steps[runs[run, 1] + shift] += 1
                steps[runs[run, 2] + shift] -= 1
        pile = sharpness = 0
        for step in steps:
            pile += int64(step)
            sharpness += pile * pile
        if sharpness > best:
            best, best_slant = sharpness, twentieths / 20
    return best_slant


@kernel
def _share_columns(blobs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the table of groups, from left to right, and each blob's group, or -1."""
    kept = np.flatnonzero(blobs[:, KIND] != NOTHING)
    groups = np.zeros((len(kept), 9), np.float32)
    owners = np.full(len(blobs), -1, np.int64)
    count = 0
    for _, label in sorted([(blobs[label, LEFT], label) for label in kept]):
        blob = blobs[label]
        host = count - 1
        if host > 0 and groups[host, KIND] != INK and not _belong_together(groups[host], blob):
            host -= 1  # a point or a wall may lie between two parts of a digit
        if host >= 0 and _belong_together(groups[host], blob):
            group, owners[label] = groups[host], host
            is_colon = _is_dot(group) and _is_dot(blob) and (group[TOP] - MIDDLE) * (blob[TOP] - MIDDLE) < 0
            group[KIND] = COLON if is_colon else min(group[KIND], blob[KIND]) if group[KIND] != COLON else INK
            group[RIGHT], group[AREA] = max(group[RIGHT], blob[RIGHT]), group[AREA] + blob[AREA]
            group[TOP], group[BOTTOM] = min(group[TOP], blob[TOP]), max(group[BOTTOM], blob[BOTTOM])
        else:
            for column in range(9):
                groups[count, column] = blob[column]
            owners[label], count = count, count + 1
    return groups[:count], owners


@kernel
def _is_dot(blob: np.ndarray) -> bool:
    width, height = blob[RIGHT] - blob[LEFT], blob[BOTTOM] - blob[TOP]
    return max(width, height) <= min(0.3 * HEIGHT, 1.6 * min(width, height) + 1)


@kernel
def _belong_together(group: np.ndarray, blob: np.ndarray) -> bool:
    shared = min(group[RIGHT], blob[RIGHT]) - blob[LEFT]
    narrower = min(group[RIGHT] - group[LEFT], blob[RIGHT] - blob[LEFT])
    if group[KIND] == WALL or blob[KIND] == WALL:
        return False
    if _is_dot(group) and _is_dot(blob):
        return shared > 0
    if group[KIND] == POINT or blob[KIND] == POINT:
        return shared >= 0.85 * narrower
    return shared > 0.5 * narrower or (
        shared >= 0 and max(group[RIGHT], blob[RIGHT]) - group[LEFT] < 0.72 * HEIGHT
    )


@kernel
def _cut_groups(
    groups: np.ndarray, offsets: np.ndarray, slots: np.ndarray, stroke: float, neck: float
) -> np.ndarray:
    pieces = np.zeros((len(slots), 9), np.float32)
    count = points = 0
    for group in range(len(groups)):
        columns = slots[offsets[group] : offsets[group + 1]]
        starts = np.full(len(columns) + 1, -1, np.int64)  # the kind of the piece that starts at each column
        starts[0] = groups[group, KIND]
        if groups[group, KIND] == INK and groups[group, BOTTOM] - groups[group, TOP] > 0.6 * HEIGHT:
            _mark_points(columns, stroke, neck, starts)
            _mark_valleys(columns, starts)
        for column in range(len(columns)):
            if starts[column] >= 0:
                piece, count = pieces[count], count + 1
                piece[KIND], piece[JOINED], piece[START] = starts[column], column > 0, points
                piece[LEFT], piece[TOP] = groups[group, LEFT] + column, STRIP_ROWS
            piece = pieces[count - 1]
            points += int(columns[column, 3])
            piece[TOP], piece[BOTTOM] = (
                min(piece[TOP], columns[column, 1]),
                max(piece[BOTTOM], columns[column, 2]),
            )
            piece[RIGHT], piece[AREA], piece[STOP] = (
                groups[group, LEFT] + column + 1,
                points - piece[START],
                points,
            )
    return pieces[:count]


@kernel
def _mark_points(columns: np.ndarray, stroke: float, neck: float, starts: np.ndarray) -> None:
    """Mark each stretch with only low ink that swells to a point's size."""
    end = 0
    while end < len(columns):
        start = peak = end
        while end < len(columns) and columns[end, 1] > LOW:
            peak = end if columns[end, 0] > columns[peak, 0] else peak
            end += 1
        if max(0.6 * stroke, 2) <= end - start <= 0.45 * HEIGHT and columns[peak, 3] >= 0.75 * stroke:
            thin = neck * columns[peak, 0]
            if (start == 0 or columns[start : peak + 1, 0].min() <= thin) and (
                end == len(columns) or columns[peak:end, 0].min() <= thin
            ):
                starts[start], starts[end] = POINT, INK
        end += 1


@kernel
def _mark_valleys(columns: np.ndarray, starts: np.ndarray) -> None:
    """Mark the thinnest columns of each wide stretch of ink."""
    reach, start = HEIGHT // 6, 0
    for end in range(1, len(columns) + 1):
        if starts[end] >= 0 or end == len(columns):
            for column in range(start + reach, end - reach if end - start > WIDE else 0):
                if columns[column - reach : column + reach + 1, 0].argmin() == reach:
                    starts[column] = INK
            start = end


@kernel
def _points(
    ink: np.ndarray, runs: np.ndarray, firsts: np.ndarray, slots: np.ndarray, haze: float
) -> np.ndarray:
    """Return the ink points, slot after slot."""
    places = np.zeros(len(slots) + 1, np.int64)
    for slot in range(len(slots)):
        places[slot + 1] = places[slot] + int(slots[slot, 3])
    points = np.empty((places[-1], 3), np.float32)
    for run in range(len(runs)):
        for step in range(runs[run, 2] - runs[run, 1] if firsts[run] >= 0 else 0):
            row, column, place = runs[run, 0], runs[run, 1] + step, places[firsts[run] + step]
            points[place, 0], points[place, 1], points[place, 2] = (
                column,
                row,
                max(ink[row, column] - haze, 1.0),
            )
            places[firsts[run] + step] += 1
    return points
