"""Finds the wheels in a photo of a meter, among its serial numbers, by the value that they must show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from edge.digits.reader import Reader
from edge.digits.text import NumberFormat
from edge.fields.wheels import resolved
from edge.geometry import Box
from edge.meters.red_wheels import count_red_wheels
from edge.meters.typed import Typed
from edge.meters.wheels import WheelGauge
from edge.results import Reading, Region

LEAST_WHEELS, MOST_DECIMALS, MOST_CANDIDATES = 3, 5, 8
TILT_RANGE = 15  # degrees either side of the wheels' tilt, once that is known
# In digit heights beside the wheels, and above. A look at the whole photo may miss the wheels at the ends.
WIDE, MARGINS = (2.5, 0.8), ((0.7, 0.55), (1.1, 0.8), (0.4, 0.35))


class Wheels(NamedTuple):
    reading: Reading  # as the line reader gives it
    text: str  # with each wheel resolved
    region: Region
    decimals: int | None  # None: they are not the value, wherever the point is


def search_wheels(picture: np.ndarray, numbers: Sequence[Reading], typed: Typed) -> Iterator[Wheels]:
    """Read each number again as its field would, the largest first, in other regions until it fits."""
    gauge = WheelGauge()
    long_enough = (number for number in numbers if len(number.digits) >= LEAST_WHEELS)
    by_size = sorted(long_enough, key=lambda number: -Box.of(number.quad).height * len(number.digits))
    for number in by_size[:MOST_CANDIDATES]:
        reader, box = Reader(angles=angles_around(number), explain=True), Box.of(number.quad)
        wide = _read(reader, picture, _around(box, *WIDE, picture))
        boxes = [Box.of(wide.quad), box] if wide and len(wide.digits) >= len(number.digits) else [box]
        for region in (_around(one, *margins, picture) for one in boxes for margins in MARGINS):
            if found := _read(reader, picture, region):
                wheels = resolved(gauge.measure(picture, found))
                decimals = _decimals(wheels, typed, count_red_wheels(picture, wheels))
                yield Wheels(found, wheels.text, region, decimals)
                if decimals is not None:
                    break


def angles_around(reading: Reading) -> tuple[int, int]:
    return round(reading.angle) - TILT_RANGE, round(reading.angle) + TILT_RANGE


def _read(reader: Reader, picture: np.ndarray, region: Region) -> Reading | None:
    found = reader.read(picture, region=region, single=True, number_format=NumberFormat(wheels=True))
    return found[0] if found and len(found[0].digits) >= LEAST_WHEELS else None


def _decimals(wheels: Reading, typed: Typed, red: int) -> int | None:
    """Return where the point makes the wheels the value, give or take the last one's step."""
    count = int("".join(str(digit.digit) for digit in wheels.digits))
    for decimals in sorted(range(min(MOST_DECIMALS + 1, len(wheels.digits))), key=lambda one: one != red):
        step = 10.0**-decimals
        if typed.allows(count * step, 1.99 * step, step):
            return decimals
    return None


def _around(box: Box, beside: float, above: float, picture: np.ndarray) -> Region:
    grown = box._replace(length=box.length + 2 * beside * box.height, height=(1 + 2 * above) * box.height)
    left, top = np.maximum(np.min(grown.quad(), 0), 0).astype(int).tolist()
    right, bottom = np.minimum(np.max(grown.quad(), 0), picture.shape[1::-1]).astype(int).tolist()
    return left, top, right - left, bottom - top
