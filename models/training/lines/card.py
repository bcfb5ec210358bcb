"""A patch of some surface with lines set on it, as layers of coverage that have no colour yet."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.digits.lines.alphabet import GAP, LETTERS
from models.training.lines.faces import Face, scaled
from models.training.lines.stock import HEIGHT, Glyph

# The layers: what is written; what is faint (unlit segments, rulings, red wheels); what lies outside the
# panel; and what covers it all.
INK, FAINT, OUTSIDE, COVER = range(4)
CARD_HEIGHT, MARGIN = 192, 80
TOP = (CARD_HEIGHT - HEIGHT) // 2  # of the main line's digits


@dataclass
class Mark:
    """One of the reader's classes, and where it is."""

    label: str
    left: float
    right: float
    middle: float
    height: float


@dataclass
class Card:
    surface: str  # how `paint` colours it
    layers: np.ndarray = field(default_factory=lambda: np.zeros((4, CARD_HEIGHT, 900), np.uint8))
    lines: list[list[Mark]] = field(default_factory=list)  # the main line first
    lean: float = 0  # of the whole card, to the right at the top
    panel: tuple[float, float, float, float] | None = None  # left, top, right, bottom
    end: float = MARGIN

    def stamp(self, layer: int, mask: np.ndarray, x: float, y: float) -> None:
        left, top = round(x), round(y)
        under = self.layers[
            layer, max(top, 0) : max(top + mask.shape[0], 0), max(left, 0) : max(left + mask.shape[1], 0)
        ]
        if under.size:
            np.maximum(
                under, mask[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]], out=under
            )

    def put(self, glyph: Glyph, x: float, top: float, layer: int = INK) -> float:
        """Draw a glyph with the pen at x, and return the pen's next position."""
        self.stamp(layer, glyph.mask, x + glyph.lead, top + glyph.top)
        return x + glyph.advance

    def write(
        self, face: Face, text: str, x: float, top: float, line: list[Mark], size: float = 1, lift: float = 0
    ) -> float:
        """Draw text, add its marks to a line, and return the pen's next position.

        `top` is that of full-sized digits. Smaller ones share their foot, or with `lift` 1 their head.
        """
        is_word = not any(character.isdigit() for character in text)
        middle = top + HEIGHT * (1 - size / 2 - (1 - size) * lift)
        for character in text:
            glyph = face.glyph(character)
            glyph = glyph if size == 1 else scaled(glyph, size, size, lift)
            start, _, width, _ = cv2.boundingRect(glyph.mask)
            left = x + glyph.lead + start
            x = self.put(glyph, x, top)
            if character.isalpha() and line and line[-1].label == LETTERS:
                line[-1].right = left + width
            elif character.isalpha():
                line.append(Mark(LETTERS, left, left + width, middle, HEIGHT * size))
            elif character in "0123456789.,-:" and not (is_word and text[0].isalpha()):
                line.append(Mark(character, left, left + width, middle, HEIGHT * size))
        return x

    def finish(self) -> Card:
        """Cut the card to its width, and put its layers last, as OpenCV warps them."""
        self.layers = cv2.merge(list(self.layers[:, :, : int(self.end) + MARGIN]))
        return self


def add_gap(line: list[Mark]) -> None:
    """End a number or word. The gap lies between its neighbours, wherever the next one comes."""
    if line and line[-1].label != GAP:
        line.append(Mark(GAP, 0, 0, 0, 0))


def numbers(line: list[Mark]) -> list[list[Mark]]:
    """Return the marks of each number in a line, without its unit."""
    found: list[list[Mark]] = [[]]
    for mark in line:
        if mark.label in GAP + LETTERS:
            found.append([])
        else:
            found[-1].append(mark)
    return [marks for marks in found if any(mark.label.isdigit() for mark in marks)]
