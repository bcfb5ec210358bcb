"""`cnn`: a small convolutional network, whose scores are calibrated probabilities."""

import threading

import cv2
import numpy as np

from edge.digits.glyphs.classifier import UPRIGHT, Verdict, shipped
from edge.results import Range

BATCH = 64  # bounds the memory of a long evaluation


class Network:
    def __init__(self) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.fromfile(shipped("glyphs-cnn.onnx"), np.uint8))
        self._turn = threading.Lock()  # a net holds its input between two calls

    def classify(self, glyphs: np.ndarray, angles: Range = UPRIGHT) -> list[Verdict]:
        found = []
        for start in range(0, len(glyphs), BATCH):
            batch = glyphs[start : start + BATCH]
            with self._turn:
                self._net.setInput(batch[:, None])
                chances = self._net.forward().tolist()
            for ten, has_ink in zip(chances, (batch.max(axis=(1, 2)) > 0).tolist(), strict=True):
                found.append(Verdict(ten.index(max(ten)), max(ten) * has_ink, tuple(ten)))
        return found
