"""What the finder is to say of each cell of a scene."""

import math

import cv2
import numpy as np

from edge.digits.lines.inputs import CELL, FINDER_OUTPUTS, SPINE_INSET, USUAL_HEIGHT
from edge.geometry import Box

SIDE = 128
CELLS = SIDE // CELL
WEIGHT = FINDER_OUTPUTS  # the plane after the outputs
# Each level of the pyramid answers for these heights, so a number of any size is seen on two of them.
# Just outside them either answer will do.
HEIGHTS, TOLERATED = (4.6, 29), (3, 40)
EITHER = 0.5  # in the first plane, where either answer will do
_Y, _X = np.mgrid[:CELLS, :CELLS].astype(np.float32) * CELL + (CELL - 1) / 2


def blank() -> np.ndarray:
    truth = np.zeros((WEIGHT + 1, CELLS, CELLS), np.float32)
    truth[WEIGHT] = 1
    return truth


def vouch_for(truth: np.ndarray, box: Box) -> None:
    """Count the cells in a box as on no word, until they are labelled."""
    along, down = box.offset(_X, _Y)
    truth[WEIGHT][(abs(along) < box.length / 2) & (abs(down) < box.height / 2)] = 1


def label(truth: np.ndarray, box: Box, has_digit: bool) -> None:
    height, cos, sin = box.height, math.cos(box.angle), math.sin(box.angle)
    if not TOLERATED[0] < height < TOLERATED[1]:
        return
    along, down = box.offset(_X, _Y)
    core = (abs(along) < max(box.length / 2 - height * 0.1, 2.4)) & (abs(down) < max(height * 0.27, 2.3))
    # A cell on the rim may say text or not, but if it does, it must know whose.
    near = core | (abs(along) < box.length / 2 + 0.15 * height + 1) & (abs(down) < 0.42 * height + 1) & (
        truth[0] < 1
    )
    if not core.any():
        return
    reach = max(box.length / 2 - SPINE_INSET * height, 0)
    along, down = (np.clip(along[near], -reach, reach) - along[near]) / height, -down[near] / height
    on = np.where(core[near] & (HEIGHTS[0] < height < HEIGHTS[1]), 1, EITHER)
    # A lone small digit counts nearly as much as a long large number, and both more than a word.
    weight = min(max(4 / core.sum() ** 0.4, 0.8), 3) * (1 if has_digit else 0.4) * on**2
    to_spine = along * cos + down * sin, down * cos - along * sin
    angles = cos * cos - sin * sin, 2 * sin * cos, cos, sin
    values = on, has_digit, *to_spine, math.log(height / USUAL_HEIGHT), *angles, weight
    for plane, value in zip(truth, values, strict=True):
        plane[near] = value


def forgive_the_unseen(truth: np.ndarray, picture: np.ndarray) -> None:
    """Take the weight off words that have faded to nothing: finding those would mean guessing."""
    detail = cv2.blur(cv2.absdiff(picture, cv2.blur(picture, (5, 5))), (9, 9))[1::CELL, 1::CELL]
    part = truth[:, : detail.shape[0], : detail.shape[1]]
    part[WEIGHT][(detail < 2) & (part[0] > 0)] = 0


def quarter_turned(truth: np.ndarray) -> np.ndarray:
    """Return the truth of a scene that has been turned counter-clockwise."""
    on, digit, x, y, height, cos2, sin2, cos, sin, weight = np.rot90(truth, axes=(1, 2))
    return np.stack([on, digit, y, -x, height, -cos2, -sin2, -sin, cos, weight])
