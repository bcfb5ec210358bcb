"""The frames of all the paths on a command line, one after another in time, with a progress bar."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from camera.errors import SourceError
from camera.frames import View
from edge.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from camera.files import Recording

PROGRESS_DELAY = 1.0  # seconds; a short run shows no bar


@dataclass
class Shot:
    """A frame to work on. `seconds` is its media time, and `period` how long it is on show."""

    path: Path
    frame: int
    picture: np.ndarray
    seconds: float
    period: float
    in_video: bool

    def release(self) -> None:
        """Let go of the pixels before the next are decoded: a phone's photo may have 150 MB of them."""
        self.picture = self.picture[:0].copy()


def is_video(path: Path) -> bool:
    from camera.pictures import is_picture

    return path.is_file() and not is_picture(path)


class Shots:
    """Iterate over it once. `fps` is the rate of still pictures, and `by_time` makes them one series."""

    def __init__(
        self,
        paths: Sequence[Path],
        fps: float | None = None,
        view: View | None = None,
        by_time: bool = False,
        is_quiet: bool = False,
    ) -> None:
        from tqdm import tqdm

        self._paths, self._fps, self._view, self._by_time, self._is_quiet = (
            paths,
            fps,
            view,
            by_time,
            is_quiet,
        )
        self.failures = 0
        self.end: float | None = None  # in media time, once it has been reached
        self.expected = len(paths)  # frames; it grows as folders and videos are opened
        self.bar = tqdm(unit="frame", delay=PROGRESS_DELAY, leave=False, disable=None)
        self._wanted, self._offset = -math.inf, 0.0
        self._recording: Recording | None = None

    def report(self, error: object) -> None:
        self.failures += 1
        if not self._is_quiet:
            self.bar.clear()
            logging.error("%s", error)

    @contextmanager
    def excusing(self, shot: Shot) -> Iterator[None]:
        """Report an error that is this frame's alone, and go on after the `with`."""
        import cv2

        try:
            yield
        except InputError as error:
            self.report(f"{shot.path}: {error}")
        except (MemoryError, cv2.error) as error:
            if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem:
                raise
            self.report(f"there is not enough memory for {shot.path}; scale it down")

    def seconds(self) -> float:
        """Return the length of it all, as far as the files state it."""
        return sum(recording.seconds or 0 for _, recording in self._recordings(lambda error: None))

    def skip_to(self, seconds: float) -> None:
        """Make the next frame the one that is on show then."""
        self._wanted = seconds
        if self._recording:
            self._recording.skip_to(seconds - self._offset)

    def __iter__(self) -> Iterator[Shot]:
        done, named = 0, set(self._paths)
        with self.bar:
            for count, recording in self._recordings(self.report):
                self._recording, in_video = recording, recording.video is not None
                self.bar.total = self.expected = self.expected + recording.length - count
                self.skip_to(self._wanted)
                try:
                    for file, frame in recording:
                        period = frame.period or 1 / recording.fps
                        self.bar.update(done + frame.place + 1 - self.bar.n)
                        place = frame.place if in_video or file not in named else 0
                        shot = Shot(
                            file, place, frame.picture, self._offset + frame.seconds, period, in_video
                        )
                        del frame
                        yield shot
                except SourceError as error:
                    self.report(error)
                self._offset += recording.end
                done += recording.length
        self.end = self._offset

    def _recordings(self, on_bad: Callable[[SourceError], None]) -> Iterator[tuple[int, Recording]]:
        """Yield each with the number of paths that it stands for."""
        from camera.files import Recording
        from camera.pictures import is_picture

        for are_pictures, group in groupby(self._paths, lambda path: is_picture(path) and not path.is_dir()):
            paths = list(group)
            for source in [paths] if are_pictures else paths:
                try:
                    recording = Recording(source, self._fps, on_bad, view=self._view, by_time=self._by_time)
                except SourceError as error:
                    on_bad(error)
                else:
                    yield len(paths) if are_pictures else 1, recording
