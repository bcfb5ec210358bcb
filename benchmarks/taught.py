"""`teach digits`, in a script that no shipped model knows, and with FOLDER, from five of its pictures."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.timing import print_table
from camera.pictures import load_picture
from edge import Reader
from edge.digits.glyphs.labelling import labelled_inks
from edge.digits.glyphs.teaching import save_taught_digits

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


def trial(lessons: Iterable[Example], tests: Sequence[Example]) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        start, model = time.perf_counter(), Path(folder) / "digits.npz"
        save_taught_digits([lesson for example in lessons for lesson in labelled_inks(*example)], model)
        row: list[object] = [time.perf_counter() - start]
        for reader in (Reader("edge", digits=model), Reader(digits=model)):
            texts = [[reading.text for reading in reader.read(picture)] for picture, _ in tests]
            right = [seen == [text] for seen, (_, text) in zip(texts, tests, strict=True)]
            row.append(f"{sum(right)}/{len(tests)}")
    return row


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="pictures of one display, with a labels.jsonl")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(words)
    cv2.setNumThreads(1)
    rows = []
    if FONT.exists():
        rows.append(
            (
                "Devanagari",
                *trial([(rendered("0123456789", 80), "0123456789")], turned_and_noisy(200, args.seed)),
            )
        )
    if args.folder:
        labels = map(json.loads, (args.folder / "labels.jsonl").read_text().splitlines())
        examples = [(load_picture(args.folder / label["image"]), label["readings"][0]) for label in labels]
        rows.append((args.folder.name, *trial(examples[:5], examples[5:])))
    print_table("Taught digits", ("digits", "teaching, s", "edge", "auto"), rows)


if __name__ == "__main__":
    main(sys.argv[1:])
