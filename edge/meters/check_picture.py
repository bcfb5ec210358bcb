"""The picture in which a meter's owner sees what `teach meter` has found."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge.geometry import Box
from edge.matching.taught import Target
from edge.meters.dial_layout import Dial
from edge.results import Point, Reading

SIDE = 1100
GREEN, YELLOW, BLUE, BLACK = (60, 255, 60), (0, 235, 255), (255, 190, 60), (0, 0, 0)
FONT = cv2.FontFace("sans")


def draw_check(
    picture: np.ndarray, total: Reading, dials: Sequence[Dial], anchor: Target | None
) -> np.ndarray:
    """Green is what was read, yellow each dial's 0 and 1, and blue the anchor."""
    zoom = SIDE / max(picture.shape[:2])
    canvas = cv2.resize(
        picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )
    canvas = canvas if canvas.ndim == 3 else cv2.cvtColor(canvas, cv2.COLOR_GRAY2BGR)

    def at(point: Point) -> tuple[int, int]:
        return round((point[0] + 0.5) * zoom), round((point[1] + 0.5) * zoom)

    def label(
        text: str, middle: tuple[int, int], colour: tuple[int, int, int] = GREEN, size: int = 20
    ) -> None:
        _, _, width, _ = cv2.getTextSize((0, 0), text, (0, 0), FONT, size)
        x, y = middle[0] - width // 2, middle[1] + size // 3
        cv2.rectangle(canvas, (x - 3, y - size + 2), (x + width + 3, y + 5), BLACK, cv2.FILLED)
        cv2.putText(canvas, text, (x, y), colour, FONT, size)

    for x, y in (anchor.points + anchor.taught_region[:2]).tolist() if anchor else ():
        cv2.circle(canvas, at((x, y)), 1, BLUE, cv2.FILLED)
    placed = [digit for digit in total.digits if digit.position is not None]
    wheels, box = placed[: len(placed) - len(dials)], Box.of(total.quad)
    if wheels:
        cv2.polylines(canvas, [np.array([at(corner) for corner in total.quad])], True, GREEN, 2, cv2.LINE_AA)
    for wheel in wheels:
        label(str(wheel.digit), at(box.point(box.offset(wheel.x, wheel.y)[0], -0.9 * box.height)))
    for (pointer, power, clockwise, zero), digit in zip(dials, placed[len(wheels) :], strict=True):
        hub = Box(pointer.x, pointer.y, 0, 0, pointer.angle)
        cv2.arrowedLine(canvas, at(hub.point(0)), at(hub.point(pointer.length)), GREEN, 2, cv2.LINE_AA)
        for figure in (0, 1):
            towards = zero + math.pi / 2 + figure * math.tau / (-10 if clockwise else 10)
            label(str(figure), at(hub._replace(angle=towards).point(1.7 * pointer.length)), YELLOW, 16)
        label(
            f"{digit.position:.1f} x {10.0**power:.{max(-power, 0)}f}",
            at((hub.x, hub.y + 1.4 * pointer.length)),
        )
    label(total.text, (canvas.shape[1] // 2, 26), size=32)
    return canvas
