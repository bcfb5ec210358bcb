"""Kinds of lettering. A face is chosen at random, and then draws any character in its one style."""

from dataclasses import replace
from typing import Protocol

import cv2
import numpy as np

from models.training.lines import pen
from models.training.lines.dice import Dice
from models.training.lines.stock import HEIGHT, SPINE_UNITS, Glyph, Stock, spine_map
from models.training.segments import SegmentCell

MARKS = ".,:"


class Face(Protocol):
    space: float  # the least extra advance that parts two numbers

    def glyph(self, character: str) -> Glyph: ...


def scaled(glyph: Glyph, across: float, down: float, lift: float = 0) -> Glyph:
    """Return a glyph resized about its foot, or with `lift` 1 about its head."""
    height, width = glyph.mask.shape
    size = max(round(width * across), 1), max(round(height * down), 1)
    mask = cv2.resize(glyph.mask, size, interpolation=cv2.INTER_AREA if down < 0.6 else cv2.INTER_LINEAR)
    top = glyph.top * down + HEIGHT * (1 - down) * (1 - lift)
    return Glyph(mask, top, glyph.lead * across, glyph.advance * across)


class SegmentFace:
    def __init__(self, dice: Dice) -> None:
        self.cell = cell = SegmentCell(dice, HEIGHT)
        self.gap = max(cell.width * dice.triangular(0.1, 0.95, 0.3), 3)
        self.space = cell.width + self.gap
        self._dot = max(round(cell.stroke * dice.uniform(0.7, 1.3)), 3)
        self._point_shade = 255
        if dice.chance(0.3):  # meters have points hardly larger than a pixel of the strip
            self._dot, self._point_shade = dice.choice([2, 2, 3]), dice.randint(170, 255)
        self._round = self._dot > 2 and dice.chance(0.5)
        # Most points sit in the gap between two cells; some have room of their own.
        self._point_room = max(self._dot + dice.uniform(-2.5, 3) - self.gap, 0) + dice.choice(
            [0, 0, 0, 0, 4, 12]
        )
        self._drop = dice.triangular(-1, 5, 0)
        self._colon_room = self._dot + dice.choice([*[1 - min(self.gap, self._dot)] * 2, 3, 6, 12, 20])
        self._colon_inset = dice.uniform(0.2, 0.33) * HEIGHT
        self._short_minus = dice.chance(0.4)
        self._centred_one = dice.chance(0.08)

    def glyph(self, character: str) -> Glyph:
        if character in MARKS:
            return self._mark(character)
        mask = self.cell.draw(character)
        glyph = Glyph(mask, 0, self.gap / 2, self.cell.width + self.gap)
        if character == "1" and self._centred_one:
            return replace(glyph, lead=self.gap / 2 - (self.cell.width - self.cell.stroke) / 2)
        return scaled(glyph, 0.65, 1) if character == "-" and self._short_minus else glyph

    def _mark(self, character: str) -> Glyph:
        dot = self._dot
        spot = np.full((dot, dot), self._point_shade, np.uint8)
        if self._round:
            spot[:: dot - 1, :: dot - 1] = 60
        if character == ":":
            mask = np.zeros((round(HEIGHT - 2 * self._colon_inset) + dot, dot), np.uint8)
            mask[:dot] = mask[-dot:] = spot
            return Glyph(mask, self._colon_inset - dot / 2, (self._colon_room - dot) / 2, self._colon_room)
        top = HEIGHT - dot + self._drop
        if character == ",":
            spot = np.pad(spot, ((0, dot + 2), (0, 0)))
            cv2.fillConvexPoly(spot, np.array([(dot // 3, dot), (dot, dot), (0, 2 * dot + 2)]), 255)
        return Glyph(spot, top, (self._point_room - dot) / 2, self._point_room)


class PrintFace:
    def __init__(self, dice: Dice, stock: Stock) -> None:
        self._font = dice.choice(dice.choice(stock.print_fonts))
        self._stretch = dice.triangular(0.58, 1.15, 1)
        self._tracking = dice.choice([0, 0, 0, 1, 1, 2]) ** 2 * dice.uniform(0, 4) + dice.uniform(-1.5, 1.5)
        self._bolder = dice.choice([0, 0, 0, 0, 2, 3])
        self.space = 19 + self._tracking * 1.3

    def glyph(self, character: str) -> Glyph:
        glyph = scaled(self._font[character], self._stretch, 1)
        if self._bolder:
            grown = cv2.dilate(np.pad(glyph.mask, 1), np.ones((self._bolder, self._bolder), np.uint8))
            glyph = Glyph(grown, glyph.top - 1, glyph.lead - 1, glyph.advance + self._bolder - 1)
        return replace(glyph, advance=glyph.advance + self._tracking * (0.4 if character in MARKS else 1))


class DotFace:
    """Dot-matrix displays, ink-jet codes and dot-peening: a font sampled on a coarse grid."""

    # The usual 5x7 digits, a row of five bits to each base-32 character.
    MATRIX = ("ehjlphe", "4c4444e", "eh1248v", "v2421he", "26aiv22",
              "vgu11he", "68guhhe", "v124888", "ehhehhe", "ehhf12c")  # fmt: skip

    def __init__(self, dice: Dice, stock: Stock) -> None:
        self._font = dice.choice(dice.choice(stock.print_fonts))
        self._rows = dice.choice([7, 7, 7, 9, 11, 14])
        self._plain_zero = dice.chance(0.5)
        self._pitch = HEIGHT / self._rows
        self._stretch = dice.uniform(0.7, 1.1)
        self._spot = np.zeros((8, 8), np.uint8)
        if dice.chance(0.5):
            cv2.circle(self._spot, (56, 56), dice.randint(40, 68), 255, -1, cv2.LINE_AA, 4)
        else:
            self._spot[dice.randint(0, 1) :, dice.randint(0, 1) :] = 255
        self._spacing = dice.choice([1, 1, 1.5, 2]) * HEIGHT / 7
        self._narrow_marks = dice.chance(0.5)
        self.space = 26.0

    def glyph(self, character: str) -> Glyph:
        source = self._font[character]
        top = round(source.top / self._pitch) * self._pitch
        if character.isdigit() and self._rows == 7:
            rows = "ehhhhhe" if character == "0" and self._plain_zero else self.MATRIX[int(character)]
            dots, top = np.array([[int(row, 32) >> bit & 1 for bit in range(4, -1, -1)] for row in rows]), 0
        else:
            size = [max(round(side / self._pitch), 1) for side in source.mask.shape[::-1]]
            coarse = cv2.resize(source.mask, size, interpolation=cv2.INTER_AREA)
            dots = coarse >= coarse.max() * 0.42
        glyph = Glyph(np.kron(dots.astype(np.uint8), self._spot), 0, 0, 0)
        mask = scaled(glyph, self._pitch / 8 * self._stretch, self._pitch / 8).mask
        cell = 0 if character in MARKS and self._narrow_marks else 28 * self._stretch
        advance = max(mask.shape[1], cell) + self._spacing
        return Glyph(mask, top, (advance - mask.shape[1]) / 2, advance)


class HandFace:
    def __init__(self, dice: Dice, stock: Stock) -> None:
        self._dice, self._stock = dice, stock
        self._font = dice.choice(stock.hand_fonts)
        self._mix = dice.choice(
            [(6, 2, 2, 0), (2, 5, 3, 0), (3, 3, 4, 0), (2, 2, 6, 0), (3, 2, 2, 3), (0, 0, 0, 1)]
        )
        self.pen = dice.spread(1.2, 6)
        self._stretch = dice.triangular(0.7, 1.4, 1)
        self.spacing = dice.choice([dice.uniform(-5, 3), dice.uniform(-2, 10), dice.uniform(5, 32)])
        self._untidy = dice.triangular(0.2, 1.5, 0.7)
        self._zero_size = dice.choice([1, 1, dice.uniform(0.6, 0.95)])
        self.space = 36 + max(self.spacing, 0) * 0.9

    def glyph(self, character: str) -> Glyph:
        dice = self._dice
        if character in MARKS + "-":
            return self._mark(character)
        size = min(1 + dice.gauss(0, 0.09) * self._untidy, 1.2) * (self._zero_size if character == "0" else 1)
        source, is_spine, centre = self._source(character, size)
        across = size * self._stretch * dice.uniform(0.85, 1.18)
        lean, turn = dice.gauss(0, 0.1) * self._untidy, dice.gauss(0, 0.07) * self._untidy
        linear = np.array([[across, lean * size - turn], [turn, size]])
        warp = np.c_[linear, (44, 40) - linear @ centre]
        mask = cv2.warpAffine(source, warp, (88, 88), borderValue=255 if is_spine else 0)
        if is_spine:
            mask = cv2.addWeighted(mask, -200 / SPINE_UNITS, mask, 0, 200 * (self.pen / 2 + 0.7))
        x, y, width, height = cv2.boundingRect((mask > 50).view(np.uint8))
        top = (
            y
            - 40
            + HEIGHT / 2
            + dice.gauss(0, 2.2) * self._untidy
            + HEIGHT * (1 - size) * dice.uniform(0, 0.4)
        )
        spacing = self.spacing + dice.gauss(0, 1.5 + abs(self.spacing) / 6)
        spacing = max(spacing, 4 if width < 14 else -5)
        return Glyph(mask[y : y + max(height, 1), x : x + max(width, 1)], top, spacing / 2, width + spacing)

    def _source(self, character: str, size: float) -> tuple[np.ndarray, bool, tuple[float, float]]:
        """Return a character's picture or spine map, which it is, and where the line's middle is in it."""
        dice = self._dice
        script = dice.choices(range(4), self._mix)[0] if character.isdigit() else 3
        if script == 2:
            return pen.draw_digit(dice, character, self.pen / size), False, (27.5, 27.5)
        if script == 3:
            glyph = self._font[character]
            mask = np.pad(glyph.mask, 6)
            return spine_map(mask), True, (mask.shape[1] / 2, HEIGHT / 2 - glyph.top + 6)
        samples = self._stock.handwriting[script][int(character)]
        mask, spine = samples[dice.randrange(len(samples))]
        as_written = self.pen > 4 if script == 0 else 1.5 < self.pen < 2.6
        return mask if as_written else spine, not as_written, (27.5, 27.5)

    def _mark(self, character: str) -> Glyph:
        dice = self._dice
        mask = np.zeros((64, 40), np.uint8)
        foot = 8 + HEIGHT + dice.triangular(-12, 2, -2)
        strokes = {
            ".": [(0, foot, dice.uniform(0, 3), dice.uniform(-2, 2))],
            ",": [(0, foot - 2, dice.uniform(-7, 0), dice.uniform(8, 14))],
            ":": [(0, dice.uniform(17, 24), 1, 1), (dice.uniform(-2, 2), dice.uniform(35, 43), 1, 1)],
            "-": [(0, dice.uniform(24, 33), dice.uniform(12, 24), dice.uniform(-3, 2))],
        }[character]
        for x, y, across, down in strokes:
            points = np.array([(x + 10, y), (x + 10 + across, y + down)])
            pen.draw_curve(mask, points, max(self.pen * 1.25, 2.6) if character in ".:" else self.pen)
        x, y, width, height = cv2.boundingRect(mask)
        spacing = max(self.spacing * 0.5, 0) + dice.uniform(2, 12)
        return Glyph(mask[y : y + height, x : x + width], y - 8, spacing / 2, width + spacing)
