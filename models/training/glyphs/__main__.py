"""Rebuilds the glyph models: `python -m models.training.glyphs DATA [edge pixel pca cnn]`."""

import argparse
import logging
from pathlib import Path

import cv2
import torch

from edge.digits.glyphs.classifier import KIND, VERSION
from edge.digits.glyphs.pca import build_pca_model
from edge.digits.glyphs.pixel_templates import build_pixel_model
from edge.modelfile import save_model
from models.training.glyphs import bank, network, samples

MODELS = Path("models")
# The builder, and how many templates each digit gets from MNIST, Swiss hands, print and segments.
CLUSTERED = {"pixel": (build_pixel_model, (64, 12, 6, 6)), "pca": (build_pca_model, (400, 60, 25, 25))}


def build_clustered(name: str, data: Path) -> None:
    builder, counts = CLUSTERED[name]
    groups = (
        samples.mnist(data)[0],
        samples.swiss(data)[0],
        samples.printed(7000, 1),
        samples.segmented(7000, 2),
    )
    arrays = builder(
        [(group.glyphs(), group.labels, count) for group, count in zip(groups, counts, strict=True)]
    )
    save_model(MODELS / f"glyphs-{name}.npz", KIND, VERSION, arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with mnist/ and glyphs-swiss.npz")
    parser.add_argument("names", nargs="*", default=["edge", "pixel", "pca", "cnn"])
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast on a CPU with AVX-512 BF16")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    cv2.setNumThreads(1)
    torch.set_num_threads(1)  # sums then run in one order, so a seed gives one model
    for name in args.names:
        if name == "edge":
            bank.build(args.data, MODELS / "glyphs-edge.npz")
        elif name == "cnn":
            Path("build").mkdir(exist_ok=True)
            network.build(args.data, MODELS / "glyphs-cnn.onnx", Path("build/glyphs-cnn.pt"), args.bfloat16)
        else:
            build_clustered(name, args.data)


if __name__ == "__main__":
    main()
