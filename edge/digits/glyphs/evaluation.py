"""Measures a classifier on labelled digits."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.digits.glyphs.classifier import UPRIGHT, Classifier, Verdict
from edge.digits.glyphs.isolate import glyph_of
from edge.results import Range

BATCH = 256
SHEET_COLUMNS, SHEET_CELL, SHEET_LIMIT = 20, 56, 400


@dataclass(frozen=True)
class Evaluation:
    labels: np.ndarray
    verdicts: list[Verdict]
    ms: float  # for each digit, from its picture to its verdict

    @property
    def answers(self) -> np.ndarray:
        """The best digit for every picture, refused or not."""
        return np.array([verdict.digit for verdict in self.verdicts])

    @property
    def accuracy(self) -> float:
        return float((self.answers == self.labels).mean())

    @property
    def confusion(self) -> np.ndarray:
        """A row for each true digit, and a column for each answer."""
        return np.bincount(self.labels * 10 + self.answers, minlength=100).reshape(10, 10)

    @property
    def refused(self) -> np.ndarray:
        return np.array([verdict.refused for verdict in self.verdicts])

    def sheet_of_mistakes(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """Return a BGR picture of the most confident mistakes, each labelled truth>answer."""
        wrong = np.flatnonzero(self.answers != self.labels).tolist()
        wrong = sorted(wrong, key=lambda place: -self.verdicts[place].confidence)[:SHEET_LIMIT]
        height, width = SHEET_CELL + 22, SHEET_CELL + 4
        rows = max(-(-len(wrong) // SHEET_COLUMNS), 1)
        sheet = np.full((rows * height, SHEET_COLUMNS * width, 3), 255, np.uint8)
        for cell, place in enumerate(wrong):
            top, left = cell // SHEET_COLUMNS * height + 2, cell % SHEET_COLUMNS * width + 2
            zoom = SHEET_CELL / max(pictures[place].shape[:2])
            size = [max(round(side * zoom), 1) for side in pictures[place].shape[1::-1]]
            sheet[top : top + size[1], left : left + size[0]] = np.atleast_3d(
                cv2.resize(pictures[place], size)
            )
            caption = f"{self.labels[place]}>{self.verdicts[place].digit}"
            cv2.putText(
                sheet, caption, (left + 12, top + SHEET_CELL + 14), (0, 0, 190), cv2.FontFace("sans"), 14
            )
        return sheet


def evaluate(
    classifier: Classifier,
    pictures: Sequence[np.ndarray],
    labels: np.ndarray,
    angles: Range = UPRIGHT,
    progress: Callable[[int], object] = lambda count: None,
) -> Evaluation:
    def judge(batch: Sequence[np.ndarray]) -> list[Verdict]:
        return classifier.classify(np.array([glyph_of(picture) for picture in batch]), angles)

    judge(pictures[:1])  # loads the kernels
    verdicts, start = [], time.perf_counter()
    for first in range(0, len(pictures), BATCH):
        batch = pictures[first : first + BATCH]
        verdicts += judge(batch)
        progress(len(batch))
    return Evaluation(labels, verdicts, (time.perf_counter() - start) * 1000 / len(pictures))
