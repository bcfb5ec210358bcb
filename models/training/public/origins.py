"""The project's own labels of public pictures, and the clones that hold those pictures."""

import json
from pathlib import Path

import cv2
import numpy as np

LABELS = Path(__file__).parent.parent / "labels"


def read_labels(path: Path) -> list[dict]:
    return [json.loads(row) for row in path.read_text(encoding="utf-8").splitlines()]


def read_picture(clones: Path, origin: dict[str, str]) -> np.ndarray:
    """Return the picture that a label's `origin` names, from the folder `clones/owner+name`."""
    path = clones / origin["repo"].replace("/", "+") / origin["path"]
    pixels = cv2.imread(path) if path.is_file() else None
    if pixels is None:
        raise FileNotFoundError(f"no picture at {path}: check out {origin['repo']} at {origin['commit']}")
    return pixels
