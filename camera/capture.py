"""The capture loop: opens any source, and takes the frames that the settings ask for."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pkgutil import resolve_name

import numpy as np

from camera import v4l2
from camera.errors import SourceError
from camera.frames import Bookmark, Frames, upright
from camera.light import lit, switch_off
from camera.picam_modes import has_program
from camera.settings import CaptureSettings

# A source's module is loaded only when it is used: those of networks and files take some megabytes each.
CAMERAS = {
    "webcam": "camera.webcam:webcam_frames",
    "picam": "camera.picam:picam_frames",
    "network": "camera.network:network_frames",
}
REST_FROM_SECONDS = 10  # from this interval on, closing the camera saves more power than opening it costs
# A sensor's noise makes each frame differ, but a camera that is polled may repeat its latest for a while.
FROZEN_SECONDS, FROZEN_REPEATS = 10, 2


def capture(
    settings: CaptureSettings, after: Bookmark | None, on_bad: Callable[[SourceError], None]
) -> Frames:
    """Yield upright frames until a file ends, or raise SourceError when the source fails.

    A file or the demo goes on from `after`. A folder's unreadable pictures go to `on_bad`.
    """
    if settings.kind == "file":
        from camera.playback import file_frames

        frames = _thinned(file_frames(settings, after, on_bad), settings.interval)
    else:
        # A service that was killed may have left it on. Some commands fail if it is off already.
        with suppress(SourceError):
            switch_off(settings)
        frames = _live(settings, after)
        if settings.kind != "demo":
            frames = _noting_repeats(frames)
    with closing(frames):
        for frame in frames:
            yield replace(frame, picture=upright(frame.picture, settings.rotate, settings.mirror))


def _live(settings: CaptureSettings, after: Bookmark | None) -> Frames:
    if not settings.interval:
        return _continuous(settings, after)
    if settings.interval < REST_FROM_SECONDS or settings.kind == "demo":
        return _at_intervals(settings, settings.interval, after)
    return _resting_between(settings, settings.interval)


def _noting_repeats(frames: Frames) -> Frames:
    first, repeats = None, 0
    with closing(frames):
        for frame in frames:
            if first and _are_identical(first.picture, frame.picture):
                repeats += 1
            else:
                first, repeats = frame, 0
            is_frozen = repeats >= FROZEN_REPEATS and frame.seconds - first.seconds >= FROZEN_SECONDS
            yield replace(frame, frozen=True) if is_frozen else frame


def _are_identical(one: np.ndarray, other: np.ndarray) -> bool:
    middle = len(one) // 2  # one row nearly always settles it
    return (
        one.shape == other.shape and np.array_equal(one[middle], other[middle]) and np.array_equal(one, other)
    )


def _open(settings: CaptureSettings, after: Bookmark | None = None) -> Frames:
    if settings.kind == "demo":
        from camera.playback import demo_frames

        return demo_frames(settings, after)
    if settings.kind == "first":
        return _first_camera(settings)
    return resolve_name(CAMERAS[settings.kind])(settings)


def _first_camera(settings: CaptureSettings) -> Frames:
    webcams = v4l2.list_webcams() if sys.platform == "linux" else ["0"]
    failures = []
    for source in [*webcams, *(["picam"] if has_program() else [])]:
        with closing(_open(replace(settings, source=source))) as frames:
            try:
                next(frames)
            except SourceError as error:
                failures.append(error)
            else:
                yield from frames
    raise failures[0] if failures else SourceError("no camera found; plug one in, or try `edge-digits demo`")


def _continuous(settings: CaptureSettings, after: Bookmark | None) -> Frames:
    is_demo = settings.kind == "demo"
    with lit(settings), closing(_open(settings, after)) as frames:
        for _ in range(0 if is_demo else settings.warmup_frames):
            next(frames)
        # Cameras offer only a few rates, and streams only their own.
        yield from _thinned(frames, 1 / settings.fps if settings.fps and not is_demo else None)


def _at_intervals(settings: CaptureSettings, interval: float, after: Bookmark | None) -> Frames:
    """Keep reading between the readings, or the driver would hand out old frames."""
    with closing(_open(settings, after)) as frames:
        for _ in _thinned(frames, interval):
            with lit(settings):
                frame = next(islice(frames, settings.warmup_frames, None))
            yield frame


def _resting_between(settings: CaptureSettings, interval: float) -> Frames:
    while True:
        due = time.monotonic() + interval
        with lit(settings), closing(_open(settings)) as frames:
            frame = next(islice(frames, settings.warmup_frames, None))
        yield frame
        time.sleep(max(due - time.monotonic(), 0))


def _thinned(frames: Frames, period: float | None) -> Frames:
    """Yield a frame every `period` seconds of the source's time, or all of them."""
    due = -math.inf
    with closing(frames):
        for frame in frames:
            # A camera that runs at just this rate jitters, and must not lose its early frames.
            if period is None or frame.seconds >= due - min(period / 2, 0.015):
                yield frame
                if period:
                    due = due + period if frame.seconds < due + period else frame.seconds + period
