"""Real pictures with their lines labelled."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.digits.lines.alphabet import ALPHABET
from edge.digits.view import ICON
from edge.geometry import Box
from models.training import sources
from models.training.lines.counters import label_of
from models.training.lines.dice import Dice

WHEEL_ROWS, WHEEL_DIGIT = 48, 0.64  # a wheel's picture in px, and the share of it that its digit fills
WHEELS_SHARE = 0.3  # of the real pictures
SHARES = {
    "receipts": 0.8,
    "church-books": 0.4,
}  # against other sets of their size: receipts and old ink are not the job


class PhotoLine(NamedTuple):
    box: Box
    text: str
    caseless: bool = False
    points_unknown: bool = False


@dataclass
class Photo:
    picture: np.ndarray
    lines: list[PhotoLine]
    complete: bool  # no other text is in it


class Album:
    """Deals photos so that a small set or a rare device is not drowned by a large one."""

    def __init__(self, data: Path) -> None:
        self._rows: list[tuple[Path, dict]] = []
        weights = []
        for index in sorted((data / "lines").glob("*/lines.jsonl")):
            rows = [row for row in map(json.loads, index.read_text().splitlines()) if row["lines"]]
            counts = Counter(row["device"] for row in rows)
            shares = np.array([counts[row["device"]] ** -0.5 for row in rows])
            size = min(len(rows), 1500) ** 0.5 * SHARES.get(index.parent.name, 1)
            weights += (shares / shares.sum() * size).tolist()
            self._rows += [(index.parent, row) for row in rows]
        self._cumulative = np.cumsum(weights).tolist()
        self._meters = [
            [
                (
                    cv2.resize(
                        cell,
                        (WHEEL_ROWS * cell.shape[1] // len(cell), WHEEL_ROWS),
                        interpolation=cv2.INTER_AREA,
                    ),
                    turn,
                )
                for cell, turn in cells
            ]
            for cells in sources.wheel_cells(data)
        ]

    def deal(self, dice: Dice) -> Photo:
        if not self._rows or dice.chance(WHEELS_SHARE):
            return self._counter(dice)
        folder, row = dice.choices(self._rows, cum_weights=self._cumulative)[0]
        lines = [
            PhotoLine(
                Box.of(line["quad"]),
                "".join(one if one in ALPHABET else ICON for one in line["text"].replace("\u00d7", "x")),
                line.get("caseless", False),
                line.get("points_unknown", False),
            )
            for line in row["lines"]
        ]
        return Photo(cv2.imread(str(folder / row["image"])), lines, row["complete"])

    def _counter(self, dice: Dice) -> Photo:
        """Set wheels of one meter side by side. Most stand still, as in a real counter."""
        cells = dice.choices(self._meters, [len(cells) ** 0.4 for cells in self._meters])[0]
        count = dice.randint(4, 8)
        chosen = [
            min(
                dice.choices(cells, k=1 if place >= count - 2 else 4),
                key=lambda cell: abs(round(cell[1]) - cell[1]),
            )
            for place in range(count)
        ]
        gap, own = dice.choice([0, 2, 4, 8, 12, 20]), np.median(chosen[0][0], axis=(0, 1))
        shade = dice.choice([own, own * dice.uniform(0.5, 1.2), np.full(3, dice.uniform(10, 240))]).tolist()
        parts = [
            cv2.copyMakeBorder(cell, 0, 0, gap, 0, cv2.BORDER_CONSTANT, value=shade) for cell, _ in chosen
        ]
        row, rim = np.hstack(parts)[:, gap:], dice.randint(0, 8)
        picture = cv2.copyMakeBorder(row, *[rim] * 4, cv2.BORDER_CONSTANT, value=shade)
        around = dice.choice([shade, [dice.uniform(10, 240)] * 3])
        picture = cv2.copyMakeBorder(picture, *[WHEEL_ROWS] * 4, cv2.BORDER_CONSTANT, value=around)
        box = Box(picture.shape[1] / 2, picture.shape[0] / 2, row.shape[1] - 8, WHEEL_ROWS * WHEEL_DIGIT)
        return Photo(picture, [PhotoLine(box, "".join(label_of(dice, turn) for _, turn in chosen))], True)
