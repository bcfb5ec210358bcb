"""`teach digits`: rotated edge templates of the user's own digits."""

import argparse
import logging
from pathlib import Path

from edge.cli.options import add_region
from edge.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pictures", nargs="+", type=Path, metavar="PICTURE")
    parser.add_argument("--text", nargs="+", action="extend", required=True, help="what each picture shows")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--add-to", type=Path, metavar="MODEL", help="keep the templates of this model too")
    add_region(parser, "where the number is, in every picture")


def run(args: argparse.Namespace) -> int:
    from camera.pictures import load_picture
    from edge.digits.glyphs.labelling import labelled_inks
    from edge.digits.glyphs.teaching import save_taught_digits

    if len(args.text) != len(args.pictures):
        raise InputError(f"{len(args.pictures)} pictures came with {len(args.text)} texts; give one for each")
    lessons = []
    for path, text in zip(args.pictures, args.text, strict=True):
        try:
            lessons += labelled_inks(load_picture(path), text, args.region)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    missing = save_taught_digits(lessons, args.output, args.add_to)
    logging.info("wrote %s from %d glyphs", args.output, len(lessons))
    if missing:
        logging.info("no picture shows %s; the shipped templates read those", ", ".join(map(str, missing)))
    return 0
