"""The top of the search: every position and rotation of a coarse template, in bytes.

Each pixel's gradient is turned into one response for each of 16 directions. A rotated template is a list
of (dx, dy, direction), so its score at all positions is a sum of shifted, flattened response planes,
taken 64 positions at a time and abandoned where none of them is on course for the threshold.
"""

import math

import numpy as np
from numba import float32, int16, uint8, uint64

from edge.kernels import kernel, leaf_kernel
from edge.matching.shapes.lanes import LANES, add, at_least, filled, load, lowest_bit, maximum, store
from edge.matching.shapes.refine import ANGLE, FIT, POSE_COLUMNS, SCALE, SCORE, SIGN, WHOLE, X, Y

DIRECTIONS = 16
GROUP = 8  # planes added between two looks at the sum; a template has a multiple of this many points
# A gradient responds in full when it points the template's way, and not at all from this cosine down.
# A plain cosine would let any blob of the right size pass for the part.
LEAST_COSINE = 0.66
SHORTFALL = 0.4  # how far a partial sum may lag, in deviations of a sample of that many points
BAND_PIXELS = 16_000  # the planes of one band of rows stay within a Pi's second-level cache


@leaf_kernel
def unit_gradients(
    pixels: np.ndarray, first_row: int, stride: int, least: float, east: np.ndarray, south: np.ndarray
) -> None:
    """Fill flat int16 rows of this stride with Sobel directions of length 127, or 0 where there is none."""
    height, width = pixels.shape
    faintest = float32((8 * least) ** 2)
    for i in range(east.size):
        east[i] = south[i] = 0
    for row in range(max(-first_row, 0), min((east.size - width) // stride + 1, height - first_row)):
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


@leaf_kernel
def fill_planes(east: np.ndarray, south: np.ndarray, full: int, local: bool, planes: np.ndarray) -> None:
    """Fill 16 planes, end to end, with responses from 0 to `full`; `local` ignores a gradient's sign."""
    gain = full / (1 - LEAST_COSINE) * 1024 / 127
    offset = int16(1024 * (full * LEAST_COSINE / (1 - LEAST_COSINE) - 0.75))
    for direction in range(DIRECTIONS // 2):
        turn = 2 * math.pi * direction / DIRECTIONS
        cosine, sine = int16(gain * math.cos(turn)), int16(gain * math.sin(turn))
        along, against = planes[direction * east.size :], planes[(direction + DIRECTIONS // 2) * east.size :]
        for i in range(east.size):
            dot = int16(east[i] * cosine + south[i] * sine)
            response = uint8(int16(max(int16(abs(dot)), offset) - offset) >> 10)
            along[i] = response if local or dot > 0 else uint8(0)
            against[i] = response if local or dot < 0 else uint8(0)


@leaf_kernel
def add_planes(
    planes: np.ndarray, starts: np.ndarray, cuts: np.ndarray, scores: np.ndarray, first: int, hot: np.ndarray
) -> None:
    """Sum `planes[start + i]` over all starts into `scores[first + i]`, in as many blocks as `hot` has.

    A block is given up when all of it is below `cuts[k]` after k + 1 groups. `hot` gets a bit for each
    position that reaches the last cut.
    """
    for block in range(len(hot)):
        position, total, reached = block * LANES, filled(0), uint64(0)
        for group in range(len(cuts)):
            for point in range(GROUP):
                total = add(total, load(planes, starts[uint64(group * GROUP + point)] + position))
            reached = at_least(total, filled(cuts[group]))
            if not reached:
                break
        store(scores, first + position, total)
        hot[block] = reached


@leaf_kernel
def find_peaks(
    scores: np.ndarray, before: int, here: int, after: int, stride: int, hot: np.ndarray, peaks: np.ndarray
) -> int:
    """List the hot positions that beat their neighbours, at this rotation and at the two beside it.

    The three rotations' scores start at `before`, `here` and `after`. Of equal scores the earliest counts.
    """
    count = 0
    for block in range(len(hot)):
        if hot[block]:
            position = block * LANES
            earlier, later = load(scores, here + position - 1), load(scores, here + position + 1)
            for at in range(position - 1, position + 2):
                earlier = maximum(earlier, load(scores, here + at - stride))
                later = maximum(later, load(scores, here + at + stride))
                for row in range(-1, 2):
                    earlier = maximum(earlier, load(scores, before + at + row * stride))
                    later = maximum(later, load(scores, after + at + row * stride))
            score = load(scores, here + position)
            winners = hot[block] & ~at_least(earlier, score) & at_least(score, later)
            while winners:
                peaks[count] = position + lowest_bit(winners)
                winners &= winners - uint64(1)
                count += 1
    return count


@kernel
def scan(
    pixels: np.ndarray,
    step: float,
    origin: float,
    rotations: np.ndarray,
    reach: int,
    first: int,
    count: int,
    scale: float,
    least_gradient: float,
    least_score: float,
    signs: int,
) -> np.ndarray:
    """Return a pose for each peak of at least this score on a layer.

    `rotations` is (angles, points, 3) of dx, dy and direction, with offsets of up to `reach`. Of them,
    `count` are tried, from `first` on. `signs` is 1 for the taught contrast, 2 for both, and 0 for each
    edge's own. The template may reach past the picture's border.
    """
    height, width = pixels.shape
    angles, points, _ = rotations.shape
    full = 255 // points
    stride = width + reach  # one row's right margin is the next row's left margin
    bands = max(height // max(BAND_PIXELS // stride, 4 * reach), 1)
    band_rows = -(-height // bands)
    blocks = -(-(band_rows + 2) * stride // LANES)  # with a row above and below, for the peaks
    plane_size = blocks * LANES + 2 * reach * (stride + 1)
    planes, gradients = np.empty(DIRECTIONS * plane_size, np.uint8), np.empty(2 * plane_size, np.int16)
    # Three rotations' scores take turns, and a fourth map stays zero to lie beyond either end.
    margin = stride + 1
    map_size = blocks * LANES + 2 * margin
    scores, hot = np.empty(4 * map_size, np.uint8), np.empty((2, blocks), np.uint64)
    for i in range(len(scores)):
        scores[i] = 0
    starts, peaks = np.empty(points, np.int32), np.empty(blocks * LANES, np.int32)
    cuts = np.empty(points // GROUP, np.uint8)
    for group in range(len(cuts)):
        seen = (group + 1) * GROUP
        cuts[group] = max(
            full * (least_score * seen - SHORTFALL * math.sqrt(seen * (points - seen) / points)), 1
        )
    poses, found = np.empty((256, POSE_COLUMNS), np.float64), 0

    for top in range(0, height, band_rows):
        east, south = gradients[:plane_size], gradients[plane_size:]
        unit_gradients(pixels, top - 1 - reach, stride, least_gradient, east[reach:], south[reach:])
        for i in range(reach):
            east[i] = south[i] = 0
        fill_planes(east, south, full, signs == 0, planes)
        for flip in range(max(signs, 1)):
            before = here = 3 * map_size + margin
            for place in range(count + 1):  # peaks are sought one rotation behind the sums
                after = (place % 3 if place < count else 3) * map_size + margin
                if place < count:
                    rotation = rotations[(first + place) % angles]
                    for point in range(points):
                        plane = (rotation[point, 2] + flip * DIRECTIONS // 2) % DIRECTIONS
                        shift = (reach + rotation[point, 1]) * stride + reach + rotation[point, 0]
                        starts[point] = plane * plane_size + shift
                    add_planes(planes, starts, cuts, scores, after, hot[place % 2])
                new = (
                    find_peaks(scores, before, here, after, stride, hot[1 - place % 2], peaks) if place else 0
                )
                if found + new > len(poses):
                    old, poses = poses, np.empty((2 * (found + new), POSE_COLUMNS), np.float64)
                    for row in range(found):
                        for column in range(POSE_COLUMNS):
                            poses[row, column] = old[row, column]
                for i in range(new):
                    y, x = top + peaks[i] // stride - 1, peaks[i] % stride
                    if x < width and top <= y < min(top + band_rows, height):
                        poses[found, X], poses[found, Y] = x * step + origin, y * step + origin
                        poses[found, ANGLE] = (first + place - 1) * 2 * math.pi / angles
                        poses[found, SCALE], poses[found, SIGN] = scale, (1 - 2 * flip if signs else 0)
                        poses[found, SCORE] = poses[found, FIT] = scores[here + peaks[i]] / (full * points)
                        poses[found, WHOLE] = 0
                        found += 1
                before, here = here, after
    return poses[:found]
