"""The form in which real pictures reach training: a folder of small pictures with a `lines.jsonl`.

A row has `image`, `device` (by which to split), `complete` (all text in view is labelled) and `lines`.
A line has a `quad`, clockwise from the top left of the upright text and tight to the digits' top and foot,
and a `text`. It may be `caseless`, or have its `points_unknown`.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

TALLEST_TEXT = 48  # pixels: the networks never look closer
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92)


@dataclass(frozen=True)
class Line:
    quad: np.ndarray  # (4, 2)
    text: str
    caseless: bool = False
    points_unknown: bool = False

    @property
    def height(self) -> float:
        return float(np.linalg.norm(self.quad[3] + self.quad[2] - self.quad[0] - self.quad[1]) / 2)

    def row(self, scale: float) -> dict:
        flags = {"caseless": self.caseless, "points_unknown": self.points_unknown}
        quad = np.round(self.quad.astype(float) * scale, 1).tolist()
        return {"quad": quad, "text": self.text} | {name: True for name in flags if flags[name]}


@dataclass(frozen=True)
class Photo:
    pixels: np.ndarray
    device: str
    lines: list[Line]
    complete: bool = False


def upright(left: float, top: float, right: float, foot: float) -> np.ndarray:
    return np.array([[left, top], [right, top], [right, foot], [left, foot]], float)


def part_of(quad: np.ndarray, left: float, top: float, right: float, foot: float) -> np.ndarray:
    """Return the quad that lies between these shares of another's width and height."""
    across, down = upright(left, top, right, foot).T[:, :, None]
    upper, lower = quad[0] + across * (quad[1] - quad[0]), quad[3] + across * (quad[2] - quad[3])
    return upper + down * (lower - upper)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that takes this one's place once it is filled, as a run may be reading it."""
    draft = folder.with_name(f".{folder.name}")
    draft.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_set(photos: Iterable[Photo], folder: Path) -> int:
    """Replace the set in this folder, and return how many pictures it holds."""
    rows = []
    with replacing(folder) as draft:
        for number, photo in enumerate(photos):
            scale = min(1, TALLEST_TEXT / float(np.median([line.height for line in photo.lines])))
            name = f"{number:05}.jpg"
            small = cv2.resize(photo.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            cv2.imwrite(draft / name, small, JPEG)
            lines = [line.row(scale) for line in photo.lines]
            rows.append({"image": name, "device": photo.device, "complete": photo.complete, "lines": lines})
        if not rows:
            raise FileNotFoundError(f"no pictures for {folder.name}: its clone is missing")
        (draft / "lines.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return len(rows)
