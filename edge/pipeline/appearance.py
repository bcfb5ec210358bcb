"""What the pixels around a reading say beyond its text: what is beside it, and which wheels are red."""

import cv2
import numpy as np

from edge.fields.sighting import Box, Side, Surround
from edge.results import Reading

ROWS = 20  # samples in a digit's height
# In samples. The strips keep clear of the digits' blur, and reach about a digit's width sideways.
GAP, BESIDE, ABOVE = 2, 12, 5
LEAST_CONTRAST = 30
INK_WEIGHT = (
    0.35  # a stroke in a strip counts as much as a shade of this share of the contrast over all of it
)
RED, NOT_RED = 0.3, 0.15  # by how much red leads green and blue, as a share of it; skin stays under RED
LEAST_BLACK_WHEELS, MOST_RED_WHEELS = 3, 4


class Appearance:
    """A small upright copy of a reading with its margins."""

    def __init__(self, picture: np.ndarray, reading: Reading) -> None:
        self._reading, self._box = reading, Box.of(reading.quad)
        box, step = self._box, self._box.height / ROWS
        self._columns = max(4, round(box.width / step))
        size = self._columns + 2 * BESIDE, ROWS + 2 * ABOVE
        axes = step * np.array([[box.along_x, -box.along_y], [box.along_y, box.along_x]])
        origin = np.array([box.x, box.y]) - axes @ ((size[0] - 1) / 2, (size[1] - 1) / 2)
        patch = cv2.warpAffine(
            picture,
            np.column_stack([axes, origin]),
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        colour = patch if patch.ndim == 3 else cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR)
        self._patch = np.ascontiguousarray(colour.transpose(2, 0, 1), np.int16)

    def surround(self) -> Surround:
        rows, line = self._patch[:, ABOVE:-ABOVE], self._patch[:, :, BESIDE:-BESIDE]
        # With the rows next to the digits, background is the majority even in bold print.
        inner = line[:, ABOVE - GAP : GAP - ABOVE]
        background = _quantile(inner, 0.5)
        contrast = max(LEAST_CONTRAST, _deviation(inner, background))

        def side(strip: np.ndarray, ground: np.ndarray) -> Side:
            shade = _quantile(strip, 0.5)
            ink = INK_WEIGHT * _deviation(strip, shade)
            return (*((shade - ground) / contrast).tolist(), ink / contrast)

        return Surround(
            side(rows[:, :, : BESIDE - GAP], _quantile(inner[:, :, : ROWS + BESIDE], 0.5)),
            side(rows[:, :, GAP - BESIDE :], _quantile(inner[:, :, -ROWS - BESIDE :], 0.5)),
            side(line[:, : ABOVE - 1], background),
            side(line[:, 1 - ABOVE :], background),
        )

    def red_wheels(self) -> int:
        """Return how many digits at the end are red, or on red, after several that are not."""
        digits, box = self._reading.digits, self._box
        if len(digits) <= LEAST_BLACK_WHEELS or not self._reading.text.isdigit():
            return 0
        blue, green, red = self._patch[:, ABOVE:-ABOVE, BESIDE:-BESIDE]
        redness = (red - np.maximum(green, blue) - np.abs(green - blue) / 2) / (red + 20.0)
        if redness.max() < RED:
            return 0
        half = max(1, self._columns // len(digits) // 3)
        shares = []
        for digit in digits:
            along, _ = box.offset(box._replace(x=digit.x, y=digit.y))
            middle = min(max(round(along * ROWS + self._columns / 2), 0), self._columns - 1)
            shares.append(float(_quantile(redness[None, :, max(0, middle - half) : middle + half], 0.85)[0]))
        black = next((place for place, share in enumerate(shares) if share > NOT_RED), len(shares))
        wheels = len(shares) - black
        fits = black >= LEAST_BLACK_WHEELS and 0 < wheels <= MOST_RED_WHEELS
        return wheels if fits and max(shares[black:]) > RED and min(shares[black:]) > NOT_RED else 0


def _quantile(planes: np.ndarray, share: float) -> np.ndarray:
    """Return a quantile of each plane of (planes, rows, columns); np.quantile is ten times slower here."""
    flat = planes.reshape(len(planes), -1)
    rank = int(share * flat.shape[1])
    return np.partition(flat, rank)[:, rank]


def _deviation(planes: np.ndarray, colour: np.ndarray) -> int:
    """Return how far the most unlike tenth of the pixels is from a colour."""
    return int(_quantile(np.abs(planes - colour[:, None, None]), 0.92).max())
