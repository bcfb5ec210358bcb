"""The things that have numbers on them: displays, paper, signs, grids and meter wheels."""

import string
from itertools import pairwise

import cv2
import numpy as np

from edge.digits.lines.alphabet import LETTERS, SMUDGE
from models.training.lines import texts
from models.training.lines.card import (
    CARD_HEIGHT,
    COVER,
    FAINT,
    INK,
    MARGIN,
    OUTSIDE,
    TOP,
    Card,
    Mark,
    add_gap,
)
from models.training.lines.dice import Dice
from models.training.lines.faces import DotFace, Face, HandFace, PrintFace, SegmentFace, scaled
from models.training.lines.pen import draw_curve
from models.training.lines.stock import HEIGHT, Stock

LONGEST = 620  # no line is begun past this


def make_card(dice: Dice, stock: Stock) -> Card:
    layouts = {
        display: 38,
        handwriting: 30,
        printed: 17,
        grid: 5,
        wheels: 4,
        dotted: 3,
        lettering: 2.5,
        scattered: 4,
    }
    card = dice.choices(list(layouts), list(layouts.values()))[0](dice, stock)
    card.end = min(card.end, card.layers.shape[2] - MARGIN)
    if dice.chance(0.05):
        _cover_a_digit(dice, card)
    return card.finish()


def display(dice: Dice, stock: Stock) -> Card:
    card = Card(dice.pick(lcd=60, led=40), lean=dice.choice([0, 1, 1]) * dice.uniform(0.03, 0.2))
    face = SegmentFace(dice)
    left, card.end = _display_line(dice, card, face, TOP, 1)
    label = PrintFace(dice, stock)
    if dice.chance(0.45):
        size, lift = dice.uniform(0.22, 0.6), dice.choice([0, 0, 1, 1.1, -0.2])
        end = card.write(label, dice.choice(texts.UNITS), card.end + dice.uniform(0, 12), TOP, [], size, lift)
        card.end = end if dice.chance(0.8) else card.end
    if dice.chance(0.2):
        size = dice.uniform(0.2, 0.35)
        card.write(
            label,
            dice.choice(texts.LABELS)[:3],
            left - 115 * size - 6,
            TOP,
            [],
            size,
            dice.uniform(-0.2, 1.2),
        )
        left -= 115 * size
    top, bottom = TOP, TOP + HEIGHT
    for side in (-1, 1):
        neighbour = dice.pick(none=55, digits=17, labels=28)
        size = dice.uniform(0.45, 1) if neighbour == "digits" else dice.uniform(0.15, 0.4)
        clear = dice.uniform(4, 18)
        foot = TOP - clear if side < 0 else TOP + HEIGHT + clear + HEIGHT * size
        if neighbour == "digits":
            card.end = max(card.end, _display_line(dice, card, face, foot - HEIGHT, size)[1])
        elif neighbour == "labels":
            _labels(dice, card, label, stock, foot, size)
        if neighbour != "none" and dice.chance(0.85):
            top, bottom = min(top, foot - HEIGHT * size), max(bottom, foot)
    if dice.chance(0.14):
        _add_fittings(dice, card, left)
    if dice.chance(0.85):
        room = dice.spread(2, 60), dice.spread(2, 26), dice.spread(2, 40), dice.spread(2, 26)
        _add_panel(dice, card, (left - room[0], top - room[1], card.end + room[2], bottom + room[3]))
        if bottom == TOP + HEIGHT and dice.chance(0.3):
            _labels(dice, card, label, stock, bottom + room[3] + dice.uniform(36, 50), dice.uniform(0.4, 0.8))
    return card


def _add_fittings(dice: Dice, card: Card, left: float) -> None:
    """Draw what stands beside a display and passes for a 1 or a sign: pins, lamps and edges."""
    for way in dice.sample([-1, 1], dice.randint(1, 2)):
        x = round((left if way < 0 else card.end) + way * dice.uniform(7, 24))
        layer, radius = card.layers[dice.choice([COVER, COVER, INK])], dice.randint(2, 5)
        top, bottom = TOP - dice.randint(-4, 16), TOP + HEIGHT + dice.randint(-4, 16)
        if dice.chance(0.6):
            for y in np.linspace(top, bottom, dice.randint(3, 6)).astype(int).tolist():
                cv2.circle(layer, (x + dice.randint(-1, 1), y), radius, dice.randint(130, 255), -1)
        else:
            cv2.line(layer, (x, top - 12), (x, bottom + 12), dice.randint(100, 255), radius)


def _display_line(dice: Dice, card: Card, face: SegmentFace, top: float, size: float) -> tuple[float, float]:
    """Draw a row of cells, lit and unlit, and return where it starts and ends."""
    line: list[Mark] = []
    card.lines.append(line)
    unlit, point = (scaled(face.glyph(character), size, size) for character in "8.")
    shows_points = point.advance == 0 and dice.chance(0.7)

    def cell(x: float) -> float:
        x = card.put(unlit, x, top, FAINT)
        return card.put(point, x, top, FAINT) if shows_points else x

    x = start = MARGIN - dice.choice([0, 0, 1, 1, 2]) * unlit.advance
    while x < MARGIN - 1:
        x = cell(x)
    for index in range(dice.choices([1, 2], [9, 1])[0]):
        if index:
            add_gap(line)
            x = cell(x) + dice.uniform(0, 20)
        text = dice.choice(texts.SEGMENT_WORDS) if dice.chance(0.05) else texts.number(dice, lone=0.05)
        text = text[:4] if index else text + dice.choices(["", "C", "F"], [60, 1, 1])[0]
        tail = len(text) - min(dice.randint(1, 3), len(text) - 1) if dice.chance(0.16) else len(text)
        if tail < len(text) and any(mark in text[1:] for mark in ".,:"):
            tail = max(map(text.rfind, ".,:")) + 1
        small, lift = size * dice.uniform(0.5, 0.85), dice.choices([0, 1], [6, 1])[0] * (size == 1)
        for place, character in enumerate(text):
            if place >= tail and text[0].isdigit():
                x = card.write(face, character, x, top, line, small, lift)
                continue
            if character not in ".,:-":
                cell(x)
            before, x = x, card.write(face, character, x, top, line, size)
            if character.isdigit() and size == 1 and dice.chance(0.006):
                _half_fade(dice, card, face, character, before, line[-1])
    return start, x


def _half_fade(dice: Dice, card: Card, face: SegmentFace, digit: str, x: float, mark: Mark) -> None:
    """Show a cell half way between two digits, as an LCD is for a frame or two."""
    old, new = face.glyph(digit), face.glyph(dice.choice(string.digits.replace(digit, "")))
    left, share = round(x + old.lead), dice.uniform(0.42, 0.58)
    cell = card.layers[INK, TOP : TOP + HEIGHT, left : left + old.mask.shape[1]]
    if cell.shape == old.mask.shape and old.lead == new.lead:
        cell[:] = cv2.addWeighted(old.mask, share, new.mask, 1 - share, 0)
        mark.label, mark.left = SMUDGE, left


def _labels(dice: Dice, card: Card, face: Face, stock: Stock, foot: float, size: float) -> None:
    """Draw a row of small words and icons."""
    x = dice.uniform(MARGIN - 30, card.end)
    for _ in range(dice.randint(1, 3)):
        if dice.chance(0.25):
            corner = np.array([x, foot])
            outline = corner + dice.noise(dice.randint(3, 5), 2) * (9, 0) - np.abs(dice.noise(1, 2)) * 3
            outline[::2, 1] -= HEIGHT * size
            cv2.fillPoly(card.layers[INK], [outline.astype(np.int32)], 255)
            x += 30
        else:
            x = card.write(
                face, texts.word(dice, stock.words)[:6], x, foot - HEIGHT, [], size
            ) + dice.uniform(8, 30)


def _add_panel(dice: Dice, card: Card, box: tuple[float, float, float, float], rim: float = 0.15) -> None:
    card.panel = box
    left, top, right, bottom = (max(round(side), 0) for side in box)
    card.layers[OUTSIDE] = 255
    if dice.chance(0.4):  # a bezel
        width, shade = dice.randint(2, 14), dice.randint(60, 200)
        cv2.rectangle(
            card.layers[OUTSIDE], (left - width, top - width), (right + width, bottom + width), shade, -1
        )
    # A display leans its digits and not its frame, so the frame leans the other way beforehand.
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    corners[:, 0] += (corners[:, 1] - CARD_HEIGHT / 2) * card.lean
    cv2.fillConvexPoly(card.layers[OUTSIDE], corners.astype(np.int32), 0)
    if dice.chance(rim):
        cv2.polylines(
            card.layers[INK], [corners.astype(np.int32)], True, dice.randint(120, 255), dice.randint(1, 4)
        )


def _text_line(
    dice: Dice, card: Card, face: Face, stock: Stock, top: float, size: float, wordy: float
) -> None:
    """Draw a line of numbers and words."""
    line: list[Mark] = []
    card.lines.append(line)
    by_hand = isinstance(face, HandFace)
    x = MARGIN + (0 if top == TOP else dice.uniform(-40, 30))
    for _ in range(dice.choices([1, 2, 3], [66, 24, 10])[0]):
        if x > LONGEST - 250:
            break
        if dice.chance(wordy):
            x = card.write(face, texts.word(dice, stock.words), x, top, line, size)
        else:
            text = texts.number(dice, lone=0.25 if by_hand else 0.16)
            if dice.chance(0.05):
                text = dice.choice("$$=+#"[: 3 if by_hand else 5]) + text
            x = card.write(face, text, x, top, line, size)
            ending = dice.pick(none=84, unit=8, cents=0 if by_hand else 16, slash=0 if by_hand else 1, dash=2)
            if ending == "unit":
                x = card.write(face, dice.choice(texts.UNITS), x + dice.uniform(0, 6), top, line, size)
            elif ending == "dash" and text[-1].isdigit():
                x = card.write(face, dice.choice([".-", ",-", "-", ","]), x, top, line, size)
            elif ending in ("cents", "slash") and size == 1:
                add_gap(line)
                extra, small = ("", dice.uniform(0.4, 0.62)) if ending == "cents" else ("/", 1)
                x = card.write(
                    face, extra + texts.digits(dice, 2), x + dice.uniform(0, 4), top, line, small, 1
                )
        card.end = max(card.end, x)
        add_gap(line)
        x += face.space * size * dice.spread(1, 2.2)


def _paragraph(
    dice: Dice, card: Card, face: Face, stock: Stock, wordy: float, clear: tuple[int, int]
) -> tuple:
    """Draw the main line and perhaps one above and below, and return the top and bottom of it all."""
    _text_line(dice, card, face, stock, TOP, 1, wordy)
    top, bottom = TOP, TOP + HEIGHT
    if dice.chance(0.3):
        size = dice.choice([1, dice.uniform(0.3, 1)])
        foot = TOP - dice.uniform(*clear)
        _text_line(dice, card, face, stock, foot - HEIGHT, size, 0.5)
        top = foot - HEIGHT * size
    if dice.chance(0.3):
        size = dice.choice([1, dice.uniform(0.3, 1)])
        bottom += dice.uniform(*clear) + HEIGHT * size
        _text_line(dice, card, face, stock, bottom - HEIGHT, size, 0.5)
    return top, bottom


def handwriting(dice: Dice, stock: Stock) -> Card:
    card = Card(dice.pick(paper=96, sign=4), lean=dice.gauss(0.06, 0.16))
    face = HandFace(dice, stock)
    _paragraph(dice, card, face, stock, 0.13, (10, 34))
    if face.spacing < 9 and dice.chance(0.5):
        _join_up(dice, card, face.pen)
    ruling = dice.pick(none=50, ruled=12, squared=12, cheque=26)
    pitch, shade = dice.uniform(22, 75), dice.randint(130, 255)
    if ruling in ("ruled", "squared"):
        card.layers[FAINT, np.arange(dice.uniform(0, pitch), CARD_HEIGHT - 1, pitch).astype(int)] = shade
    if ruling == "squared":
        card.layers[FAINT][
            :, np.arange(dice.uniform(0, pitch), card.end + MARGIN - 1, pitch).astype(int) % 900
        ] = shade
    if ruling == "cheque":
        width = min(int(card.end) + MARGIN, 900)
        rings = np.cos(
            dice.field(110, width, dice.uniform(50, 120)) * dice.uniform(4, 12)
            + np.arange(110, dtype=np.float32)[:, None] * dice.uniform(0.4, 1.1)
        )
        card.layers[FAINT, 41:151, :width] = cv2.convertScaleAbs(np.maximum(rings, 0), alpha=shade)
    if dice.chance(0.35 if ruling == "cheque" else 0.06):
        y = TOP + HEIGHT + dice.randint(-4, 9)
        cv2.line(
            card.layers[INK],
            (0, y),
            (900, y + dice.randint(-6, 6)),
            dice.randint(110, 255),
            dice.randint(1, 2),
        )
    return card


def _join_up(dice: Dice, card: Card, pen: float) -> None:
    """Leave the pen on the paper between digits, as quick writers do after 0, 2 and 5."""
    for first, second in pairwise(card.lines[0]):
        if (
            first.label in "0025689"
            and second.label.isdigit()
            and dice.chance(0.7 if first.label in "05" else 0.2)
        ):
            rows = np.flatnonzero(
                card.layers[INK, TOP - 8 : TOP + 50, int(first.left) : int(first.right)].any(axis=1)
            )
            if rows.size:
                y = TOP - 8 + (rows[-1] - 3 if first.label == "2" else rows[0] + dice.uniform(2, 7))
                end = y - dice.uniform(0, 14) if first.label == "2" else y + dice.uniform(-5, 3)
                start, stop = first.left * 0.4 + first.right * 0.6, second.left * 0.55 + second.right * 0.45
                points = [(start, y), ((start + stop) / 2, (y + end) / 2 + dice.uniform(-1, 4)), (stop, end)]
                draw_curve(
                    card.layers[INK], np.array(points), pen * dice.uniform(0.6, 1), dice.randint(170, 255)
                )


def printed(dice: Dice, stock: Stock) -> Card:
    card = Card(
        dice.pick(paper=30, sign=52, lcd=10, stamped=5), lean=dice.choice([0, 0, 0, dice.uniform(0, 0.2)])
    )
    top, bottom = _paragraph(dice, card, PrintFace(dice, stock), stock, 0.22, (7, 26))
    if dice.chance(0.06):  # a bar code is no row of ones
        x, y = dice.choice([(card.end + 22, TOP), (MARGIN, bottom + 10)])
        bars = np.repeat(dice.noise(1, 40) > 0, dice.randint(1, 3), axis=1).astype(np.uint8) * 255
        card.stamp(INK, np.repeat(bars, dice.randint(20, 44), axis=0), x, y)
    if dice.chance(0.45):
        room = dice.spread(3, 30), dice.spread(3, 22)
        _add_panel(
            dice, card, (MARGIN - room[0], top - room[1], card.end + room[0], bottom + room[1]), rim=0.35
        )
    return card


def dotted(dice: Dice, stock: Stock) -> Card:
    card = Card(dice.pick(lcd=35, led=25, stamped=25, paper=15))
    top, bottom = _paragraph(dice, card, DotFace(dice, stock), stock, 0.2, (6, 16))
    if dice.chance(0.5):
        _add_panel(dice, card, (MARGIN - 12, top - 10, card.end + dice.uniform(6, 60), bottom + 10))
    return card


def lettering(dice: Dice, stock: Stock) -> Card:
    """Single letters in rows, where only the neighbours tell O from 0."""
    card = Card("paper", lean=dice.gauss(0, 0.1))
    face = HandFace(dice, stock) if dice.chance(0.8) else PrintFace(dice, stock)
    letters = dice.choice([string.ascii_uppercase + "OISZB", string.ascii_letters])
    spacing = dice.uniform(8, 60)
    for top in (TOP, TOP - dice.uniform(54, 74), TOP + dice.uniform(54, 74)):
        card.lines.append([])
        x: float = MARGIN
        for letter in dice.sample(letters, dice.randint(3, 5)):
            card.end = max(card.end, card.write(face, letter, x, top, card.lines[-1]))
            x += face.glyph(letter).advance + spacing
    return card


def scattered(dice: Dice, stock: Stock) -> Card:
    """Handwritten digits that stand alone, of uneven size."""
    card = Card("paper", lean=dice.gauss(0, 0.1))
    face = HandFace(dice, stock)
    for top in (TOP, TOP - dice.uniform(58, 74), TOP + dice.uniform(58, 74)):
        card.lines.append([])
        x = MARGIN + dice.uniform(0, 40)
        for digit in texts.digits(dice, dice.randint(1, 4)):
            x = card.write(face, digit, x, top, card.lines[-1], 1 if top == TOP else dice.uniform(0.6, 1))
            card.end = max(card.end, x)
            add_gap(card.lines[-1])
            x += dice.uniform(45, 100)
    return card


def grid(dice: Dice, stock: Stock) -> Card:
    """A table or puzzle: digits in cells, each a number of its own."""
    card = Card("paper")
    faces: list[Face] = [PrintFace(dice, stock), HandFace(dice, stock)]
    pitch, filled, by_hand = dice.uniform(56, 92), dice.uniform(0.35, 1), dice.choice([0, 0, 0, 0.6])
    columns, shade, thin = dice.randint(3, 5), dice.randint(110, 255), dice.randint(1, 3)
    card.end = MARGIN + pitch * columns
    for row in (0, -1, 1):
        line: list[Mark] = []
        card.lines.append(line)
        for column in range(columns):
            if dice.chance(filled) or (row, column) == (0, 1):
                x = MARGIN + (column + 0.5) * pitch - 15 + dice.uniform(-3, 3)
                card.write(faces[dice.chance(by_hand)], texts.digits(dice, 1), x, TOP + row * pitch, line)
                add_gap(line)
    first, drop = dice.randrange(3), dice.uniform(-4, 4)
    for index in range(-1, columns + 1):
        x, y = round(MARGIN + index * pitch), round(CARD_HEIGHT / 2 + (index - 0.5) * pitch + drop)
        width, ink = (thin + dice.randint(1, 4), 255) if index % 3 == first else (thin, shade)
        cv2.line(card.layers[INK], (x, 0), (x, CARD_HEIGHT), ink, width)
        cv2.line(card.layers[INK], (0, y), (900, y), ink, width)
    return card


def wheels(dice: Dice, stock: Stock) -> Card:
    """A mechanical counter. A wheel between two digits is labelled as either, by how far it has rolled."""
    card = Card("wheels", lines=[[]])
    face = PrintFace(dice, stock)
    text = texts.digits(dice, dice.randint(4, 8))
    width = face.glyph("0").mask.shape[1] + dice.uniform(4, 18)
    pitch, tall, turn = width + dice.spread(1.5, 24), dice.uniform(25, 36), dice.uniform(46, 58)
    red = len(text) - dice.choice([0, 0, 1, 2, 3])
    roll, first = dice.choice([0, 1, 1]) * dice.uniform(-0.6, 0.6), len(text) - dice.choice([1, 1, 2, 2, 3])
    rolling = range(first, dice.choice([first + 1, len(text)]))
    card.layers[OUTSIDE] = 255
    for place, digit in enumerate(text):
        x = MARGIN + place * pitch
        rolled = roll if place in rolling else dice.gauss(0, 0.04)
        window = np.s_[
            round(CARD_HEIGHT / 2 - tall) : round(CARD_HEIGHT / 2 + tall), round(x) : round(x + width)
        ]
        for step in (-1, 0, 1):
            mask = face.glyph(str((int(digit) + step) % 10)).mask
            card.stamp(INK, mask, x + (width - mask.shape[1]) / 2, TOP + (step - rolled) * turn)
        card.layers[OUTSIDE][window] = 0
        card.layers[FAINT][window] = 255 * (place >= red)
        shown = str((int(digit) + round(rolled + dice.uniform(-0.25, 0.25))) % 10)
        card.lines[0].append(Mark(shown, x + width * 0.15, x + width * 0.85, CARD_HEIGHT / 2, HEIGHT))
    card.layers[INK] &= ~card.layers[OUTSIDE]
    card.end = MARGIN + len(text) * pitch
    if dice.chance(0.5):
        card.write(face, dice.choice(["m", "kWh"]), card.end + 6, TOP, [], dice.uniform(0.4, 0.7))
    if dice.chance(0.5):
        _labels(dice, card, face, stock, TOP + HEIGHT + 46, dice.uniform(0.3, 0.6))
    return card


def _cover_a_digit(dice: Dice, card: Card) -> None:
    """Put a finger, a blot or glare over a digit, so that the reader learns to say that one is missing."""
    line = card.lines[0]
    if len(line) < 3 or any(mark.label == LETTERS for mark in line):
        return
    mark = dice.choice(line)
    if mark.label.isdigit():
        reach = max((mark.right - mark.left) / 2, 11) + dice.uniform(0, 4)
        centre = round((mark.left + mark.right) / 2), round(mark.middle + dice.uniform(-14, 14))
        layer, axes = dice.choice([COVER, COVER, INK]), (round(reach), dice.randint(26, 60))
        if dice.chance(0.6):
            cv2.ellipse(card.layers[layer], centre, axes, 0, 0, 360, 255, -1)
        else:
            cv2.rectangle(
                card.layers[layer], np.subtract(centre, axes).tolist(), np.add(centre, axes).tolist(), 255, -1
            )
        card.layers[COVER] = cv2.blur(card.layers[COVER], (dice.randint(1, 6),) * 2)
        mark.label = SMUDGE
