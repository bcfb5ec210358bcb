"""From one photo of a meter and the value that its owner reads, all that its field needs."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from edge.digits.reader import Reader
from edge.digits.text import NumberFormat
from edge.digits.view import View
from edge.errors import InputError
from edge.fields.formats import count_decimals
from edge.fields.wheels import resolved
from edge.geometry import Box
from edge.matching.shapes.model import ShapeModel
from edge.meters.anchor import SEARCH, teach_anchor
from edge.meters.check_picture import draw_check
from edge.meters.dial_layout import Dial, Typed, arrange, count_moving, find_pointers
from edge.meters.meter import MeterReader
from edge.meters.red_wheels import count_red_wheels
from edge.meters.wheels import WheelGauge
from edge.pixels import checked
from edge.results import Reading, Region
from edge.settings import MAIN_FIELD, CameraSettings, FieldSettings

LEAST_WHEELS, MOST_DECIMALS, MOST_CANDIDATES = 3, 5, 8
ANY_ANGLE, TILT_RANGE = (-180.0, 180.0), 15  # degrees either side of the wheels' tilt, once that is known
MARGINS = ((0.7, 0.55), (1.1, 0.8), (0.4, 0.35))  # tried in turn: digit heights beside the wheels, and above
DIAL_REGION = 3.6  # lengths of its pointer
UNITS = {"m³": r"m[3³]", "kWh": "kwh", "ft³": r"ft[3³]|cubic ?feet", "gal": "gallons"}


@dataclass(frozen=True)
class TaughtMeter:
    field: dict[str, Any]  # the keys of a [[camera.field]], but for `anchor`
    anchor: ShapeModel | None
    target: dict[str, Any]  # the keys of the anchor's [[camera.target]], but for `model`
    text: str  # the total, as it was read
    check: np.ndarray  # a BGR picture of what was found
    notes: list[str]


class Wheels(NamedTuple):
    reading: Reading
    region: Region
    decimals: int


def teach_meter(picture: np.ndarray, value: str) -> TaughtMeter:
    """Find the wheels, dials, tilt and an anchor. InputError says what was read if that is not the value."""
    picture, typed = checked(picture), parse_typed(value)
    view = Reader(angles=ANY_ANGLE, explain=True).look(picture)
    pointers, seen = find_pointers(picture), list[str]()
    for wheels in list(_wheels_that_fit(picture, view, typed, seen)) or [None]:
        box = Box.of(wheels.reading.quad) if wheels else None
        free = [one for one in pointers if not (box and box.shares_a_line(Box(one.x, one.y, 1, 1)))]
        top = len(str(int(typed.value))) - 1
        powers = [-wheels.decimals - 1] if wheels else range(top - (typed.value < 1), top + 3)
        dials = arrange(free, typed, powers, box.angle if box else None)
        if not wheels and len(dials) < 2:
            break
        field = _field(wheels, dials)
        total = MeterReader(msgspec.convert(field, FieldSettings), CameraSettings()).total(
            picture, wheels.reading if wheels else None, None
        )
        if (
            isinstance(total, Reading)
            and len(free) > len(dials) + 1
            and count_decimals(total) < typed.decimals
        ):
            total = f"{total.text} with dials that point elsewhere"
        if isinstance(total, Reading) and _agrees(total, typed, dials, wheels is not None):
            anchor = teach_anchor(picture, box, free)
            check = draw_check(picture, total, dials, anchor)
            unit = _unit_on(view)
            notes = list(_notes(total, typed, anchor, len(free) - len(dials)))
            return TaughtMeter(
                field | ({"unit": unit} if unit else {}), anchor, dict(SEARCH), total.text, check, notes
            )
        if wheels:
            seen.insert(0, total if isinstance(total, str) else total.text)
    if not seen and len(pointers) > 1:
        seen.append(f"{len(pointers)} dials that point elsewhere")
    if not seen:
        raise InputError(
            "no meter is found in the photo; take a sharp one, without glare, that its face fills"
        )
    raise InputError(
        f"the photo and the value disagree: the photo gives {seen[0]}, and not {value};"
        " check the value, or take a sharper photo, without glare"
    )


def teach_either_way(picture: np.ndarray, value: str) -> tuple[TaughtMeter, bool]:
    """Return the meter, and whether it is seen in a mirror. If so, its regions are in the flipped photo."""
    try:
        return teach_meter(picture, value), False
    except InputError as error:
        try:
            return teach_meter(picture[:, ::-1].copy(), value), True
        except InputError:
            raise error from None


def parse_typed(value: str) -> Typed:
    found = re.fullmatch(r"([0-9]{1,12})(?:[.,]([0-9]{0,8}))?", value.strip())
    if not found:
        raise InputError(f"{value!r} is no meter's value; write it as 530.0707, with no unit")
    return Typed(float(f"{found[1]}.{found[2] or 0}"), len(found[2] or ""))


def _wheels_that_fit(picture: np.ndarray, view: View, typed: Typed, seen: list[str]) -> Iterator[Wheels]:
    """Read each number again as its field would, and yield those that are the value. Others go to `seen`."""
    gauge = WheelGauge()
    numbers = [reading for reading in view.readings if len(reading.digits) >= LEAST_WHEELS]
    numbers.sort(key=lambda one: -Box.of(one.quad).height * len(one.digits))
    for number in numbers[:MOST_CANDIDATES]:
        reader, box = Reader(angles=_angles(number), explain=True), Box.of(number.quad)
        # A look at the whole photo may miss the wheels at the ends, so a wide one comes first.
        wide = reader.read(
            picture,
            region=_around(box, 2.5, 0.8, picture),
            single=True,
            number_format=NumberFormat(wheels=True),
        )
        boxes = [Box.of(one.quad) for one in wide if len(one.digits) >= len(number.digits)] + [box]
        for region in (_around(box, *margins, picture) for box in boxes for margins in MARGINS):
            found = reader.read(picture, region=region, single=True, number_format=NumberFormat(wheels=True))
            if found and len(found[0].digits) >= LEAST_WHEELS:
                wheels = resolved(gauge.measure(picture, found[0]))
                if (decimals := _decimals(wheels, typed, count_red_wheels(picture, wheels))) is not None:
                    yield Wheels(found[0], region, decimals)
                    break
                seen.append(wheels.text)


def _decimals(wheels: Reading, typed: Typed, red: int) -> int | None:
    """Return where the point makes the wheels the value, give or take the last one's step."""
    count = int("".join(str(digit.digit) for digit in wheels.digits))
    for decimals in sorted(range(min(MOST_DECIMALS + 1, len(wheels.digits))), key=lambda one: one != red):
        step = 10.0**-decimals
        if -1.5 * step < count * step - typed.value + 0.5 * step < 1.5 * step + 10.0**-typed.decimals:
            return decimals
    return None


def _field(wheels: Wheels | None, dials: list[Dial]) -> dict[str, Any]:
    field: dict[str, Any] = {"name": MAIN_FIELD}
    if wheels:
        field |= {"region": list(wheels.region), "angles": list(_angles(wheels.reading)), "wheels": True}
        field |= {"digits": len(wheels.reading.digits), "decimals": wheels.decimals}
    field["only_increases"] = True
    if dials:
        side = round(DIAL_REGION * float(np.median([dial.pointer.length for dial in dials])))
        field["dial"] = [
            {
                "region": [round(pointer.x - side / 2), round(pointer.y - side / 2), side, side],
                "scale": float(f"1e{power}"),
                "clockwise": clockwise,
                "zero": round(math.degrees(zero)),
            }
            for pointer, power, clockwise, zero in dials
        ]
    return field


def _agrees(total: Reading, typed: Typed, dials: list[Dial], has_wheels: bool) -> bool:
    """The finest dials, or the last wheel, may have moved between the owner's look and the photo.

    Dials alone get no such grace: their tilt is free, and some tilt makes them roughly any value.
    """
    assert total.value is not None
    if not has_wheels and count_decimals(total) < typed.decimals:
        return False
    slack = 1.5 * 10.0 ** -count_decimals(total)
    if dials:
        slack = 10.0 ** (dials[-1].power + count_moving(dials) * has_wheels)
    return -slack <= total.value - typed.value <= slack + 10.0**-typed.decimals


def _notes(total: Reading, typed: Typed, anchor: ShapeModel | None, spare: int) -> Iterator[str]:
    assert total.value is not None
    if count_decimals(total) < typed.decimals:
        yield f"The value has more decimals than {total.text}, which is all that the photo gave."
    elif not -0.5 <= (total.value - typed.value) * 10**typed.decimals < 1.5:
        yield f"The photo gives {total.text}, which differs from the value in its last figures."
    if spare:
        yield f"{spare} more like a dial did not fit the value, and {'is' if spare == 1 else 'are'} left out."
    if anchor is None:
        yield "The face has nothing to anchor to, so the camera must not move."


def _angles(reading: Reading) -> tuple[int, int]:
    return round(reading.angle) - TILT_RANGE, round(reading.angle) + TILT_RANGE


def _around(box: Box, beside: float, above: float, picture: np.ndarray) -> Region:
    """Return the upright region of a box with its margins."""
    corners = box._replace(
        length=box.length + 2 * beside * box.height, height=(1 + 2 * above) * box.height
    ).quad()
    left, top = np.maximum(np.min(corners, 0), 0).astype(int).tolist()
    right, bottom = np.minimum(np.max(corners, 0), picture.shape[1::-1]).astype(int).tolist()
    return left, top, right - left, bottom - top


def _unit_on(view: View) -> str | None:
    printed = " ".join(line.text for line in view.lines).lower()
    return next((unit for unit, pattern in UNITS.items() if re.search(pattern, printed)), None)
