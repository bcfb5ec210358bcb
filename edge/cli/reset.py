"""`reset`: forget a last good value or replace it, without waiting for the field to put itself right."""

import argparse
from pathlib import Path

from edge.config import load_config
from edge.errors import InputError
from edge.fields.rules import needs_history
from edge.storage.resets import request_reset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fields", nargs="*", metavar="FIELD", help="default: every field")
    parser.add_argument("--config", type=Path, required=True, metavar="FILE", help="the service's file")
    parser.add_argument("--camera", metavar="NAME", help="default: every camera")
    parser.add_argument("--set", dest="value", metavar="VALUE", help="what the meter shows, such as 1234.5")
    parser.add_argument(
        "--total",
        action="store_true",
        help="also make a counter's running total what the meter shows; Home Assistant counts the difference",
    )


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config)
    assert config.service.state
    cameras = [config.camera_named(args.camera)] if args.camera else config.camera
    fields = [(camera.name, field) for camera in cameras for field in camera.fields]
    names = dict.fromkeys(field.name for _, field in fields)
    for name in args.fields:
        if name not in names:
            raise InputError(f"{args.config} has no field {name!r}; choose from {', '.join(names)}")
    chosen = [(camera, field) for camera, field in fields if field.name in args.fields or not args.fields]
    if args.value is not None:
        chosen = [(camera, field) for camera, field in chosen if needs_history(field)] or chosen[:1]
        if len(chosen) != 1:
            choice = ", ".join(f"{camera}/{field.name}" for camera, field in chosen) or "there is none"
            raise InputError(f"--set is for one field; name it, and its --camera if need be: {choice}")
    for camera, field in chosen:
        request_reset(config.service.state, camera, field, args.value, args.total)
        outcome = (
            f"the last good value is {args.value}"
            if args.value
            else "the next readings are taken as they are"
        )
        print(f"{camera}/{field.name}: {outcome}")
    return 0
