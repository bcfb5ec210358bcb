"""From one photo of a meter and the value that its owner reads, all that its field needs."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from edge.digits.reader import Reader
from edge.digits.view import View
from edge.errors import InputError
from edge.fields.formats import count_decimals
from edge.geometry import Box
from edge.matching.shapes.model import ShapeModel
from edge.meters.anchor import SEARCH, teach_anchor
from edge.meters.check_picture import draw_check
from edge.meters.dial_layout import Dial, arrange, count_moving, find_pointers
from edge.meters.meter import MeterReader
from edge.meters.pointers import Pointer
from edge.meters.typed import Typed
from edge.meters.wheel_search import Wheels, angles_around, search_wheels
from edge.pixels import checked
from edge.results import Reading
from edge.settings import MAIN_FIELD, CameraSettings, FieldSettings

ANY_ANGLE = (-180.0, 180.0)
DIAL_REGION = 3.6  # lengths of its pointer
UNITS = {"m³": r"\bm[3³]\b", "kWh": "kwh", "ft³": r"ft[3³]|cubic ?feet", "gal": "gallons"}


@dataclass(frozen=True)
class TaughtMeter:
    field: dict[str, Any]  # the keys of a [[camera.field]], but for `anchor`
    anchor: ShapeModel | None
    target: dict[str, Any]  # the keys of the anchor's [[camera.target]], but for `model`
    text: str  # the total, as it was read
    check: np.ndarray  # a BGR picture of what was found
    notes: list[str]


class Layout(NamedTuple):
    wheels: Wheels | None
    dials: list[Dial]
    pointers: list[Pointer]  # those that are left out too
    total: Reading


def teach_meter(picture: np.ndarray, value: str) -> TaughtMeter:
    """Find the wheels, dials, tilt and an anchor. InputError says what was read if that is not the value."""
    picture, typed = checked(picture), Typed.parse(value)
    reader, pointers = Reader(angles=ANY_ANGLE), find_pointers(picture)
    view = reader.look(picture)
    found = list(search_wheels(picture, view.readings or reader.read(picture, single=True), typed))
    fitting: list[Wheels | None] = [wheels for wheels in found if wheels.decimals is not None]
    misses = []
    for wheels in fitting or [None]:
        layout = _layout(picture, wheels, pointers, typed)
        if isinstance(layout, Layout):
            return _taught(picture, layout, typed, _unit_on(view))
        misses.append(layout)
    if not found and len(pointers) < 2:
        raise InputError(
            "no meter is found in the photo; take a sharp one, without glare, that its face fills"
        )
    shown = found[0].text if found and not fitting else misses[0]
    raise InputError(
        f"the photo and the value {value} disagree: the photo gives {shown};"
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


def _layout(
    picture: np.ndarray, wheels: Wheels | None, pointers: list[Pointer], typed: Typed
) -> Layout | str:
    """Arrange the dials, and read the meter as its field will. If that is not the value, say what it is."""
    if wheels and wheels.decimals is not None:
        box = Box.of(wheels.reading.quad)
        pointers = [one for one in pointers if not box.shares_a_line(Box(one.x, one.y, 1, 1))]
        dials = arrange(pointers, typed, [-wheels.decimals - 1], box.angle)
    else:
        top = len(str(int(typed.value))) - 1
        dials = arrange(pointers, typed, range(top - (typed.value < 1), top + 3), None)
    elsewhere = f"{f'{wheels.text} and ' if wheels else ''}{len(pointers)} dials that point elsewhere"
    if not wheels and len(dials) < 2:
        return elsewhere
    meter = MeterReader(msgspec.convert(_field(wheels, dials), FieldSettings), CameraSettings())
    total = meter.total(picture, wheels.reading if wheels else None, None)
    if isinstance(total, str) or total.value is None:
        return elsewhere if pointers or not wheels else wheels.text
    if count_decimals(total) < typed.decimals and (not wheels or len(pointers) > len(dials) + 1):
        return elsewhere
    # The finest dials, or the last wheel, may have moved between the owner's look and the photo. Dials alone
    # get no such grace: their tilt is free, and some tilt makes them roughly any value.
    slack = 1.5 * 10.0 ** -count_decimals(total)
    if dials:
        slack = 10.0 ** (dials[-1].power + (count_moving(dials) if wheels else 0))
    if not typed.allows(total.value, slack, slack):
        return total.text if wheels else elsewhere
    return Layout(wheels, dials, pointers, total)


def _taught(picture: np.ndarray, layout: Layout, typed: Typed, unit: str | None) -> TaughtMeter:
    wheels, dials, pointers, total = layout
    anchor = teach_anchor(picture, Box.of(wheels.reading.quad) if wheels else None, pointers)
    field = _field(wheels, dials) | ({"unit": unit} if unit else {})
    check, notes = draw_check(picture, total, dials, anchor), list(_notes(layout, typed))
    if anchor is None:
        notes.append("The face has nothing to anchor to, so the camera must not move.")
    return TaughtMeter(field, anchor, dict(SEARCH), total.text, check, notes)


def _field(wheels: Wheels | None, dials: list[Dial]) -> dict[str, Any]:
    field: dict[str, Any] = {"name": MAIN_FIELD}
    if wheels:
        field |= {
            "region": list(wheels.region),
            "angles": list(angles_around(wheels.reading)),
            "wheels": True,
        }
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


def _notes(layout: Layout, typed: Typed) -> Iterator[str]:
    total, step = layout.total, 10.0**-typed.decimals
    assert total.value is not None
    if count_decimals(total) < typed.decimals:
        yield f"The value has more decimals than {total.text}, which is all that the photo gave."
    elif not typed.allows(total.value, step / 2, step / 2):
        yield f"The photo gives {total.text}, which differs from the value in its last figures."
    if layout.dials and layout.dials[0].power < -typed.decimals:
        yield "The value ends before the dials, so their order is a guess: check it, or give more decimals."
    if spare := len(layout.pointers) - len(layout.dials):
        yield f"{spare} of the {len(layout.pointers)} dials in the photo did not fit the value."


def _unit_on(view: View) -> str | None:
    printed = " ".join(line.text for line in view.lines).lower()
    return next((unit for unit, pattern in UNITS.items() if re.search(pattern, printed)), None)
