"""`teach digits`: on generated devices under a fixed camera, in a script of its own, and what it costs."""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.devices import KINDS, Device
from benchmarks.timing import cpu_ms, print_table
from camera.demo_props import draw_segments
from edge import Reader
from edge.digits.lessons import DoubtfulLesson, add_lesson

FONT = Path("/usr/share/fonts/truetype/lohit-devanagari/Lohit-Devanagari.ttf")  # Debian's fonts-lohit-deva
DEVANAGARI = {ord("0") + digit: 0x966 + digit for digit in range(10)}

Example = tuple[np.ndarray, str]


def rendered(text: str, size: int, angle: float = 0) -> np.ndarray:
    picture = Image.new("L", (640, 480), 215)
    ImageDraw.Draw(picture).text(
        (320, 240), text.translate(DEVANAGARI), 45, ImageFont.truetype(FONT, size), "mm"
    )
    return np.asarray(picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor=215))


def turned_and_noisy(count: int, seed: int) -> list[Example]:
    dice, examples = np.random.default_rng(seed), []
    for _ in range(count):
        text = str(dice.integers(10, 10 ** dice.integers(2, 7)))
        picture = cv2.GaussianBlur(
            rendered(text, int(dice.integers(45, 110)), dice.uniform(-40, 40)), None, 0.8
        )
        examples.append((np.clip(picture + dice.normal(0, 8, picture.shape), 0, 255).astype(np.uint8), text))
    return examples


def teach(lessons: Sequence[Example], model: Path) -> tuple[int, float]:
    """Return how many lessons had to be insisted on, and the CPU seconds of the last."""
    questioned, seconds = 0, 0.0
    for index, (picture, text) in enumerate(lessons):
        add, start = (
            partial(add_lesson, picture, text, model, earlier=model if index else None),
            time.process_time(),
        )
        try:
            add()
        except DoubtfulLesson:
            questioned, start = questioned + 1, time.process_time()
            add(insist=True)
        seconds = time.process_time() - start
    return questioned, seconds


def trial(lessons: Sequence[Example], tests: Sequence[Example], model: Path) -> np.ndarray:
    """Return the lessons questioned, and the pictures read right: untaught, by `auto`, and by `edge`."""
    row = [teach(lessons, model)[0]]
    for reader in (Reader(), Reader(digits=model), Reader("edge", digits=model)):
        row.append(sum([one.text for one in reader.read(picture)] == [text] for picture, text in tests))
    return np.array(row)


def field(text: str, height: int = 70) -> Example:
    picture = np.full((130, 310, 3), (160, 186, 172), np.uint8)
    draw_segments(picture, text, (155, 65), height, (40, 44, 38))
    return (picture + np.random.default_rng(0).normal(0, 3, picture.shape)).astype(np.uint8), text


def costs(model: Path) -> list[tuple[object, ...]]:
    seconds = teach([field(text) for text in ("19.40", "72.35", "10.53")], model)[1]
    rows: list[tuple[object, ...]] = [("a third lesson, s", None, seconds, None)]
    for name, (picture, _) in (
        ("a field of taught digits, ms", field("53.19")),
        ("with an untaught digit, ms", field("58.19")),
        ("after the camera has moved, ms", field("53.19", 55)),
    ):
        before, after = (
            cpu_ms(partial(one.look, picture, single=True)) for one in (Reader(), Reader(digits=model))
        )
        rows.append((name, before, after, after / before))
    return rows


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100, help="of the first device of each kind")
    parser.add_argument("--devices", type=int, default=3, help="of each kind")
    parser.add_argument("--pictures", type=int, default=40, help="of each device")
    args = parser.parse_args(words)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        model, rows = Path(folder, "digits.npz"), []
        for kind in KINDS:
            devices = [Device(kind, args.seed + index) for index in range(args.devices)]
            sums = sum(trial(one.lessons(), one.others(args.pictures), model) for one in devices)
            rows.append((kind, args.devices * args.pictures, *np.asarray(sums).tolist()))
        if FONT.exists():
            lessons = [(rendered("0123456789", 80), "0123456789")]
            rows.append(
                ("Devanagari, turned", 200, *trial(lessons, turned_and_noisy(200, args.seed), model).tolist())
            )
        print_table(
            "Pictures read right", ("device", "pictures", "questioned", "untaught", "auto", "edge"), rows
        )
        print_table("The cost of teaching", ("", "untaught", "taught", "ratio"), costs(model))


if __name__ == "__main__":
    main(sys.argv[1:])
