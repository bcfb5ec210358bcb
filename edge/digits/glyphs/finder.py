"""The one finder of the glyph methods: from a picture to the numbers in it.

From the coarsest level of a pyramid down, blobs that fit a rotated edge template seed rows. Each row is cut
out level, spelt, and fitted to its digits until it holds still. What has been read is not looked at again.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from edge.digits.glyphs import blobs
from edge.digits.glyphs.edge_templates import EdgeTemplates
from edge.digits.glyphs.normalise import normalise_spans
from edge.digits.glyphs.rows import HEIGHT, MIDDLE, ONE_PROOF, SEED_FIT, Row, in_range, pyramid_of, rows_among
from edge.digits.glyphs.spelling import CutStrip, Symbol, spell
from edge.digits.glyphs.words import NEVER_JOINED, digits_of, number_in, words
from edge.results import Quad, Range

STRIP_WINDOW = 11  # px; wider than the boldest stroke in a strip
INK_SHARES = (0.36, 0.6)  # of a row's strength; the second sheds ghost segments and bloom
MAX_REFITS = 4
TURNED_OVER_COST = 0.004  # 69 upside down is 69, so the more upright reading wins a near tie


class Number(NamedTuple):
    row: Row  # the strip in which the symbols were measured
    symbols: list[Symbol]
    digits: list[Symbol]
    fitted_row: Row
    roughness: float  # of the ground around it
    leak: float
    is_whole: bool  # a word with a blot in it is kept too, so that no part of it is read later

    @property
    def fit(self) -> float:
        return fmean([digit.fit for digit in self.digits])

    def quad(self) -> Quad:
        top, bottom = min(part.top for part in self.symbols), max(part.bottom for part in self.symbols)
        lean = abs(self.symbols[0].slant) * HEIGHT / 2
        left, right = self.symbols[0].left - lean, self.symbols[-1].right + lean
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        a, b, c, d = (self.row.place(column - 0.5, row - 0.5) for column, row in corners)
        return a, b, c, d


class Lead(NamedTuple):
    """A row, and what its first seed says of it."""

    row: Row
    dark: bool
    paper: float
    family: str
    proof: float


class Finder:
    def __init__(self, templates: EdgeTemplates, angles: Range) -> None:
        self._templates, self._angles = templates, (float(angles[0]), float(angles[1]))

    def find(self, grey: np.ndarray, trusting: bool = False) -> list[Number]:
        """Return the numbers in a grey picture. `trusting` says that there is one, so less proof will do."""
        pyramid = pyramid_of(grey, blobs.SMALLEST)
        numbers: list[Number] = []
        taken = np.empty((0, 6))
        for level in reversed(range(len(pyramid))):
            leads = self._leads(pyramid[level], level, taken)
            for lead in sorted(leads, key=lambda lead: -lead.proof):
                if blobs.is_taken(lead.row.x, lead.row.y, taken):
                    continue
                for number in self._read_either_way(pyramid, lead):
                    if is_believable(number, trusting):
                        row = number.fitted_row
                        if not blobs.is_taken(row.x, row.y, taken):
                            numbers.append(number)
                            taken = np.concatenate((taken, [row.box(0.05)]))
        return numbers

    def _leads(self, grey: np.ndarray, level: int, taken: np.ndarray) -> Iterator[Lead]:
        # Strokes wider than 4 px are met on a coarser level, and the finest is where the time goes.
        for dark in (True, False):
            ink = blobs.strokes(grey, dark, 7 if level else 5)
            table, points, spans = blobs.find_blobs(grey, ink, taken, 2**level)
            if len(table):
                yield from self._leads_among(table, points, spans, dark, 2**level)

    def _leads_among(
        self, table: np.ndarray, points: np.ndarray, spans: np.ndarray, dark: bool, scale: int
    ) -> Iterator[Lead]:
        fits = self._templates.fit(normalise_spans(points, spans, 0.0), self._angles)
        rows = rows_among(points, spans, fits.scores, fits.angles, float(scale), *self._angles)
        for *place, proof, blob, digit in rows.tolist():
            best = int(blob), int(digit)
            paper, roughness, leak = table[best[0], blobs.PAPER :].tolist()
            if _is_likely(proof + 0.5, fits.scores.item(best), roughness, leak):
                yield Lead(
                    Row(*place), dark, paper, self._templates.family_of[fits.templates.item(best)], proof
                )

    def _read_either_way(self, pyramid: list[np.ndarray], lead: Lead) -> list[Number]:
        def merit(numbers: list[Number]) -> float:
            return sum(
                (digit.fit - 0.8 - TURNED_OVER_COST * (1 - math.cos(math.radians(number.row.angle))))
                for number in numbers
                if number.is_whole
                for digit in number.digits
            )

        numbers, row = self._read(pyramid, lead), lead.row
        if not in_range(row.angle + 180, *self._angles):
            return numbers
        turned = Row(row.x, row.y, row.angle + 180, row.length, row.height)
        return max(numbers, self._read(pyramid, lead._replace(row=turned)), key=merit)

    def _read(self, pyramid: list[np.ndarray], lead: Lead) -> list[Number]:
        row, family = lead.row, lead.family
        for _ in range(MAX_REFITS):
            grey = row.strip(pyramid, lead.paper)
            ink = blobs.strokes(grey, lead.dark, STRIP_WINDOW)
            numbers = self._numbers(row, grey, ink, INK_SHARES[0], family)
            if not numbers:
                return []
            digits = [digit for number in numbers for digit in number.digits]
            better = _fitted(row, digits) if len(numbers) > 1 else numbers[0].fitted_row
            families = [digit.family for digit in digits if digit.text != "1"] or [family]
            usual = max(families, key=families.count)
            if not in_range(better.angle, *self._angles) or max(number.fit for number in numbers) < SEED_FIT:
                return []
            room = min(digits[0].left, row.columns - digits[-1].right) / HEIGHT
            if room > NEVER_JOINED and _agree(row, better) and (usual == "segment") == (family == "segment"):
                break
            row, family = better, usual
        else:
            return []
        if not all(number.is_whole for number in numbers) and len(digits) > 1:
            second = self._numbers(row, grey, ink, INK_SHARES[1], family)
            if second and all(number.is_whole for number in second) and _count(second) >= _count(numbers):
                numbers = second
        return numbers

    def _numbers(
        self, row: Row, grey: np.ndarray, ink: np.ndarray, share: float, family: str
    ) -> list[Number]:
        """Return the words with digits that lie between the row's ends."""
        strip = CutStrip.of(ink, share, family)
        reach = row.length / row.height * HEIGHT / 2
        numbers = []
        found = words(spell(strip, self._templates))
        for place, word in enumerate(found):
            digits = digits_of(word)
            if digits and word[0].left < row.columns / 2 + reach and word[-1].right > row.columns / 2 - reach:
                number = number_in(word)
                symbols = number or word
                box = (
                    int(symbols[0].left) - 5,
                    int(MIDDLE - 0.62 * HEIGHT),
                    int(symbols[-1].right) + 5,
                    int(MIDDLE + 0.65 * HEIGHT),
                )
                paper, roughness, leak = blobs.ground(grey, ink, box, strip.strength)
                beside = pairwise(found[max(place - 1, 0) : place + 2])
                is_whole = bool(number) and not any(
                    _is_covered(grey, *pair, paper, strip.strength) for pair in beside
                )
                numbers.append(Number(row, symbols, digits, _fitted(row, digits), roughness, leak, is_whole))
        return numbers


def _fitted(row: Row, digits: list[Symbol]) -> Row:
    return row.fitted_to([(digit.middle, digit.height) for digit in digits])


def _is_covered(
    grey: np.ndarray, before: list[Symbol], after: list[Symbol], paper: float, strength: float
) -> bool:
    """Say whether two words are parted by something too wide to show as ink, such as a finger."""
    between = grey[
        int(MIDDLE) - HEIGHT // 4 : int(MIDDLE) + HEIGHT // 4,
        max(int(before[-1].right), 0) : int(after[0].left),
    ]
    is_digit_wide = 0.4 * HEIGHT < between.shape[1] < 1.6 * HEIGHT
    return (
        is_digit_wide
        and (before[-1].text + after[0].text).isdigit()
        and abs(between.mean() - paper) > strength / 3
    )


def _count(numbers: list[Number]) -> int:
    return sum(len(number.digits) for number in numbers)


def _agree(row: Row, other: Row) -> bool:
    turn = math.radians(row.angle)
    aside = (other.x - row.x) * math.sin(turn) + (other.y - row.y) * math.cos(turn)
    return (
        abs(other.angle - row.angle) < 4
        and abs(aside) < 0.12 * row.height
        and 0.85 < other.height / row.height < 1.15
    )


def is_believable(number: Number, trusting: bool) -> bool:
    """Say whether a number is more than chance. Any photo has bars, rings and hooks, but few in a row."""
    if not number.is_whole:
        return False
    digits = number.digits
    proof = sum(ONE_PROOF if digit.text == "1" else 1 for digit in digits) + 2 * trusting
    return _is_likely(proof, number.fit, number.roughness, number.leak)


def _is_likely(proof: float, fit: float, roughness: float, leak: float) -> bool:
    least_fit, most_roughness = (0.93, 0.05) if proof < 1 else (0.89, 0.09) if proof < 2 else (0.88, 0.2)
    return fit >= least_fit and roughness <= most_roughness and leak <= most_roughness / 2
