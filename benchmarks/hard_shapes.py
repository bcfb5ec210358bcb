"""How right the shape matcher is on hard parts: python -m benchmarks.hard_shapes [--photos FOLDER]"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.drawings import Drawing, box, marked, moulded, photographed, plain, straight_edges
from benchmarks.scenes import Pose
from benchmarks.timing import print_table
from camera.pictures import list_pictures
from edge import ShapeModel
from edge.results import Match

SIZE = 640, 480


class Trial(NamedTuple):
    kind: str
    model: ShapeModel
    picture: np.ndarray
    poses: list[Pose]
    period: float = 360
    px: float = 1.5


def trials(seed: int, ground: np.ndarray) -> Iterator[Trial]:
    dice = np.random.default_rng(seed)

    def somewhere() -> Pose:
        return Pose(*dice.uniform(110, np.subtract(SIZE, 110)), dice.uniform(-180, 180))

    is_light = seed % 2
    dim = ground * 0.65 + (0 if is_light else 85)
    for drawing in plain(dice.uniform(60, 160), 220 if is_light else 35).values():
        model, pose = ShapeModel.from_picture(drawing.template(40 if is_light else 200)), somewhere()
        yield Trial("plain, among edges", model, drawing.scene([pose], dim), [pose], drawing.period)
        picture = dim.astype(np.float32)
        drawing.paint(picture, pose)
        # A quarter of the outline lies beyond this line.
        side = dice.uniform(0, 360)
        edge = np.quantile((model.points - np.divide(model.taught_region[2:], 2)) @ _unit(side), 0.75)
        Drawing([(box(90, 240, edge + 45), 128)]).paint(picture, pose._replace(angle=pose.angle + side))
        yield Trial("plain, a quarter hidden", model, photographed(picture), [pose], drawing.period)
    size, table = dice.uniform(60, 140), np.full(SIZE[::-1], 200)
    model = ShapeModel.from_picture(Drawing([(box(size, size / 2), 60)]).template(200))
    longer = Drawing([(box(size * dice.uniform(1.3, 2), size / 2), 60)])
    yield Trial("a longer rectangle", model, longer.scene([somewhere()], table), [])
    for drawing in marked(dice.uniform(70, 260)).values():
        model = ShapeModel.from_picture(drawing.template(200))
        pose = Pose(320.3, 240.6, dice.uniform(-180, 180))
        yield Trial("one small mark", model, drawing.scene([pose], ground * 0.4 + 140, noise=4), [pose])
    for name in ("ell", "gear with a keyway", "rings with a dot"):
        drawing, pose = (plain(size, 120) | marked(1.4 * size, 120))[name], somewhere()
        tones = np.where(np.arange(SIZE[0]) < dice.choice([0, pose.x, SIZE[0]]), 30, 200) + ground * 0.1
        model = ShapeModel.from_picture(drawing.cut_out())
        yield Trial("cut out, on any table", model, drawing.scene([pose], tones), [pose])
    size = dice.uniform(70, 110)
    model = ShapeModel.from_picture(moulded(size, dice, 0).template(70, 4))
    picture = (ground * 0.5).astype(np.float32)
    poses = [Pose(80 + 160 * (n % 4), 80 + 160 * (n // 4), dice.uniform(-180, 180)) for n in range(12)]
    for pose in poses:
        moulded(size, dice, 1).paint(picture, pose)
    yield Trial("each a little different", model, photographed(picture), poses, px=0.05 * size)


def _unit(degrees: float) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))


def is_at(match: Match, pose: Pose, trial: Trial) -> bool:
    turn = math.remainder(match.angle - pose.angle, trial.period) if trial.period else 0
    return math.hypot(match.x - pose.x, match.y - pose.y) <= trial.px and abs(turn) <= 2 * trial.px


def grounds(count: int, first: int, photos: Path | None) -> Iterator[tuple[int, np.ndarray]]:
    paths = list_pictures(photos) if photos else []
    for seed in range(first, first + count):
        if paths:
            photo = cv2.imread(paths[seed % len(paths)], cv2.IMREAD_GRAYSCALE)
            yield seed, cv2.resize(photo, SIZE, interpolation=cv2.INTER_AREA)
        else:
            yield seed, straight_edges(SIZE, seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, help="grounds to lay the parts on (default: drawn ones)")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--grounds", type=int, default=40)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for seed, ground in grounds(args.grounds, args.seed, args.photos):
        for trial in trials(seed, ground):
            matches = trial.model.find(trial.picture)
            found = sum(any(is_at(match, pose, trial) for match in matches) for pose in trial.poses)
            counts[trial.kind].update(parts=len(trial.poses), found=found, false=len(matches) - found)
    header = "parts", "found", "false"
    rows = [(kind, *(count[name] for name in header)) for kind, count in counts.items()]
    print_table("Hard shapes, with default settings", ("kind", *header), rows)


if __name__ == "__main__":
    main()
