"""Shrinks grey pictures, three times as fast as OpenCV, where that was a third of a whole shape search."""

import numpy as np
from numba import uint8, uint16, uint32

from edge.kernels import kernel


@kernel
def box_halved(pixels: np.ndarray) -> np.ndarray:
    """Return the rounded mean of each 2x2 pixels. An odd last row or column is left out."""
    halved = np.empty((pixels.shape[0] // 2, pixels.shape[1] // 2), np.uint8)
    for y in range(len(halved)):
        upper, lower, line = pixels[2 * y], pixels[2 * y + 1], halved[y]
        for x in range(len(line)):
            total = uint16(upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2)
            line[x] = uint8(total >> 2)
    return halved


@kernel
def gaussian_halved(pixels: np.ndarray) -> np.ndarray:
    """Return what `cv2.pyrDown` gives with a replicated border."""
    height, width = pixels.shape
    halved = np.empty(((height + 1) // 2, (width + 1) // 2), np.uint8)
    sums = np.empty(width + 5, np.uint16)
    for y in range(len(halved)):
        a, b, c = pixels[max(2 * y - 2, 0)], pixels[max(2 * y - 1, 0)], pixels[2 * y]
        d, e = pixels[min(2 * y + 1, height - 1)], pixels[min(2 * y + 2, height - 1)]
        for x in range(width):
            sums[x + 2] = uint16(a[x] + e[x] + 4 * uint16(b[x] + d[x]) + 6 * c[x])
        sums[0] = sums[1] = sums[2]
        sums[width + 2] = sums[width + 3] = sums[width + 4] = sums[width + 1]
        line = halved[y]
        for x in range(len(line)):
            sides = uint16(sums[2 * x] + sums[2 * x + 4] + 4 * uint16(sums[2 * x + 1] + sums[2 * x + 3]))
            line[x] = uint8(uint16(sides + 6 * sums[2 * x + 2] + 128) >> 8)
    return halved


@kernel
def resampled(pixels: np.ndarray, ratio: float) -> np.ndarray:
    """Return the picture at `ratio` times its size, interpolated linearly in 128ths."""
    height, width = pixels.shape
    resized = np.empty((round(height * ratio), round(width * ratio)), np.uint8)
    lefts, rightness = np.empty((2, resized.shape[1]), np.uint32)
    for x in range(len(lefts)):
        place = min(max((x + 0.5) / ratio - 0.5, 0), width - 1)
        lefts[x], rightness[x] = int(place), round((place - int(place)) * 128)
    blended = np.zeros(width + 1, np.uint16)
    for y in range(len(resized)):
        place = min(max((y + 0.5) / ratio - 0.5, 0), height - 1)
        upper, lower, line = pixels[int(place)], pixels[min(int(place) + 1, height - 1)], resized[y]
        lowness = uint16(round((place - int(place)) * 128))
        for x in range(width):
            blended[x] = uint16(upper[x] * uint16(128 - lowness) + lower[x] * lowness)
        for x in range(len(line)):
            left, right = blended[lefts[x]], blended[uint32(lefts[x] + 1)]
            line[x] = uint8(uint32(left * (128 - rightness[x]) + right * rightness[x] + 8192) >> 14)
    return resized
