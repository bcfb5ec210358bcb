"""What is wrong with a picture, in words that say what to do."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge.pixels import as_grey
from edge.results import Quad

WORKING_SIDE = 640
DARK = 70  # the grey level of the brightest things; a lit display in the dark is fine
GLARING = 0.02  # the share of the picture that is burnt out
BLURRED = 5.0  # px that the sharpest edges take, at the working size
LEAST_CONTRAST = 30
SMALL = 16  # px; a margin above the least that can be read


def hints_for(picture: np.ndarray, numbers: Sequence[Quad]) -> list[str]:
    step = -(-max(picture.shape) // WORKING_SIDE)
    grey = cv2.blur(as_grey(picture[::step, ::step]), (3, 3))  # or noise would pass for sharp edges
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().cumsum() / grey.size
    darkest, usual, brightest = np.searchsorted(shares, (0.002, 0.5, 0.998)).tolist()
    steepest = int(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max()) / 2
    hints = []
    if brightest < DARK:
        hints.append("The picture is too dark. Add light, or raise the exposure.")
    elif LEAST_CONTRAST < brightest - darkest > BLURRED * steepest:
        hints.append("The picture is blurred. Adjust the focus, or move the camera back.")
    if 1 - shares[249] > GLARING and usual < 235:  # a white page is no glare
        hints.append("There is glare. Tilt the camera or the light, or lower the exposure.")
    if numbers and max(math.dist(quad[0], quad[3]) for quad in numbers) < SMALL:
        hints.append("The digits are small. Move closer, or choose a larger size.")
    return hints
