"""The interface of the glyph classifiers, and where their models come from."""

import math
from collections.abc import Iterable
from importlib.resources import files
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from edge.kernels import kernel
from edge.results import Range

KIND, VERSION = "digits", 1  # of model files; a new normalisation or description needs a new version
UPRIGHT = (0.0, 0.0)
REFUSE_BELOW = 0.5  # under this the answer is more likely wrong than right


class Verdict(NamedTuple):
    """What a classifier makes of one glyph."""

    digit: int  # the best of the ten, even when refused
    confidence: float
    scores: tuple[float, ...]  # for 0 to 9; higher is better
    angle: float = 0.0
    template: str | None = None  # the nearest one, where the classifier has templates

    @property
    def refused(self) -> bool:
        return self.confidence < REFUSE_BELOW


class Classifier(Protocol):
    def classify(self, glyphs: np.ndarray, angles: Range = UPRIGHT) -> list[Verdict]:
        """Judge float32 (n, 28, 28) glyphs. Only `edge` searches `angles`; the others want them upright."""


def shipped(name: str) -> Path:
    return Path(str(files("edge.models") / name))


def verdicts(
    scores: np.ndarray, sharpness: float, templates: Iterable[str], angles: Iterable[float] = repeat(0.0)
) -> list[Verdict]:
    """Return verdicts for (n, 11) scores, in whose last column "no digit" competes with the ten.

    Confidence is the winner's share in a softmax of that `sharpness`.
    """
    return [
        Verdict(ten.index(max(ten)), confidence, tuple(ten), angle, template)
        for (*ten, confidence), template, angle in zip(
            _with_confidence(scores, sharpness).tolist(), templates, angles, strict=False
        )
    ]


@kernel
def _with_confidence(scores: np.ndarray, sharpness: float) -> np.ndarray:
    rows = scores.astype(np.float64)
    for row in rows:
        best, total = row[:10].max(), 0.0
        for score in row:
            total += math.exp(min(sharpness * (score - best), 50))
        row[10] = 1 / total
    return rows
