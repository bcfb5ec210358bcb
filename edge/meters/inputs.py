"""What the dial and the wheel network take and give. Their recipes use this too."""

import math

import cv2
import numpy as np

from edge.geometry import Box

# Cell i of the dial network is centred on pixel 8i, so that the grid is the same when mirrored.
DIAL_SIDE, DIAL_STRIDE = 49, 8
DIRECTIONS = 24
# Each cell gives: the log odds of a hub near it, its offset in cells, the log of the pointer's length in
# cells, and the logits of the pointer's direction, counter-clockwise from the right.
ODDS, OFFSET, LENGTH, DIRECTION = 0, slice(1, 3), 3, slice(4, 4 + DIRECTIONS)

WHEEL_SIZE = (20, 32)
POSITIONS = 100  # the wheel network gives a logit for each tenth of a step
LEAST_CONTRAST = 4.0  # grey levels, so that a blank cut's noise is not blown up


def cut(picture: np.ndarray, box: Box, size: tuple[int, int]) -> np.ndarray:
    """Return a box of the picture, upright and averaged down to (width, height)."""
    width, height = size
    over = min(max(1, math.ceil(box.height / height - 0.25)), 4)
    cos, sin = math.cos(box.angle), math.sin(box.angle)
    across, down = box.length / (width * over), box.height / (height * over)
    x, y = box.point((across - box.length) / 2, (down - box.height) / 2)
    warp = np.array([[cos * across, sin * down, x], [-sin * across, cos * down, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(
        picture, warp, (width * over, height * over), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)


def standardised(cuts: np.ndarray) -> np.ndarray:
    """Turn uint8 (n, h, w, channels) into (n, channels, h, w), free of each cut's tint and contrast."""
    batch = np.ascontiguousarray(cuts.transpose(0, 3, 1, 2)).astype(np.float32)
    flat = batch.reshape(len(batch), -1)
    batch -= batch.mean((2, 3), keepdims=True)
    flat /= np.sqrt(np.einsum("ij,ij->i", flat, flat) / flat.shape[1])[:, None] + LEAST_CONTRAST
    return batch
