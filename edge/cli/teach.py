"""`teach`: chooses what is taught. Each kind has its own file, built like a command's."""

import argparse
from importlib import import_module

KINDS = {
    "shape": "a target known by its edges: a part, a logo, a bezel",
    "keypoints": "a textured target, which may be seen in perspective",
    "digits": "the digits of your own display, from pictures and their text",
    "meter": "a utility meter, from one photo and its value",
    "glyphs": "a digit classifier, from a folder of labelled digits",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar="KIND")
    for name, summary in KINDS.items():
        module = import_module(f"edge.cli.teach_{name}")
        kind = kinds.add_parser(name, help=summary, description=f"Teach {summary}.")
        module.add_arguments(kind)
        kind.set_defaults(teach=module.run)


def run(args: argparse.Namespace) -> int:
    return args.teach(args)
