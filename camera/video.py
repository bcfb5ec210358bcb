"""Video files, through OpenCV's FFmpeg."""

import os
from collections.abc import Iterator
from pathlib import Path

import cv2

from camera.errors import SourceError
from camera.frames import Frame, check_size

FALLBACK_FPS = 30.0  # for raw streams, which state no rate


def silence_opencv() -> None:
    """Stop OpenCV and FFmpeg from printing: their lines repeat our errors, and may hold a password."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def size_of(capture: cv2.VideoCapture) -> tuple[int, int]:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


class Video:
    """An open video. Iterate over it once, for upright frames with media time, from frame `start` on."""

    def __init__(self, path: str | Path, start: int = 0) -> None:
        silence_opencv()
        try:
            self._file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise SourceError(f"cannot open {path}: {error.strerror}; check the path") from None
        self._path, self._start = path, start
        # Given a name, FFmpeg would take "a:b.mp4" for a protocol and "50%d.mp4" for a pattern.
        self._capture = cv2.VideoCapture(self._file, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
        try:
            if not self._capture.isOpened():
                raise self._unreadable()
            check_size(*size_of(self._capture), str(path))
        except SourceError:
            self.close()
            raise
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps: float = fps if fps > 0 else FALLBACK_FPS
        self.length: int | None = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None

    def __iter__(self) -> Iterator[Frame]:
        place, seconds = self._start, None
        try:
            if place:
                self._capture.set(cv2.CAP_PROP_POS_FRAMES, place)
            while (picture := self._capture.read()[1]) is not None:
                stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                # Phones vary their frame rate, so stamps are believed wherever they advance.
                seconds = stamp if seconds is None or stamp > seconds else seconds + 1 / self.fps
                yield Frame(picture, seconds, place)
                place += 1
        finally:
            self.close()
        if place == 0:
            raise self._unreadable()

    def close(self) -> None:
        self._capture.release()
        self._file.close()

    def _unreadable(self) -> SourceError:
        return SourceError(f"{self._path} is no picture or video that can be read; use JPEG, PNG or MP4")
