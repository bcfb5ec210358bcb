"""Pictures as the two networks take them, in training and in use.

Both get blocks of pixels as channels. OpenCV pads channels to eight, so a first layer on one channel
would cost as much as all the others together.
"""

import cv2
import numpy as np
from numba import float32

from edge.kernels import kernel

CELL = 4  # the finder's block, and the spacing of its outputs
# For each cell: the logits of text and of a digit in it, x and y to the text's spine in heights, the
# logarithm of its height over USUAL_HEIGHT, the cosine and sine of twice its angle, and those of its angle.
FINDER_OUTPUTS, USUAL_HEIGHT = 9, 13
SPINE_INSET = 0.3  # heights by which the spine stops short of the text's ends
FINDER_STRIDE = 16  # of its coarsest layer
QUIET = 1.2  # grey levels of local contrast that are not stretched further: sensor noise after shrinking

STRIP_HEIGHT = 32
DIGIT_HEIGHT = 22  # in a strip; the rest is room for commas and for the finder's error
STEP = 2  # strip pixels for each of the reader's outputs
SPACER = 8  # empty pixels between the strips that share one run of the network
CORE_TOP, CORE_BOTTOM = 6, STRIP_HEIGHT - 6  # the rows that digits fill, free of most bezels
SHADE_REACH = 6  # groups of four columns on either side: more than a digit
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
            mean[x] += (a[x] + b[x] + c[x] + d[x]) * float32(1 / CELL**2)
    return blocks, means


@kernel
def _subtract(blocks: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Take the means off the blocks, in place, and return each block's mean absolute remainder."""
    contrast = np.zeros(means.size, np.float32)
    mean = means.ravel()
    for channel in range(len(blocks)):  # `for plane in blocks` would be strided, and not vectorise
        plane = blocks[channel].ravel()
        for index in range(plane.size):
            plane[index] -= mean[index]
            contrast[index] += abs(plane[index]) * float32(1 / CELL**2)
    return contrast.reshape(means.shape)


@kernel
def _stretch(blocks: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    gain = float32(0.6) / (contrast.ravel() + float32(QUIET))
    for channel in range(len(blocks)):
        plane = blocks[channel].ravel()
        for index in range(plane.size):
            plane[index] = min(max(plane[index] * gain[index], float32(-LIMIT)), float32(LIMIT))
    return blocks


@kernel
def reader_input(strip: np.ndarray) -> np.ndarray:
    """Return (8, 16, w / 2) blocks of a (32, w, 3) strip: 2x2 pixels each of ink and of colourfulness.

    Ink is the mix of colours in which the strokes stand out most, so red on black loses nothing. It is
    signed to make the rarer shade positive. Colourfulness tells lit segments from pale unlit ones.
    The width must be a multiple of four.
    """
    height, width = strip.shape[:2]
    b, g, r = _ink_colour(strip)
    planes = np.empty((2, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            blue, green, red = strip[y, x, 0], strip[y, x, 1], strip[y, x, 2]
            planes[0, y, x] = b * blue + g * green + r * red
            planes[1, y, x] = max(blue, green, red) - min(blue, green, red)
    _level(planes[0])
    _level(planes[1])
    # Contrast is taken from steps, of which digits have many and a bright bezel has one.
    steps = skew = float32(0)
    for y in range(CORE_TOP, CORE_BOTTOM):
        line = planes[0, y]
        for x in range(width - 3):
            steps += abs(line[x + 3] - line[x])
    gain = float32(1 / (1.4 * steps / (width * (CORE_BOTTOM - CORE_TOP)) + 1))
    for y in range(CORE_TOP, CORE_BOTTOM):
        line = planes[0, y]
        for x in range(width):
            level = line[x] * gain
            skew += level * level * level if abs(level) < LIMIT else float32(0)
    gains, limit = (gain if skew >= 0 else -gain, gain), float32(LIMIT)
    blocks = np.empty((8, height // 2, width // 2), np.float32)
    for channel in range(2):
        for y in range(height):
            line, first = planes[channel, y], channel * 4 + y % 2 * 2
            even, odd = blocks[first, y // 2], blocks[first + 1, y // 2]
            for x in range(width // 2):
                even[x] = min(max(line[2 * x] * gains[channel], -limit), limit)
                odd[x] = min(max(line[2 * x + 1] * gains[channel], -limit), limit)
    return blocks


@kernel
def _ink_colour(strip: np.ndarray) -> tuple[float, float, float]:
    """Return the unit mix of blue, green and red along which the strip changes most."""
    bb = bg = br = gg = gr = rr = float32(0)
    for y in range(CORE_TOP, CORE_BOTTOM, 2):
        for x in range(strip.shape[1] - 2):
            b = float32(strip[y, x + 2, 0]) - float32(strip[y, x, 0])
            g = float32(strip[y, x + 2, 1]) - float32(strip[y, x, 1])
            r = float32(strip[y, x + 2, 2]) - float32(strip[y, x, 2])
            bb, bg, br, gg, gr, rr = bb + b * b, bg + b * g, br + b * r, gg + g * g, gr + g * r, rr + r * r
    b = g = r = float32(0.577)
    for _ in range(4):  # power iteration; adding the vector itself makes a flat strip come out grey
        b, g, r = b + bb * b + bg * g + br * r, g + bg * b + gg * g + gr * r, r + br * b + gr * g + rr * r
        length = np.sqrt(b * b + g * g + r * r)
        b, g, r = b / length, g / length, r / length
    return b, g, r


@kernel
def _level(plane: np.ndarray) -> None:
    """Take the shading along the line off a plane, in place. A running median does not smear a bezel."""
    width = plane.shape[1]
    shade, groups = np.zeros(width, np.float32), np.empty(width // 4, np.float32)
    for y in range(CORE_TOP, CORE_BOTTOM):
        for x in range(width):
            shade[x] += plane[y, x]
    for group in range(len(groups)):
        groups[group] = shade[4 * group : 4 * group + 4].sum() / (4 * (CORE_BOTTOM - CORE_TOP))
    medians = np.empty_like(groups)
    for group in range(len(groups)):
        near = groups[max(group - SHADE_REACH, 0) : group + SHADE_REACH + 1]
        for mean in near:
            below = same = 0
            for other in near:
                below, same = below + (other < mean), same + (other == mean)
            if below <= len(near) // 2 < below + same:
                medians[group] = mean
    for x in range(width):
        place = min(max((x - 1.5) / 4, 0), len(groups) - 1)
        before, after = medians[int(place)], medians[min(int(place) + 1, len(groups) - 1)]
        shade[x] = before + (after - before) * (place - int(place))
    for y in range(len(plane)):
        for x in range(width):
            plane[y, x] -= shade[x]
