"""A patch of some surface with words set on it, as layers of coverage that have no colour yet."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.digits.lines.alphabet import ALPHABET
from edge.digits.view import ICON
from models.training.lines.dice import Dice
from models.training.lines.faces import Face, scaled
from models.training.lines.stock import HEIGHT, Glyph

# The layers: what is written; what is faint (unlit segments, rulings, red wheels); what lies outside the
# panel; and what covers it all.
INK, FAINT, OUTSIDE, COVER = range(4)
CARD_HEIGHT, CARD_WIDTH, MARGIN = 192, 900, 80
TOP = (CARD_HEIGHT - HEIGHT) // 2  # of the main row's digits
FOOT = TOP + HEIGHT


@dataclass
class Mark:
    """One of the reader's classes, and where it is. `middle` and `height` are a digit's in its type size."""

    label: str
    left: float
    right: float
    middle: float
    height: float
    lettering: str = ""
    spot: tuple[float, float] = (0, 0)  # the middle and height of its own ink


Word = list[Mark]


@dataclass
class Card:
    surface: str  # how `paint` colours it
    layers: np.ndarray = field(default_factory=lambda: np.zeros((4, CARD_HEIGHT, CARD_WIDTH), np.uint8))
    words: list[Word] = field(default_factory=list)
    lean: float = 0  # of the whole card, to the right at the top
    panel: tuple[float, float, float, float] | None = None  # left, top, right, bottom
    end: float = MARGIN

    def stamp(self, layer: int, mask: np.ndarray, x: float, y: float) -> None:
        left, top = round(x), round(y)
        under = self.layers[
            layer, max(top, 0) : max(top + mask.shape[0], 0), max(left, 0) : max(left + mask.shape[1], 0)
        ]
        part = mask[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]]
        if under.size:
            np.maximum(under, part, out=under)

    def put(self, glyph: Glyph, x: float, foot: float, layer: int = INK) -> float:
        """Draw a glyph with the pen at x, and return the pen's next position."""
        self.stamp(layer, glyph.mask, x + glyph.lead, foot - HEIGHT + glyph.top)
        return x + glyph.advance

    def write(
        self, face: Face, text: str, x: float, foot: float, size: float = 1, joins: bool = False
    ) -> float:
        """Draw a word, or with `joins` more of the last one, and return the pen's next position."""
        if not joins:
            self.words.append([])
        for character in text:
            glyph = face.glyph(character)
            glyph = glyph if size == 1 else scaled(glyph, size, size)
            start, upper, width, tall = cv2.boundingRect(glyph.mask)
            left, spot = x + glyph.lead + start, (foot - HEIGHT + glyph.top + upper + tall / 2, tall)
            x = self.put(glyph, x, foot)
            if width and 0 <= left < CARD_WIDTH - width:
                label = character if character in ALPHABET else ICON
                height = HEIGHT * size
                self.words[-1].append(
                    Mark(label, left, left + width, foot - height / 2, height, face.lettering, spot)
                )
        self.end = max(self.end, x)
        return x

    def bounds(self) -> tuple[float, float, float, float]:
        """Return the left, top, right and bottom of all that is written."""
        marks = [mark for word in self.words for mark in word]
        return (
            min((mark.left for mark in marks), default=MARGIN),
            min((mark.middle - mark.height / 2 for mark in marks), default=TOP),
            self.end,
            max((mark.middle + mark.height / 2 for mark in marks), default=FOOT),
        )

    def frame(self, dice: Dice, box: tuple[float, float, float, float], rim: float = 0.15) -> None:
        """Make the box a panel, and all else what lies outside it."""
        self.panel = box
        left, top, right, bottom = (max(round(side), 0) for side in box)
        self.layers[OUTSIDE] = 255
        if dice.chance(0.4):  # a bezel
            width, shade = dice.randint(2, 14), dice.randint(60, 200)
            cv2.rectangle(
                self.layers[OUTSIDE], (left - width, top - width), (right + width, bottom + width), shade, -1
            )
        # A display leans its digits and not its frame, so the frame leans the other way beforehand.
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
        corners[:, 0] += (corners[:, 1] - CARD_HEIGHT / 2) * self.lean
        cv2.fillConvexPoly(self.layers[OUTSIDE], corners.astype(np.int32), 0)
        if dice.chance(rim):
            shade, width = dice.randint(120, 255), dice.randint(1, 4)
            cv2.polylines(self.layers[INK], [corners.astype(np.int32)], True, shade, width)

    def finish(self) -> Card:
        """Cut the card to its width, and put its layers last, as OpenCV warps them."""
        self.end = min(self.end, CARD_WIDTH - MARGIN)
        self.words = [word for word in self.words if word]
        self.layers = cv2.merge(list(self.layers[:, :, : int(self.end) + MARGIN]))
        return self


def has_digit(word: Word) -> bool:
    return any(mark.label.isdecimal() for mark in word)


def tallest(word: Word) -> Mark:
    return max(word, key=lambda mark: mark.height)
