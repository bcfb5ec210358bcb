"""The things on the demo's desk, each drawn upright with its number in the middle."""

from functools import lru_cache

import cv2
import numpy as np

Colour = tuple[int, int, int]

SEGMENTS_OF = {
    "0": "abcdef",
    "1": "bc",
    "2": "abdeg",
    "3": "abcdg",
    "4": "bcfg",
    "5": "acdfg",
    "6": "acdefg",
    "7": "abc",
    "8": "abcdefg",
    "9": "abcdfg",
    "-": "g",
}
# A segment's two ends, in a cell that is 1 wide and 2 tall.
SEGMENT_ENDS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 1)),
    "c": ((1, 1), (1, 2)),
    "d": ((0, 2), (1, 2)),
    "e": ((0, 1), (0, 2)),
    "f": ((0, 0), (0, 1)),
    "g": ((0, 1), (1, 1)),
}
SLANT, HALF_STROKE, GAP, PITCH = 0.09, 0.125, 0.03, 1.84  # in cell widths, as on a common LCD
SUBPIXEL_BITS = 4


def draw_segments(
    picture: np.ndarray, text: str, centre: tuple[float, float], height: float, ink: Colour
) -> None:
    """Draw digits, minus signs and points as a seven-segment display shows them."""
    unit = height / (2 + 2 * HALF_STROKE)
    left = -((len(text.replace(".", "")) - 1) * PITCH + 1) / 2
    for character in text:
        if character == ".":
            middle = np.array([left - (PITCH - 1) / 2, 2.04])
            shapes = [middle + HALF_STROKE * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])]
        else:
            shapes = [_segment(name) + np.array([left, 0]) for name in SEGMENTS_OF[character]]
            left += PITCH
        for shape in shapes:
            slanted = (shape - (0, 1)) @ np.array([[1, 0], [-SLANT, 1]])
            corners = np.rint((slanted * unit + centre) * 2**SUBPIXEL_BITS).astype(np.int32)
            cv2.fillConvexPoly(picture, corners, ink, cv2.LINE_AA, SUBPIXEL_BITS)


def _segment(name: str) -> np.ndarray:
    start, end = np.array(SEGMENT_ENDS[name], float)
    along = end - start
    across, shoulder = along[::-1] * HALF_STROKE, along * HALF_STROKE
    start, end = start + along * GAP, end - along * GAP
    near, far = start + shoulder, end - shoulder
    return np.array([start, near + across, far + across, end, far - across, near - across])


def _draw_print(picture: np.ndarray, text: str, centre: tuple[int, int], size: int, ink: Colour) -> None:
    font = cv2.FontFace("sans")  # built into OpenCV
    width = cv2.getTextSize(picture.shape[1::-1], text, (0, size), font, size, 450)[2]
    cv2.putText(picture, text, (centre[0] - width // 2, centre[1] + round(size * 0.37)), ink, font, size, 450)


def _blank(width: int, height: int, colour: Colour) -> np.ndarray:
    return np.full((height, width, 3), colour, np.uint8)


@lru_cache(maxsize=2)
def scale(text: str) -> np.ndarray:
    """A scale's LCD, beside a maker's mark that serves as an anchor."""
    picture = _blank(440, 170, (206, 208, 210))
    cv2.rectangle(picture, (88, 22), (418, 147), (58, 56, 54), cv2.FILLED)
    cv2.rectangle(picture, (93, 27), (413, 142), (160, 186, 172), cv2.FILLED)
    draw_segments(picture, text, (219.5, 84.5), 70, (38, 44, 40))
    _draw_print(picture, "kg", (378, 108), 26, (38, 44, 40))
    arrow = np.array([(16, 84), (44, 54), (74, 70), (58, 80), (72, 112), (44, 98), (26, 110)], np.int32)
    cv2.fillPoly(picture, [arrow], (140, 84, 24), cv2.LINE_AA)
    return picture


@lru_cache(maxsize=2)
def thermometer(text: str) -> np.ndarray:
    """A red LED panel with a little bloom."""
    picture = _blank(190, 96, (20, 16, 24))
    draw_segments(picture, text, (94.5, 47.5), 44, (70, 84, 255))
    return cv2.addWeighted(picture, 0.9, cv2.GaussianBlur(picture, (0, 0), 4), 0.35, 0)


@lru_cache(maxsize=2)
def ticket(text: str) -> np.ndarray:
    """A slip of paper with a printed number."""
    picture = _blank(190, 100, (232, 240, 243))
    _draw_print(picture, text, (95, 50), 50, (44, 36, 34))
    return picture
