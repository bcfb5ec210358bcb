"""The finder's samples: small grey scenes, and for each cell of them the number that it lies on."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.digits.lines.alphabet import LETTERS
from edge.digits.lines.finder import USUAL_HEIGHT
from edge.digits.lines.inputs import CELL, finder_input
from models.training.lines.card import CARD_HEIGHT, MARGIN, OUTSIDE, Card, Mark, numbers
from models.training.lines.dice import Dice
from models.training.lines.layouts import make_card
from models.training.lines.paint import light, paint, photo_patch, photograph
from models.training.lines.stock import HEIGHT, Stock
from models.training.lines.things import busy_patch, thing

SIDE = 128
CELLS = SIDE // CELL
# Each level of the pyramid answers for these heights, so a number of any size is seen on two of them.
# Just outside them either answer will do.
HEIGHTS, TOLERATED = (5.6, 29), (4, 42)
_Y, _X = np.mgrid[:CELLS, :CELLS].astype(np.float32) * CELL + (CELL - 1) / 2


@dataclass
class Scene:
    blocks: np.ndarray  # (16, CELLS, CELLS), as the finder takes them
    truth: np.ndarray  # (7, CELLS, CELLS): the finder's six outputs, then each cell's weight


def scenes(dice: Dice, stock: Stock) -> Iterator[Scene]:
    cards = deque((make_card(dice, stock) for _ in range(200)), maxlen=200)
    while True:
        cards.append(make_card(dice, stock))
        scene = Scene(
            np.zeros((CELL * CELL, CELLS, CELLS), np.float16), np.zeros((7, CELLS, CELLS), np.float16)
        )
        small, row = dice.chance(0.17), 0
        while (
            row < CELLS - 4
        ):  # tight crops and the pyramid's last levels are small, so several share a scene
            count = 1 if small else dice.choice([0, 0, 2, 4, 6, 6, 9, 9, 9, 12, 12])
            if small and dice.chance(0.4):
                picture, truth = _from_afar(dice, stock), _nothing()
            else:
                picture, truth = _compose(dice, stock, dice.sample(cards, count), small)
            blocks = finder_input(picture)[:, : CELLS - row]
            _, rows, columns = blocks.shape
            scene.blocks[:, row : row + rows, :columns] = blocks
            scene.truth[:, row : row + rows, :columns] = truth[:, :rows, :columns]
            row += rows + 2
        yield scene


def _nothing() -> np.ndarray:
    truth = np.zeros((7, CELLS, CELLS), np.float32)
    truth[6] = 1
    return truth


def _from_afar(dice: Dice, stock: Stock) -> np.ndarray:
    height = round(dice.spread(10, 48))
    shape = height, round(height * dice.spread(0.7, 2)), 1
    picture = busy_patch(dice, stock, shape) if dice.chance(0.6) else thing(dice, stock, shape, height * 0.6)
    return photograph(dice, picture[..., 0], 10, 0.5)


def _compose(dice: Dice, stock: Stock, cards: list[Card], tight: bool) -> tuple[np.ndarray, np.ndarray]:
    truth = _nothing()
    shade = None if dice.chance(0.5 if cards else 0.95) else dice.uniform(15, 225)
    picture = (
        photo_patch(dice, stock, (SIDE, SIDE, 1), (0.13, 1.4))
        if shade is None
        else np.full((SIDE, SIDE, 1), shade, np.float32)
    )
    if dice.chance(0.4 if shade is None else 0.2):
        _add_clutter(dice, picture, shade)
    for _ in range(dice.choice([0, 0, 1, 3])):
        size = dice.spread(7, 26)
        side = round(size * 1.6)
        top, left = dice.randrange(SIDE - side), dice.randrange(SIDE - side)
        under = picture[top : top + side, left : left + side]
        fade = np.minimum(np.outer(np.hanning(side), np.hanning(side)) * 6, 1)[..., None]
        under += (thing(dice, stock, under.shape, size) - under) * fade
    tilt = dice.gauss(0, 0.07) if dice.chance(0.6) else dice.uniform(-0.9, 0.9)
    taken = np.zeros((CELLS, CELLS), np.uint8)
    contrast, width, height = 90.0, SIDE, SIDE
    for card in cards:
        scale = (
            dice.spread(5.6 if dice.chance(0.6) else 10, 28) if dice.chance(0.92) else dice.spread(28, 100)
        ) / HEIGHT
        turn = tilt + dice.gauss(0, 0.04)
        stretch = (
            dice.triangular(0.75, 1.25)
            if dice.chance(0.75 if card.surface == "lcd" else 0.88)
            else dice.uniform(1.1, 1.9 if card.surface == "lcd" else 1.4)
        )
        rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
        linear = rotation @ np.array([[stretch, -card.lean - dice.gauss(0, 0.08)], [0, 1]]) * scale
        centre, place = (
            ((MARGIN + card.end) / 2, CARD_HEIGHT / 2),
            [dice.uniform(12, SIDE - 12) for _ in range(2)],
        )
        if tight:
            reach = np.abs(linear) @ ((card.end - MARGIN) / 2, HEIGHT / 2)
            before, after = ([dice.spread(0.03, 0.6) * HEIGHT * scale for _ in range(2)] for _ in range(2))
            place = reach + before
            width, height = np.clip(place + reach + after, 8, SIDE).astype(int)
        warp = np.c_[linear, place - linear @ centre]
        outline = _outline(dice, card) @ linear.T + warp[:, 2]
        footprint = cv2.fillConvexPoly(np.zeros_like(taken), (outline / CELL).astype(np.int32), 1)
        if not (footprint & taken).any():
            taken |= footprint
            contrast = min(contrast, _draw(dice, picture, card, warp, outline, shade))
            _label(truth, card, warp)
    picture, contrast = light(dice, stock, picture[:height, :width], contrast, 20)
    # A level of the pyramid has averaged most of the sensor's noise away.
    picture = photograph(dice, picture[..., 0], contrast * dice.choice([0.1, 0.25, 0.6]), 0.7)
    _forgive_the_unseen(picture, truth)
    return picture, truth


def _forgive_the_unseen(picture: np.ndarray, truth: np.ndarray) -> None:
    """Take the weight off numbers that have faded to nothing: finding those would mean guessing."""
    detail = cv2.blur(cv2.absdiff(picture, cv2.blur(picture, (5, 5))), (9, 9))[1::CELL, 1::CELL]
    truth[6, : detail.shape[0], : detail.shape[1]][
        (detail < 2) & (truth[0, : detail.shape[0], : detail.shape[1]] > 0)
    ] = 0


def _add_clutter(dice: Dice, picture: np.ndarray, shade: float | None) -> None:
    """Draw what made things have and wallpapers lack: edges, knobs, slots and rows of buttons."""
    for _ in range(dice.randint(1, 7)):
        x, y, size = dice.randrange(SIDE), dice.randrange(SIDE), round(dice.spread(3, 50))
        ink = dice.uniform(0, 255) if shade is None else shade * dice.uniform(0.4, 1.2)
        pen, kind, tall = dice.choice([-1, -1, 1, 2]), dice.randrange(3), round(size * dice.spread(0.3, 4))
        for left in range(
            x, x + dice.choice([1, 1, 4, 8]) * size * 2, round(size * dice.uniform(1.3, 2.4)) + 1
        ):
            if kind == 0:
                cv2.circle(picture, (left, y), size // 2, ink, pen)
            elif kind == 1:
                cv2.rectangle(picture, (left, y), (left + size, y + tall), ink, pen)
            else:
                cv2.line(picture, (left, y - 50), (left + tall - size, y + 50), ink, abs(pen))


def _outline(dice: Dice, card: Card) -> np.ndarray:
    """Return the corners of the sheet or the device that carries the card's lines."""
    marks = [mark for line in card.lines for mark in line if mark.height]
    left, top, right, bottom = card.panel or (
        min((mark.left for mark in marks), default=MARGIN) - 4,
        min((mark.middle - mark.height * 0.7 for mark in marks), default=0),
        card.end + 4,
        max((mark.middle + mark.height * 0.7 for mark in marks), default=CARD_HEIGHT),
    )
    across, down = dice.spread(3, 55), dice.spread(3, 40)
    left, top, right, bottom = left - across, top - down, right + across, bottom + down
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    corners[:, 0] += (corners[:, 1] - CARD_HEIGHT / 2) * card.lean
    return corners


def _draw(
    dice: Dice, picture: np.ndarray, card: Card, warp: np.ndarray, outline: np.ndarray, shade: float | None
) -> float:
    """Paint a card into the scene, and return the contrast of its ink."""
    (left, top), (right, bottom) = np.clip([outline.min(axis=0), outline.max(axis=0) + 2], 0, SIDE).astype(
        int
    )
    patch = picture[top:bottom, left:right]
    if min(patch.shape[:2]) < 4:
        return 255
    scale = math.hypot(*warp[:, 1])
    layers, halvings = card.layers, 0
    while scale * 2**halvings < 0.65:
        even = layers[: layers.shape[0] // 2 * 2, : layers.shape[1] // 2 * 2]
        layers, halvings = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), halvings + 1
    shrunk = warp @ np.array(
        [[2**halvings, 0, (2**halvings - 1) / 2], [0, 2**halvings, (2**halvings - 1) / 2], [0, 0, 1]]
    )
    shrunk[:, 2] -= left, top
    framed = bool(card.layers[0, 0, OUTSIDE])
    layers = cv2.warpAffine(layers, shrunk, patch.shape[1::-1], borderValue=(0, 0, 255 * framed, 0))
    if card.surface == "paper" and dice.chance(0.4):  # a fine pen, seen from afar
        layers[..., 0] = cv2.multiply(layers[..., 0], layers[..., 0], scale=1 / max(layers[..., 0].max(), 1))
    if shade is None or dice.chance(0.2):
        shade = dice.uniform(5, 80) if card.surface == "led" and dice.chance(0.7) else dice.uniform(15, 245)
        body = cv2.fillConvexPoly(
            np.zeros(patch.shape[:2], np.uint8),
            ((outline - (left, top)) * 16).astype(np.int32),
            255,
            cv2.LINE_AA,
            4,
        )
        patch += (shade - patch) * (body[..., None] * np.float32(dice.uniform(0.95, 1) / 255))
    patch[:], contrast = paint(dice, layers, card.surface, HEIGHT * scale, patch, None if framed else shade)
    return contrast


def _label(truth: np.ndarray, card: Card, warp: np.ndarray) -> None:
    for line in card.lines:
        for word in (mark for mark in line if mark.label == LETTERS):
            # Small words and single letters look much like numbers, and the reader is the better judge.
            along, down, length, height, _ = _frame_of([word], warp)
            is_plain = length > 1.5 * height and card.surface != "led" and height > 8
            truth[6][(np.abs(along) < length / 2 + 1) & (np.abs(down) < height / 2)] = (
                0.8 if is_plain else 0.15
            )
        for marks in numbers(line):
            along, down, length, height, angle = _frame_of(marks, warp)
            if not TOLERATED[0] < height < TOLERATED[1]:
                continue
            truth[6][
                (np.abs(along) < length / 2 + 1) & (np.abs(down) < height * 0.42 + 1) & (truth[0] == 0)
            ] = 0
            core = (np.abs(along) < max(length / 2 - height * 0.1, 2.4)) & (
                np.abs(down) < max(height * 0.27, 2.4)
            )
            if HEIGHTS[0] < height < HEIGHTS[1] and core.any():
                ends = [np.minimum((length / 2 + sign * along[core]) / height, 2) for sign in (1, -1)]
                # A lone small digit counts nearly as much as a long large number.
                weight = np.clip(4 / core.sum() ** 0.4, 0.7, 3)
                values = (1, -down[core] / height, math.log(height / USUAL_HEIGHT), angle, *ends, weight)
                for plane, value in zip(truth, values, strict=True):
                    plane[core] = value


def _frame_of(marks: list[Mark], warp: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float, float]:
    """Return each cell's place along and below the middle of a number, and its length, height and angle."""
    tallest = max(marks, key=lambda mark: mark.height)
    (x0, x1), (y0, y1) = warp @ np.array([[marks[0].left, marks[-1].right], [tallest.middle] * 2, [1, 1]])
    cos, sin = warp[:, 0] / math.hypot(*warp[:, 0])
    x, y = _X - np.float32((x0 + x1) / 2), _Y - np.float32((y0 + y1) / 2)
    height = tallest.height * (warp[1, 1] * cos - warp[0, 1] * sin)
    return x * cos + y * sin, y * cos - x * sin, math.hypot(x1 - x0, y1 - y0), height, math.atan2(-sin, cos)
