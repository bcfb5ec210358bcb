"""The line reader's samples: strips cut from cards as carelessly as the finder would cut them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.digits.lines.alphabet import GAP, LETTERS, SMUDGE
from edge.digits.lines.inputs import DIGIT_HEIGHT, STRIP_HEIGHT
from models.training.lines.card import CARD_HEIGHT, INK, Card, Mark, numbers
from models.training.lines.dice import Dice
from models.training.lines.layouts import make_card
from models.training.lines.paint import colour, light, paint, photo_patch, photograph
from models.training.lines.stock import HEIGHT, Stock
from models.training.lines.things import busy_patch, thing

WIDEST = 256
LEGIBLE = 0.44  # below this likeness to its ink a strip would only teach the reader to guess
PLAIN = 0.62  # and from this one it is as clear as most real pictures


@dataclass
class Strip:
    picture: np.ndarray  # (32, w, 3) uint8
    marks: list[Mark]  # in its own pixels
    is_wrongly_cut: bool = False  # it may show digits that the reader is to leave alone


def strips(dice: Dice, stock: Stock, legible: float = LEGIBLE) -> Iterator[Strip]:
    while True:
        card = make_card(dice, stock)
        yield from filter(None, (_cut(dice, stock, card, legible) for _ in range(2) if card.lines[0]))
        if dice.chance(0.3):
            shape = STRIP_HEIGHT, dice.choice([48, 52, 56, 56, 64, 80]), 3
            patch = busy_patch(dice, stock, shape) if dice.chance(0.6) else thing(dice, stock, shape, 22)
            yield Strip(photograph(dice, patch, dice.spread(8, 50), 1.2), [])


def _cut(dice: Dice, stock: Stock, card: Card, legible: float) -> Strip | None:
    line = [mark for mark in card.lines[0] if mark.label != GAP]
    subject = dice.choice(numbers(card.lines[0]) or [line]) if dice.chance(0.75) else line
    left, right = subject[0].left, subject[-1].right
    tallest = max(subject, key=lambda mark: mark.height)
    # A price's cents may be cut out by themselves, and the large digits beside them then count for nothing.
    is_close_up = tallest.height < 0.65 * HEIGHT and dice.chance(0.6)
    height, middle = (tallest.height, tallest.middle) if is_close_up else (HEIGHT, CARD_HEIGHT / 2)
    shown = [mark for mark in card.lines[0] if mark.height < 1.5 * height]
    lone = right - left < height * 1.1
    down = DIGIT_HEIGHT / height * math.exp(dice.triangular(-0.3, 0.27, 0))
    across = down * (
        dice.triangular(0.75, 1.25, 1)
        if dice.chance(0.75 if card.surface == "lcd" else 0.88)
        else dice.uniform(1.1, 1.5 + (card.surface == "lcd") * 0.6)
    )
    # A wrong cut holds no number: part of one big digit, a whole plate from afar, or a line on its side or
    # its head.
    wrong = dice.pick(no=93.5, part=2.5, far=2, turned=2)
    turn = dice.gauss(0, 0.11 if lone else min(0.07, 4.5 / (right - left)))
    if wrong == "part":
        across, down = (scale * dice.uniform(2.3, 2.6) for scale in (across, down))
        left = dice.uniform(left, right)
        right = left + dice.uniform(5, 25)
    elif wrong == "far":
        across, down = (scale * dice.uniform(0.28, 0.36) for scale in (across, down))
    elif wrong == "turned" and _shows_which_way_up(card, subject):
        turn += dice.choice([math.pi, math.pi / 2, -math.pi / 2]) if lone else math.pi
    else:
        wrong = "no"
    margins = [dice.triangular(-5 if not lone else 6, 28, 15) for _ in range(2)]
    if card.surface in ("lcd", "led") and dice.chance(0.3):  # the finder takes in blank cells and the bezel
        margins[dice.chance(0.25)] += dice.uniform(10, 36)
    width = min(max(round(((right - left) * across + sum(margins)) / 4) * 4, 28), WIDEST)
    centre = (left + right) / 2 + (margins[1] - margins[0]) / 2 / across, middle
    lean = card.lean + dice.gauss(0, 0.08)
    rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
    linear = rotation @ np.array([[across, -lean * down], [0, down]])
    rise = (
        dice.uniform(-14, 14)
        if wrong == "part"
        else dice.triangular(-1, 1) * max(17.5 - height * down / 2, 2)
    )
    warp = np.r_[np.c_[linear, np.array([width / 2, STRIP_HEIGHT / 2 + rise]) - linear @ centre], [[0, 0, 1]]]
    if dice.chance(0.3):  # perspective
        keystone = np.array([[1, 0, 0], [0, 1, 0], [dice.uniform(-0.28, 0.28) / max(width, 100), 0, 1]])
        to_middle = np.array([[1, 0, -width / 2], [0, 1, -STRIP_HEIGHT / 2], [0, 0, 1]])
        warp = np.linalg.inv(to_middle) @ keystone @ to_middle @ warp
    fine = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ warp
    layers = cv2.warpPerspective(
        card.layers, fine, (width * 2, STRIP_HEIGHT * 2), borderMode=cv2.BORDER_REPLICATE
    )
    layers = cv2.resize(layers, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)

    around = (
        photo_patch(dice, stock, (STRIP_HEIGHT, width, 3), (0.15, 2))
        if dice.chance(0.4)
        else colour(dice, dice.uniform(0, 250), dice.triangular(0, 0.7, 0))
    )
    picture, contrast = paint(dice, layers, card.surface, DIGIT_HEIGHT, around)
    picture, contrast = light(dice, stock, picture, contrast, DIGIT_HEIGHT)
    distant = card.surface in ("sign", "paper") and dice.chance(0.3 if card.surface == "sign" else 0.1)
    picture = photograph(dice, picture, contrast, 2.1 if distant else 1.1 if card.surface == "paper" else 1.4)
    if card.surface != "stamped" and _likeness(picture, layers[..., INK]) < legible:
        return None
    if dice.chance(0.08):
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    marks = [_moved(mark, warp) for mark in shown]
    if wrong != "no":
        whole = Mark(LETTERS, margins[0], width - margins[1], STRIP_HEIGHT / 2, DIGIT_HEIGHT)
        return Strip(picture, [whole] if wrong == "turned" else [], True)
    start, end = (
        _end_the_frame(dice, picture, [_moved(mark, warp) for mark in subject])
        if dice.chance(0.3)
        else (0, width)
    )
    return Strip(picture, _visible(marks, start, end), is_close_up)


def _likeness(picture: np.ndarray, ink: np.ndarray) -> float:
    """Return the correlation of the strokes with the picture's detail, around the strokes."""
    near = cv2.blur(ink, (5, 5)) > 0
    grey = cv2.transform(picture, np.full((1, 3), 1 / 3))
    seen, drawn = (
        (cv2.blur(plane, (2, 2)).astype(np.float32) - cv2.blur(plane, (7, 7)))[near] for plane in (grey, ink)
    )
    return float(abs(seen @ drawn) / (np.sqrt((seen @ seen) * (drawn @ drawn)) + 1))


def _shows_which_way_up(card: Card, subject: list[Mark]) -> bool:
    return any(mark.label in ("347" if card.surface in ("lcd", "led") else "3457") for mark in subject)


def _moved(mark: Mark, warp: np.ndarray) -> Mark:
    x, y = (mark.left + mark.right) / 2, mark.middle
    points = warp @ np.array(
        [[mark.left, mark.right, x, x], [y, y, y - mark.height / 2, y + mark.height / 2], [1] * 4]
    )
    (left, right, _, _), (_, _, top, bottom) = points[:2] / points[2]
    return Mark(mark.label, left, right, (top + bottom) / 2, bottom - top)


def _end_the_frame(dice: Dice, picture: np.ndarray, subject: list[Mark]) -> tuple[int, int]:
    """Make the picture end close to the number, as a tight crop does, and return its two ends."""
    height, width = picture.shape[:2]
    start = int(np.clip(subject[0].left - dice.triangular(-3, 16, 2), 0, width // 3))
    end = int(np.clip(subject[-1].right + dice.triangular(-3, 16, 2), width * 2 // 3, width))
    top = int(np.clip(min(mark.middle - mark.height / 2 for mark in subject) - dice.uniform(-1, 6), 0, 10))
    bottom = int(
        np.clip(max(mark.middle + mark.height / 2 for mark in subject) + dice.uniform(0, 7), 22, height)
    )
    border = cv2.BORDER_REPLICATE if dice.chance(0.8) else cv2.BORDER_CONSTANT
    shade = (dice.choice([0, 0, 128, 255]),) * 3
    picture[:] = cv2.copyMakeBorder(
        picture[top:bottom, start:end], top, height - bottom, start, width - end, border, value=shade
    )
    return start, end


def _visible(marks: list[Mark], start: float, end: float) -> list[Mark]:
    """Return the marks in view. A digit that is cut becomes a smudge, and gaps get their places."""
    kept: list[Mark] = []
    parted = False
    for mark in marks:
        if mark.label == GAP:
            parted = True
            continue
        left, right = max(mark.left, start), min(mark.right, end)
        share = (right - left) / max(mark.right - mark.left, 0.1)
        if (right - left < 4 and share < 0.6) if mark.label == LETTERS else share < 0.25:
            continue
        if kept and parted:
            between = (kept[-1].right + left) / 2
            kept.append(Mark(GAP, between, between, 0, 0))
        label = SMUDGE if mark.label.isdigit() and share < 0.78 else mark.label
        kept.append(replace(mark, label=label, left=left, right=right))
        parted = False
    return kept
