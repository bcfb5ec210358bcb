"""What a reader saw in a picture: its numbers, and the lines of text that they stand in."""

from dataclasses import dataclass
from typing import NamedTuple

from edge.results import Quad, Reading

ICON = "¤"  # in a line's text, a sign that is no character
HIDDEN = "?"  # a digit that is covered, cut off or half faded


class Character(NamedTuple):
    label: str
    confidence: float
    x: float
    y: float
    height: float  # of a digit in its type size
    rivals: dict[str, float]  # the probability of each label that it may have, its own included


@dataclass(frozen=True)
class Line:
    """`text` is the labels of the `characters`, spaces included."""

    text: str
    confidence: float
    quad: Quad
    characters: tuple[Character, ...]


@dataclass(frozen=True)
class View:
    readings: list[Reading]
    lines: list[Line]
    shown: str | None = None  # what stands in the place of a single number, such as "Err"
