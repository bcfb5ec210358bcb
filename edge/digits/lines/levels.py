"""A picture at every halving, and straightened cuts from the one that suits their size."""

import cv2
import numpy as np

from edge.geometry import Box, upright_cut

SMALLEST = 6  # pixels; no digit is found below this
LARGEST_HALVING = 4_000_000  # pixels. A larger one would only take memory, and is left out
MOST_MERGED = 1.6  # pixels that may go into one of a cut, so that no thin stroke falls between samples

Levels = dict[int, np.ndarray]  # by how many times smaller than the picture each is, from 1


def halvings(picture: np.ndarray) -> Levels:
    levels, step = {1: picture}, 1
    while min(picture.shape[:2]) >= 2 * SMALLEST:
        height, width = picture.shape[:2]
        by = 4 if height * width > 4 * LARGEST_HALVING else 2
        even = picture[: height // by * by, : width // by * by]
        picture, step = cv2.resize(even, None, fx=1 / by, fy=1 / by, interpolation=cv2.INTER_AREA), step * by
        levels[step] = picture
    return levels


def cut(levels: Levels, box: Box, size: tuple[int, int]) -> np.ndarray:
    """Return a box as a BGR picture of (width, height)."""
    merged = max(box.length / size[0], box.height / size[1])
    step = next((step for step in levels if merged <= MOST_MERGED * step), None) or max(levels)
    length, height = box.length * (1 - 1 / size[0]) / step, box.height * (1 - 1 / size[1]) / step
    there = Box((box.x + 0.5) / step - 0.5, (box.y + 0.5) / step - 0.5, length, height, box.angle)
    picture = upright_cut(levels[step], there.quad(), size)
    return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
