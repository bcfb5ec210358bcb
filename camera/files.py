"""A picture, a folder of pictures or a video, as frames with media time."""

from collections.abc import Callable, Iterator
from pathlib import Path

from camera.errors import SourceError
from camera.frames import Frame
from camera.pictures import is_picture, list_pictures, load_picture
from camera.video import Video

FOLDER_FPS = 1.0  # pictures state no rate; at this one each is a still of its own


class Recording:
    """The frames at a path, to iterate over once, each with the file that it came from.

    `fps` is the rate at which a folder's pictures were taken. A picture that cannot be read goes to
    `on_bad`, and the rest are still given; without `on_bad` it raises SourceError. The frames before `start`
    are left out.
    """

    def __init__(
        self,
        path: str | Path,
        fps: float | None = None,
        on_bad: Callable[[SourceError], None] | None = None,
        start: int = 0,
    ) -> None:
        self._path, self._on_bad, self._start = Path(path), on_bad, start
        self.video: Video | None = None
        self.pictures: list[Path] = []
        if self._path.is_dir():
            self.pictures = list_pictures(path)
            if not self.pictures:
                raise SourceError(f"{path} holds no pictures; name a folder of JPEG or PNG files")
        elif is_picture(self._path):
            self.pictures = [self._path]
        else:
            self.video = Video(path, start)
        self.fps: float = self.video.fps if self.video else fps or FOLDER_FPS
        self.length: int | None = self.video.length if self.video else len(self.pictures)

    def __iter__(self) -> Iterator[tuple[Path, Frame]]:
        for frame in self.video or ():
            yield self._path, frame
        for place, path in enumerate(self.pictures[self._start :], self._start):
            try:
                picture = load_picture(path)
            except SourceError as error:
                if self._on_bad is None:
                    raise
                self._on_bad(error)
            else:
                yield path, Frame(picture, place / self.fps, place)
