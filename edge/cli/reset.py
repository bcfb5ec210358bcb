"""`reset`: forget last good values, after a meter was swapped or a misread got past the rules."""

import argparse
from pathlib import Path

from edge.config import load_config
from edge.errors import InputError
from edge.pipeline.last_good import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fields", nargs="*", metavar="FIELD", help="default: every field")
    parser.add_argument("--config", type=Path, required=True, metavar="FILE", help="the service's file")
    parser.add_argument("--camera", metavar="NAME", help="default: every camera")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config)
    assert config.service.state
    cameras = [config.camera_named(args.camera)] if args.camera else config.camera
    fields = [(camera.name, field.name) for camera in cameras for field in camera.fields]
    names = dict.fromkeys(field for _, field in fields)
    for name in args.fields:
        if name not in names:
            raise InputError(f"{args.config} has no field {name!r}; choose from {', '.join(names)}")
    for camera, field in fields:
        if field in args.fields or not args.fields:
            Store(config.service.state, camera).request_reset(field)
            print(f"{camera}/{field}: the next steady reading will be taken as it is")
    return 0
