"""`teach glyphs`: pixel, edge and pca models from a folder of labelled digits."""

import argparse
import logging
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a folder with one sub-folder a digit, or of MNIST files"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--templates", type=int, default=50, metavar="N", help="for each digit (default 50)")


def run(args: argparse.Namespace) -> int:
    from camera.labelled import load_labelled
    from edge.digits.glyphs.teaching import teach_glyphs

    pictures, labels, failures = load_labelled(args.data, "train")
    for failure in failures:
        logging.error("%s", failure)
    teach_glyphs(pictures, labels, args.output, args.templates)
    logging.info("wrote %s from %d digits, for the methods pixel, edge and pca", args.output, len(labels))
    return 2 if failures else 0
