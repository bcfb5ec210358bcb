"""What the product reports, as plain types.

Pixels run x right and y down from the centre of the top-left pixel. Angles are degrees,
counter-clockwise on screen, in (-180, 180]. Every number here is a Python int or float, never a NumPy
scalar, which msgpack and json refuse.
"""

from dataclasses import dataclass
from typing import Any, Literal

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]  # clockwise from the top-left of the upright thing
Region = tuple[int, int, int, int]  # x, y, width, height
Range = tuple[float, float]  # low, high
State = Literal["ok", "unreadable", "rejected", "lost"]


@dataclass(frozen=True)
class Digit:
    digit: int
    confidence: float
    x: float
    y: float
    scores: tuple[float, ...] | None = None  # of all ten classes, when explaining
    template: str | None = None  # the nearest template, when explaining a method that has them
    position: float | None = None  # of a meter's wheel or pointer, from 0 to 10

    def as_dict(self) -> dict[str, Any]:
        return {key: item for key, item in vars(self).items() if item is not None}


@dataclass(frozen=True)
class Reading:
    text: str
    value: int | float | None
    confidence: float
    angle: float
    quad: Quad
    digits: tuple[Digit, ...]
    field: str | None = None
    match: int | None = None  # the place of the field's anchor among the frame's matches

    def as_dict(self) -> dict[str, Any]:
        plain = {key: item for key, item in vars(self).items() if item is not None or key == "value"}
        return plain | {"digits": [digit.as_dict() for digit in self.digits]}


@dataclass(frozen=True)
class Match:
    name: str
    x: float
    y: float
    angle: float
    scale: float
    score: float
    quad: Quad
    track: int | None = None  # the same for one part from frame to frame, in a stream or a video
    ambiguous: bool | None = None  # true when the mark that gives the angle is not seen

    def as_dict(self) -> dict[str, Any]:
        return {key: item for key, item in vars(self).items() if item is not None}


@dataclass(frozen=True)
class Event:
    """A part that has passed, with the text of each field that is anchored to its target."""

    target: str
    number: int  # counts the target's parts from 1, so that a missed one shows
    track: int
    captured_ns: int
    values: dict[str, str | None]

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Value:
    """A field's settled state. Unless that is `ok`, `text` and `value` are None."""

    field: str
    change: int
    state: State
    text: str | None
    value: int | float | None
    unit: str | None
    confidence: float
    captured_ns: int
    reason: str | None
    shown: str | None = None  # what an `unreadable` field shows in place of a number, such as "Err"

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def wrap_angle(degrees: float) -> float:
    """Return the same direction in (-180, 180]."""
    return 180 - (180 - degrees) % 360
