"""The ink of the one digit in a picture, whichever its polarity."""

import cv2
import numpy as np

from edge.digits.glyphs.normalise import normalised
from edge.kernels import kernel
from edge.pixels import as_grey

WORKING_SIDE = 96  # larger pictures are shrunk to this; a digit a quarter as tall still fills a glyph
MIN_CONTRAST = 12  # grey levels; under this the picture is blank
HAZE = 0.3  # of Otsu's threshold: what is fainter is paper


def glyph_of(picture: np.ndarray) -> np.ndarray:
    """Return the normalised glyph of a checked picture of one digit; all zero when it is blank."""
    return normalised(digit_ink(picture))


def digit_ink(picture: np.ndarray) -> np.ndarray:
    """Return the digit's (n, 3) ink points, without specks, shadows and neighbours cut by the border."""
    ink = _ink(_shrunk(as_grey(picture)))
    if ink.max() < MIN_CONTRAST:
        return np.empty((0, 3), np.float32)
    threshold, mask = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)
    # Widening closes broken strokes, and takes in their soft rims.
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(mask, None))  # type: ignore[call-overload]
    return _digit_points(ink, labels, boxes, threshold * HAZE)


def _shrunk(grey: np.ndarray) -> np.ndarray:
    height, width = grey.shape
    shrink = WORKING_SIDE / max(height, width)
    if shrink >= 1:
        return grey
    size = (max(round(width * shrink), 1), max(round(height * shrink), 1))
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def _ink(grey: np.ndarray) -> np.ndarray:
    """Return how far each pixel is from the paper, which is what the border mostly shows."""
    window = np.ones((max(grey.shape) // 4 * 2 + 1,) * 2, np.uint8)  # wider than any stroke
    light_paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, window)
    dark_paper = cv2.morphologyEx(grey, cv2.MORPH_OPEN, window)
    border = np.sort(np.concatenate((grey[0], grey[-1], grey[:, 0], grey[:, -1])))
    paper = np.full_like(grey, border[len(border) // 2])
    is_light = cv2.norm(light_paper, paper, cv2.NORM_L2) <= cv2.norm(dark_paper, paper, cv2.NORM_L2)
    return cv2.absdiff(light_paper if is_light else dark_paper, grey)


@kernel
def _digit_points(ink: np.ndarray, labels: np.ndarray, boxes: np.ndarray, haze: float) -> np.ndarray:
    """Return the points of the main blob and its parts. `boxes` is (blobs, 5) x, y, w, h and area."""
    height, width = ink.shape
    main, best = 0, 0.0
    for blob in range(1, len(boxes)):
        off_centre = abs(2 * boxes[blob, 0] + boxes[blob, 2] - width) / width
        weight = boxes[blob, 4] * (1.1 - off_centre) ** 2
        if weight > best:
            main, best = blob, weight
    kept = _parts_of(main, boxes, width, height)
    points = np.empty((height * width, 3), np.float32)
    count = 0
    for row in range(height):
        for column in range(width):
            if kept[labels[row, column]] and ink[row, column] > haze:
                points[count, 0], points[count, 1], points[count, 2] = column, row, ink[row, column] - haze
                count += 1
    return points[:count].copy()


@kernel
def _parts_of(main: int, boxes: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return which blobs are strokes or segments of the same digit as the main one."""
    kept = np.zeros(len(boxes), np.bool_)
    kept[main] = main > 0
    left, top = boxes[main, 0], boxes[main, 1]
    right, bottom = left + boxes[main, 2], top + boxes[main, 3]
    for _ in range(3):  # a segment may be near only to another segment
        for blob in range(1, len(boxes)):
            x, y, w, h = boxes[blob, 0], boxes[blob, 1], boxes[blob, 2], boxes[blob, 3]
            gap = max(left - x - w, x - right, top - y - h, y - bottom)
            cut_beside = (x == 0 or x + w == width) and not left <= x + w / 2 <= right
            rule = (y == 0 or y + h == height) and w > 0.9 * width
            reach = 0.3 if boxes[blob, 4] > 0.15 * boxes[main, 4] else 0.0  # specks must be within the box
            if not (kept[blob] or cut_beside or rule) and gap <= reach * max(right - left, bottom - top):
                kept[blob] = True
                left, top, right, bottom = min(left, x), min(top, y), max(right, x + w), max(bottom, y + h)
    return kept
