"""Turn clones of public repositories into sets of labelled lines. Nothing is downloaded.

    python -m models.training.lines.public_sets CLONES OUT [SET ...]

The clone of `owner/name` is the folder `CLONES/owner+name`. The model card lists the commits.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from models.training.public.line_sets import Line, Photo, part_of, upright, write_set
from models.training.public.origins import LABELS, read_labels, read_picture

CELL, MARGIN = (32, 54), 16  # px: the source stretched each segment digit to a square
DARKEST_GROUND = 45  # in darker frames the segments cannot be seen


def water_meters(clones: Path) -> Iterator[Photo]:
    """Photos of water meters, each labelled with its counter's window and digits."""
    root = clones / "iaoqian+water_meter_recognition/WaterMeterDataset"
    for label in sorted(root.glob("train_labels/labels/*.txt")):
        words = label.read_text().split()
        window, texts = np.array(words[:8], float).reshape(4, 2), words[8:]
        if len(texts) == 1:  # a wheel between two digits has both
            line = Line(part_of(window, 0.04, 0.17, 0.96, 0.83), texts[0])
            yield Photo(cv2.imread(root / f"train_imgs/{label.stem}.jpg"), label.stem, [line])


def inked_part(grey: np.ndarray, left: int, top: int, right: int, foot: int) -> np.ndarray | None:
    """Return the quad of the row of print in a loose box, without descenders and neighbouring rows."""
    box = grey[top:foot, left:right]
    if min(box.shape) < 6:
        return None
    _, ink = cv2.threshold(box, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    rows = ink.sum(axis=1, dtype=float)
    inked = rows > 0.2 * np.median(rows[len(rows) // 4 : -len(rows) // 4])
    runs = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    if not len(runs):
        return None
    first, last = runs[np.argmax(runs[:, 1] - runs[:, 0])]
    if last - first < 0.4 * len(rows):
        return None
    columns = np.flatnonzero(ink[first:last].any(axis=0))
    return upright(left + columns[0], top + first, left + columns[-1] + 1, top + last)


def receipts(clones: Path) -> Iterator[Photo]:
    """Scanned receipts, with a loose box and the text in capitals for each line."""
    root = clones / "zzzDavid+ICDAR-2019-SROIE/data"
    for label in sorted(root.glob("box/*.csv")):
        grey = cv2.imread(root / f"img/{label.stem}.jpg", cv2.IMREAD_GRAYSCALE)
        lines = []
        for row in filter(None, label.read_text().splitlines()):
            *corners, text = row.split(",", 8)
            left, top, _, _, right, foot, _, _ = (max(0, int(value)) for value in corners)
            quad = inked_part(grey, left, top, right, foot)
            if quad is not None and "*" not in text:  # stars also stand for what could not be read
                lines.append(Line(quad, " ".join(text.split()), caseless=True))
        left, top, width, height = cv2.boundingRect(np.vstack([line.quad for line in lines]).astype(np.int32))
        corner = np.maximum(0, (left - 40, top - 40))  # many receipts lie on an empty A4 page
        paper = grey[corner[1] : top + height + 40, corner[0] : left + width + 40]
        shop = lines[0].text
        yield Photo(paper, shop, [Line(line.quad - corner, line.text, caseless=True) for line in lines])


def church_books(clones: Path) -> Iterator[Photo]:
    """Years and ages from old Swedish registers. Most other pictures here are collages of loose digits."""
    root = clones / "PrateekJainKhera+MachineSense-backend-/datasets/digits"
    seen = set()
    for label in sorted(root.glob("*/labels/*.txt")):
        boxes = [row.split() for row in label.read_text().splitlines()]
        original = label.name.split(".rf.")[0]
        if len(boxes) not in (2, 4) or any(len(box) != 5 for box in boxes) or original in seen:
            continue
        digit, x, y, width, height = np.array(sorted(boxes, key=lambda box: float(box[1])), float).T
        gaps = np.diff(x) - (width[1:] + width[:-1]) / 2
        if np.ptp(y) > 0.35 * height.mean() or gaps.max() > 0.5 * width.mean() or len(set(digit)) == 1:
            continue
        seen.add(original)
        pixels = cv2.imread(label.parent.with_name("images") / f"{label.stem}.jpg")
        top, foot = np.median(y - 0.45 * height), np.median(y + 0.45 * height)
        quad = upright(x[0] - width[0] / 2, top, x[-1] + width[-1] / 2, foot) * pixels.shape[1::-1]
        text = "".join(str(int(value)) for value in digit)
        yield Photo(pixels, original, [Line(quad, text, points_unknown=True)])


def segment_cells(clones: Path) -> Iterator[Photo]:
    """Rows put together from webcam pictures of single LCD digits that were taken in like light."""
    root = clones / "Kazuhito00+7segment-display-reader/01.dataset"
    paths = sorted(root.glob("0?/*.jpg"))[::10]  # neighbouring frames hardly differ
    cells = np.array([cv2.resize(cv2.imread(path), CELL, interpolation=cv2.INTER_AREA) for path in paths])
    digits = np.array([int(path.parent.name) for path in paths])
    grounds = np.percentile(cells, 75, axis=(1, 2))
    random = np.random.default_rng(0)
    for ground in random.choice(grounds[grounds.mean(axis=1) > DARKEST_GROUND], 300):
        unlike = np.abs(grounds - ground).sum(axis=1)
        wanted = random.integers(10, size=random.integers(2, 7))
        chosen = [random.choice(np.argsort(np.where(digits == one, unlike, np.inf))[:4]) for one in wanted]
        row = np.hstack([cells[index] * (ground / grounds[index]) for index in chosen])
        pixels = cv2.copyMakeBorder(row, *[MARGIN] * 4, cv2.BORDER_CONSTANT, value=ground.tolist())
        quad = part_of(upright(0, 0, *row.shape[1::-1]), 0.02, 0.08, 0.98, 0.92) + MARGIN
        line = Line(quad, "".join(map(str, wanted)))
        yield Photo(pixels.clip(0, 255).astype(np.uint8), "webcam-lcd", [line], complete=True)


def model_labelled(labels: Path, clones: Path) -> Iterator[Photo]:
    """Pictures that came without texts. Quads are in shares of a picture, and `aspect` undoes a stretch."""
    for row in read_labels(labels):
        pixels = read_picture(clones, row["origin"])
        if "aspect" in row:
            size = round(len(pixels) * row["aspect"]), len(pixels)
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        lines = [Line(np.multiply(line["quad"], pixels.shape[1::-1]), line["text"]) for line in row["lines"]]
        yield Photo(pixels, row["device"], lines, row["complete"])


SETS: dict[str, Callable[[Path], Iterator[Photo]]] = {
    "water": water_meters,
    "receipts": receipts,
    "church-books": church_books,
    "segment-cells": segment_cells,
} | {labels.stem: partial(model_labelled, labels) for labels in sorted(LABELS.glob("lines/*.jsonl"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("sets", nargs="*", choices=SETS)
    arguments = parser.parse_args()
    for name in arguments.sets or SETS:
        print(name, write_set(SETS[name](arguments.clones), arguments.out / name))


if __name__ == "__main__":
    main()
