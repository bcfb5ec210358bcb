"""What the pixels around a reading say beyond its text: what is beside it, and which wheels are red."""

from functools import partial

import cv2
import numpy as np

from edge.fields.sighting import Box, Side, Surround
from edge.kernels import kernel
from edge.results import Reading

ROWS = 20  # samples in a digit's height
# In samples. The strips keep clear of the digits' blur, and stop short of most bezels.
GAP, BESIDE, ABOVE = 2, 8, 5
INSIDE = 10  # how far into the number the edge of a cover is sought
LEAST_CONTRAST = 30
OUTLIERS = 0.08  # a smaller share of a strip than any stroke takes
INK_WEIGHT = (
    0.35  # a stroke in a strip counts as much as a shade of this share of the contrast over all of it
)
RED, NOT_RED = 0.3, 0.15  # by how much red leads green and blue, as a share of it; skin stays under RED
RED_INK = 0.85  # the quantile of a wheel's pixels that lies in its digit's strokes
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
        self._patch = patch if patch.ndim == 3 else cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR)

    def surround(self) -> Surround:
        height, width = self._patch.shape[:2]
        measure = partial(_colour_and_spread, self._patch)
        # With the rows next to the digits, background is the majority even in bold print.
        rows, line, end = (ABOVE - GAP, height - ABOVE + GAP), (BESIDE, width - BESIDE), ROWS + BESIDE
        whole = measure(*rows, *line)
        contrast = max(LEAST_CONTRAST, whole[3])

        def side(strip: tuple[int, ...], ground: tuple[int, ...], most: float = 255) -> Side:
            steps = (*(strip[channel] - ground[channel] for channel in range(3)), INK_WEIGHT * strip[3])
            return tuple(min(max(step, -most), most) / contrast for step in steps)

        first = measure(*rows, line[0], min(line[0] + end, line[1]))
        last = measure(*rows, max(line[1] - end, line[0]), line[1])
        # What covers a digit has an edge, and glare that fades away beside the number has none.
        smooth = cv2.medianBlur(self._patch, 3)
        left, right = _sharpest_edge(smooth), _sharpest_edge(smooth[:, ::-1])
        return Surround(
            side(measure(ABOVE, height - ABOVE, 0, BESIDE - GAP), first, left),
            side(measure(ABOVE, height - ABOVE, width - BESIDE + GAP, width), last, right),
            side(measure(0, ABOVE - 1, *line), whole),
            side(measure(height - ABOVE + 1, height, *line), whole),
        )

    def red_wheels(self) -> int:
        """Return how many digits at the end are red, or on red, after several that are not."""
        digits, box = self._reading.digits, self._box
        if len(digits) <= LEAST_BLACK_WHEELS or not self._reading.text.isdigit():
            return 0
        blue, green, red = self._patch[ABOVE:-ABOVE, BESIDE:-BESIDE].transpose(2, 0, 1).astype(np.float32)
        redness = (red - np.maximum(green, blue) - np.abs(green - blue) / 2) / (red + 20.0)
        if redness.max() < RED:
            return 0
        half = max(1, self._columns // len(digits) // 3)
        shares = []
        for digit in digits:
            along, _ = box.offset(box._replace(x=digit.x, y=digit.y))
            middle = min(max(round(along * ROWS + self._columns / 2), 0), self._columns - 1)
            shares.append(np.quantile(redness[:, max(0, middle - half) : middle + half], RED_INK))
        black = next((place for place, share in enumerate(shares) if share > NOT_RED), len(shares))
        wheels = len(shares) - black
        fits = black >= LEAST_BLACK_WHEELS and 0 < wheels <= MOST_RED_WHEELS
        return wheels if fits and max(shares[black:]) > RED and min(shares[black:]) > NOT_RED else 0


def _sharpest_edge(patch: np.ndarray) -> float:
    """Return the largest step across the left end, where no stroke is: above and below, or beside it."""
    near = patch[:, : BESIDE + INSIDE].astype(np.int16)
    steps = np.abs(near[:, 2:] - near[:, :-2]).max(axis=2)
    # A fingertip may end within the number, and then only its sides show.
    downwards = np.abs(near[2:, : BESIDE - GAP] - near[:-2, : BESIDE - GAP]).max(axis=2).T
    bands = steps[: ABOVE - 1], steps[1 - ABOVE :], steps[ABOVE:-ABOVE, : BESIDE - GAP], downwards
    # The usual step of a row is its shading.
    rises = (np.sort(rows[:, -1] - rows[:, rows.shape[1] // 2]) for rows in map(np.sort, bands))
    above, below, *beside = (rise[len(rise) // 2] for rise in rises)
    return float(max(min(above, below), *beside))


@kernel
def _colour_and_spread(
    patch: np.ndarray, top: int, bottom: int, left: int, right: int
) -> tuple[int, int, int, int]:
    """Return the median B, G and R of a box in (h, w, 3), and how far all but OUTLIERS keep from them."""
    counts = np.zeros((3, 256), np.int64)
    for y in range(top, bottom):
        for x in range(left, right):
            for channel in range(3):
                counts[channel, patch[y, x, channel]] += 1
    pixels, spread = (bottom - top) * (right - left), 0
    medians = np.zeros(3, np.int64)
    for channel in range(3):
        count, median = counts[channel], 0
        below = count[0]
        while 2 * below < pixels:
            median += 1
            below += count[median]
        reach, within = 0, count[median]
        while within < (1 - OUTLIERS) * pixels:
            reach += 1
            within += count[median - reach] if reach <= median else 0
            within += count[median + reach] if median + reach < 256 else 0
        medians[channel], spread = median, max(spread, reach)
    return medians[0], medians[1], medians[2], spread
