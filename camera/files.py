"""A picture, a folder of pictures or a video, as frames with media time."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from camera.errors import SourceError
from camera.frames import INSTANT, Frame, View, upright
from camera.pictures import is_picture, list_pictures, load_picture, taken_at

if TYPE_CHECKING:
    from camera.video import Video

FOLDER_FPS = 1.0  # for pictures that state no time; at this rate each is a still of its own
LONGEST_STAY = 3  # usual gaps: the last photo of an evening does not stand for the night


def _fail(error: SourceError) -> None:
    raise error


class Recording:
    """The frames at a path, or of a list of pictures, to iterate over once, each with its file.

    Pictures are `1 / fps` apart. Without `fps`, photos have their EXIF times, and `by_time` puts them in
    that order. What cannot be read goes to `on_bad`, and the rest is still given. The frames before the
    place `start` are left out.
    """

    def __init__(
        self,
        source: str | Path | Sequence[Path],
        fps: float | None = None,
        on_bad: Callable[[SourceError], None] = _fail,
        start: int = 0,
        view: View | None = None,
        by_time: bool = True,
    ) -> None:
        self._on_bad, self._start, self._view, self._wanted = on_bad, start, view or View(), -math.inf
        self.video: Video | None = None
        pictures: Sequence[Path] = ()
        if not isinstance(source, str | Path):
            pictures = source
        elif (path := Path(source)).is_dir():
            if not (pictures := list_pictures(path)):
                raise SourceError(f"{path} holds no pictures; name a folder of JPEG or PNG files")
        elif is_picture(path):
            pictures = [path]
        else:
            from camera import video  # FFmpeg takes time and memory to load

            self._path, self.video = path, video.Video(path, on_bad, start, view)
        self.fps: float = self.video.fps if self.video else fps or FOLDER_FPS
        timed = None if fps or len(pictures) < 2 else _exif_times(pictures, by_time, on_bad)
        self._pictures = timed or [(place / self.fps, file) for place, file in enumerate(pictures)]
        gaps = [later - earlier for (earlier, _), (later, _) in pairwise(self._pictures)]
        usual = statistics.median(gaps) if gaps else 1 / self.fps
        self._periods = [*(min(gap, LONGEST_STAY * usual) for gap in gaps), usual]
        self.seconds: float | None = self.video.seconds if self.video else self._pictures[-1][0] + usual
        self.length: int = round((self.seconds or 0) * self.fps) if self.video else len(self._pictures)

    @property
    def end(self) -> float:
        """The true length in seconds, once all has been played or skipped."""
        return self.video.end if self.video else self.seconds or 0.0

    def skip_to(self, seconds: float) -> None:
        """Make the next frame the one that is on show then, or else the first after it."""
        self._wanted = seconds
        if self.video:
            self.video.skip_to(seconds)

    def __iter__(self) -> Iterator[tuple[Path, Frame]]:
        for frame in self.video or ():
            yield self._path, frame
        for place, (seconds, path) in enumerate(self._pictures[self._start :], self._start):
            if seconds + self._periods[place] <= self._wanted + INSTANT:
                continue
            try:
                picture = upright(load_picture(path), self._view.rotate, self._view.mirror)
            except SourceError as error:
                self._on_bad(error)
            else:
                yield path, Frame(picture, seconds, place, self._periods[place])
                del picture  # or two large photos would be in memory at once


def _exif_times(
    pictures: Sequence[Path], by_time: bool, on_bad: Callable[[SourceError], None]
) -> list[tuple[float, Path]] | None:
    """Return each photo with its seconds since the first, or None if these are no timed series."""
    stamps: list[tuple[float, Path]] = []
    untimed: list[Path] = []
    for path in pictures:
        if moment := taken_at(path):
            # A camera's clock does not follow this machine's summer time.
            stamps.append(((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp(), path))
        else:
            untimed.append(path)
        if len(untimed) >= (len(pictures) / 2 if by_time else 1):
            return None
    ordered = sorted(stamps, key=lambda stamp: stamp[0])
    if ordered[0][0] == ordered[-1][0] or (ordered != stamps and not by_time):
        return None
    for path in untimed:
        on_bad(SourceError(f"{path} is left out: it lacks the others' EXIF time; remove it, or give --fps"))
    timed = []
    for stamp, alike in groupby(ordered, key=lambda stamp: stamp[0]):
        paths = [path for _, path in alike]
        span = 1.0 if stamp.is_integer() else 0.01  # the resolution of the camera's clock
        timed += [(stamp - ordered[0][0] + span * n / len(paths), path) for n, path in enumerate(paths)]
    return timed
