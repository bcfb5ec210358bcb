"""Finds the digits of a known text in a picture, even in a script that no template knows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from edge.digits.glyphs import blobs
from edge.digits.glyphs.edge_templates import shipped_templates
from edge.digits.glyphs.finder import INK_SHARES, STRIP_WINDOW
from edge.digits.glyphs.pieces import START, STOP
from edge.digits.glyphs.rows import HEIGHT, MIDDLE, Row, pyramid_of, row_through, seed_table
from edge.digits.glyphs.spelling import CUT_COST, LEAN, CutStrip, Symbol
from edge.digits.glyphs.words import NEVER_JOINED

ANGLES = (-45.0, 45.0)
MAX_ROWS = 60  # the tallest are tried
REFITS = 2
# The cheapest cut wins. Costs are those of one digit.
FOREIGN = 0.12  # the most that a misfit costs: the digits may be of another script
LEFT_OUT = 0.5  # for a whole digit's ink that lies in the row and is given to none
UNEVEN = 0.25  # for heights or places that differ by a whole digit height
PROMINENCE = 0.02  # is taken off for each doubling of the height
MOST_COST = 0.3


@dataclass(frozen=True)
class Cut:
    """One way to part a row into the text's digits."""

    cost: float
    row: Row
    symbols: list[Symbol]
    inks: list[np.ndarray]


def best_cut(grey: np.ndarray, labels: list[int], near: Row | None = None) -> Cut | None:
    """Return the ink of each digit, if some row of the picture, or the one given, parts into so many."""
    pyramid = pyramid_of(grey, blobs.SMALLEST)
    if near:
        paper = float(
            np.median(
                near.strip(pyramid, float(np.median(pyramid[-1])))[int(MIDDLE) - HEIGHT // 2 :][:HEIGHT]
            )
        )
        rows = [(near, dark, paper) for dark in (True, False)]
    else:
        rows = sorted(_rows(pyramid), key=lambda found: -found[0].height)[:MAX_ROWS]
    cuts = [cut for found in rows for cut in _cuts(pyramid, *found, labels)]
    best = min(cuts, key=lambda cut: cut.cost - PROMINENCE * math.log2(cut.row.height), default=None)
    return best if best and best.cost <= MOST_COST else None


def _rows(pyramid: list[np.ndarray]) -> Iterator[tuple[Row, bool, float]]:
    """Yield every row of blobs, whether its ink is dark, and the shade of its ground."""
    for level, grey in enumerate(pyramid):
        for dark in (True, False):
            table, points, spans = blobs.find_blobs(grey, blobs.strokes(grey, dark, 7), np.empty((0, 6)), 1)
            seeds = seed_table(points, spans, np.zeros(len(table), np.float32), float(2**level))
            free = np.ones(len(table), np.bool_)
            for first in np.argsort(-table[:, blobs.AREA]).tolist():
                if free[first]:
                    *place, _ = row_through(seeds, np.ones(len(table)), free, first, *ANGLES)
                    yield Row(*place), dark, float(table[first, blobs.PAPER])


def _cuts(pyramid: list[np.ndarray], row: Row, dark: bool, paper: float, labels: list[int]) -> Iterator[Cut]:
    # The row may hold only some of the digits, so the first strip has room for all on either side.
    row = Row(row.x, row.y, row.angle, max(row.length, 1.6 * len(labels) * row.height), row.height)
    for refit in range(REFITS + 1):
        ink = blobs.strokes(row.strip(pyramid, paper), dark, STRIP_WINDOW)
        cuts = [cut for share in INK_SHARES if (cut := _cut(row, CutStrip.of(ink, share, "taught"), labels))]
        if not cuts:
            return
        best = min(cuts, key=lambda cut: cut.cost)
        if refit:  # only a strip that was fitted to its digits looks as it will when it is read
            yield best
        row = row.fitted_to([(symbol.middle, symbol.height) for symbol in best.symbols])


def _cut(row: Row, strip: CutStrip, labels: list[int]) -> Cut | None:
    candidates = strip.candidates()
    spans = list(candidates)
    scores = shipped_templates().fit(strip.glyphs(spans), LEAN).scores
    typical = median([symbol.strokes for symbol in candidates.values()] or [1])
    loose = [
        LEFT_OUT * symbol.strokes / typical * (symbol.text == "?")
        for symbol in map(strip.mark, range(len(strip.pieces)))
    ]
    # For each candidate, the cheapest way to end the text so far on it.
    ways: dict[int, tuple[float, list[int]]] = {}
    for place, label in enumerate(labels):
        before, ways = ways, {}
        for index, (first, last) in enumerate(spans):
            own = min(1 - scores[index, label], FOREIGN) + CUT_COST * strip.is_cut_before(first)
            leads = [
                (cost + sum(loose[spans[end][1] + 1 : first]), chosen)
                for end, (cost, chosen) in before.items()
                if spans[end][1] < first
                and candidates[first, last].left - candidates[spans[end]].right < 1.5 * NEVER_JOINED * HEIGHT
            ]
            if leads or not place:
                cost, chosen = min(leads) if place else (_beside(strip, loose, first, -1), [])
                ways[index] = cost + own, [*chosen, index]
    if not ways:
        return None
    cost, chosen = min(
        (cost + _beside(strip, loose, spans[end][1], 1), way) for end, (cost, way) in ways.items()
    )
    symbols = [candidates[spans[index]] for index in chosen]
    steps = [abs(a.height - b.height) + abs(a.middle[1] - b.middle[1]) for a, b in pairwise(symbols)]
    inks = [
        strip.points[int(strip.pieces[first][START]) : int(strip.pieces[last][STOP])].copy()
        for first, last in (spans[index] for index in chosen)
    ]
    return Cut(cost / len(labels) + UNEVEN * fmean(steps or [0]) / HEIGHT, row, symbols, inks)


def _beside(strip: CutStrip, loose: list[float], end: int, way: int) -> float:
    """Return the cost of the ink, as tall as a digit, that goes on beyond the piece at one end."""
    cost, last = 0.0, strip.symbol(end, end)
    for place in range(end + way, len(loose) if way > 0 else -1, way):
        symbol = strip.symbol(place, place)
        if max(symbol.left - last.right, last.left - symbol.right) > 0.6 * HEIGHT:
            break
        cost, last = cost + loose[place] * (symbol.height > 0.75 * HEIGHT), symbol
    return cost
