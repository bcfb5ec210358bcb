"""Pack the Basic Handwritten Math Symbols Dataset: `python -m models.training.public.symbols CLONES OUT.npz`.

The file holds `images`, (n, 28, 28) light on dark and each filling its square, and their `labels`.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

SIGNS = {"dot": ".", "minus": "-", "plus": "+", "slash": "/"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    paths = sorted((arguments.clones / "wblachowski+bhmsds/symbols").iterdir())
    names = [path.name.partition("-")[0] for path in paths]
    images = 255 - np.array([cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in paths])
    np.savez_compressed(arguments.out, images=images, labels=[SIGNS.get(name, name) for name in names])


if __name__ == "__main__":
    main()
