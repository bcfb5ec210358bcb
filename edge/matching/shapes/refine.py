"""Below the top there is no search: each pose is fitted to the edges that lie beside its points.

A model point is a row of x, y (from the centroid, in the template's pixels) and its unit gradient.
Points are worked on 16 at a time, in a flat float32 table of (chunks, ROWS, CHUNK): with every offset
a constant, LLVM vectorises all but the reading of the pixels.
"""

import math

import numpy as np
from numba import float32, int32, uint64

from edge.kernels import kernel, leaf_kernel
from edge.matching.shapes.lanes import load_word

# The columns of a pose: where the centroid lands, the angle in radians, 1 or -1 for the contrast
# (0: each edge's own), the two measures of a match, and 1 if it stays however ill it fits.
X, Y, ANGLE, SCALE, SIGN, FIT, SCORE, WHOLE = range(8)
POSE_COLUMNS = 8
AS_TAUGHT = np.array([[0, 0, 0, 1, 1, 0, 0, 0]], np.float64)

CHUNK = 16
STRIP = 9  # pixels read along the normal: enough to place an edge that is 2 px away
# The table's rows: the model point; 1 where there is one; its normal and derivatives by angle and scale at
# this pose; its pixel, and how far along the normal that is; then what was found there.
PX, PY, PNX, PNY, REAL, NX, NY, BY_ANGLE, BY_SCALE, COLUMN, ROW, INSIDE, DISTANCE, FOUND, SUMS = range(
    0, 15 * CHUNK, CHUNK
)
SLOPES = SUMS + STRIP * CHUNK
CHUNK_SIZE = SLOPES + STRIP * CHUNK

LEAST_COSINE = 0.8  # an edge that runs more than 37 degrees off the model's is another edge
SHORTFALL = 0.6  # how far the first points may lag, in deviations of a sample of that many
NARROWEST_WIDTH = 0.2  # pixels; residuals this small are never taken for outliers
TRUSTED_FIT = 0.65  # of the score; with fewer of the visible edges in place, a fit has slipped
SURE_SCORE = 0.88  # no look-alike scores this, so a part that does may be a little bent
# A whole part keeps this much of its score on the level above: its finest edges may be its own specks.
COARSER_SHARE = 0.8
DAMPING = 1e-3  # holds still what the edges do not fix, such as the angle of a circle
ZERO, HALF, ONE, TWO = (float32(number) for number in (0, 0.5, 1, 2))  # or numba would widen to 64 bits

Bounds = tuple[float, float, float, float]  # the lowest and highest angle, and scale


@leaf_kernel
def place_points(
    chunk: np.ndarray, x: float, y: float, cosine: float, sine: float, zoom: float, width: int, height: int
) -> None:
    for n in range(CHUNK):
        qx = zoom * (cosine * chunk[PX + n] + sine * chunk[PY + n])
        qy = zoom * (cosine * chunk[PY + n] - sine * chunk[PX + n])
        nx = cosine * chunk[PNX + n] + sine * chunk[PNY + n]
        ny = cosine * chunk[PNY + n] - sine * chunk[PNX + n]
        chunk[NX + n], chunk[NY + n] = nx, ny
        chunk[BY_ANGLE + n], chunk[BY_SCALE + n] = nx * qy - ny * qx, nx * qx + ny * qy
        column, row = np.rint(x + qx), np.rint(y + qy)
        inside = (column >= ZERO) & (column < float32(width)) & (row >= ZERO) & (row < float32(height))
        chunk[COLUMN + n], chunk[ROW + n] = column if inside else ZERO, row if inside else ZERO
        chunk[INSIDE + n] = chunk[REAL + n] * float32(inside)
        chunk[DISTANCE + n] = nx * (column - x - qx) + ny * (row - y - qy)


@leaf_kernel
def read_strips(pixels: np.ndarray, width: int, height: int, chunk: np.ndarray, words: np.ndarray) -> None:
    """Read a strip of flat pixels along the row or column that is nearer to each point's normal.

    Nothing is interpolated. A strip is three blocks of 3x3 pixels, and each row of a block is one word.
    """
    half = STRIP // 2
    for n in range(CHUNK):
        column, row = int(chunk[COLUMN + n]), int(chunk[ROW + n])
        across = int(abs(chunk[NX + n]) >= abs(chunk[NY + n]))
        if (half <= column) & (column < width - half - 1) & (half <= row) & (row < height - half):
            forward = 3 * (width + across * (1 - width))
            for word in range(STRIP):
                at = (row + word % 3 - 1) * width + column - 1 + (word // 3 - 1) * forward
                words[word * CHUNK + n] = load_word(pixels, at)
        elif chunk[INSIDE + n]:
            for word in range(STRIP):
                ahead = 3 * (word // 3 - 1)
                x, y = (
                    column + ahead * across,
                    min(max(row + word % 3 - 1 + ahead * (1 - across), 0), height - 1),
                )
                a = pixels[uint64(y * width + min(max(x - 1, 0), width - 1))]
                b = pixels[uint64(y * width + min(max(x, 0), width - 1))]
                c = pixels[uint64(y * width + min(max(x + 1, 0), width - 1))]
                words[word * CHUNK + n] = a | b << 8 | c << 16


@leaf_kernel(forceinline=True)
def three_pixels(word: int) -> tuple[float, float, float]:
    return float32(int32(word & 255)), float32(int32(word >> 8 & 255)), float32(int32(word >> 16 & 255))


@leaf_kernel
def smooth_strips(words: np.ndarray, chunk: np.ndarray) -> None:
    """Reduce each strip's three pixels across to the smoothed sum and the side slope of Sobel's filter."""
    for n in range(CHUNK):
        across = abs(chunk[NX + n]) >= abs(chunk[NY + n])
        for block in range(3):
            at = 3 * block * CHUNK + n
            a, b, c = three_pixels(words[at])
            d, e, f = three_pixels(words[at + CHUNK])
            g, h, i = three_pixels(words[at + 2 * CHUNK])
            if across:
                b, c, d, f, g, h = d, g, b, h, c, f
            chunk[SUMS + at], chunk[SLOPES + at] = a + TWO * b + c, c - a
            chunk[SUMS + at + CHUNK], chunk[SLOPES + at + CHUNK] = d + TWO * e + f, f - d
            chunk[SUMS + at + 2 * CHUNK], chunk[SLOPES + at + 2 * CHUNK] = g + TWO * h + i, i - g


@leaf_kernel(forceinline=True)
def gradient(chunk: np.ndarray, at: int) -> tuple[float, float]:
    """Return Sobel's response along and across a strip, at its pixel `at // CHUNK`."""
    slope = chunk[SLOPES + at - CHUNK] + TWO * chunk[SLOPES + at] + chunk[SLOPES + at + CHUNK]
    return chunk[SUMS + at + CHUNK] - chunk[SUMS + at - CHUNK], slope


@leaf_kernel(forceinline=True)
def rough_log(ratio: float) -> float:
    ratio = max(ratio, float32(0.05))
    return (ratio - ONE) / (ratio + ONE + float32(4) * math.sqrt(ratio))  # a sixth of it, after Borchardt


@leaf_kernel
def find_edges(
    chunk: np.ndarray, sign: float, far: float, blur: float, faintest: float
) -> tuple[float, float]:
    """Place the edge in each strip. Return the sum of the points' scores, and how many have an edge.

    An edge 2 px away is weighed by `far`, and `blur` is the weight of a gradient's two neighbours.
    """
    score = total = ZERO
    for n in range(CHUNK):
        # Every load comes before any choice, as NEON has no masked ones.
        nx, ny, offset, inside = chunk[NX + n], chunk[NY + n], chunk[DISTANCE + n], chunk[INSIDE + n]
        main, side = (nx, ny) if abs(nx) >= abs(ny) else (ny, nx)
        a1, _ = gradient(chunk, n + CHUNK)
        a2, s2 = gradient(chunk, n + 2 * CHUNK)
        a3, s3 = gradient(chunk, n + 3 * CHUNK)
        a4, s4 = gradient(chunk, n + 4 * CHUNK)
        a5, s5 = gradient(chunk, n + 5 * CHUNK)
        a6, s6 = gradient(chunk, n + 6 * CHUNK)
        a7, _ = gradient(chunk, n + 7 * CHUNK)
        beyond = -offset / main if main else ZERO  # where the point is, from the strip's middle
        along = a4 + abs(beyond) * ((a5 if beyond > 0 else a3) - a4)
        aside = s4 + abs(beyond) * ((s5 if beyond > 0 else s3) - s4)
        length = math.sqrt(along * along + aside * aside)
        dot = inside * (along * main + aside * side) / length if length > faintest else ZERO
        dot = dot * sign if sign else abs(dot)

        g1, g2, g3 = a1 + blur * (a1 + a2), a2 + blur * (a1 + a3), a3 + blur * (a2 + a4)
        g4, g5 = a4 + blur * (a3 + a5), a5 + blur * (a4 + a6)
        g6, g7 = a6 + blur * (a5 + a7), a7 + blur * (a6 + a7)
        way = math.copysign(ONE, main * sign if sign else g4)
        # The steepest rise wins, with a bias to the nearest.
        best, shift, lower, peak, upper, along, aside = way * g4, ZERO, g3, g4, g5, a4, s4
        near = way * float32(0.9)
        if near * g3 > best:
            best, shift, lower, peak, upper, along, aside = near * g3, -ONE, g2, g3, g4, a3, s3
        if near * g5 > best:
            best, shift, lower, peak, upper, along, aside = near * g5, ONE, g4, g5, g6, a5, s5
        if way * far * g2 > best:
            best, shift, lower, peak, upper, along, aside = way * far * g2, -TWO, g1, g2, g3, a2, s2
        if way * far * g6 > best:
            best, shift, lower, peak, upper, along, aside = way * far * g6, TWO, g5, g6, g7, a6, s6
        # A blurred edge's gradient is a Gaussian, whose logarithm is a parabola.
        lower, upper = rough_log(lower / peak), rough_log(upper / peak)
        length = math.sqrt(along * along + aside * aside)
        found = (best > ZERO) & (length > faintest) & (inside > ZERO)
        found &= abs(along * main + aside * side) > float32(LEAST_COSINE) * length
        found &= abs(upper - lower) < float32(-3) * (lower + upper)
        distance = offset + main * (shift + HALF * (lower - upper) / (lower + upper))
        chunk[DISTANCE + n], chunk[FOUND + n] = distance if found else ZERO, float32(found)
        score += dot
        total += float32(found)
    return score, total


@leaf_kernel
def fit_pose(
    terms: np.ndarray, count: int, width: float, step: float, bounds: Bounds, pose: np.ndarray
) -> float:
    """Take one Tukey-weighted least-squares step within the bounds, and return the residuals' spread.

    `terms` is (6, n): each point's derivatives by x, y, angle and scale, its distance from its edge, which
    is brought up to date, and 1 if it has an edge.
    """
    xx = xy = xa = xs = xr = yy = ya = ys = yr = aa = sa = ar = ss = sr = rr = ZERO
    narrowness = float32(1 / width**2)
    for n in range(count):
        x, y, a, s, r = terms[0, n], terms[1, n], terms[2, n], terms[3, n], terms[4, n]
        root = max(ONE - r * r * narrowness, ZERO)
        weight = terms[5, n] * root * root
        wx, wy, wa, ws = weight * x, weight * y, weight * a, weight * s
        xx, xy, xa, xs, xr = xx + wx * x, xy + wx * y, xa + wx * a, xs + wx * s, xr + wx * r
        yy, ya, ys, yr = yy + wy * y, ya + wy * a, ys + wy * s, yr + wy * r
        aa, sa, ar, ss, sr = aa + wa * a, sa + wa * s, ar + wa * r, ss + ws * s, sr + ws * r
        rr += weight * r * r
    total = xx + yy + 1e-3
    damping = DAMPING * (aa + ss) + 1e-6
    # Gaussian elimination, of x and then of y and the angle
    by_x = 1 / (xx + DAMPING * total)
    y_y, y_a = yy + DAMPING * total - xy * xy * by_x, ya - xy * xa * by_x
    y_s, y_r = ys - xy * xs * by_x, yr - xy * xr * by_x
    a_a = aa + damping - xa * xa * by_x - y_a * y_a / y_y
    a_s, a_r = sa - xa * xs * by_x - y_a * y_s / y_y, ar - xa * xr * by_x - y_a * y_r / y_y
    s_s = ss + damping - xs * xs * by_x - y_s * y_s / y_y - a_s * a_s / a_a
    s_r = sr - xs * xr * by_x - y_s * y_r / y_y - a_s * a_r / a_a
    # Clamping on the way back lets the other unknowns make up for a bound.
    scale = min(max(pose[SCALE] * (1 + s_r / s_s), bounds[2]), bounds[3])
    grow = scale / pose[SCALE] - 1
    angle = min(max(pose[ANGLE] + (a_r - a_s * grow) / a_a, bounds[0]), bounds[1])
    turn = angle - pose[ANGLE]
    dy = (y_r - y_s * grow - y_a * turn) / y_y
    dx = (xr - xs * grow - xa * turn - xy * dy) * by_x
    pose[X], pose[Y], pose[ANGLE], pose[SCALE] = pose[X] + dx * step, pose[Y] + dy * step, angle, scale
    for n in range(count):
        moved = float32(dx) * terms[0, n] + float32(dy) * terms[1, n]
        terms[4, n] -= moved + float32(turn) * terms[2, n] + float32(grow) * terms[3, n]
    return math.sqrt(rr / total)


@kernel
def refine(
    pixels: np.ndarray,
    step: float,
    origin: float,
    points: np.ndarray,
    poses: np.ndarray,
    bounds: Bounds,
    least_gradient: float,
    reach: int,
    reweightings: int,
    tolerance: float,
    least_fit: float,
    least_score: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the poses that fit a layer, moved onto its edges, and their points' distances from those.

    Edges are sought up to `reach` pixels away, 1 or 2; a point without one has an infinite distance.
    The fit is the share of the points that have an edge, each counted less as its distance nears
    `tolerance`. A pose stays if it has the least fit and score; the score is taken before it moves.
    """
    height, width = pixels.shape
    count, chunks = len(points), -(-len(points) // CHUNK)
    table, terms = np.empty((chunks, CHUNK_SIZE), np.float32), np.empty((6, chunks * CHUNK), np.float32)
    for chunk in range(chunks):
        for i in range(CHUNK_SIZE):
            table[chunk, i] = 0
    for n in range(count):
        for column in range(4):
            table[n // CHUNK, PX + column * CHUNK + n % CHUNK] = points[n, column]
        table[n // CHUNK, REAL + n % CHUNK] = 1
    words = np.empty(STRIP * CHUNK, np.uint32)
    kept, distances = np.empty(poses.shape, np.float64), np.empty((len(poses), count), np.float32)
    size, limits = (width, height), (least_gradient, reach, reweightings, tolerance, least_fit, least_score)
    scratch, layer = (table, words, terms), (pixels.reshape(pixels.size), step, origin)
    total = refine_each(layer, size, scratch, poses, bounds, limits, kept, distances)
    return kept[:total], distances[:total]


@leaf_kernel
def refine_each(
    layer: tuple[np.ndarray, float, float],
    size: tuple[int, int],
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    poses: np.ndarray,
    bounds: Bounds,
    limits: tuple[float, int, int, float, float, float],
    kept: np.ndarray,
    distances: np.ndarray,
) -> int:
    """Do the work of `refine` in its arrays, and return how many poses are kept."""
    (pixels, step, origin), (width, height), (table, words, terms) = layer, size, scratch
    least_gradient, reach, reweightings, tolerance, least_fit, least_score = limits
    count = distances.shape[1]
    far, faintest = float32(0.75 if reach > 1 else 0), float32(8 * least_gradient)
    blur = HALF if step == 1 else ZERO  # the pyramid has smoothed the other layers
    total = 0
    for candidate in range(len(poses)):
        pose = kept[total]
        for column in range(POSE_COLUMNS):
            pose[column] = poses[candidate, column]
        x, y = float32((pose[X] - origin) / step), float32((pose[Y] - origin) / step)
        cosine, sine = float32(math.cos(pose[ANGLE])), float32(math.sin(pose[ANGLE]))
        score, found, needed = 0.0, 0.0, 0.0 if pose[WHOLE] else least_fit
        for number in range(len(table)):
            chunk = table[number]
            place_points(chunk, x, y, cosine, sine, float32(pose[SCALE] / step), width, height)
            read_strips(pixels, width, height, chunk, words)
            smooth_strips(words, chunk)
            more_score, more_found = find_edges(chunk, float32(pose[SIGN]), far, blur, faintest)
            score, found = score + more_score, found + more_found
            seen = min((number + 1) * CHUNK, count)
            if found < needed * seen - SHORTFALL * math.sqrt(seen * (count - seen) / count):
                break
            for term, row in enumerate((NX, NY, BY_ANGLE, BY_SCALE, DISTANCE, FOUND)):
                for n in range(CHUNK):
                    terms[term, uint64(number * CHUNK + n)] = chunk[uint64(row + n)]
        else:
            tukey = reach + 1.0
            for _ in range(reweightings):
                spread = fit_pose(terms, terms.shape[1], tukey, step, bounds, pose)
                tukey = min(max(4 * spread, NARROWEST_WIDTH), 0.7 * tukey)
            fit = ZERO
            for n in range(count):
                distance = terms[4, n] if terms[5, n] else float32(np.inf)
                distances[total, n] = distance
                fit += max(ONE - distance * distance * float32(1 / tolerance**2), ZERO)
            pose[FIT], pose[SCORE] = fit / count, score / count
            if pose[FIT] < TRUSTED_FIT * pose[SCORE]:
                pose[X], pose[Y] = poses[candidate, X], poses[candidate, Y]
                pose[ANGLE] = min(max(poses[candidate, ANGLE], bounds[0]), bounds[1])
                pose[SCALE] = min(max(poses[candidate, SCALE], bounds[2]), bounds[3])
            if pose[WHOLE] and least_score > 0:
                pose[SCORE] = max(pose[SCORE], COARSER_SHARE * poses[candidate, SCORE])
            total += (pose[FIT] >= needed or pose[SCORE] >= SURE_SCORE) and pose[SCORE] >= least_score
    return total
