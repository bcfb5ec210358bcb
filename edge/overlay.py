"""Draws results on the picture that they came from."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from edge.errors import InputError
from edge.results import Match, Quad, Reading

Colour = tuple[int, int, int]
Outline = Callable[[Match], np.ndarray]

READING_COLOUR, MATCH_COLOUR, REGION_COLOUR = (90, 225, 70), (40, 175, 255), (250, 190, 90)
MIN_WIDTH = 320  # a smaller picture is enlarged, so that the labels fit
LABEL_SHARE = 1 / 42  # of the picture's longer side


def draw_overlay(
    picture: np.ndarray,
    readings: Sequence[Reading] = (),
    matches: Sequence[Match] = (),
    regions: Sequence[tuple[str, Quad]] = (),
    outline: Outline | None = None,
) -> np.ndarray:
    """Return a BGR copy with labelled boxes. `outline` gives the edge points of a match."""
    zoom = -(-MIN_WIDTH // max(picture.shape[:2]))
    canvas = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    if canvas.ndim == 2:
        canvas = cv2.cvtColor(canvas, cv2.COLOR_GRAY2BGR)
    size = max(12, round(max(canvas.shape[:2]) * LABEL_SHARE))

    def placed(points: Quad | np.ndarray) -> np.ndarray:
        return np.rint((np.asarray(points) + 0.5) * zoom - 0.5).astype(np.int32)

    for name, quad in regions:
        _draw_box(canvas, placed(quad), name, REGION_COLOUR, size, below=True)
    for match in matches:
        for x, y in placed(outline(match)).tolist() if outline else ():
            cv2.circle(canvas, (x, y), size // 24, READING_COLOUR, cv2.FILLED)
        _draw_box(canvas, placed(match.quad), f"{match.name}  {match.score:.2f}", MATCH_COLOUR, size)
    for reading in readings:
        _draw_box(
            canvas, placed(reading.quad), f"{reading.text}  {reading.confidence:.0%}", READING_COLOUR, size
        )
    return canvas


def _draw_box(
    canvas: np.ndarray, corners: np.ndarray, label: str, colour: Colour, size: int, below: bool = False
) -> None:
    thickness = max(1, size // 12)
    cv2.polylines(canvas, [corners], True, colour, thickness, cv2.LINE_AA)
    cv2.circle(canvas, corners[0].tolist(), 3 * thickness, colour, cv2.FILLED, cv2.LINE_AA)  # the top-left
    font = cv2.FontFace("sans")
    pad, height = size // 4, size + size // 4
    width = cv2.getTextSize(canvas.shape[1::-1], label, (0, size), font, size)[2] + 2 * pad
    top = corners[:, 1].max() + thickness if below else corners[:, 1].min() - height - thickness
    left = int(max(0, min(corners[:, 0].min(), canvas.shape[1] - width)))
    top = int(max(0, min(top, canvas.shape[0] - height)))
    cv2.rectangle(canvas, (left, top, width, height), colour, cv2.FILLED)
    cv2.putText(canvas, label, (left + pad, top + size), (0, 0, 0), font, size)


class OverlayFolder:
    """Saves overlays under names that differ from their pictures' and from each other."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._taken: set[str] = set()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None

    def save(self, name: str, overlay: np.ndarray) -> None:
        unique, copy = name, 1
        while unique.casefold() in self._taken:
            copy += 1
            unique = f"{name}-{copy}"
        self._taken.add(unique.casefold())
        try:
            (self._folder / f"{unique}.overlay.jpg").write_bytes(cv2.imencode(".jpg", overlay)[1].tobytes())
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"cannot write overlays in {self._folder}: {error.strerror}; choose another folder")
