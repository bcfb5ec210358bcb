"""Below the top there is no search: each pose is fitted to the edges that lie beside its points.

A model point is a row of x, y (from the centroid, in the template's pixels) and its unit gradient.
A pose is a row whose columns are named below.
"""

import math

import numpy as np
from numba import float32, int32, uint64

from edge.kernels import kernel

# Where the centroid lands, the angle in radians, 1 or -1 for the contrast (0: each edge's own), and the
# two measures of a match.
X, Y, ANGLE, SCALE, SIGN, FIT, SCORE = range(7)
POSE_COLUMNS = 7

MAX_REACH = 3
PROFILE = 2 * MAX_REACH + 5  # the pixels that finding an edge at that distance takes
LEAST_COSINE = 0.8  # an edge that runs more than 37 degrees off the model's is another edge
REWEIGHTINGS = 3
NARROWEST_WIDTH = 0.2  # pixels; residuals this small are never taken for outliers
DAMPING = 1e-3  # holds still what the edges do not fix, such as the angle of a circle


@kernel(inline="always")
def read_profile(
    pixels: np.ndarray, column: int, row: int, across: bool, half: int, sums: np.ndarray, slopes: np.ndarray
) -> None:
    """Read a strip three pixels wide, along x if `across`, as Sobel's smoothed sums and side slopes."""
    height, width = pixels.shape
    if half <= column < width - half and half <= row < height - half:
        forward, sideways = (1, width) if across else (width, 1)
        at = row * width + column - half * forward
        for i in range(2 * half + 1):
            a, b = int32(pixels.flat[uint64(at - sideways)]), int32(pixels.flat[uint64(at)])
            c = int32(pixels.flat[uint64(at + sideways)])
            sums[i], slopes[i] = a + 2 * b + c, c - a
            at += forward
    else:
        for i in range(2 * half + 1):
            sums[i] = slopes[i] = 0
            for side in range(-1, 2):
                x, y = (column + i - half, row + side) if across else (column + side, row + i - half)
                grey = int32(pixels[min(max(y, 0), height - 1), min(max(x, 0), width - 1)])
                sums[i] += grey * (2 - abs(side))
                slopes[i] += grey * side


@kernel
def probe(
    pixels: np.ndarray,
    step: float,
    origin: float,
    points: np.ndarray,
    pose: np.ndarray,
    reach: int,
    least_gradient: float,
    allowed_misses: int,
    exact: bool,
    terms: np.ndarray,
    strip: np.ndarray,
) -> float:
    """Find the edge beside each point, and return the score; or -1 once too many points have none.

    The edge is sought along the row or column that is nearer to the normal, so nothing is interpolated.
    `terms` (6, n) gets each point's least-squares row: its derivatives by x, y, angle and scale, its
    distance to the edge in this layer's pixels, and 1 if it has an edge.
    """
    height, width = pixels.shape
    cosine, sine = float32(math.cos(pose[ANGLE])), float32(math.sin(pose[ANGLE]))
    zoom, sign = float32(pose[SCALE] / step), float32(pose[SIGN])
    centre_x, centre_y = (pose[X] - origin) / step, (pose[Y] - origin) / step
    faintest, half = float32(8 * least_gradient), reach + 2
    sums, slopes = strip[0], strip[1]
    score, misses = float32(0), 0
    for n in range(len(points)):
        qx = zoom * (cosine * points[n, 0] + sine * points[n, 1])
        qy = zoom * (cosine * points[n, 1] - sine * points[n, 0])
        nx, ny = cosine * points[n, 2] + sine * points[n, 3], cosine * points[n, 3] - sine * points[n, 2]
        terms[0, n], terms[1, n], terms[2, n], terms[3, n] = nx, ny, nx * qy - ny * qx, nx * qx + ny * qy
        terms[4, n] = terms[5, n] = 0
        x, y = centre_x + qx, centre_y + qy
        if -0.5 < x < width - 0.5 and -0.5 < y < height - 0.5:
            column, row, across = int(x + 0.5), int(y + 0.5), abs(nx) >= abs(ny)
            main, side = (nx, ny) if across else (ny, nx)
            read_profile(pixels, column, row, across, half, sums, slopes)

            along = float32(sums[half + 1] - sums[half - 1])
            aside = float32(slopes[half - 1] + 2 * slopes[half] + slopes[half + 1])
            length = math.sqrt(along * along + aside * aside)
            dot = (along * main + aside * side) / length if length > faintest else float32(0)
            score += dot * sign if sign else abs(dot)

            way = 1 if main * sign > 0 else -1
            best = 0
            for i in range(2, 2 * half - 1):  # the steepest rise wins, with a bias to the nearest
                rise = way * (sums[uint64(i + 1)] - sums[uint64(i - 1)])
                best = max(best, ((rise if sign else abs(rise)) * (8 - abs(i - half)) << 4) + i)
            i = max(best & 15, 2)
            if not sign:
                way = 1 if sums[i + 1] > sums[i - 1] else -1
            lower, peak = float32(way * (sums[i] - sums[i - 2])), float32(way * (sums[i + 1] - sums[i - 1]))
            upper = float32(way * (sums[i + 2] - sums[i]))
            aside = float32(slopes[i - 1] + 2 * slopes[i] + slopes[i + 1])
            length = math.sqrt(peak * peak + aside * aside)
            dot = abs(float32(way) * peak * main + aside * side)
            if (peak > 0) & (length > faintest) & (dot > float32(LEAST_COSINE) * length):
                if exact:  # a blurred edge's gradient is a Gaussian, whose logarithm is a parabola
                    lower = math.log(max(lower / peak, float32(0.05)))
                    upper = math.log(max(upper / peak, float32(0.05)))
                    peak = float32(0)
                bend = peak + peak - lower - upper
                if abs(upper - lower) < float32(3) * bend:
                    shift = float32(i - half) + float32(0.5) * (upper - lower) / bend
                    terms[4, n] = nx * float32(column - x) + ny * float32(row - y) + main * shift
                    terms[5, n] = 1
                    continue
        misses += 1
        if misses > allowed_misses:
            return -1.0
    return score / len(points)


@kernel
def normal_equations(terms: np.ndarray, count: int, width: float, system: np.ndarray) -> float:
    """Fill the (4, 5) upper triangle with Tukey-weighted sums, and return the residuals' spread."""
    xx = xy = xa = xs = xr = yy = ya = ys = yr = aa = sa = ar = ss = sr = rr = float32(0)
    narrowness = float32(1 / width**2)
    for n in range(count):
        x, y, a, s, r = terms[0, n], terms[1, n], terms[2, n], terms[3, n], terms[4, n]
        root = max(float32(1) - r * r * narrowness, float32(0))
        weight = terms[5, n] * root * root
        wx, wy, wa, ws = weight * x, weight * y, weight * a, weight * s
        xx, xy, xa, xs, xr = xx + wx * x, xy + wx * y, xa + wx * a, xs + wx * s, xr + wx * r
        yy, ya, ys, yr = yy + wy * y, ya + wy * a, ys + wy * s, yr + wy * r
        aa, sa, ar, ss, sr = aa + wa * a, sa + wa * s, ar + wa * r, ss + ws * s, sr + ws * r
        rr += weight * r * r
    system[0, 0], system[0, 1], system[0, 2], system[0, 3], system[0, 4] = xx, xy, xa, xs, xr
    system[1, 1], system[1, 2], system[1, 3], system[1, 4] = yy, ya, ys, yr
    system[2, 2], system[2, 3], system[2, 4], system[3, 3], system[3, 4] = aa, sa, ar, ss, sr
    damping = DAMPING * (xx + yy) + 1e-6
    system[0, 0] += damping
    system[1, 1] += damping
    system[2, 2] += DAMPING * (aa + ss) + 1e-6
    system[3, 3] += DAMPING * (aa + ss) + 1e-6
    return math.sqrt(rr / (xx + yy + 1e-6))


@kernel
def fit_pose(
    terms: np.ndarray,
    count: int,
    step: float,
    width: float,
    bounds: tuple[float, float, float, float],
    pose: np.ndarray,
    system: np.ndarray,
) -> None:
    """Move the pose onto the edges in `terms`, within the bounds, and leave the new distances there."""
    lowest_angle, highest_angle, lowest_scale, highest_scale = bounds
    for reweighting in range(REWEIGHTINGS):
        spread = normal_equations(terms, count, width, system)
        for pivot in range(3):
            for row in range(pivot + 1, 4):
                ratio = system[pivot, row] / system[pivot, pivot]
                for column in range(row, 5):
                    system[row, column] -= ratio * system[pivot, column]
        # Clamping during back-substitution lets the other unknowns make up for a bound.
        scale = min(max(pose[SCALE] * (1 + system[3, 4] / system[3, 3]), lowest_scale), highest_scale)
        grow = scale / pose[SCALE] - 1
        angle = pose[ANGLE] + (system[2, 4] - system[2, 3] * grow) / system[2, 2]
        angle = min(max(angle, lowest_angle), highest_angle)
        turn = angle - pose[ANGLE]
        dy = (system[1, 4] - system[1, 3] * grow - system[1, 2] * turn) / system[1, 1]
        dx = (system[0, 4] - system[0, 3] * grow - system[0, 2] * turn - system[0, 1] * dy) / system[0, 0]
        pose[X], pose[Y], pose[ANGLE], pose[SCALE] = pose[X] + dx * step, pose[Y] + dy * step, angle, scale
        for n in range(count):
            moved = float32(dx) * terms[0, n] + float32(dy) * terms[1, n]
            terms[4, n] -= moved + float32(turn) * terms[2, n] + float32(grow) * terms[3, n]
        width = min(max(4 * spread, NARROWEST_WIDTH), width * (0.6 if reweighting == 0 else 0.8))


@kernel
def refine(
    pixels: np.ndarray,
    step: float,
    origin: float,
    points: np.ndarray,
    poses: np.ndarray,
    bounds: tuple[float, float, float, float],
    reach: int,
    rounds: int,
    least_gradient: float,
    tolerance: float,
    least_fit: float,
    exact: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the poses that fit this layer, moved onto its edges, and which of their points fit.

    The fit is the share of the points that have an edge, each counted less as its distance nears
    `tolerance` pixels. Each round looks for edges afresh, one pixel less far than the one before.
    """
    count = len(points)
    terms, strip = np.empty((6, count), np.float32), np.empty((2, PROFILE), np.int32)
    system = np.empty((4, 5), np.float64)
    kept, fitting = np.empty(poses.shape, np.float64), np.empty((len(poses), count), np.uint8)
    allowed_misses, narrowness, total = int(count * (1 - least_fit)), float32(1 / tolerance**2), 0
    for candidate in range(len(poses)):
        pose = kept[total]
        for column in range(POSE_COLUMNS):
            pose[column] = poses[candidate, column]
        for round_ in range(rounds):
            near = max(min(reach, MAX_REACH) - round_, 1)
            pose[FIT] = -1
            pose[SCORE] = probe(
                pixels, step, origin, points, pose, near, least_gradient, allowed_misses, exact, terms, strip
            )
            if pose[SCORE] == -1:
                break
            fit_pose(terms, count, step, near + 1.0, bounds, pose, system)
            fit = float32(0)
            for n in range(count):
                closeness = terms[5, n] * max(float32(1) - terms[4, n] ** 2 * narrowness, float32(0))
                fitting[total, n] = closeness > 0
                fit += closeness
            pose[FIT] = fit / count
            if pose[FIT] < least_fit * (1 if round_ == rounds - 1 else 0.85):
                break
        if pose[FIT] >= least_fit:
            total += 1
    return kept[:total], fitting[:total]


def edge_distances(pixels: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how far the sub-pixel edge lies along each point's normal, and whether it has one."""
    terms, strip = np.empty((6, len(points)), np.float32), np.empty((2, PROFILE), np.int32)
    identity = np.array([0, 0, 0, 1, 1, 0, 0], np.float64)
    probe(pixels, 1.0, 0.0, points, identity, 1, 0.0, len(points), True, terms, strip)
    return terms[4], terms[5] > 0
