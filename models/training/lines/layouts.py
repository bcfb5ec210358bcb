"""How often each kind of thing with numbers on it is drawn."""

import cv2
import numpy as np

from edge.digits.view import HIDDEN
from models.training.lines import counters, displays, pages
from models.training.lines.card import COVER, INK, Card
from models.training.lines.dice import Dice
from models.training.lines.stock import Stock

SHARES = {
    displays.display: 36,
    pages.handwriting: 28,
    pages.printed: 17,
    pages.plate: 4,
    pages.screen: 6,
    pages.lamps: 2.5,
    pages.grid: 2.5,
    pages.lettering: 2,
    pages.scattered: 4,
    counters.wheels: 7,
}


def make_card(dice: Dice, stock: Stock) -> Card:
    card = dice.choices(list(SHARES), list(SHARES.values()))[0](dice, stock)
    if dice.chance(0.035):
        _cover_a_digit(dice, card)
    return card.finish()


def _cover_a_digit(dice: Dice, card: Card) -> None:
    """Put a finger, a blot or glare over a digit, so that the reader learns to say that one is missing."""
    if len(card.words[0]) < 3:
        return
    mark = dice.choice(card.words[0])
    if mark.label.isdecimal():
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
        mark.label = HIDDEN
