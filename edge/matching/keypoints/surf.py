"""SURF (Bay, Ess, Tuytelaars and Van Gool, 2008): blobs by a box-filter Hessian, described by Haar wavelets.

Sums are an int32 integral picture with a margin, so that no filter needs a test for the border. They may
wrap around: a box's sum is a difference, and comes out right.
"""

import math

import cv2
import numpy as np
from numba import float32, int32, uint64

from edge.kernels import kernel

OCTAVES = ((9, 15, 21, 27), (15, 27, 39, 51), (27, 51, 75, 99), (51, 99, 147, 195), (99, 195, 291, 387))
LEAST_RESPONSE = 8.0  # in grey levels squared
MARGIN = 64  # px; wavelets that reach further out are moved in to it
SIGMA_OF_SIZE = 1.2 / 9
LENGTH = 64
SECTORS, SECTORS_A_WINDOW = 36, 6  # the sliding window is 60 degrees


def surf(grey: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n, 2) places and (n, 64) unit descriptors of the `most` best blobs."""
    padded = cv2.copyMakeBorder(grey, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_REPLICATE)
    sums = cv2.integral(padded, sdepth=cv2.CV_32S)
    found = [np.empty((0, 4))]
    for octave, sizes in enumerate(OCTAVES):
        if sizes[-1] < min(grey.shape):
            step = 2**octave
            responses = np.stack([_hessian(sums, size, step) for size in sizes])
            found.append(_peaks(responses, sizes[0], sizes[1] - sizes[0], step))
    blobs = np.concatenate(found)
    # A small blob is placed more exactly than a large one of the same strength.
    blobs = blobs[np.argsort(-blobs[:, 3] / blobs[:, 2] ** 3)[:most]]
    return blobs[:, :2].astype(np.float32), _describe(sums, blobs)


@kernel(inline="always")
def _box(upper: np.ndarray, lower: np.ndarray, left: int, right: int) -> int:
    return int32(lower[uint64(right)] - lower[uint64(left)] - upper[uint64(right)] + upper[uint64(left)])


@kernel
def _hessian(sums: np.ndarray, size: int, step: int) -> np.ndarray:
    """Return Dxx * Dyy - (0.9 * Dxy)^2 at every `step`th pixel, and 0 where the filter leaves the picture."""
    height, width = sums.shape[0] - 1 - 2 * MARGIN, sums.shape[1] - 1 - 2 * MARGIN
    responses = np.zeros((-(-height // step), -(-width // step)), np.float32)
    lobe, half, weight = size // 3, size // 2, float32(1 / size**2)
    first = -(-half // step)
    for row in range(first, (height - 1 - half) // step + 1):
        y, line = row * step + MARGIN, responses[row]
        wide = sums[y - lobe + 1], sums[y + lobe]
        tall, middle = (sums[y - half], sums[y + half + 1]), (sums[y - lobe // 2], sums[y + lobe // 2 + 1])
        above, below = (sums[y - lobe], sums[y]), (sums[y + 1], sums[y + lobe + 1])
        for column in range(first, (width - 1 - half) // step + 1):
            x = column * step + MARGIN
            xx = _box(wide[0], wide[1], x - half, x + half + 1)
            xx -= 3 * _box(wide[0], wide[1], x - lobe // 2, x + lobe // 2 + 1)
            yy = _box(tall[0], tall[1], x - lobe + 1, x + lobe)
            yy -= 3 * _box(middle[0], middle[1], x - lobe + 1, x + lobe)
            xy = _box(above[0], above[1], x - lobe, x) - _box(above[0], above[1], x + 1, x + lobe + 1)
            xy += _box(below[0], below[1], x + 1, x + lobe + 1) - _box(below[0], below[1], x - lobe, x)
            across, down = float32(int32(xx)) * weight, float32(int32(yy)) * weight
            slant = float32(int32(xy)) * weight * float32(0.9)
            line[uint64(column)] = across * down - slant * slant
    return responses


@kernel
def _peaks(responses: np.ndarray, smallest: int, growth: int, step: int) -> np.ndarray:
    """Return x, y, sigma and strength of the maxima in space and size of an octave's (4, h, w) responses."""
    _, rows, columns = responses.shape
    peaks, count = np.empty((rows * columns // 2 + 4, 4)), 0
    for layer in (1, 2):
        border = (smallest + (layer + 1) * growth) // 2 // step + 2
        for row in range(border, rows - border):
            line = responses[layer, row]
            for column in range(border, columns - border):
                here = line[uint64(column)]
                if here <= max(LEAST_RESPONSE, line[uint64(column - 1)]) or here < line[uint64(column + 1)]:
                    continue
                cube = responses[layer - 1 : layer + 2, row - 1 : row + 2, column - 1 : column + 2]
                if not _is_highest(cube):
                    continue
                dx, dy, ds = _summit(cube)
                if max(abs(dx), abs(dy), abs(ds)) < 1 and count < len(peaks):
                    peaks[count, 0], peaks[count, 1] = (column + dx) * step, (row + dy) * step
                    peaks[count, 2], peaks[count, 3] = (
                        (smallest + (layer + ds) * growth) * SIGMA_OF_SIZE,
                        here,
                    )
                    count += 1
    return peaks[:count]


@kernel(inline="always")
def _is_highest(cube: np.ndarray) -> bool:
    for layer in (1, 0, 2):
        for row in range(3):
            if max(cube[layer, row, 0], cube[layer, row, 1], cube[layer, row, 2]) > cube[1, 1, 1]:
                return False
    return True


@kernel
def _summit(c: np.ndarray) -> tuple[float, float, float]:
    """Return the offset in x, y and size of the top of the quadratic through a 3x3x3 cube."""
    x, y, s = (c[1, 1, 2] - c[1, 1, 0]) / 2, (c[1, 2, 1] - c[1, 0, 1]) / 2, (c[2, 1, 1] - c[0, 1, 1]) / 2
    twice = 2.0 * c[1, 1, 1]
    xx, yy, ss = (
        c[1, 1, 2] + c[1, 1, 0] - twice,
        c[1, 2, 1] + c[1, 0, 1] - twice,
        c[2, 1, 1] + c[0, 1, 1] - twice,
    )
    xy = (c[1, 2, 2] - c[1, 2, 0] - c[1, 0, 2] + c[1, 0, 0]) / 4
    xs = (c[2, 1, 2] - c[2, 1, 0] - c[0, 1, 2] + c[0, 1, 0]) / 4
    ys = (c[2, 2, 1] - c[2, 0, 1] - c[0, 2, 1] + c[0, 0, 1]) / 4
    a, b, d = yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy  # cofactors
    e, f, g = xx * ss - xs * xs, xy * xs - xx * ys, xx * yy - xy * xy
    by = -1 / (xx * a + xy * b + xs * d)
    return (a * x + b * y + d * s) * by, (b * x + e * y + f * s) * by, (d * x + f * y + g * s) * by


@kernel(inline="always")
def _haar(sums: np.ndarray, x: float, y: float, half: int) -> tuple[float, float]:
    """Return the responses of the two wavelets of side 2 * half at the nearest pixel corner."""
    column = min(max(int(x + MARGIN + 1), half), sums.shape[1] - 1 - half)
    row = min(max(int(y + MARGIN + 1), half), sums.shape[0] - 1 - half)
    top, middle, bottom = sums[uint64(row - half)], sums[uint64(row)], sums[uint64(row + half)]
    whole = _box(top, bottom, column - half, column + half)
    across = whole - 2 * _box(top, bottom, column - half, column)
    return float32(across), float32(whole - 2 * _box(top, middle, column - half, column + half))


@kernel
def _orientation(sums: np.ndarray, x: float, y: float, sigma: float, bell: np.ndarray) -> tuple[float, float]:
    """Return the cosine and sine of the strongest sum of wavelets in a sliding sector."""
    across, down, half = np.zeros(SECTORS), np.zeros(SECTORS), max(round(2 * sigma), 1)
    for j in range(-5, 6):
        for i in range(-5, 6):
            if i * i + j * j < 36:
                dx, dy = _haar(sums, x + i * sigma, y + j * sigma, half)
                sector = int((math.atan2(dy, dx) / (2 * math.pi) + 1) * SECTORS) % SECTORS
                across[sector] += dx * bell[abs(i)] * bell[abs(j)]
                down[sector] += dy * bell[abs(i)] * bell[abs(j)]
    best, cosine, sine = 0.0, 1.0, 0.0
    for start in range(SECTORS):
        dx = dy = 0.0
        for sector in range(start, start + SECTORS_A_WINDOW):
            dx, dy = dx + across[sector % SECTORS], dy + down[sector % SECTORS]
        length = math.sqrt(dx * dx + dy * dy)
        if length > best:
            best, cosine, sine = length, dx / length, dy / length
    return cosine, sine


@kernel
def _describe(sums: np.ndarray, blobs: np.ndarray) -> np.ndarray:
    """Return sums of dx, dy, |dx| and |dy| in 4x4 cells of a square of 20 sigma, turned with each blob.

    A sample is shared between the four cells around it, so that a small shift makes no jump.
    """
    descriptors = np.empty((len(blobs), LENGTH), np.float32)
    near_bell = np.exp(-0.5 * (np.arange(6) / 2.5) ** 2)
    bell = np.exp(-0.5 * ((np.arange(20) - 9.5) / 7) ** 2)
    cells = np.empty((6, 6, 4))  # the rim takes what spills over
    for index in range(len(blobs)):
        x, y, sigma = blobs[index, 0], blobs[index, 1], blobs[index, 2]
        cosine, sine = _orientation(sums, x, y, sigma, near_bell)
        cells[:], half = 0, max(round(sigma), 1)
        for j in range(20):
            for i in range(20):
                u, v = (i - 9.5) * sigma, (j - 9.5) * sigma
                dx, dy = _haar(sums, x + u * cosine - v * sine, y + u * sine + v * cosine, half)
                along, aside = dx * cosine + dy * sine, dy * cosine - dx * sine
                row, column, lower, right = (j + 3) // 5, (i + 3) // 5, (j + 3) % 5 / 5, (i + 3) % 5 / 5
                for corner in range(4):
                    share = (lower if corner // 2 else 1 - lower) * (right if corner % 2 else 1 - right)
                    share, cell = share * bell[i] * bell[j], cells[row + corner // 2, column + corner % 2]
                    cell[0] += share * along
                    cell[1] += share * aside
                    cell[2] += share * abs(along)
                    cell[3] += share * abs(aside)
        inner = cells[1:5, 1:5].copy().ravel()
        descriptors[index] = inner / (np.sqrt((inner * inner).sum()) + 1e-9)
    return descriptors
