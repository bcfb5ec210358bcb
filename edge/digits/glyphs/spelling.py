"""Spells out a strip: which pieces together are a digit, a letter, a mark or a blot."""

from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from edge.digits.glyphs import pieces as columns
from edge.digits.glyphs.blobs import ink_runs, label_runs, noise_level
from edge.digits.glyphs.classifier import Verdict
from edge.digits.glyphs.edge_templates import CLUTTER, LETTER, EdgeTemplates
from edge.digits.glyphs.normalise import normalise_spans
from edge.digits.glyphs.pieces import AREA, BOTTOM, JOINED, KIND, LEFT, RIGHT, START, STOP, TOP
from edge.digits.glyphs.rows import HEIGHT, MARGIN, MIDDLE

LEAN = (-15.0, 15.0)  # of one digit within its row
MAX_PIECES = 4  # in one digit
# The spelling with the least cost wins. Ink is counted in upright strokes, and costs its misfit.
BLOT_MISFIT = 0.28
SYMBOL_COST = 0.04
CUT_COST = 0.14  # of parting ink that is joined
# How thin the ink must get between a digit and a point that touches it. No segment sticks out at the
# foot, so there anything does; a pen leaves feet and tails.
NECKS = {"segment": 1.0, "print": 0.7, "taught": 0.7, "handwriting": 0.35}


@dataclass(slots=True)
class Symbol:
    """`text` is a digit, one of `.,:-`, "a" for a letter, "?" for a blot, or "|" for a wall."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    strokes: float  # its ink, in upright strokes
    slant: float
    fit: float = 0.0
    family: str = ""
    verdict: Verdict | None = None
    glyph: np.ndarray | None = None

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        row = (self.top + self.bottom - 1) / 2
        return (self.left + self.right - 1) / 2 - (row - MIDDLE) * self.slant, row


@dataclass(frozen=True)
class CutStrip:
    pieces: list[list[float]]
    points: np.ndarray
    slant: float
    strength: float
    stroke: float

    @classmethod
    def of(cls, ink: np.ndarray, share: float, family: str) -> CutStrip:
        """Cut a strip's ink, leaving out what is fainter than `share` of its digits."""
        margin = int(MARGIN * HEIGHT)
        strength, stroke = columns.strength_and_stroke(ink, margin, ink.shape[1] - margin)
        floor = int(max(share * strength, min(noise_level(ink), 0.5 * strength), 2))
        runs = ink_runs(ink, floor)
        labels = label_runs(runs, 1)
        kept, framed = columns.without_frames(runs, labels)
        labels = labels if len(kept) == len(runs) else label_runs(kept, 1)
        table, points, slant = columns.cut_pieces(ink, kept, labels, framed, strength, stroke, NECKS[family])
        return cls(table.tolist(), points, slant, strength, stroke)

    def symbol(self, first: int, last: int) -> Symbol:
        """Return these pieces as one blot."""
        left, right, top, bottom, area = self.pieces[first][: AREA + 1]
        for piece in self.pieces[first + 1 : last + 1]:
            right, top, bottom = max(right, piece[RIGHT]), min(top, piece[TOP]), max(bottom, piece[BOTTOM])
            area += piece[AREA]
        return Symbol("?", left, right, top, bottom, area / (self.stroke * HEIGHT), self.slant)

    def is_cut_before(self, place: int) -> bool:
        """Say whether ink was parted to make this piece."""
        return bool(self.pieces[place][JOINED]) and self.pieces[place][KIND] == self.pieces[place - 1][KIND]

    def glyphs(self, ranges: list[tuple[int, int]], turn: float = 0.0) -> np.ndarray:
        spans = [(self.pieces[first][START], self.pieces[last][STOP]) for first, last in ranges]
        return normalise_spans(self.points, np.array(spans, np.int64).reshape(-1, 2), turn)

    def mark(self, place: int) -> Symbol:
        """Return one piece as what it is if it is no digit."""
        symbol, piece = self.symbol(place, place), self.pieces[place]
        width, height = symbol.right - symbol.left, symbol.height
        if piece[KIND] == columns.POINT:
            has_tail = height > 1.3 * width and symbol.bottom > MIDDLE + 0.53 * HEIGHT
            symbol.text = "," if has_tail else "."
        elif piece[KIND] != columns.INK:
            symbol.text = ":" if piece[KIND] == columns.COLON else "|"
        elif max(1.4 * height, 0.17 * HEIGHT) <= width < 1.1 * HEIGHT and height < 0.3 * HEIGHT:
            symbol.text = "-" if abs(symbol.middle[1] - MIDDLE) < 0.25 * HEIGHT else "?"
        return symbol

    def candidates(self) -> dict[tuple[int, int], Symbol]:
        """Return the first and last piece of everything that has the size of a digit."""
        found = {}
        for first, piece in enumerate(self.pieces):
            if piece[KIND] != columns.INK:
                continue
            right = piece[LEFT]
            for last, added in enumerate(self.pieces[first : first + MAX_PIECES], first):
                too_wide = added[RIGHT] - piece[LEFT] > 1.45 * HEIGHT
                if too_wide or added[LEFT] - right > 0.11 * HEIGHT or added[KIND] == columns.WALL:
                    break
                right = max(right, added[RIGHT])
                if added[KIND] == columns.INK and (symbol := self.symbol(first, last)).height > 0.42 * HEIGHT:
                    found[first, last] = symbol
        return found


def spell(strip: CutStrip, templates: EdgeTemplates) -> list[Symbol]:
    """Return the symbols, from left to right, that explain the strip's ink best."""
    options: list[list[tuple[int, Symbol]]] = [
        [(last, strip.mark(last))] for last in range(len(strip.pieces))
    ]
    for (first, last), symbol in _matched(strip, templates).items():
        options[last].append((first, symbol))
    best: list[tuple[float, int, Symbol]] = []
    for ending_here in options:
        ways = []
        for first, symbol in ending_here:
            cost = best[first - 1][0] if first else 0.0
            is_cut = strip.is_cut_before(first)
            misfit = 1 - symbol.fit if symbol.fit else BLOT_MISFIT if symbol.text == "?" else 0.05
            ways.append((cost + misfit * symbol.strokes + SYMBOL_COST + CUT_COST * is_cut, first, symbol))
        best.append(min(ways, key=itemgetter(0)))
    symbols, end = [], len(best)
    while end:
        _, end, symbol = best[end - 1]
        symbols.append(symbol)
    return symbols[::-1]


def _matched(strip: CutStrip, templates: EdgeTemplates) -> dict[tuple[int, int], Symbol]:
    candidates = strip.candidates()
    glyphs = strip.glyphs(list(candidates))
    fits = templates.fit(glyphs, LEAN)
    rows = zip(
        candidates.values(),
        glyphs,
        templates.judge(fits),
        fits.scores.tolist(),
        fits.templates.tolist(),
        strict=True,
    )
    for symbol, glyph, verdict, scores, nearest in rows:
        symbol.verdict, symbol.glyph, symbol.fit = verdict, glyph, scores[verdict.digit]
        if symbol.fit >= max(scores[LETTER], scores[CLUTTER]):
            symbol.text, symbol.family = str(verdict.digit), templates.family_of[nearest[verdict.digit]]
        elif scores[LETTER] > scores[CLUTTER]:
            symbol.text, symbol.fit = "a", scores[LETTER]
    return candidates
