"""The options that several commands share, and the parsers of their values."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from edge.digits.text import MethodName
from edge.errors import InputError
from edge.notation import parse_range, parse_region
from edge.settings import CameraSettings


def option_type[T](parse: Callable[[str], T]) -> Callable[[str], T]:
    """Make a parser fit for `type=`, where argparse would swap its message for a vague one."""

    def parse_option(text: str) -> T:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_option


range_option = option_type(parse_range)
region_option = option_type(parse_region)


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def positive_float(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return number


def period_option(text: str) -> float:
    if (seconds := time_option(text)) < 0.001:
        raise argparse.ArgumentTypeError(f"{text!r} is too short; give at least 0.001 seconds")
    return seconds


def time_option(text: str) -> float:
    if not re.fullmatch(r"(\d{1,9}:){0,2}(\d{1,12}\.?\d*|\.\d+)", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time; write seconds, M:SS or H:MM:SS")
    return sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def add_region(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--region", type=region_option, metavar="X,Y,W,H", help=help)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add what `read` and `serve` share. `with_reading_options` lays them over the file's settings."""
    parser.add_argument("--config", type=Path, metavar="FILE", help="a TOML configuration")
    parser.add_argument(
        "--method", choices=get_args(MethodName), metavar="M", help="%(choices)s (default: auto)"
    )
    parser.add_argument(
        "--angles", type=range_option, metavar="LOW:HIGH", help="the numbers' tilt (default: -45:45)"
    )
    parser.add_argument("--digits", type=Path, metavar="MODEL", help="a model made by `teach digits`")
    parser.add_argument("--explain", action="store_true", help="give all ten scores of each digit")


def with_reading_options(camera: CameraSettings, args: argparse.Namespace) -> CameraSettings:
    given = {"method": args.method, "angles": args.angles, "digits_model": args.digits}
    given = {key: item for key, item in given.items() if item is not None}
    fields = tuple(replace(field, **dict.fromkeys(given)) for field in camera.field)
    return replace(camera, **given, field=fields, explain=camera.explain or args.explain)
