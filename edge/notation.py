"""Ranges and regions as people type them, on the command line or in the configuration."""

import math

from edge.errors import InputError
from edge.results import Range, Region


def parse_range(text: str) -> Range:
    """Parse LOW:HIGH, or one number that stands for both."""
    first, colon, second = text.partition(":")
    try:
        low, high = float(first), float(second if colon else first)
    except ValueError:
        low = high = math.nan
    if not -math.inf < low <= high < math.inf:
        raise InputError(f"{text!r} is not a range; write LOW:HIGH with the lower number first")
    return low, high


def parse_region(text: str) -> Region:
    """Parse X,Y,W,H."""
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        width = height = 0
    if min(width, height) < 1:
        raise InputError(f"{text!r} is not a region; write X,Y,W,H in whole pixels, with W and H above 0")
    return x, y, width, height
