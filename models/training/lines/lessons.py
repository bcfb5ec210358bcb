"""Batches and losses. A sample costs nearly as much to draw as to learn from, so hard ones come back."""

import math
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge.digits.lines.alphabet import ALPHABET, BLANK, LETTERS
from edge.digits.lines.inputs import DIGIT_HEIGHT, SPACER, STEP, STRIP_HEIGHT, reader_input
from models.training.lines import networks
from models.training.lines.dice import Dice
from models.training.lines.scenes import CELLS, Scene, scenes
from models.training.lines.stock import Stock
from models.training.lines.strips import PLAIN, Strip, strips

Sample = TypeVar("Sample")


class Deck(Generic[Sample]):
    """Deals fresh samples, mixed with those put back long enough ago to have been forgotten."""

    RESTING = 12_000

    def __init__(self, dice: Dice, fresh: Iterator[Sample]) -> None:
        self._dice, self._fresh = dice, fresh
        self._back: list[tuple[Sample, int]] = []

    def deal(self) -> tuple[Sample, int]:
        """Return a sample, and how often it has been dealt before."""
        if len(self._back) < self.RESTING:
            return next(self._fresh), 0
        index = self._dice.randrange(len(self._back))
        self._back[index], self._back[-1] = self._back[-1], self._back[index]
        return self._back.pop()

    def put_back(self, sample: Sample, dealt: int) -> None:
        self._back.append((sample, dealt + 1))


def _run(network: nn.Module, blocks: np.ndarray) -> torch.Tensor:
    return network(torch.from_numpy(blocks).contiguous(memory_format=torch.channels_last)).float()


class FinderLesson:
    SCENES = 20
    network = staticmethod(networks.finder)
    example = (1, 16, 33, 33)

    def __init__(self, dice: Dice, stock: Stock) -> None:
        self._deck: Deck[Scene] = Deck(dice, scenes(dice, stock))

    def loss(self, network: nn.Module) -> dict[str, torch.Tensor]:
        blocks = np.zeros((self.SCENES, 16, CELLS + 1, CELLS + 1), np.float32)
        truths = []
        for canvas in blocks:
            scene, dealt = self._deck.deal()
            canvas[:, 1:, 1:] = scene.blocks
            canvas *= (-1) ** dealt  # light for dark
            truths.append(scene.truth)
            if dealt < 5:
                self._deck.put_back(scene, dealt)
        truth = torch.from_numpy(np.stack(truths)).float()
        output = functional.pixel_shuffle(_run(network, blocks), 2)
        on, weight = truth[:, 0], truth[:, 6]
        usual = self.SCENES * 40  # weighted cells on numbers
        score = functional.binary_cross_entropy_with_logits(output[:, 0], on, weight, reduction="sum") / usual
        errors = functional.smooth_l1_loss(output[:, 1:], truth[:, 1:6], reduction="none", beta=0.05)
        errors = errors * torch.tensor([2, 2, 2, 0.6, 0.6]).view(5, 1, 1)
        return {"score": score, "box": (errors.sum(1) * on * weight).sum() / usual}


class ReaderLesson:
    """Strips lie side by side in rows, as in use, so that no work goes on padding."""

    ROWS, WIDTH = 6, 768
    network = staticmethod(networks.reader)
    example = (1, 8, 16, 64)

    def __init__(self, dice: Dice, stock: Stock) -> None:
        self._dice, self._stock = dice, stock
        self._deck: Deck[Strip] = Deck(dice, strips(dice, stock))
        self._waiting: list[tuple[Strip, int]] = []

    def ease(self) -> None:
        """Go on with plain strips, which is what most real ones are."""
        self._deck = Deck(self._dice, strips(self._dice, self._stock, PLAIN))

    def loss(self, network: nn.Module) -> dict[str, torch.Tensor]:
        blocks = np.zeros((self.ROWS, 8, STRIP_HEIGHT // 2, self.WIDTH // 2), np.float32)
        steps = np.full((self.ROWS, self.WIDTH // STEP), BLANK)
        geometry = np.zeros((self.ROWS, 3, self.WIDTH // STEP // 2), np.float32)
        placed = list(self._arrange())
        for strip, dealt, row, x in placed:
            shift = self._dice.choice([-1, 1]) if dealt else 0
            cells = reader_input(strip.picture[np.clip(np.arange(STRIP_HEIGHT) - shift, 0, STRIP_HEIGHT - 1)])
            if self._dice.chance(0.06):  # glare and bezels can fool the choice of sign
                cells[:4] *= -1
            blocks[row, :, :, x // 2 : x // 2 + cells.shape[2]] = cells
            for mark in strip.marks:
                centre = (x + (mark.left + mark.right) / 2) / STEP
                reach = (mark.right - mark.left) / 2 / STEP * (mark.label == LETTERS)
                # The steps beside a mark's centre may say either it or nothing.
                near = steps[row, max(round(centre - reach - 1.5), 0) : round(centre + reach + 1.5)]
                near[near == BLANK] = -1
                steps[row, int(centre - reach * 0.9) : int(centre + reach * 0.9) + 1] = ALPHABET.index(
                    mark.label
                )
                if mark.label.isdigit():
                    middle = (mark.middle + shift - STRIP_HEIGHT / 2) / DIGIT_HEIGHT
                    start = max(int(centre / 2) - 1, 0)
                    geometry[row, :, start : start + 3] = [
                        [middle],
                        [math.log(mark.height / DIGIT_HEIGHT)],
                        [1],
                    ]
        output = _run(network, blocks)[:, :, 0]
        classes = output[:, :-2].permute(0, 2, 1).reshape(self.ROWS, -1, BLANK + 1).log_softmax(2)
        # Under CTC a word of any length is one mark, best given as a faint hint at every step. So inside
        # words CTC is told the answer, and the loss on places alone teaches them.
        letter = ALPHABET.index(LETTERS)
        certain = torch.full((BLANK + 1,), -30.0).index_fill(0, torch.tensor(letter), 0)
        aligned = torch.where(torch.from_numpy(steps == letter)[..., None], certain, classes)
        spans = [
            aligned[row, x // STEP : (x + strip.picture.shape[1]) // STEP] for strip, _, row, x in placed
        ]
        labels = [[ALPHABET.index(mark.label) for mark in strip.marks] for strip, *_ in placed]
        each = functional.ctc_loss(
            nn.utils.rnn.pad_sequence(spans),
            torch.tensor([label for line in labels for label in line], dtype=torch.long),
            [len(span) for span in spans],
            [len(line) for line in labels],
            blank=BLANK,
            reduction="none",
            zero_infinity=True,
        )
        for (strip, dealt, *_), loss in zip(placed, each.tolist(), strict=True):
            if dealt < 2 and (0.15 if strip.marks else 0.03) < loss < 10:
                self._deck.put_back(strip, dealt)
        # CTC alone would leave the digits anywhere along the line, and takes long to get started.
        places = functional.nll_loss(
            classes.flatten(0, 1), torch.from_numpy(steps).flatten(), ignore_index=-1, reduction="sum"
        )
        sizes = torch.from_numpy(geometry)
        boxes = ((output[:, -2:] - sizes[:, :2]).abs() * sizes[:, 2:]).sum()
        return {"ctc": each.mean(), "places": places * 0.12 / len(placed), "box": boxes * 0.15 / len(placed)}

    def _arrange(self) -> Iterator[tuple[Strip, int, int, int]]:
        """Yield strips with how often each was dealt, its row and its x, filling the rows tightly."""
        for row in range(self.ROWS):
            x = 0
            while True:
                self._waiting += [self._deck.deal() for _ in range(12 - len(self._waiting))]
                fits = [
                    index
                    for index, (strip, _) in enumerate(self._waiting)
                    if x + strip.picture.shape[1] <= self.WIDTH
                ]
                if not fits:
                    break
                strip, dealt = self._waiting.pop(fits[0])
                yield strip, dealt, row, x
                x += strip.picture.shape[1] + SPACER
