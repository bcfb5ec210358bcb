"""What `read` and `find` share: paths in, a line a frame out, with progress, overlays and threads."""

from __future__ import annotations

import argparse
import json
import logging
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from camera.errors import SourceError
from edge.cli.options import positive_int
from edge.errors import InputError
from edge.results import Match, Quad, Reading, Value

if TYPE_CHECKING:
    import numpy as np

DEFAULT_MAX_THREADS = 4  # more would only wait for the one that decodes
FRAMES_WORTH_A_THREAD = 32  # each thread loads its own models first
PROGRESS_DELAY = 1.0  # seconds; a short run shows no bar


@dataclass(frozen=True)
class Shot:
    """A frame to work on. `period` is the time between frames, and `seconds` its media time."""

    path: Path
    frame: int
    picture: np.ndarray
    seconds: float
    period: float
    in_video: bool


@dataclass(frozen=True)
class Findings:
    readings: Sequence[Reading] = ()
    matches: Sequence[Match] = ()
    values: Sequence[Value] | None = None
    regions: Sequence[tuple[str, Quad]] = ()  # for the overlay, as is `outline`
    outline: Callable[[Match], np.ndarray] | None = None


Worker = Callable[[Shot], Findings]


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a picture, folder or video")
    parser.add_argument("--json", action="store_true", help="print one JSON object a picture or frame")
    parser.add_argument("--overlay", type=Path, metavar="DIR", help="save pictures with the results drawn in")
    parser.add_argument(
        "--threads",
        type=positive_int,
        default=min(os.cpu_count() or 1, DEFAULT_MAX_THREADS),
        metavar="N",
        help="work on up to N frames at once (default: %(default)s)",
    )


def use_one_thread_a_frame() -> None:
    """Stop OpenCV from starting a thread pool of its own."""
    import cv2

    cv2.setNumThreads(1)


def run_batch(
    args: argparse.Namespace,
    make_worker: Callable[[], Worker],
    *,
    in_order: bool = False,
    fps: float | None = None,
    rotate: int = 0,
) -> int:
    """Print what a worker finds in every frame of `args.paths`, and return the exit status.

    `make_worker` is called once a thread and returns a worker that is warmed up, since each call of it
    is timed. With `in_order`, one worker sees all frames in order. `fps` is the rate of still pictures.
    """
    use_one_thread_a_frame()
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    from edge.overlay import OverlayFolder, draw_overlay

    overlays = OverlayFolder(args.overlay) if args.overlay else None
    crew = _Crew(make_worker, 1 if in_order else args.threads)
    failures = 0

    def report(error: object) -> None:
        nonlocal failures
        failures += 1
        logging.error("%s", error)

    bar = tqdm(total=len(args.paths), unit="frame", delay=PROGRESS_DELAY, leave=False, disable=None)

    def expect(frames: int | None) -> None:
        bar.total = bar.total + frames - 1 if frames and bar.total else None

    with bar, logging_redirect_tqdm():
        for shot, result in crew.work_on(_shots(args.paths, fps, rotate, report, expect), lambda: bar.total):
            bar.update()
            try:
                found, ms = result()
            except InputError as error:
                report(f"{shot.path}: {error}")
                continue
            line = _as_json(shot, found, ms) if args.json else _as_text(shot, found)
            if sys.stdout.isatty():
                bar.clear()
            print(
                line.encode(errors="backslashreplace").decode(), flush=True
            )  # a file's name may be any bytes
            if overlays:
                name = f"{shot.path.stem}-{shot.frame:06d}" if shot.in_video else shot.path.stem
                drawn = draw_overlay(
                    shot.picture, found.readings, found.matches, found.regions, found.outline
                )
                overlays.save(name, drawn)
    return 2 if failures else 0


def _shots(
    paths: Sequence[Path],
    fps: float | None,
    rotate: int,
    report: Callable[[SourceError], None],
    expect: Callable[[int | None], None],
) -> Iterator[Shot]:
    from camera.files import Recording
    from camera.frames import rotated

    start = end = 0.0  # the paths follow each other in time
    for path in paths:
        try:
            recording = Recording(path, fps, report)
            expect(recording.length)
            period, in_video = 1 / recording.fps, recording.video is not None
            for index, (file, frame) in enumerate(recording):
                seconds = start + frame.seconds
                end = seconds + period
                yield Shot(file, index, rotated(frame.picture, rotate), seconds, period, in_video)
        except SourceError as error:
            report(error)
        start = end


class _Crew:
    """Threads that each have their own worker. The first is made at once, so that its errors come first."""

    def __init__(self, make_worker: Callable[[], Worker], threads: int) -> None:
        self._make_worker, self._threads = make_worker, threads
        self._idle = [make_worker()]
        self._loading = threading.Lock()

    def work_on(
        self, shots: Iterator[Shot], expected: Callable[[], float | None]
    ) -> Iterator[tuple[Shot, Callable[[], tuple[Findings, float]]]]:
        """Yield each shot in order, with a call that gives its result."""
        pending: deque[tuple[Shot, Callable[[], tuple[Findings, float]]]] = deque()
        with ThreadPoolExecutor(self._threads) as pool:
            for shot in shots:
                threads = min(self._threads, (expected() or 0) / FRAMES_WORTH_A_THREAD)
                # Handing a frame to another thread takes as long as finding a shape in it.
                work = pool.submit(self._timed, shot).result if threads > 1 else partial(self._timed, shot)
                pending.append((shot, work))
                while pending and len(pending) >= threads:
                    yield pending.popleft()
            yield from pending

    def _timed(self, shot: Shot) -> tuple[Findings, float]:
        with self._loading:
            worker = self._idle.pop() if self._idle else self._make_worker()
        try:
            start = time.perf_counter()
            return worker(shot), (time.perf_counter() - start) * 1000
        finally:
            self._idle.append(worker)


def _as_json(shot: Shot, found: Findings, ms: float) -> str:
    row = {
        "path": str(shot.path),
        "frame": shot.frame,
        "ms": round(ms, 3),
        "readings": [reading.as_dict() for reading in found.readings],
        "matches": [match.as_dict() for match in found.matches],
    }
    if found.values is not None:
        row["values"] = [value.as_dict() for value in found.values]
    return json.dumps(row)


def _as_text(shot: Shot, found: Findings) -> str:
    place = f"{shot.path} frame {shot.frame}" if shot.in_video else str(shot.path)
    numbers = [f"{one.field}={one.text}" if one.field else one.text for one in found.readings]
    lines = [f"{place}: {'  '.join(numbers)}" if numbers or found.matches else f"{place}: nothing found"]
    for reading in found.readings:
        for digit in (digit for digit in reading.digits if digit.scores):
            scores = " ".join(f"{figure}:{score:.2f}" for figure, score in enumerate(digit.scores or ()))
            template = f"  nearest: {digit.template}" if digit.template else ""
            lines.append(f"  {digit.digit} at {digit.x:.0f},{digit.y:.0f}  {scores}{template}")
    for match in found.matches:
        lines.append(
            f"  {match.name} at {match.x:.2f},{match.y:.2f}  angle {match.angle:.2f}"
            f"  scale {match.scale:.3f}  score {match.score:.3f}"
        )
    for value in found.values or ():
        shown = (
            f"{value.text} {value.unit or ''}" if value.state == "ok" else f"{value.state}: {value.reason}"
        )
        lines.append(f"  {value.field} is now {shown}")
    return "\n".join(line.rstrip() for line in lines)
