"""How right, how prompt and how cheap values are.

python -m benchmarks.values                          CPU time of still and changing scenes
python -m benchmarks.values simulated --seed 7       a display in trouble, 10,000 frames
python -m benchmarks.values displays FOLDER...       labelled pictures, each held for a second
python -m benchmarks.values video FILE TEXT...       a video against the values that it shows
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from pathlib import Path

import cv2
import numpy as np

from benchmarks.reading import vouched
from benchmarks.timing import print_table
from benchmarks.troubled_display import DISPLAY, FPS, LOGO, LOOKS, SensorNoise, device, film
from camera.files import Recording
from camera.pictures import load_picture
from edge.digits.text import MethodName
from edge.matching.shapes.model import ShapeModel
from edge.notation import parse_region
from edge.pipeline.camera_state import CameraState
from edge.pipeline.frame import Pipeline
from edge.results import Value
from edge.settings import CameraSettings, FieldSettings, TargetSettings

PROMPT, SHOWN = 0.25, 0.5  # seconds


class Player:
    """Drives a pipeline and a camera's state as the service does, and counts the worker's CPU time."""

    def __init__(self, pipeline: Pipeline, fps: float = FPS) -> None:
        self._pipeline, self._fps = pipeline, fps
        self.state = CameraState(pipeline.settings, 1 / fps)
        self.frames, self.reads, self.worker_seconds, self.state_seconds = 0, 0, 0.0, 0.0

    def play(self, pictures: Iterable[np.ndarray]) -> list[Value]:
        """Return the changes to `ok` that the pictures cause."""
        changes = []
        for picture in pictures:
            seconds, start = self.frames / self._fps, time.process_time()
            outcome = self._pipeline.process(picture, self.state.carryover(seconds))
            worked = time.process_time()
            changes += self.state.take(outcome, seconds, 0).values
            self.frames, self.reads = self.frames + 1, self.reads + bool(outcome.looks)
            self.worker_seconds += worked - start
            self.state_seconds += time.process_time() - worked
        return [value for value in changes if value.state == "ok"]


def pipelines(method: MethodName, look: str = "LCD") -> dict[str, Pipeline]:
    with tempfile.TemporaryDirectory() as folder:
        logo = TargetSettings(Path(folder) / "logo.npz")
        ShapeModel.from_picture(device("", look), LOGO).save(logo.model)
        anchored = FieldSettings(region=DISPLAY, anchor="logo")
        made = {
            "`main`": Pipeline(CameraSettings(method=method)),
            "region": Pipeline(CameraSettings(method=method, field=(FieldSettings(region=DISPLAY),))),
            "anchored region": Pipeline(CameraSettings(method=method, target=(logo,), field=(anchored,))),
        }
    for pipeline in made.values():
        pipeline.warm_up()
    return made


def economy(args: argparse.Namespace) -> None:
    """The changing scene shows a new value three times a second, and sways by a pixel or two."""
    noise, rows = SensorNoise(), []
    for name, pipeline in pipelines(args.method).items():
        still, changing, picture = Player(pipeline), Player(pipeline), device("123.4")
        for frame in range(10 * FPS):
            still.play([noise(picture)])
            changing.play([noise(np.roll(device(f"{100 + frame // 10 * 1.7:.1f}"), frame % 3, axis=1))])
        costs = still.worker_seconds, changing.worker_seconds, changing.state_seconds
        rows.append((name, *(1000 * cost / still.frames for cost in costs), costs[0] / costs[1]))
    header = "field", "still, ms", "changing, ms", "settling, ms", "still / changing"
    print_table("CPU time a frame, 640x480 with noise of sigma 3, over 10 s", header, rows)


def simulated(args: argparse.Namespace) -> None:
    """Each kind of display and of field gets a film of its own, with an equal share of the frames."""
    rows, trials = [], list(product(LOOKS, ("`main`", "anchored region")))
    for place, (look, name) in enumerate(trials):
        player, truth, stood = Player(pipelines(args.method, look)[name]), [], []
        for moment in film(args.frames // len(trials), len(trials) * args.seed + place, look):
            truth.append((moment.text, moment.trouble))
            player.play([moment.picture])
            stood.append(player.state.values()[0].text)
        rows.append((look, name, *_judge(truth, stood, args.misses)))
    header = "display", "field", "ok values", "wrong", "shown for 0.5 s", "within 0.25 s", "median delay, s"
    print_table(f"{args.frames} simulated frames, seed {args.seed}", header, rows)


def _judge(truth: Sequence[tuple[str, str | None]], stood: Sequence[str | None], misses: bool) -> tuple:
    """A value is wrong if it stands at any moment when the display has not shown it for half a second.

    Delays run from the first frame of the first half second in which a value is in clear view.
    """
    published = wrong = 0
    for text, frames in _runs(stood):
        published += text is not None
        recent = (
            {shown for shown, _ in truth[max(0, frame - int(SHOWN * FPS)) : frame + 1]} for frame in frames
        )
        if text is not None and not all(text in shown for shown in recent):
            wrong += 1
            if misses:
                print(f"# frame {frames[0]}: {text} stood, and the display had {truth[frames[0]]}")
    delays = []
    for text, frames in _runs([text for text, _ in truth]):
        spells = _runs([truth[frame][1] for frame in frames], frames[0])
        clear = next((spell for trouble, spell in spells if not trouble and len(spell) >= SHOWN * FPS), None)
        if clear:
            delays.append(next((frame - clear[0] for frame in clear if stood[frame] == text), np.inf) / FPS)
            if misses and delays[-1] > PROMPT:
                print(f"# frame {clear[0]}: {text} took {delays[-1]:.2f} s after {truth[clear[0] - 1]}")
    return published, wrong, len(delays), sum(delay <= PROMPT for delay in delays), statistics.median(delays)


def _runs(items: Sequence[str | None], start: int = 0) -> Iterator[tuple[str | None, list[int]]]:
    for item, run in groupby(enumerate(items, start), key=lambda pair: pair[1]):
        yield item, [frame for frame, _ in run]


def displays(args: argparse.Namespace) -> None:
    """Play each fully labelled picture with one number as a video of its own."""
    pipeline, noise, rows, totals = Pipeline(CameraSettings(method=args.method)), SensorNoise(), [], Counter()
    for folder in args.folders:
        counts = Counter(pictures=0, ok=0, wrong=0)
        for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
            if not label["complete"] or len(label["readings"]) != 1:
                continue
            picture, kind = load_picture(folder / label["image"]), label.get("match")
            counts["pictures"] += 1
            for value in Player(pipeline).play(noise(picture) for _ in range(FPS)):
                wrong = vouched([value.text], kind) != vouched(label["readings"], kind)
                counts.update(ok=1, wrong=wrong)
                if wrong and args.misses:
                    print(
                        f"# {folder / label['image']}: {label['readings'][0]} as {value.text}",
                        value.confidence,
                    )
        rows.append((folder.name, *counts.values()))
        totals.update(counts)
    rows.append(("all", *totals.values()))
    rows = [(*row, f"{row[3] / max(row[2], 1):.1%}") for row in rows if row[1]]
    print_table("Each picture held for a second", ("set", "pictures", "ok values", "wrong", "share"), rows)


def video(args: argparse.Namespace) -> None:
    recording = Recording(args.file)
    pipeline = Pipeline(CameraSettings(method=args.method, field=(FieldSettings(region=args.region),)))
    pipeline.warm_up()
    player = Player(pipeline, recording.fps)
    texts = [
        text for text, _ in groupby(value.text for value in player.play(f.picture for _, f in recording))
    ]
    remaining, others = list(args.texts), []
    for text in texts:
        if text in remaining:
            del remaining[: remaining.index(text) + 1]
        else:
            others.append(text)
    row = len(args.texts), len(texts) - len(others), len(others), " ".join(texts)
    ms = 1000 * (player.worker_seconds + player.state_seconds) / player.frames
    header = "shown", "published in order", "other values", "values", "frames", "read", "CPU ms a frame"
    print_table(args.file.name, header, [(*row, player.frames, player.reads, ms)])


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    parser.set_defaults(run=economy)
    commands = parser.add_subparsers()
    parsers = {run: commands.add_parser(run.__name__) for run in (simulated, displays, video)}
    for run, command in parsers.items():
        command.set_defaults(run=run)
    parsers[simulated].add_argument("--seed", type=int, default=0)
    parsers[simulated].add_argument("--frames", type=int, default=10_000)
    parsers[displays].add_argument("folders", type=Path, nargs="+")
    parsers[video].add_argument("file", type=Path)
    parsers[video].add_argument("texts", nargs="+")
    parsers[video].add_argument("--region", type=parse_region, help="of the field, in place of `main`")
    args = parser.parse_args(words)
    cv2.setNumThreads(1)
    args.run(args)


if __name__ == "__main__":
    main(sys.argv[1:])
