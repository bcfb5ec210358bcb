"""A frame as every source gives it, and how large one may be."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from camera.errors import SourceError

if TYPE_CHECKING:
    import numpy as np

# The pipeline's own limits, checked here too so that a file is refused before it is decoded.
MAX_PIXELS = 64_000_000
MAX_SIDE = 32_000
TOO_LARGE = f"past the limit of {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} px a side; scale it down"
INSTANT = 1e-6  # seconds; times this close differ only by rounding


@dataclass(frozen=True)
class Frame:
    picture: np.ndarray  # uint8, (h, w) grey or (h, w, 3) BGR
    seconds: float  # the source's time: media time for a file, the monotonic clock for a camera
    place: int = 0  # in its file or folder
    period: float | None = None  # how long a file's frame is on show
    frozen: bool = False  # a live camera has given this very picture for a while


Frames = Generator[Frame]  # closing it releases the source


class View(NamedTuple):
    """How a file's frames are wanted."""

    rotate: int = 0
    mirror: bool = False
    area: tuple[int, int, int, int] | None = None  # x, y, w, h of all that will be looked at, once upright


class Bookmark(NamedTuple):
    """The last frame that was played, from which a restarted capture goes on."""

    place: int
    seconds: float


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise SourceError(f"{name} is {width}x{height}, {TOO_LARGE}")


def upright(picture: np.ndarray, rotate: int, mirror: bool) -> np.ndarray:
    """Return the picture flipped left to right if asked, and then turned counter-clockwise by `rotate`."""
    import cv2

    turns = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
    if mirror:
        picture = cv2.flip(picture, 1)
    return cv2.rotate(picture, turns[rotate]) if rotate else picture
