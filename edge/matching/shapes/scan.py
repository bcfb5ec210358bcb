"""The top of the search: every position and rotation of a coarse template, in bytes.

Each pixel's gradient is turned into one response for each of 16 directions. A rotated template is a list
of (dx, dy, direction), so its score at all positions is a sum of shifted, flattened response planes:
a contiguous uint8 loop that LLVM vectorises on x86 and ARM alike.
"""

import math

import numpy as np
from numba import float32, int16, uint8, uint64

from edge.kernels import kernel

DIRECTIONS = 16
GROUP = 8  # planes added in one pass; a template has a multiple of this many points
# A gradient responds in full when it points the template's way, and not at all from this cosine down.
# A plain cosine would let any blob of the right size pass for the part.
LEAST_COSINE = 0.66
BLOCK = 64  # scores are skipped in blocks of this many when none reaches the threshold
BAND_PIXELS = 16_000  # the planes of one band of rows stay within a Pi's second-level cache


@kernel
def unit_gradients(
    pixels: np.ndarray, first_row: int, stride: int, least: float, east: np.ndarray, south: np.ndarray
) -> None:
    """Fill flat int16 rows of this stride with Sobel directions of length 127, or 0 where there is none."""
    height, width = pixels.shape
    faintest = float32((8 * least) ** 2)
    for i in range(east.size):
        east[i] = south[i] = 0
    for row in range(max(-first_row, 0), min(east.size // stride, height - first_row)):
        y = first_row + row
        above, here, below = pixels[max(y - 1, 0)], pixels[y], pixels[min(y + 1, height - 1)]
        row_east, row_south = east[row * stride + 1 :], south[row * stride + 1 :]
        for x in range(width - 2):
            rising, falling = int16(below[x + 2] - above[x]), int16(above[x + 2] - below[x])
            gx = float32(int16(rising + falling + 2 * int16(here[x + 2] - here[x])))
            gy = float32(int16(rising - falling + 2 * int16(below[x + 1] - above[x + 1])))
            squared = gx * gx + gy * gy
            gain = float32(127) / math.sqrt(squared) if squared > faintest else float32(0)
            row_east[x], row_south[x] = int16(gx * gain), int16(gy * gain)


@kernel
def fill_planes(east: np.ndarray, south: np.ndarray, full: int, local: bool, planes: np.ndarray) -> None:
    """Fill the (16, n) planes with responses from 0 to `full`; `local` ignores a gradient's sign."""
    gain = full / (1 - LEAST_COSINE) * 1024 / 127
    offset = int16(1024 * (full * LEAST_COSINE / (1 - LEAST_COSINE) - 0.75))
    for direction in range(DIRECTIONS // 2):
        turn = 2 * math.pi * direction / DIRECTIONS
        cosine, sine = int16(gain * math.cos(turn)), int16(gain * math.sin(turn))
        along, against = planes[direction], planes[direction + DIRECTIONS // 2]
        for i in range(east.size):
            dot = int16(east[i] * cosine + south[i] * sine)
            response = uint8(int16(max(int16(abs(dot)), offset) - offset) >> 10)
            along[i] = response if local or dot > 0 else uint8(0)
            against[i] = response if local or dot < 0 else uint8(0)


@kernel
def add_planes(planes: np.ndarray, starts: np.ndarray, scores: np.ndarray) -> None:
    """Set `scores[i]` to the sum of the flat `planes[start + i]` over all starts."""
    for first in range(0, starts.size, GROUP):
        a, b, c, d = starts[first], starts[first + 1], starts[first + 2], starts[first + 3]
        e, f, g, h = starts[first + 4], starts[first + 5], starts[first + 6], starts[first + 7]
        keep = uint8(255 if first else 0)
        for position in range(scores.size):
            i = uint64(position)  # unsigned, or numba would allow for a negative index
            total = planes[a + i] + planes[b + i] + planes[c + i] + planes[d + i]
            total += planes[e + i] + planes[f + i] + planes[g + i] + planes[h + i]
            scores[i] = (scores[i] & keep) + total


@kernel
def find_peaks(
    scores: np.ndarray, before: np.ndarray, after: np.ndarray, stride: int, least: int, peaks: np.ndarray
) -> int:
    """List the flat positions that beat their neighbours here and at the rotations before and after."""
    count = 0
    for block in range(stride + 1, scores.size - stride - BLOCK, BLOCK):
        best = uint8(0)
        for i in range(BLOCK):
            best = max(best, scores[uint64(block + i)])
        if best < least:
            continue
        for position in range(block, block + BLOCK):
            score = scores[uint64(position)]
            if score < least or score <= scores[uint64(position - 1)] or score < scores[uint64(position + 1)]:
                continue
            earlier = later = uint8(0)  # of equal scores, the earliest counts
            for shift in range(-1, 2):
                up, level = uint64(position + shift - stride), uint64(position + shift)
                down = uint64(position + shift + stride)
                earlier = max(earlier, scores[up], before[up], before[level], before[down])
                later = max(later, scores[down], after[up], after[level], after[down])
            if score > earlier and score >= later:
                peaks[count] = position
                count += 1
    return count


@kernel
def scan(
    pixels: np.ndarray,
    rotations: np.ndarray,
    chosen: np.ndarray,
    least_gradient: float,
    least_score: float,
    signs: int,
    local: bool,
) -> np.ndarray:
    """Return (n, 5) rows of x, y, place in `chosen`, sign and score, for peaks of at least this score.

    `rotations` is (angles, points, 3) of dx, dy and direction, and `chosen` lists those to try, in order.
    With two `signs` the reversed template is tried too. The template may reach past the picture's border.
    """
    height, width = pixels.shape
    points = rotations.shape[1]
    full = 255 // points
    reach = 1
    for angle in range(rotations.shape[0]):
        for point in range(points):
            reach = max(reach, abs(rotations[angle, point, 0]), abs(rotations[angle, point, 1]))
    stride = width + reach  # one row's right margin is the next row's left margin
    bands = max(height // max(BAND_PIXELS // stride, 4 * reach), 1)
    band_rows = -(-height // bands)
    size = (band_rows + 2) * stride + BLOCK + 2
    plane_size = size + (2 * reach + 2) * stride
    east, south = np.empty(plane_size, np.int16), np.empty(plane_size, np.int16)
    planes = np.empty((DIRECTIONS, plane_size), np.uint8)
    flat_planes = planes.reshape(planes.size)
    scores = np.empty((3, size), np.uint8)
    starts, peaks = np.empty(points, np.uint64), np.empty(size, np.int32)
    found, count = np.empty((1024, 5), np.float32), 0
    least = max(int(least_score * full * points), 1)

    for top in range(0, height, band_rows):
        unit_gradients(pixels, top - reach - 2, stride, least_gradient, east, south)
        fill_planes(east, south, full, local, planes)
        for sign in range(signs):
            for place in range(chosen.size + 1):  # peaks are sought one rotation behind the scores
                if place < chosen.size:
                    for point in range(points):
                        dx, dy, direction = rotations[chosen[place], point]
                        plane = (direction + sign * DIRECTIONS // 2) % DIRECTIONS
                        starts[point] = plane * plane_size + (reach + 1 + dy) * stride + dx - 1
                    add_planes(flat_planes, starts, scores[place % 3])
                for i in range(size if place == 0 or place == chosen.size else 0):
                    scores[place % 3 if place else 2, i] = 0  # no rotation lies beyond either end
                if place == 0:
                    continue
                here = scores[(place - 1) % 3]
                new = find_peaks(here, scores[(place + 1) % 3], scores[place % 3], stride, least, peaks)
                if count + new > len(found):
                    old, found = found, np.empty((2 * (count + new), 5), np.float32)
                    for i in range(count * 5):
                        found[i // 5, i % 5] = old[i // 5, i % 5]
                for i in range(new):
                    row, x = divmod(peaks[i] - 1 - stride, stride)
                    if x < width and row < min(band_rows, height - top):
                        found[count, 0], found[count, 1], found[count, 2] = x, top + row, place - 1
                        found[count, 3], found[count, 4] = 1 - 2 * sign, here[peaks[i]] / (full * points)
                        count += 1
    return found[:count]
