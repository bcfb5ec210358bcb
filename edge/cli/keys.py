"""`keys`: makes a CURVE key pair."""

import argparse
from pathlib import Path

from edge.stream.keys import make_keys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="+", type=Path, metavar="NAME", help="writes NAME.key and NAME.key_secret"
    )


def run(args: argparse.Namespace) -> int:
    for name in args.names:
        public, secret = make_keys(name)
        print(f"{public}: give this to the other side\n{secret}: keep this to yourself")
    return 0
