"""A lesson: what the user typed, and the part of the picture that shows it."""

import hashlib
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from edge.digits.lines.levels import Levels, cut, halvings
from edge.errors import InputError
from edge.geometry import Box

MAX_DIGITS = 40
KEPT_HEIGHT = 30  # px; digits are stored at least this tall, if the picture has them so, and under twice that
BESIDE, ABOVE = 3.5, 1.2  # heights of the surroundings that are kept
CROP_HEIGHT = 48
SPELLING = re.compile(r"-?[.,]?[0-9]+(?:[.,:-][0-9]+)*")
JPEG = [cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]

Size = tuple[int, int]


def number_in(typed: str) -> str:
    """Return the number in a typed text as a reader spells it: in ASCII, without spaces or a unit."""
    plain = "".join(
        str(unicodedata.decimal(character, character)) for character in typed if not character.isspace()
    ).replace("\N{MINUS SIGN}", "-")
    found = SPELLING.search(plain)
    if not found or sum(map(str.isdecimal, found[0])) > MAX_DIGITS:
        raise InputError(
            f"the text {typed!r} must have 1 to {MAX_DIGITS} digits; type what the picture shows"
        )
    if re.search(r"^[0-9]|[0-9]{2}|[.,:][0-9]", plain[found.end() :]):  # a lone digit is a unit's, as in m3
        raise InputError(f"the text {typed!r} is not one number; teach one number at a time")
    return found[0]


def is_same_number(one: str, other: str) -> bool:
    """People type a point for a comma, and the reverse."""
    return one.replace(",", ".") == other.replace(",", ".")


def decimals_of(text: str) -> int | None:
    """Return how many digits follow the point, or None for a time or a date."""
    return None if re.search(r"[0-9][:-]", text) else len(re.sub(r"^[^.,]*$|.*[.,]", "", text))


def agreed_decimals(lessons: list[Lesson]) -> int | None:
    """Where the lessons differ, the point moves, and only the picture can say where it is."""
    decimals = {decimals_of(lesson.text) for lesson in lessons} - {None}
    return decimals.pop() if len(decimals) == 1 else None


class Placement(NamedTuple):
    """Where a text is: the box round it, and how far along from the box's centre each character is."""

    box: Box
    places: tuple[float, ...]


@dataclass(frozen=True)
class Lesson:
    """Lengths are in the pixels of the picture that was taught, and places count from the scene's corner."""

    text: str
    insisted: bool
    jpeg: bytes  # the scene: the number and its surroundings
    step: int  # how many times smaller it is stored
    box: Box
    places: tuple[float, ...]
    corners: tuple[tuple[int, ...], ...]  # the width and height of a picture, and the scene's x and y in it

    @classmethod
    def of(
        cls, text: str, insisted: bool, levels: Levels, at: Placement, frames: list[tuple[int, ...]]
    ) -> Lesson:
        """`frames` are the width and height of pictures that hold this one, each with its x and y there."""
        box = at.box
        step = max(step for step in levels if step == 1 or box.height / step >= KEPT_HEIGHT)
        around = box.grown(*[BESIDE * box.height] * 2)._replace(height=(1 + 2 * ABOVE) * box.height)
        quad = np.array(around.quad()) / step
        left, top = (
            np.clip(quad.min(axis=0), 0, np.subtract(levels[step].shape[1::-1], 1)).astype(int).tolist()
        )
        right, bottom = np.maximum(quad.max(axis=0) + 1, (left + 1, top + 1)).astype(int).tolist()
        jpeg = cv2.imencode(".jpg", levels[step][top:bottom, left:right], JPEG)[1].tobytes()
        left, top = left * step, top * step
        corners = tuple((width, height, x + left, y + top) for width, height, x, y in frames)
        return cls(
            text, insisted, jpeg, step, box._replace(x=box.x - left, y=box.y - top), at.places, corners
        )

    @classmethod
    def from_record(cls, record: dict[str, Any], jpeg: bytes) -> Lesson:
        """Raise a LookupError, TypeError or ValueError unless the record is one that `record` could give."""
        corners = tuple((int(w), int(h), int(x), int(y)) for w, h, x, y in record["corners"])
        box, places = Box(*map(float, record["box"])), tuple(map(float, record["places"]))
        lesson = cls(
            record["text"], bool(record["insisted"]), jpeg, int(record["step"]), box, places, corners
        )
        is_spelt = SPELLING.fullmatch(lesson.text) and len(places) == len(lesson.text) <= 2 * MAX_DIGITS + 1
        is_sized = 1 <= lesson.step <= 4096 and 1 <= box.height <= 4 * KEPT_HEIGHT * lesson.step
        is_near = all(abs(value) < 200 * box.height for value in (*box, *places))
        if not (is_spelt and is_sized and is_near and box.length > 0 and jpeg) or lesson.scene is None:
            raise ValueError("not a lesson")
        return lesson

    def record(self) -> dict[str, Any]:
        names = "text", "insisted", "step", "box", "places", "corners"
        return {name: getattr(self, name) for name in names}

    @property
    def id(self) -> str:
        return hashlib.sha256(self.text.encode() + self.jpeg).hexdigest()[:6]

    @cached_property
    def scene(self) -> np.ndarray:
        return cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR)  # type: ignore[return-value]

    @cached_property
    def levels(self) -> Levels:
        return {self.step * step: level for step, level in halvings(self.scene).items()}

    @property
    def crop(self) -> np.ndarray:
        """The number, upright, to show to the user."""
        box = self.box.grown(*[0.5 * self.box.height] * 2)._replace(height=1.4 * self.box.height)
        return cut(self.levels, box, (math.ceil(box.length / box.height * CROP_HEIGHT), CROP_HEIGHT))

    @property
    def digits(self) -> list[tuple[int, float]]:
        """Each digit, and its place."""
        pairs = zip(self.text, self.places, strict=True)
        return [(int(label), place) for label, place in pairs if label.isdecimal()]

    def box_in(self, size: Size) -> Box | None:
        """Return where the number was, if a picture of this size may be from the same camera."""
        for width, height, x, y in self.corners:
            if (width, height) == size:
                return self.box._replace(x=self.box.x + x, y=self.box.y + y)
        return None
