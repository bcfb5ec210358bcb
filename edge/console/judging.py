"""The work behind the Try page, which the worker for jobs does."""

import math
import random
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from camera.frames import upright
from camera.labelled import load_labelled
from camera.pictures import decode_picture
from edge.console.encoding import LONGEST_SIDE, as_image, as_url
from edge.digits.glyphs.lone import compare_methods
from edge.digits.reader import Reader
from edge.pipeline.cutout import Cutout
from edge.results import Reading
from edge.service.console_protocol import Pixels

TURNS = 0, 90, 180, 270
TURNING_SIDE = 800  # px; enough to tell which way is up
CLEARLY_MORE = 1.15  # times the evidence; segments read as well upside down, and then the photo's way stands


def sample(folder: Path) -> dict[str, Any]:
    pictures, labels, _ = load_labelled(folder, "t10k")
    place = random.randrange(len(labels))
    return {"picture": _as_url(pictures[place], "png"), "label": int(labels[place])}


def judge(upload: Path, turn: int | None) -> dict[str, Any]:
    """Return what `auto` reads in a picture, and what each classifier makes of one digit of it.

    The picture is turned counter-clockwise by `turn`, or without one the way that it reads best.
    """
    picture, rival = decode_picture(upload.read_bytes(), "the upload"), None
    if turn is None:
        turn, rival = best_turn(_shrunk(picture, TURNING_SIDE))
    picture = upright(picture, turn, mirror=False)
    readings = _reader().read(picture)
    glyph, verdicts = compare_methods(_first_digit(picture, readings))
    return {
        "picture": _as_url(_shrunk(picture, LONGEST_SIDE), "jpeg"),
        "size": picture.shape[1::-1],
        "turn": turn,
        "rival": rival,
        "readings": [reading.as_dict() for reading in readings],
        "glyph": _as_url(glyph, "png"),
        "verdicts": {
            name: verdict._asdict() | {"refused": verdict.refused} for name, verdict in verdicts.items()
        },
    }


def best_turn(picture: np.ndarray) -> tuple[int, str | None]:
    """Return the turn that reads best, and what another turn reads about as well, if one does."""
    readings = {turn: _reader().read(upright(picture, turn, mirror=False)) for turn in TURNS}
    evidence = {turn: sum(map(_evidence, readings[turn])) for turn in TURNS}
    best = max(TURNS, key=lambda turn: evidence[turn] * (CLEARLY_MORE if turn == 0 else 1))
    texts = {turn: _largest(found).text for turn, found in readings.items() if found}
    close = (turn for turn in texts if evidence[turn] * CLEARLY_MORE > evidence[best])
    return best, next((texts[turn] for turn in close if texts[turn] != texts[best]), None)


def _evidence(reading: Reading) -> float:
    """A point at the foot of the digits tells which way is up, and numbers seldom begin with a spare 0."""
    has_point = any(mark in reading.text for mark in ".,")
    is_padded = reading.text.startswith("0") and reading.text[1:2].isdecimal()
    marks = len(reading.digits) + has_point - 0.5 * is_padded
    return reading.confidence * marks**1.5 * math.sqrt(_height(reading))


def _first_digit(picture: np.ndarray, readings: list[Reading]) -> np.ndarray:
    if sum(len(reading.digits) for reading in readings) <= 1:
        return picture
    largest = _largest(readings)
    down = np.subtract(largest.quad[3], largest.quad[0]) * 0.7
    along, first = np.array([down[1], -down[0]]) * 0.7, largest.digits[0]
    corners = np.add((first.x, first.y), [-along - down, along - down, along + down, down - along])
    return Cutout(picture, tuple(map(tuple, corners))).picture  # type: ignore[arg-type]


def _shrunk(picture: np.ndarray, longest_side: int) -> np.ndarray:
    shrink = min(longest_side / max(picture.shape), 1)
    size = [max(round(side * shrink), 1) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _as_url(picture: np.ndarray, kind: str) -> str:
    return as_url(as_image(Pixels.of(picture)), kind)


def _largest(readings: list[Reading]) -> Reading:
    return max(readings, key=_height)


def _height(reading: Reading) -> float:
    return math.dist(reading.quad[0], reading.quad[3])


@cache
def _reader() -> Reader:
    return Reader(explain=True)
