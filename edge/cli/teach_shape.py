"""`teach shape`: precomputes the model of a target that is known by its edges."""

import argparse

from edge.cli.teach_target import add_target_arguments, teach_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from edge.matching.shapes.model import ShapeModel

    return teach_target(args, ShapeModel.from_picture, "edges")
