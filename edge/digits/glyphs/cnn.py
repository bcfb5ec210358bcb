"""`cnn`: a small convolutional network, whose scores are calibrated probabilities."""

import numpy as np

from edge.digits.glyphs.classifier import UPRIGHT, Verdict
from edge.digits.network import Network
from edge.results import Range

BATCH = 64  # bounds the memory of a long evaluation


class GlyphNetwork:
    def __init__(self) -> None:
        self._network = Network("glyphs-cnn")

    def classify(self, glyphs: np.ndarray, angles: Range = UPRIGHT) -> list[Verdict]:
        found = []
        for start in range(0, len(glyphs), BATCH):
            batch = glyphs[start : start + BATCH]
            chances = self._network(batch[:, None]).tolist()
            for ten, has_ink in zip(chances, (batch.max(axis=(1, 2)) > 0).tolist(), strict=True):
                found.append(Verdict(ten.index(max(ten)), max(ten) * has_ink, tuple(ten)))
        return found
