"""The interface of the glyph classifiers, and where their models come from."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Protocol

import numpy as np

from edge.results import Range

KIND, VERSION = "digits", 1  # of model files; a new normalisation or description needs a new version
UPRIGHT = (0.0, 0.0)
REFUSE_BELOW = 0.5  # under this the answer is more likely wrong than right


@dataclass(frozen=True)
class Verdict:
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
    scores: np.ndarray, refusal: np.ndarray | float, sharpness: float, **columns: list
) -> list[Verdict]:
    """Return verdicts for (n, 10) scores, in which "no digit" competes with a score of `refusal`.

    Confidence is the winner's share in a softmax of that `sharpness`. `columns` fill the other fields.
    """
    best = scores.max(axis=1)
    rivals = np.exp(sharpness * (scores - best[:, None])).sum(axis=1)
    confidence = 1 / (rivals + np.exp(np.minimum(sharpness * (refusal - best), 50)))
    rows = zip(scores.argmax(axis=1).tolist(), confidence.tolist(), scores.tolist(), strict=True)
    return [
        Verdict(digit, sure, tuple(ten), **{name: column[place] for name, column in columns.items()})
        for place, (digit, sure, ten) in enumerate(rows)
    ]
