"""Pictures as the two networks take them, in training and in use.

Both get blocks of pixels as channels. OpenCV pads channels to eight, so a first layer on one channel
would cost as much as all the others together.
"""

import cv2
import numpy as np

from edge.kernels import kernel

CELL = 4  # the finder's block, and the spacing of its outputs
FINDER_STRIDE = 16  # of its coarsest layer
QUIET = 1.2  # grey levels of local contrast that are not stretched further: sensor noise after shrinking

STRIP_HEIGHT = 32
DIGIT_HEIGHT = 22  # in a strip; the rest is room for commas and for the finder's error
STEP = 2  # strip pixels for each of the reader's outputs
SPACER = 8  # empty pixels between the strips that share one run of the network
LIMIT = 4.0  # deviations, past which glare and bezels would swamp the digits


def finder_input(grey: np.ndarray) -> np.ndarray:
    """Return (16, rows, columns) blocks of an (h, w) picture, with its contrast evened out."""
    blocks, means = _blocks(grey)
    return _stretch(blocks, cv2.blur(cv2.blur(_subtract(blocks, cv2.blur(means, (3, 3))), (3, 3)), (3, 3)))


def finder_canvas(rows: int, columns: int) -> np.ndarray:
    """Return an empty input with room for that many blocks. They start at [1, 1]."""
    unit = FINDER_STRIDE // CELL
    return np.zeros((CELL * CELL, rows + -rows % unit + 1, columns + -columns % unit + 1), np.float32)


@kernel
def _blocks(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the blocks, and the mean of each. The last row and column repeat to fill theirs."""
    height, width = grey.shape
    rows, columns, whole = -(-height // CELL), -(-width // CELL), width // CELL
    blocks = np.empty((CELL * CELL, rows, columns), np.float32)
    means = np.zeros((rows, columns), np.float32)
    for y in range(rows * CELL):
        line, first = grey[min(y, height - 1)], y % CELL * CELL
        a, b = blocks[first, y // CELL], blocks[first + 1, y // CELL]
        c, d = blocks[first + 2, y // CELL], blocks[first + 3, y // CELL]
        for x in range(whole):
            a[x], b[x], c[x], d[x] = line[4 * x], line[4 * x + 1], line[4 * x + 2], line[4 * x + 3]
        for x in range(whole * CELL, columns * CELL):
            blocks[first + x % CELL, y // CELL, whole] = line[min(x, width - 1)]
        mean = means[y // CELL]
        for x in range(columns):
            mean[x] += (a[x] + b[x] + c[x] + d[x]) * np.float32(1 / CELL**2)
    return blocks, means


@kernel
def _subtract(blocks: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Take the means off the blocks, in place, and return each block's mean absolute remainder."""
    contrast = np.zeros(means.size, np.float32)
    mean = means.ravel()
    for plane in blocks.reshape(len(blocks), -1):
        for index in range(plane.size):
            plane[index] -= mean[index]
            contrast[index] += abs(plane[index]) * np.float32(1 / CELL**2)
    return contrast.reshape(means.shape)


@kernel
def _stretch(blocks: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    gain = np.float32(0.6) / (contrast.ravel() + np.float32(QUIET))
    for plane in blocks.reshape(len(blocks), -1):
        for index in range(plane.size):
            plane[index] = min(max(plane[index] * gain[index], np.float32(-LIMIT)), np.float32(LIMIT))
    return blocks


@kernel
def reader_input(strip: np.ndarray) -> np.ndarray:
    """Return (8, 16, w / 2) blocks of a (32, w, 3) strip: 2x2 pixels each of ink and of colourfulness.

    Ink is the mix of colours in which the strokes stand out most, so red on black loses nothing. It is
    signed to make the rarer shade positive. Colourfulness tells lit segments from pale unlit ones.
    """
    height, width = strip.shape[:2]
    top, bottom = 6, height - 6  # the rows that digits fill, free of most bezels
    spread = np.zeros((3, 3), np.float32)
    for y in range(top, bottom, 2):
        for x in range(width - 2):
            for i in range(3):
                for j in range(3):
                    spread[i, j] += (np.float32(strip[y, x + 2, i]) - np.float32(strip[y, x, i])) * (
                        np.float32(strip[y, x + 2, j]) - np.float32(strip[y, x, j])
                    )
    b = g = r = np.float32(0.577)
    for _ in range(4):  # power iteration; the added 1 makes a flat strip come out grey
        b, g, r = (
            (spread[0, 0] + 1) * b + spread[0, 1] * g + spread[0, 2] * r,
            spread[1, 0] * b + (spread[1, 1] + 1) * g + spread[1, 2] * r,
            spread[2, 0] * b + spread[2, 1] * g + (spread[2, 2] + 1) * r,
        )
        length = np.sqrt(b * b + g * g + r * r)
        b, g, r = b / length, g / length, r / length
    planes = np.empty((2, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            blue, green, red = strip[y, x, 0], strip[y, x, 1], strip[y, x, 2]
            planes[0, y, x] = b * blue + g * green + r * red
            planes[1, y, x] = max(blue, green, red) - min(blue, green, red)
    # Shading along the line is taken off; what is left of the skew is the ink's.
    shade = np.zeros((2, width + 1), np.float32)
    for channel in range(2):
        for x in range(width):
            shade[channel, x + 1] = shade[channel, x] + planes[channel, top:bottom, x].mean()
    square = cube = 0.0
    for x in range(width):
        start, end = max(x - 20, 0), min(x + 21, width)
        for channel in range(2):
            planes[channel, :, x] -= (shade[channel, end] - shade[channel, start]) / (end - start)
        for y in range(top, bottom):
            square += planes[0, y, x] ** 2
            cube += planes[0, y, x] ** 3
    gain = 1 / (np.sqrt(square / (width * (bottom - top))) + 1)
    gains = (gain if cube >= 0 else -gain, gain)
    blocks = np.empty((8, height // 2, width // 2), np.float32)
    for channel in range(2):
        for y in range(height):
            for x in range(width // 2 * 2):
                value = min(max(planes[channel, y, x] * gains[channel], -LIMIT), LIMIT)
                blocks[channel * 4 + y % 2 * 2 + x % 2, y // 2, x // 2] = value
    return blocks
