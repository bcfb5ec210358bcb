"""Parts a row of symbols into words, and says which of those are numbers."""

import re
from itertools import pairwise
from statistics import median

from edge.digits.glyphs.rows import HEIGHT
from edge.digits.glyphs.spelling import Symbol

# Gaps, in digit heights. People space their digits widely, so a gap is judged by the others in its row.
ALWAYS_JOINED, ALWAYS_JOINED_SEGMENTS = 0.42, 0.62
NEVER_JOINED = 1.2
USUAL_GAPS = 2.3
SIGN_GAP = 0.9
MARK_ROOM = {".": 0.35, ",": 0.35, ":": 0.7, "-": 0.6}
CELL = 0.55  # a 1 stands in a cell this wide, as the other digits do

NUMBER = re.compile(r"-?\.?\d+(?:[.,:-]\d+)*")


def digits_of(word: list[Symbol]) -> list[Symbol]:
    return [symbol for symbol in word if symbol.text.isdigit()]


def words(symbols: list[Symbol]) -> list[list[Symbol]]:
    """Return the runs of symbols that stand together. Specks are dropped, and walls only part."""
    symbols = _with_walls([symbol for symbol in symbols if symbol.text != "?" or _is_blot(symbol)])
    bodies = [place for place, symbol in enumerate(symbols) if symbol.text not in ".,:-|"]
    gaps = [_gap(symbols[before : after + 1]) for before, after in pairwise(bodies)]
    found, first = [], 0
    for place, body in enumerate(bodies):
        if place == len(gaps) or gaps[place] > _widest_gap(
            gaps, place, symbols[body], symbols[bodies[place + 1]]
        ):
            found.append(_lead(symbols, bodies[first]) + symbols[bodies[first] : body + 1])
            first = place + 1
    return found


def number_in(word: list[Symbol]) -> list[Symbol]:
    """Return the word without its unit if it is a number, or nothing: a number is never shortened."""
    end = len(word)
    while end and not word[end - 1].text.isdigit():
        end -= 1
    number, unit = word[:end], [symbol for symbol in word[end:] if symbol.text not in ".,:-"]
    if not NUMBER.fullmatch("".join(symbol.text for symbol in number)):
        return []
    if unit:
        # A spoilt digit can pass for a letter, and "SO" for 50, but neither is lower than its neighbours.
        height = median(digit.height for digit in digits_of(number))
        is_low = unit[0].height < 0.72 * height
        is_clear = unit[0].text == "a" and unit[0].fit > 0.92 and len(number) > 2
        if not (is_low or is_clear) or (len(number) == 1 and len(unit) > 2):
            return []
    return number


def _is_blot(symbol: Symbol) -> bool:
    return symbol.height > 0.38 * HEIGHT and symbol.strokes > 0.3


def _with_walls(symbols: list[Symbol]) -> list[Symbol]:
    """Call a bar that overtops a display's digits a wall: it is the bezel, and no 1."""
    even = [
        symbol.height for symbol in symbols if symbol.family in ("segment", "print") and symbol.text != "1"
    ]
    if 2 * len(even) > sum(symbol.text != "1" for symbol in digits_of(symbols)):
        for symbol in symbols:
            is_bar = symbol.text in "1?" and symbol.right - symbol.left < 0.3 * symbol.height
            if is_bar and symbol.height > 1.2 * max(even):
                symbol.text = "|"
    return symbols


def _gap(span: list[Symbol]) -> float:
    """Return the room, in digit heights, that is unaccounted for between the first symbol and the last."""
    if any(symbol.text == "|" for symbol in span):
        return float("inf")
    gap = (span[-1].left - span[0].right) / HEIGHT - max(MARK_ROOM.get(symbol.text, 0) for symbol in span)
    for symbol, share in ((span[0], 0.25), (span[-1], 0.75)):  # a display's 1 is at the right of its cell
        if symbol.text == "1":
            gap -= share * max(CELL - (symbol.right - symbol.left) / HEIGHT, 0)
    return gap


def _widest_gap(gaps: list[float], place: int, before: Symbol, after: Symbol) -> float:
    others = [
        gap for gap in gaps[max(place - 4, 0) : place] + gaps[place + 1 : place + 5] if gap < NEVER_JOINED
    ]
    both_digits = before.text.isdigit() and after.text.isdigit()
    if not others:
        return NEVER_JOINED if both_digits else ALWAYS_JOINED
    least = (
        ALWAYS_JOINED_SEGMENTS
        if "segment" in (before.family, after.family) and both_digits
        else ALWAYS_JOINED
    )
    return min(max(least, (USUAL_GAPS if both_digits else 1.3) * median(others)), NEVER_JOINED)


def _lead(symbols: list[Symbol], first: int) -> list[Symbol]:
    """Return the sign and the point that stand before a word."""
    start = first
    for text, reach in ((".", 0.35), ("-", SIGN_GAP)):
        if start and symbols[start - 1].text == text:
            gap = symbols[start].left - symbols[start - 1].right
            follows = (
                start > 1
                and symbols[start - 2].text.isalnum()
                and symbols[start - 1].left - symbols[start - 2].right < gap
            )
            start -= gap < reach * HEIGHT and not follows
    return symbols[start:first]
