"""Batches and losses. A sample costs more to draw than to learn from, so each comes back, hard ones most."""

import math
import string
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge.digits.lines.alphabet import ALPHABET, BLANK, GAP, LETTERINGS, PUNCTUATION
from edge.digits.lines.inputs import CELL, DIGIT_HEIGHT, SPACER, STEP, STRIP_HEIGHT, reader_input
from models.training.lines import networks
from models.training.lines.cells import CELLS, EITHER, WEIGHT, quarter_turned
from models.training.lines.dice import Dice
from models.training.lines.legibility import PLAIN
from models.training.lines.photos import Album
from models.training.lines.scenes import scene_blocks, scenes
from models.training.lines.stock import Stock
from models.training.lines.strips import Strip, strips

CLASSES = BLANK + 1
CLASS_OF = {label: index for index, label in enumerate(ALPHABET)}
SMALL, CAPITAL = (
    [CLASS_OF[one] for one in case] for case in (string.ascii_lowercase, string.ascii_uppercase)
)
MARKS = [CLASS_OF[one] for one in ".,"]


class Deck[Sample]:
    """Deals fresh samples, mixed with those put back long enough ago to have been forgotten."""

    def __init__(self, dice: Dice, fresh: Iterator[Sample], resting: int) -> None:
        self._dice, self._fresh, self._resting = dice, fresh, resting
        self._back: list[tuple[Sample, int]] = []

    def deal(self) -> tuple[Sample, int]:
        """Return a sample, and how often it has been dealt before."""
        if self._dice.random() >= len(self._back) / self._resting:
            return next(self._fresh), 0
        index = self._dice.randrange(len(self._back))
        self._back[index], self._back[-1] = self._back[-1], self._back[index]
        return self._back.pop()

    def put_back(self, sample: Sample, dealt: int) -> None:
        self._back.append((sample, dealt + 1))


def _run(network: nn.Module, blocks: np.ndarray) -> torch.Tensor:
    return network(torch.from_numpy(blocks).contiguous(memory_format=torch.channels_last)).float()


class FinderLesson:
    SCENES, REPEATS = 24, 7
    TURNED = 0.22  # of the whole scenes are on their side or their head
    network = staticmethod(networks.finder)
    example = (1, 16, 33, 33)

    def __init__(self, dice: Dice, stock: Stock, album: Album) -> None:
        self._dice, self._deck = dice, Deck(dice, scenes(dice, stock, album), 10_000)

    def loss(self, network: nn.Module) -> dict[str, torch.Tensor]:
        inputs, truths = [], []
        for _ in range(self.SCENES):
            scene, dealt = self._deck.deal()
            is_whole = scene.pictures[0].size == (CELLS * CELL) ** 2
            quarters = self._dice.randint(1, 3) * (is_whole and self._dice.chance(self.TURNED))
            inputs.append(scene_blocks(scene, quarters) * (-1) ** dealt)  # light for dark
            truths.append(scene.truth)
            for _ in range(quarters):
                truths[-1] = quarter_turned(truths[-1])
            if dealt < self.REPEATS:
                self._deck.put_back(scene, dealt)
        truth = torch.from_numpy(np.stack(truths)).float()
        output = functional.pixel_shuffle(_run(network, np.stack(inputs)), 2)
        usual = self.SCENES * 40  # weighted cells on words
        text = functional.binary_cross_entropy_with_logits(
            output[:, 0], truth[:, 0], truth[:, WEIGHT] * (truth[:, 0] != EITHER), reduction="sum"
        )
        on = truth[:, 0] > 0
        said, true = output.movedim(1, -1)[on], truth.movedim(1, -1)[on]
        digit = functional.binary_cross_entropy_with_logits(
            said[:, 1], true[:, 1], true[:, 0] ** 2, reduction="sum"
        )
        errors = functional.smooth_l1_loss(said[:, 2:7], true[:, 2:7], reduction="none", beta=0.05)
        box = (errors * torch.tensor([1.5, 1.5, 2, 0.7, 0.7])).sum(1) @ true[:, WEIGHT]
        way_up = (said[:, 7:] - true[:, 7:9]).square().sum(1) @ true[:, WEIGHT]
        return {
            "text": text / usual,
            "digit": 0.4 * digit / usual,
            "box": box / usual,
            "up": 0.15 * way_up / usual,
        }


class ReaderLesson:
    """Strips lie side by side in rows, as in use, so that no work goes on padding."""

    ROWS, WIDTH = 12, 768
    network = staticmethod(networks.reader)
    example = (1, 8, 16, 64)

    def __init__(self, dice: Dice, stock: Stock, album: Album) -> None:
        self._dice, self._sources = dice, (stock, album)
        self._deck = Deck(dice, strips(dice, stock, album), 50_000)
        self._waiting: list[tuple[Strip, int]] = []
        self._repeats = 5

    def ease(self) -> None:
        """Go on with plain strips, as most real ones are, and with few repeats, which skew the odds."""
        self._deck, self._repeats = Deck(self._dice, strips(self._dice, *self._sources, PLAIN), 20_000), 1

    def loss(self, network: nn.Module) -> dict[str, torch.Tensor]:
        blocks = np.zeros((self.ROWS, 8, STRIP_HEIGHT // 2, self.WIDTH // 2), np.float32)
        steps = np.full((self.ROWS, self.WIDTH // STEP), BLANK)
        columns = np.zeros((self.ROWS, self.WIDTH // STEP // 2, 3 + len(LETTERINGS)), np.float32)
        placed = list(self._arrange())
        for strip, dealt, row, x in placed:
            across, down = (self._dice.randint(-1, 1) * bool(dealt) for _ in range(2))
            cells = reader_input(_shifted(strip.picture, across, down))
            if self._dice.chance(0.06):  # glare and bezels can fool the choice of sign
                cells[:4] *= -1
            blocks[row, :, :, x // 2 : x // 2 + cells.shape[2]] = cells
            _place(strip, x + across, down, steps[row], columns[row])
        output = _run(network, blocks)[:, :, 0].permute(0, 2, 1)
        classes = output[..., : 2 * CLASSES].reshape(self.ROWS, -1, CLASSES).log_softmax(2)
        each = _spelling_losses(classes, placed)
        for (strip, dealt, *_), loss in zip(placed, each.tolist(), strict=True):
            is_easy = loss < (0.03 if dealt < 2 else 0.15) * (1 if strip.text else 0.2)
            if dealt < self._repeats and (not is_easy or self._dice.chance(0.4)) and loss < 14:
                self._deck.put_back(strip, dealt)
        # CTC alone would leave the digits anywhere along the line, and takes long to get started.
        places = functional.nll_loss(
            classes.flatten(0, 1), torch.from_numpy(steps).flatten(), ignore_index=-1, reduction="sum"
        )
        known = torch.from_numpy(columns[..., 0] > 0)
        said, true = output[..., 2 * CLASSES :][known], torch.from_numpy(columns)[known]
        boxes = (said[:, :2] - true[:, 1:3]).abs().sum()
        lettering = functional.binary_cross_entropy_with_logits(said[:, 2:], true[:, 3:], reduction="sum")
        # Numbers are the job, and a misspelt word costs little.
        weights = torch.tensor([1 if not strip.text.isalpha() else 0.4 for strip, *_ in placed])
        return {
            "ctc": (each * weights).mean(),
            "places": places * 0.12 / len(placed),
            "box": boxes * 0.15 / len(placed),
            "lettering": lettering * 0.01 / len(placed),
        }

    def _arrange(self) -> Iterator[tuple[Strip, int, int, int]]:
        """Yield strips with how often each was dealt, its row and its x, filling the rows tightly."""
        for row in range(self.ROWS):
            x = 0
            while True:
                self._waiting += [self._deck.deal() for _ in range(12 - len(self._waiting))]
                widths = (strip.picture.shape[1] for strip, _ in self._waiting)
                fit = next((index for index, width in enumerate(widths) if x + width <= self.WIDTH), None)
                if fit is None:
                    break
                strip, dealt = self._waiting.pop(fit)
                yield strip, dealt, row, x
                x += strip.picture.shape[1] + SPACER


def _shifted(picture: np.ndarray, across: int, down: int) -> np.ndarray:
    height, width = picture.shape[:2]
    padded = cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    return np.ascontiguousarray(padded[1 - down : 1 - down + height, 1 - across : 1 - across + width])


def _place(strip: Strip, x: int, down: int, steps: np.ndarray, columns: np.ndarray) -> None:
    """Write a strip's marks into its row's steps, and their sizes and lettering into its columns."""
    if strip.line:
        steps[max(x, 0) // STEP : (x + strip.picture.shape[1]) // STEP] = -1
    for mark in strip.marks:
        centre = min(max((x + (mark.left + mark.right) / 2) / STEP, 0), len(steps) - 1)
        # The steps beside a mark's centre may say either it or nothing.
        near = steps[max(round(centre - 1.5), 0) : round(centre + 1.5)]
        near[near == BLANK] = -1
        steps[int(centre)] = CLASS_OF[mark.label]
        if mark.label not in PUNCTUATION + GAP:
            middle = (mark.middle + down - STRIP_HEIGHT / 2) / DIGIT_HEIGHT
            lettering = (mark.lettering == one for one in LETTERINGS)
            start = max(int(centre / 2 - 0.5), 0)
            columns[start : start + 2] = 1, middle, math.log(mark.height / DIGIT_HEIGHT), *lettering


def _spelling_losses(classes: torch.Tensor, placed: list[tuple[Strip, int, int, int]]) -> torch.Tensor:
    """Return each strip's CTC loss. What its label does not vouch for is counted as one class."""
    flat = classes.flatten(0, 1)
    starts = [(row * classes.shape[1] + (x + strip.known[0]) // STEP) for strip, _, row, x in placed]
    lengths = [(min(strip.known[1], strip.picture.shape[1]) - strip.known[0]) // STEP for strip, *_ in placed]
    spans = flat[(torch.arange(max(lengths))[:, None] + torch.tensor(starts)).clamp(max=len(flat) - 1)]
    lines = [strip.line for strip, *_ in placed]
    for flag, kept, merged in (
        ("caseless", CAPITAL, [SMALL]),
        ("points_unknown", [BLANK], [MARKS[:1], MARKS[1:]]),
    ):
        chosen = torch.tensor([index for index, line in enumerate(lines) if line and getattr(line, flag)])
        if len(chosen):
            part = spans[:, chosen]
            part[..., kept] = torch.stack([part[..., one] for one in (kept, *merged)]).logsumexp(0)
            for one in merged:
                part[..., one] = -30
            spans = spans.index_copy(1, chosen, part)
    texts = [strip.text.upper() if strip.line and strip.line.caseless else strip.text for strip, *_ in placed]
    labels = torch.tensor([CLASS_OF[label] for text in texts for label in text], dtype=torch.long)
    return functional.ctc_loss(
        spans.log_softmax(2), labels, lengths, list(map(len, texts)), BLANK, "none", zero_infinity=True
    )
