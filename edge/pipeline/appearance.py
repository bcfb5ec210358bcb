"""What the pixels of a reading say beyond its text: how its strokes look, and what is around them.

Closing the strokes (or opening them, where they glow) leaves the display's ground, which is the same
whatever it shows. A hand, being wider than any stroke, stays in it as a new edge.
"""

import math

import cv2
import numpy as np

from edge.fields.sighting import Appearance, Surroundings
from edge.geometry import Box
from edge.pixels import as_grey
from edge.results import Quad, Reading

ROWS = 24  # samples in a digit's height
CELL = 3  # samples in a side of the grid of edges
GRID = ROWS // CELL
# In digit heights: how far the grid reaches beyond the number, and how near a new edge counts as touching.
BESIDE, ABOVE = 2.5, 0.375
NEAR_BESIDE, NEAR_ABOVE = 0.875, 0.125
TOP, LEFT = round(ABOVE * ROWS) - 2, round(BESIDE * ROWS) - 2
LINE = np.s_[TOP:-TOP, LEFT:-LEFT]  # the number in a patch, with a rim
WIDER_LINE = np.s_[TOP - 1 : 1 - TOP, LEFT - 5 : 5 - LEFT]  # in which even a lone, bold 8 is the lesser part
STROKE = np.ones((9, 9), np.uint8)  # wider than the boldest
# A bezel about as wide as that is ground in one frame and not in the next, so this much is remembered.
THIN_STROKE = np.ones((7, 7), np.uint8)
# A new edge, as a share of the digits' contrast and in grey levels. Skin on an LCD has a quarter.
NEW_EDGE, LEAST_NEW_EDGE = 0.13, 7
NEW_CELLS = 4  # fewer are dust or a spark of glare
GONE_CELLS = 16  # of a bezel that a hand hides; a reflection that fades has fewer
SAME_HEIGHT = 1.35
SAME_LINE, SAME_TILT = 0.2, math.radians(4)  # a reader's box jitters less than this, in heights
OFF, ON = 0.3, 0.7  # of a digit's contrast


class Ink:
    """A reading's strokes and their ground, in a small upright copy with margins."""

    def __init__(
        self, picture: np.ndarray, reading: Reading, usual: Appearance | None, may_stay: bool = True
    ) -> None:
        self._picture, self._reading, self._usual, own = picture, reading, usual, Box.of(reading.quad)
        line = _on_line(own, usual.surroundings.box) if usual and may_stay else None
        self._has_stayed, self._box = line is not None, line or own
        patch = _patch(picture, self._box)
        self._glows = _is_light_on_dark(patch[WIDER_LINE])
        how = cv2.MORPH_OPEN if self._glows else cv2.MORPH_CLOSE
        self._ground, self._finer_ground = (
            cv2.morphologyEx(patch, how, one) for one in (STROKE, THIN_STROKE)
        )
        self._strokes = strongest_channel(cv2.absdiff(patch, self._ground))
        self._peaks = _digit_peaks(self._strokes[LINE], self._box, reading)

    def is_cut_by(self, region: Quad) -> tuple[bool, bool]:
        """Say whether a region's border runs through strokes beside the number, and above or below it."""
        rows, columns = self._strokes.shape
        corners = np.array([self._box.offset(*corner) for corner in region]) * ROWS / self._box.height
        corners = np.rint(corners + np.array([columns - 1, rows - 1]) / 2).astype(np.int32)
        is_inside = cv2.fillConvexPoly(np.zeros((rows, columns), np.uint8), corners, 1) > 0
        is_lit = self._strokes > min(self._peaks) / 2
        inner, outer = (is_lit & is_inside).view(np.uint8), is_lit & ~is_inside
        near = round((BESIDE - NEAR_BESIDE) * ROWS)
        beside = ((cv2.dilate(inner, np.ones((1, 3), np.uint8)) > 0) & outer)[LINE[0], near:-near]
        # The top of a 7 may be wholly outside, across the gap between two segments.
        above = ((cv2.dilate(inner, np.ones((7, 1), np.uint8)) > 0) & outer)[LINE]
        return bool(beside.any()), bool(above.any())

    def appearance(self, is_printed: bool | None = False) -> Appearance:
        """Measure the strokes, and compare the surroundings with the usual ones."""
        looks = [self._measured(is_printed)]
        if looks[0].has_news and self._has_stayed:  # a slight knock leaves the number almost on its line
            looks.append(Ink(self._picture, self._reading, self._usual, may_stay=False)._measured(is_printed))
        return min(looks, key=lambda look: look.has_news)

    def _measured(self, is_printed: bool | None) -> Appearance:
        box, peaks, usual, ink = self._box, self._peaks, self._usual, self._strokes[LINE]
        edges, half = _edges(self._ground), box.length / box.height / 2
        all_edges = np.maximum(edges, _edges(self._finer_ground))
        look = Appearance(
            self._reading.text,
            Surroundings(box, all_edges.tobytes(), (-half, half), len(peaks)),
            min(peaks),
            _sharpness(ink, max(peaks)),
            0.0 if is_printed else _half_lit(self._shades()) * len(peaks),
            tuple(peak / max(peaks) for peak in peaks) if self._glows and not is_printed else (),
        )
        if usual is None or not (self._has_stayed or usual.surroundings.box.is_as_tall(box, SAME_HEIGHT)):
            return look
        least = max(LEAST_NEW_EDGE, NEW_EDGE * sorted(peaks)[len(peaks) // 2])
        shifts = _shifts(box, usual.surroundings.box, self._has_stayed)
        comparisons = ((shift, _beyond(edges, _moved(usual, edges, shift, 255)) > least) for shift in shifts)
        shift, new = min(comparisons, key=lambda pair: pair[1].sum())
        gone = _beyond(_moved(usual, edges, shift, 0), all_edges) > least
        first, last = usual.surroundings.cells
        cells = min(first + shift, -half), max(last + shift, half)
        most_digits = max(usual.surroundings.most_digits, len(peaks))
        beyond = _count(new, cells[0], -half) + _count(new, half, cells[1])
        return look._replace(
            surroundings=look.surroundings._replace(cells=cells, most_digits=most_digits),
            has_moved=not self._has_stayed,
            is_same_display=True,
            has_news=bool(new.sum() >= NEW_CELLS or gone.sum() >= GONE_CELLS),
            is_touched=_count(new, -half - NEAR_BESIDE, half + NEAR_BESIDE) >= NEW_CELLS,
            has_hidden_cell=beyond >= NEW_CELLS and len(peaks) < most_digits,
        )

    def _shades(self) -> np.ndarray:
        """Return the line's strokes as shares of their digits'. Light may add to dark ones, or scale them."""
        strokes = self._strokes[LINE].astype(np.float32)
        faintest = min(self._peaks) / max(self._peaks)
        shades = _shares(strokes, faintest)
        if self._glows:
            return shades
        return np.maximum(shades, _shares(strokes / (strongest_channel(self._ground[LINE]) + 1.0), faintest))


def _on_line(box: Box, line: Box) -> Box | None:
    """Return a box with the height and tilt of a line that it lies in, or None."""
    along, down = line.offset(box.x, box.y)
    fits = abs(down) + box.height / 2 < (0.5 + SAME_LINE) * line.height
    is_near = abs(along) < (line.length + box.length) / 2 + line.height
    if not (fits and is_near and abs(math.remainder(box.angle - line.angle, math.tau)) < SAME_TILT):
        return None
    return Box(*line.point(along), box.length, line.height, line.angle)


def _patch(picture: np.ndarray, box: Box) -> np.ndarray:
    """Return the box with its margins, upright, in whole cells."""
    columns = CELL * (max(1, round(box.length / box.height * GRID)) + round(2 * BESIDE * GRID))
    size = columns, round((1 + 2 * ABOVE) * ROWS)
    step, cos, sin = box.height / ROWS, math.cos(box.angle), math.sin(box.angle)
    x, y = box.point(-(size[0] - 1) / 2 * step, -(size[1] - 1) / 2 * step)
    warp = np.array([(step * cos, step * sin, x), (-step * sin, step * cos, y)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(picture, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.GaussianBlur(patch, (3, 3), 0.6)


def strongest_channel(channels: np.ndarray) -> np.ndarray:
    if channels.ndim == 2:
        return channels
    return np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2])


def _is_light_on_dark(line: np.ndarray) -> bool:
    """Strokes are the lesser part of a line, so they are the longer tail around its local mean."""
    grey = as_grey(line)
    detail = cv2.subtract(grey, cv2.blur(grey, (ROWS, ROWS)), dtype=cv2.CV_32F)
    return bool(np.vdot(detail * detail, detail) > 0)


def _digit_peaks(ink: np.ndarray, box: Box, reading: Reading) -> list[float]:
    profile, reach = ink.max(axis=0).tolist(), ROWS // 4
    middles = (box.offset(one.x, one.y)[0] / box.height * ROWS + len(profile) / 2 for one in reading.digits)
    places = (min(max(round(middle), 0), len(profile) - 1) for middle in middles)
    peaks = [max(1, *profile[max(0, place - reach) : place + reach + 1]) for place in places]
    return peaks or [max(1, *profile)]


def _sharpness(ink: np.ndarray, peak: float) -> tuple[float, float]:
    along, across = cv2.norm(ink[:, 2:], ink[:, :-2], cv2.NORM_INF), cv2.norm(ink[2:], ink[:-2], cv2.NORM_INF)
    return along / peak, across / peak


def _shares(strokes: np.ndarray, faintest: float) -> np.ndarray:
    peaks = strokes.max(axis=0, keepdims=True)
    digit = cv2.dilate(peaks, np.ones((1, ROWS // 2 + 1), np.uint8))
    return strokes / np.maximum(digit, faintest * peaks.max() + 1e-3)


def _half_lit(share: np.ndarray) -> float:
    """Return the part of the strokes that is between off and on, and is not the rim of one that is on."""
    lit = share > OFF
    between = lit & (cv2.dilate(share, np.ones((5, 5), np.uint8)) < ON)
    return int(between.sum()) / max(1, int(lit.sum()))


def _edges(ground: np.ndarray) -> np.ndarray:
    """Return the strongest step in each cell. A slope, as of glare, goes on rising and is none."""
    near, far = (
        cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8)) for side in (4, 10)
    )
    steps = strongest_channel(cv2.addWeighted(near, 1.5, far, -0.5, 0))
    return cv2.dilate(steps, np.ones((CELL, CELL), np.uint8))[1::CELL, 1::CELL]


def _shifts(box: Box, old: Box, has_stayed: bool) -> list[float]:
    """Return where the old box's centre may be now, in heights. After a knock, the number keeps to an end."""
    growth = (box.length / box.height - old.length / old.height) / 2
    return [box.offset(old.x, old.y)[0] / box.height] * has_stayed + [-growth, growth]


def _moved(usual: Appearance, edges: np.ndarray, shift: float, unknown: int) -> np.ndarray:
    """Return the usual edges on the grid of the present ones."""
    old = np.frombuffer(usual.surroundings.edges, np.uint8).reshape(len(edges), -1)
    move = np.array([(1, 0, round(shift * GRID + (edges.shape[1] - old.shape[1]) / 2)), (0, 1, 0)], float)
    return cv2.warpAffine(old, move, edges.shape[::-1], flags=cv2.INTER_NEAREST, borderValue=unknown)


def _beyond(edges: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return how far each cell's edge outdoes all the others near it."""
    return cv2.addWeighted(edges, 1, cv2.dilate(others, np.ones((3, 3), np.uint8)), -1.5, 0)


def _count(new: np.ndarray, start: float, end: float) -> int:
    """Count the new edges on the line between two places, in heights from the centre."""
    rows = round((ABOVE - NEAR_ABOVE) * GRID)
    first, last = (max(0, round(place * GRID + new.shape[1] / 2)) for place in (start, end))
    return int(np.count_nonzero(new[rows:-rows, first:last]))
