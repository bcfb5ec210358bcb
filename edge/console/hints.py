"""What is wrong with a picture, in words that say what to do."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from PIL import Image, ImageChops

from edge.console.encoding import shrunk
from edge.results import Region

WORKING_SIDE = 320  # px; averaging down to it keeps noise from passing for sharp edges
DARK = 70  # the grey level of the brightest things; a lit display in the dark is fine
PALE, WHITE, BURNT = 130, 235, 250  # grey levels
GLARING = 0.02  # the share of the picture that is burnt out
BLOOMING = 0.35  # the share of a lit display's bright pixels that is burnt out
LEAST_BURNT = 0.0005  # of a place; less is a lamp or a glint
BLURRED = 3.0  # px that the sharpest edges take, at the working size
LEAST_CONTRAST = 30
SMALL = 16  # px; a margin above the least that can be read
SURE = 0.9


class Levels:
    """The histogram of one channel."""

    def __init__(self, channel: Image.Image) -> None:
        self._below = [0, *accumulate(channel.histogram())]

    def at(self, share: float) -> int:
        return bisect_left(self._below, share * self._below[-1], lo=1) - 1

    def share_from(self, level: int) -> float:
        return 1 - self._below[level] / self._below[-1]


def hints_for(image: Image.Image, readings: Sequence[Any], unread: Sequence[Region] = ()) -> list[str]:
    """`readings` are as in a result, and `unread` the regions in which a number is missing."""
    grey = shrunk(image, WORKING_SIDE).convert("L")
    levels = Levels(grey)
    darkest, usual, brightest = map(levels.at, (0.002, 0.5, 0.998))
    if not unread and not any(reading["confidence"] >= SURE for reading in readings):
        unread = [(0, 0, *image.size)]
    places = [_brightest_channel(image, region) for region in unread]
    hints = []
    if brightest < DARK:
        hints.append("The picture is too dark. Add light, or raise the exposure.")
    elif any(map(_blooms, places)):
        hints.append("The lit digits are overexposed, and run together. Lower the exposure or the gain.")
    elif usual >= WHITE and (darkest > PALE or any(place.at(0.5) >= BURNT for place in places)):
        hints.append("The picture is overexposed. Lower the exposure or the gain.")
    elif levels.share_from(BURNT) > GLARING and usual < WHITE:  # a white page is no glare
        hints.append("Parts are overexposed, or there is glare. Lower the exposure, or tilt the camera.")
    if brightest >= DARK and LEAST_CONTRAST < brightest - darkest > BLURRED * _steepest(grey):
        hints.append("The picture is blurred. Adjust the focus, or move the camera back.")
    if readings and max(math.dist(one["quad"][0], one["quad"][3]) for one in readings) < SMALL:
        hints.append("The digits are small. Move closer, or choose a larger size.")
    return hints


def _steepest(grey: Image.Image) -> int:
    """Return the largest step between two neighbours, along a row or a column."""
    width, height = grey.size
    steps = (
        ImageChops.difference(grey.crop((x, y, width, height)), grey).histogram() for x, y in ((1, 0), (0, 1))
    )
    return max((step for counts in steps for step, count in enumerate(counts) if count), default=0)


def _brightest_channel(image: Image.Image, region: Region) -> Levels:
    """A red light fills its own channel long before it is white."""
    x, y, width, height = region
    left, top = min(max(x, 0), image.width - 1), min(max(y, 0), image.height - 1)
    right, bottom = min(max(x + width, left + 1), image.width), min(max(y + height, top + 1), image.height)
    part = shrunk(image.crop((left, top, right, bottom)), WORKING_SIDE)
    return Levels(reduce(ImageChops.lighter, part.split()))


def _blooms(place: Levels) -> bool:
    """Say whether lights on a darker ground are burnt out."""
    ground = place.at(0.3)
    lit = place.share_from((ground + 255) // 2)
    return ground < PALE and place.share_from(BURNT) >= max(LEAST_BURNT, BLOOMING * lit)
