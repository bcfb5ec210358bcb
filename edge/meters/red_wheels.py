"""Red wheels at the end of a meter's number are its decimals."""

import numpy as np

from edge.geometry import Box, upright_cut
from edge.results import Reading

ROWS = 20
RED, NOT_RED = 0.3, 0.15  # by how much red leads green and blue, as a share of it; skin stays under RED
RED_INK = 0.85  # the quantile of a wheel's pixels that lies in its digit's strokes
LEAST_BLACK_WHEELS, MOST_RED_WHEELS = 3, 4


def count_red_wheels(frame: np.ndarray, reading: Reading) -> int:
    """Return how many digits at the end are red, or on red, after several that are not."""
    digits, box = reading.digits, Box.of(reading.quad)
    if frame.ndim == 2 or len(digits) <= LEAST_BLACK_WHEELS or not reading.text.isdigit():
        return 0
    columns = max(4, round(box.length / box.height * ROWS))
    blue, green, red = upright_cut(frame, reading.quad, (columns, ROWS)).transpose(2, 0, 1).astype(np.float32)
    redness = (red - np.maximum(green, blue) - np.abs(green - blue) / 2) / (red + 20.0)
    if redness.max() < RED:
        return 0
    half = max(1, columns // len(digits) // 3)
    shares = []
    for digit in digits:
        along, _ = box.offset(digit.x, digit.y)
        middle = min(max(round(along / box.height * ROWS + columns / 2), 0), columns - 1)
        shares.append(np.quantile(redness[:, max(0, middle - half) : middle + half], RED_INK))
    black = next((place for place, share in enumerate(shares) if share > NOT_RED), len(shares))
    wheels = len(shares) - black
    fits = black >= LEAST_BLACK_WHEELS and 0 < wheels <= MOST_RED_WHEELS
    return wheels if fits and max(shares[black:]) > RED and min(shares[black:]) > NOT_RED else 0
