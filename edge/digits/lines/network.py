"""Runs a shipped network."""

from importlib.resources import files

import cv2
import numpy as np


class Network:
    def __init__(self, name: str) -> None:
        self._net = cv2.dnn.readNetFromONNX(
            np.frombuffer(files("edge.models").joinpath(f"{name}.onnx").read_bytes(), np.uint8)
        )

    def __call__(self, blocks: np.ndarray) -> np.ndarray:
        """Return the (channels, rows, columns) output for one such input."""
        self._net.setInput(blocks[None])
        return self._net.forward()[0]
