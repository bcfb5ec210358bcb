"""`teach keypoints`: precomputes the model of a textured target."""

import argparse
from functools import partial

from edge.cli.teach_target import add_target_arguments, teach_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_arguments(parser)
    parser.add_argument(
        "--detector", choices=("sift", "orb", "surf"), default="sift", help="default: %(default)s"
    )


def run(args: argparse.Namespace) -> int:
    from edge.matching.keypoints.model import KeypointModel

    return teach_target(args, partial(KeypointModel.from_picture, detector=args.detector), "keypoints")
