"""Reads a display by the templates of its own digits, at the size and angle that its lessons had.

It finds a number only where every edge near it is explained, by a digit, a sign or the lessons' own
surroundings. So it says nothing once the camera has moved, or of a digit that no lesson showed.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edge.digits.lines.levels import Levels
from edge.digits.taught.cutting import Sheet, Stencils, by_camera, camera_of, cut_at, sheet_of
from edge.digits.taught.lesson import Lesson, agreed_decimals
from edge.digits.taught.signs import Punctuation, gaps_of
from edge.digits.taught.slide import SPACING, TALL, WINDOW, edges_of, explain_row
from edge.geometry import Box
from edge.results import Digit, Range, Reading, wrap_angle

GROUND = "_"  # labels what stands beside the number in a lesson: bezel, units and unlit segments
MOST_CAMERAS, MOST_ALIKE = 3, 4  # the newest that are tried, and the templates of one digit
MOST_SEARCHED = 100_000  # px of a band. In a larger one the number must be where it was, or be pointed out
SLACK = 5  # px that it may be above or below there
MOST_ROWS = 3
LONGER = 12  # heights by which a number may go on beyond that place
ANGLE_SLACK = 10  # degrees
# Cosines with a template: from which something may be a digit, is one, and is the very one that was taught.
LIKE, PLAIN, SAME = 0.8, 0.93, 0.97
LEAST_LEAD = 0.012  # of a digit's squared edges, that it explains more than any other does
SHARPNESS = 80  # of the softmax that makes scores of cosines
SLIGHT = 0.2  # of a usual digit's squared edges: less than this is a speck or a sign
UNLIT = 0.5  # of its strength, under which an 8 is the ghost of a cell


class Glyph(NamedTuple):
    label: str
    middle: float
    y: int
    columns: int
    fit: float  # the cosine with its template
    strength: float
    size: float  # its squared edges, in usual digits
    lead: float
    scores: np.ndarray  # the best cosine of each digit

    @property
    def left(self) -> float:
        return self.middle - SPACING * (self.columns - 1) / 2

    @property
    def right(self) -> float:
        return 2 * self.middle - self.left


class Match(NamedTuple):
    reading: Reading
    fits: list[float]  # of each digit
    is_complete: bool  # all ten digits had a template
    is_whole: bool  # or else it is only those digits of a number that are plain
    cells: int  # from its first digit to its last


class Face:
    """The templates from one camera's lessons."""

    def __init__(self, lessons: list[Lesson], explain: bool) -> None:
        self._lessons, self._camera, self._explain = lessons, camera_of(lessons), explain
        sheets = [sheet_of(lesson, self._camera) for lesson in lessons]
        self._use(_distinct(sheets))
        self._usual = float(np.median(self._digits.energies)) if self._digits.labels else 1.0
        firsts = dict(reversed(self._digits.pairs()))
        self._rough, self._is_complete = Stencils.of(list(firsts.items())), len(firsts) == 10
        for sheet in sheets * bool(firsts):
            self._use([*self._digits.pairs(), *self._ground(sheet)])
        decimals = agreed_decimals(lessons)
        self._punctuation = Punctuation([(sheet.lesson.text, sheet.gaps) for sheet in sheets], decimals)
        gaps = [after - before for sheet in sheets for before, after in pairwise(sheet.middles)]
        self._longest = max(sheet.middles[-1] - sheet.middles[0] for sheet in sheets) + TALL / 2
        self._pitch = float(np.median(gaps)) if gaps else TALL
        self._widest_step = max(1.6 * self._pitch, 1.15 * max(gaps)) if gaps else 1.3 * TALL

    def _use(self, labelled: list[tuple[str, np.ndarray]]) -> None:
        self._digits = Stencils.of(labelled)
        self._owners = np.array(
            [int(label) if label.isdecimal() else 10 for label in self._digits.labels], int
        )

    def _ground(self, sheet: Sheet) -> Iterator[tuple[str, np.ndarray]]:
        """Yield what would be taken for a digit beside a lesson's number, unless it plainly is one."""
        for glyph in self._glyphs(sheet.edges, sheet.y):
            is_outside = not sheet.extents[0][0] - 1 < glyph.middle < sheet.extents[-1][1] + 1
            is_digit = glyph.fit > PLAIN and glyph.strength > 0.7
            is_known = glyph.label == GROUND and glyph.fit > PLAIN
            if is_outside and not (is_digit or is_known) and self._digits.labels.count(GROUND) < 12:
                yield GROUND, cut_at(sheet.edges, glyph.middle, sheet.y, glyph.columns)

    def read(self, levels: Levels) -> list[Match]:
        low, high = self._bounds(levels)
        height, width = levels[1].shape[:2]
        place = next(filter(None, (lesson.box_in((width, height)) for lesson in self._lessons)), None)
        matches = self._along(levels, place) if place else []
        is_searched = place and high[1] - low[1] < WINDOW + 5 * SLACK
        return (
            matches
            if matches or is_searched or math.prod(high - low) > MOST_SEARCHED
            else self._search(levels, low, high)
        )

    def read_rows(self, levels: Levels, rows: list[Box]) -> list[Match]:
        low, high = self._bounds(levels)
        if math.prod(high - low) <= MOST_SEARCHED:
            return []
        rows = [box for box in rows if 0.7 < box.height / self._camera.scale / TALL < 1.4]
        return next(filter(None, (self._along(levels, box) for box in rows[:MOST_ROWS])), [])

    def _bounds(self, levels: Levels) -> tuple[np.ndarray, np.ndarray]:
        height, width = levels[1].shape[:2]
        corners = self._camera.to_band(np.array([(0, 0), (width, 0), (0, height), (width, height)]))
        return corners.min(axis=0) - SLACK, corners.max(axis=0) + SLACK

    def _along(self, levels: Levels, box: Box) -> list[Match]:
        (low, high), (x, y) = self._bounds(levels), self._camera.to_band((box.x, box.y))
        reach, rise = box.length / self._camera.scale / 2 + LONGER * TALL, WINDOW / 2 + SLACK
        start, stop = (max(x - reach, low[0]), y - rise), (min(x + reach, high[0]), y + rise)
        return self._search(levels, np.array(start), np.array(stop))

    def _search(self, levels: Levels, low: np.ndarray, high: np.ndarray) -> list[Match]:
        width, height = np.ceil(high - low).astype(int).tolist()
        if height < WINDOW + SPACING or width < SPACING or not self._digits.labels:
            return []
        ink = self._camera.band(levels, low, (width, height))
        edges = edges_of(ink, self._camera.strength)
        totals, ending = np.empty(width + 1), np.empty(width + 1, np.int64)
        rows = {
            y: explain_row(edges, y, SPACING, *self._rough[1:], 0.35 * self._usual, totals, ending)
            for y in range(0, height - WINDOW + 1, 2)
        }
        matches, least = [], 0.3 * max(rows.values())
        for _ in range(MOST_ROWS):
            best = max(rows, key=rows.__getitem__, default=None)
            if best is None or rows[best] <= least:
                break
            rows = {y: total for y, total in rows.items() if abs(y - best) > TALL}
            glyphs = self._glyphs(edges, best)
            whole = [self._match(ink, low, run, True) for run in self._numbers(glyphs)]
            matches += whole or [self._match(ink, low, run, False) for run in self._remains(glyphs)]
        return matches

    def _glyphs(self, edges: np.ndarray, y: int) -> list[Glyph]:
        """Return what explains a row best, from left to right."""
        stencils, end = self._digits, edges.shape[1]
        totals, ending = np.empty(end + 1), np.empty(end + 1, np.int64)
        explain_row(edges, y, 1, *stencils[1:], 0.03 * self._usual, totals, ending)
        glyphs = []
        while end > 0:
            if ending[end] < 0:
                end -= 1
                continue
            width = SPACING * (int(stencils.columns[ending[end]]) - 1)
            end -= width + 1
            glyphs.append(self._glyph(stencils.near(edges, end + width / 2, 1, y, 2)))
        return glyphs[::-1]

    def _glyph(self, fits: np.ndarray) -> Glyph:
        gains, cosines, strengths = fits.T[:3]
        energies = np.square(strengths / np.maximum(cosines, 1e-3)) * self._digits.energies
        # A template pays for what it gets wrong, and a narrow one also for what it leaves unexplained.
        energy = max(energies[gains.argmax()], 1e-6)
        merits = gains - np.maximum(energies, energy)
        best = int(merits.argmax())
        lead = (merits[best] - merits[self._owners != self._owners[best]].max(initial=-energy)) / energy
        scores = np.zeros(11)
        np.maximum.at(scores, self._owners, cosines)
        _, fit, strength, middle, y = fits[best].tolist()
        columns, size = int(self._digits.columns[best]), float(energy / self._usual)
        return Glyph(
            self._digits.labels[best], middle, int(y), columns, fit, strength, size, float(lead), scores[:10]
        )

    def _numbers(self, glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
        """Yield the runs of good digits that have nothing unknown among or beside them."""
        runs: list[list[Glyph]] = []
        for glyph in glyphs:
            is_ghost = glyph.label == "8" and glyph.strength < UNLIT
            is_slight = glyph.size < SLIGHT and (glyph.fit < LIKE or glyph.strength < UNLIT)
            if (glyph.label == GROUND and glyph.fit > LIKE) or is_slight:
                continue
            if runs and glyph.middle - runs[-1][-1].middle < self._widest_step:
                runs[-1].append(glyph)
            elif not is_ghost:
                runs.append([glyph])
        for run in runs:
            # Two runs with room for a digit or two between them may be one number with something over it.
            ends = (end.middle for other in runs if other is not run for end in other if end.fit > LIKE)
            apart = min((max(run[0].middle - end, end - run[-1].middle) for end in ends), default=math.inf)
            is_good = all(one.label != GROUND and one.fit > LIKE and one.lead > LEAST_LEAD for one in run)
            if is_good and apart > 2 * self._widest_step:
                yield run

    def _remains(self, glyphs: list[Glyph]) -> list[list[Glyph]]:
        """Return the plain digits of a number that is partly covered: no shorter reading of it is right."""
        plain = [
            one
            for one in glyphs
            if one.label != GROUND and one.strength > 0.7 and one.fit > (SAME if one.label == "1" else PLAIN)
        ]
        is_one = self._is_complete and len(plain) > 1 and plain[-1].middle - plain[0].middle < self._longest
        return [plain] * is_one

    def _match(self, ink: np.ndarray, corner: np.ndarray, run: list[Glyph], is_whole: bool) -> Match:
        first, last = run[0], run[-1]
        gaps = gaps_of(ink, sum(one.y for one in run) // len(run), [(one.left, one.right) for one in run])
        text = self._punctuation.spelt("".join(one.label for one in run), gaps)
        axes, camera = self._camera.axes, self._camera
        middles = (np.array([(one.middle, one.y + (WINDOW - 1) / 2) for one in run]) + corner) @ axes.T
        digits = tuple(
            Digit(
                int(one.label),
                1 / (1 + math.exp(-min(one.lead / LEAST_LEAD, 6))),
                x,
                y,
                _odds(one.scores) if self._explain else None,
                f"taught {one.label}" if self._explain else None,
            )
            for one, (x, y) in zip(run, middles.tolist(), strict=True)
        )
        left, right = first.left - 0.7 * TALL * (text[0] == "-"), last.right
        x, y = (axes @ np.add(corner, ((left + right) / 2, (first.y + last.y + WINDOW - 1) / 2))).tolist()
        box = Box(x, y, (right - left) * camera.scale, TALL * camera.scale, camera.angle)
        confidence = math.prod(digit.confidence for digit in digits)
        reading = Reading(text, None, confidence, wrap_angle(math.degrees(camera.angle)), box.quad(), digits)
        cells = round((last.middle - first.middle) / max(self._pitch, 1)) + 1
        return Match(reading, [one.fit for one in run], self._is_complete, is_whole, cells)


def _odds(cosines: np.ndarray) -> tuple[float, ...]:
    odds = np.exp(SHARPNESS * (cosines - cosines.max()))
    return tuple((odds / odds.sum()).tolist())


def _distinct(sheets: list[Sheet]) -> list[tuple[str, np.ndarray]]:
    """Return the digits' templates, without those that an earlier one of the same digit stands for."""
    kept: list[tuple[str, np.ndarray]] = []
    for sheet in sheets:
        for (label, template), middle in zip(sheet.digits, sheet.middles, strict=True):
            alike = Stencils.of([pair for pair in kept if pair[0] == label])
            is_new = alike.near(sheet.edges, middle, 1, sheet.y, 2)[:, 1].max(initial=0) < 0.98
            if is_new and len(alike.labels) < MOST_ALIKE:
                kept.append((label, template))
    return kept


class CellReader:
    def __init__(self, lessons: list[Lesson], angles: Range, explain: bool) -> None:
        middle, half = (angles[0] + angles[1]) / 2, (angles[1] - angles[0]) / 2 + ANGLE_SLACK
        groups = [
            group
            for group in by_camera(lessons)
            if abs(wrap_angle(math.degrees(group[0].box.angle) - middle)) <= half
        ]
        self._faces = [Face(group, explain) for group in groups[:MOST_CAMERAS]]

    def read(self, levels: Levels) -> list[Match]:
        """Look where the lessons were, and all over a picture that is small enough."""
        return next(filter(None, (face.read(levels) for face in self._faces)), [])

    def read_rows(self, levels: Levels, rows: list[Box]) -> list[Match]:
        """Look along rows that another finder saw, in a picture that was too large to search."""
        return next(filter(None, (face.read_rows(levels, rows) for face in self._faces)), [])
