"""The one normalisation: ink of any size and stroke width becomes a 28x28 glyph.

Centre and size come from the ink's moments and not from its box. They do not change when the ink turns,
so a turned digit gives a turned glyph, and a stray tail does not shrink the rest.
"""

import math

import numpy as np
from numba import float32, float64, uint32

from edge.kernels import kernel

SIDE = 28
SPREAD = 6.4  # the ink's deviation along its longest axis, which makes it 20 to 24 px long
STROKE = 2.4  # px; thinner strokes are widened to this, which also mends small breaks


def ink_points(ink: np.ndarray) -> np.ndarray:
    """Return float32 (n, 3) x, y and weight for a picture in which paper is 0 and ink is above it."""
    rows, columns = np.nonzero(ink)
    return np.column_stack((columns, rows, ink[rows, columns])).astype(np.float32)


def normalised(points: np.ndarray, turn: float = 0.0) -> np.ndarray:
    """Return the float32 glyph, 0 to 1, of ink points turned counter-clockwise by `turn` degrees."""
    return normalise_spans(points, np.array([[0, len(points)]]), float(turn))[0]


@kernel
def normalise_spans(points: np.ndarray, spans: np.ndarray, turn: float) -> np.ndarray:
    """Return (m, 28, 28) glyphs, one for each (start, stop) of `spans` into the (n, 3) ink points."""
    glyphs = np.zeros((len(spans), SIDE, SIDE), np.float32)
    canvas = np.empty((SIDE + 2, SIDE + 2), np.float32)  # the margin takes what spills over
    for index in range(len(spans)):
        ink = points[spans[index, 0] : spans[index, 1]]
        if len(ink):
            canvas[:] = 0
            _spread_ink(ink, turn, canvas)
            _even_strokes(canvas, glyphs[index])
    return glyphs


@kernel
def _moments(ink: np.ndarray) -> tuple[float, float, float]:
    """Return the centre of mass and the deviation along the longest axis."""
    mass = sx = sy = sxx = sxy = syy = 0.0
    for point in range(len(ink)):
        x, y, weight = float64(ink[point, 0]), float64(ink[point, 1]), ink[point, 2]
        mass += weight
        sx += weight * x
        sy += weight * y
        sxx += weight * x * x
        sxy += weight * x * y
        syy += weight * y * y
    x, y = sx / mass, sy / mass
    xx, xy, yy = sxx / mass - x * x, sxy / mass - x * y, syy / mass - y * y
    longest = (xx + yy) / 2 + math.hypot((xx - yy) / 2, xy)
    return x, y, math.sqrt(max(longest, 0.0) + 1 / 12)  # a pixel is a square, not a point


@kernel
def _spread_ink(ink: np.ndarray, turn: float, canvas: np.ndarray) -> None:
    centre_x, centre_y, deviation = _moments(ink)
    scale = SPREAD / deviation
    cos, sin = scale * math.cos(math.radians(turn)), scale * math.sin(math.radians(turn))
    parts = math.ceil(scale / 0.7)  # drops further apart than this leave a moire
    for part in range(parts * parts):
        shift_x = (part % parts + 0.5) / parts - 0.5 - centre_x
        shift_y = (part // parts + 0.5) / parts - 0.5 - centre_y
        for point in range(len(ink)):
            dx, dy = ink[point, 0] + shift_x, ink[point, 1] + shift_y
            x, y = (SIDE + 1) / 2 + cos * dx + sin * dy, (SIDE + 1) / 2 - sin * dx + cos * dy
            if 0 <= x < SIDE + 1 and 0 <= y < SIDE + 1:
                column, row = uint32(x), uint32(y)
                lower = ink[point, 2] * (y - row)
                upper, right = ink[point, 2] - lower, x - column
                canvas[row, column] += upper * (1 - right)
                canvas[row, column + 1] += upper * right
                canvas[row + 1, column] += lower * (1 - right)
                canvas[row + 1, column + 1] += lower * right


@kernel
def _even_strokes(canvas: np.ndarray, glyph: np.ndarray) -> None:
    """Copy the canvas to the glyph with its strokes at full strength and at least STROKE wide."""
    flat = canvas.ravel()
    mass = squares = cubes = float32(0)
    for index in range(len(flat)):
        mass += flat[index]
        squares += flat[index] * flat[index]
        cubes += flat[index] * flat[index] * flat[index]
    if squares <= 0:
        return
    gain = squares / cubes  # one over the strength of a typical stroke
    for index in range(len(flat)):
        flat[index] = min(flat[index] * gain, float32(1))
    mass = outline = float32(0)
    for row in range(SIDE):
        for column in range(SIDE):
            across = canvas[row + 1, column + 2] - canvas[row + 1, column + 1]
            down = canvas[row + 2, column + 1] - canvas[row + 1, column + 1]
            mass += canvas[row + 1, column + 1]
            outline += np.sqrt(across * across + down * down)
    widening = float32(min(max((STROKE - 2 * mass / outline) / 2, 0.0), 1.0)) if outline else float32(0)
    for row in range(SIDE):
        for column in range(SIDE):
            here = canvas[row + 1, column + 1]
            beside = max(canvas[row + 1, column], canvas[row + 1, column + 2])
            widest = max(here, beside, canvas[row, column + 1], canvas[row + 2, column + 1])
            glyph[row, column] = here + widening * (widest - here)
