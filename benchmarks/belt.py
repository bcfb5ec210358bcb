"""Parts with serial numbers pass on a belt, at any angle: are there as many events, and no wrong serial?

python -m benchmarks.belt [PARTS]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.timing import print_table
from edge import ShapeModel
from edge.config import load_config
from edge.pipeline.camera_state import CameraState
from edge.pipeline.frame import Pipeline
from edge.results import Event

SIZE, FPS, BELT, PLATE, INK = (480, 320), 30, 50, 175, 35
OUTLINE = np.array([(-90, -45), (-20, -45), (0, -20), (20, -45), (65, -45), (90, -20), (90, 45), (-90, 45)])
TILE = 220  # a plate fits in it at any angle
PART_REGION, SERIAL_REGION = (140, 105, 200, 110), (165, 155, 150, 40)
CONFIG = f"""[[camera]]

[[camera.target]]
model = "part.npz"
events = true

[[camera.field]]
name = "serial"
anchor = "part"
region = {list(SERIAL_REGION)}
"""


class Plate(NamedTuple):
    along: float  # how far the belt has gone when the plate's middle enters the picture
    y: float
    angle: float
    serial: str | None


def plates(count: int, seed: int) -> list[Plate]:
    """Return plates of which one in twenty has no serial, and one in ten has its neighbour's."""
    dice, row = np.random.default_rng(seed), []
    along, serial = TILE / 2, None
    for _ in range(count):
        chance = dice.random()
        serial = None if chance < 0.05 else serial if chance < 0.15 else str(dice.integers(10**5, 10**6))
        row.append(Plate(along, dice.uniform(110, SIZE[1] - 110), dice.uniform(-180, 180), serial))
        along += dice.uniform(210, 300)
    return row


def paint(picture: np.ndarray, x: float, y: float, angle: float, serial: str | None) -> None:
    tile = np.zeros((TILE, TILE), np.uint8)
    cv2.fillPoly(tile, [OUTLINE + TILE // 2], PLATE, cv2.LINE_AA)
    cv2.circle(tile, (TILE // 2 - 65, TILE // 2 - 24), 11, 0, cv2.FILLED, cv2.LINE_AA)
    ink = np.zeros_like(tile)
    cv2.putText(ink, serial or "", (TILE // 2 - 56, TILE // 2 + 26), PLATE - INK, cv2.FontFace("sans"), 28)
    warp = cv2.getRotationMatrix2D((TILE // 2, TILE // 2), angle, 1)
    warp[:, 2] += x - TILE // 2, y - TILE // 2
    np.maximum(picture, cv2.warpAffine(tile, warp, SIZE), out=picture)
    cv2.subtract(picture, cv2.warpAffine(ink, warp, SIZE), picture)


def taught_picture() -> np.ndarray:
    picture = np.full(SIZE[::-1], BELT, np.uint8)
    paint(picture, SIZE[0] / 2, SIZE[1] / 2, 0, None)
    return cv2.GaussianBlur(picture, None, 0.7)


def frames(row: list[Plate], seed: int) -> Iterator[np.ndarray]:
    """Film the belt. It changes speed and stops, and now and then an arm hides the picture or half of it."""
    dice = np.random.default_rng(seed)
    noises = dice.normal(0, 3, (8, *SIZE[::-1])).astype(np.int8)
    gone = speed = wanted = 0.0
    hidden = hidden_width = 0
    while gone < row[-1].along + SIZE[0] + TILE / 2:
        if dice.random() < (0.02 if wanted else 0.15):
            wanted = 0.0 if wanted and dice.random() < 0.3 else dice.uniform(20, 40)
        speed += np.clip(wanted - speed, -8, 8)
        gone += speed
        picture = np.full(SIZE[::-1], BELT, np.uint8)
        for plate in row:
            if -TILE / 2 < gone - plate.along < SIZE[0] + TILE / 2:
                paint(picture, gone - plate.along, *plate[1:])
        if not hidden and dice.random() < 0.01:
            hidden, hidden_width = dice.integers(2, 6), dice.choice([SIZE[0], SIZE[0] // 2])
        if hidden:
            picture[:, :hidden_width], hidden = 110, hidden - 1
        yield cv2.add(cv2.GaussianBlur(picture, None, 0.7), noises[dice.integers(8)], dtype=cv2.CV_8U)


def events_of(pictures: Iterator[np.ndarray], folder: Path) -> tuple[list[Event], list[float]]:
    """Return the events, and each frame's milliseconds of CPU time."""
    ShapeModel.from_picture(taught_picture(), PART_REGION).save(folder / "part.npz")
    (folder / "belt.toml").write_text(CONFIG)
    camera = load_config(folder / "belt.toml").camera_named(None)
    pipeline, state, events, times = Pipeline(camera), CameraState(camera, 1 / FPS), [], []
    pipeline.warm_up()
    for number, picture in enumerate(pictures):
        start = time.process_time()
        outcome = pipeline.process(picture, state.carryover(number / FPS))
        events += state.take(outcome, number / FPS, number).events
        times.append((time.process_time() - start) * 1000)
    return events + state.finish(), times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", type=int, nargs="?", default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--video", type=Path, metavar="FOLDER", help="only write the files to try it with")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    row = plates(args.parts, args.seed)
    if args.video:
        cv2.imwrite(args.video / "part.png", taught_picture())
        mask, (x, y, width, height) = np.full(SIZE[::-1], 255, np.uint8), SERIAL_REGION
        mask[y : y + height - 4, x : x + width] = 0
        cv2.imwrite(args.video / "mask.png", mask)
        video = cv2.VideoWriter(args.video / "belt.mp4", cv2.VideoWriter.fourcc(*"mp4v"), FPS, SIZE, False)
        for picture in frames(row, args.seed):
            video.write(picture)
        return video.release()
    with tempfile.TemporaryDirectory() as folder:
        events, times = events_of(frames(row, args.seed), Path(folder))
    pairs = [(plate.serial, event.values["serial"]) for plate, event in zip(row, events, strict=False)]
    right = sum(true == read for true, read in pairs)
    unread = sum(read is None and true is not None for true, read in pairs)
    header = "parts", "frames", "events", "right", "nil for a serial", "wrong", "ms a frame"
    figures = len(row), len(times), len(events), right, unread, len(pairs) - right - unread, np.mean(times)
    print_table("Events on a generated belt", header, [figures])


if __name__ == "__main__":
    main()
