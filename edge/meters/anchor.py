"""Teaches what never moves on a meter's face, so that its field can follow a camera that is knocked."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import Box
from edge.matching.shapes.model import ShapeModel
from edge.meters.pointers import Pointer
from edge.meters.scale_ring import red_parts
from edge.results import Point

SEARCH = {"angles": (-20.0, 20.0), "max_matches": 1, "min_score": 0.4}
AROUND_WHEELS, AROUND_DIALS = 2.0, 1.8  # in digit heights, and in lengths of a pointer
INSET = 0.06  # of the photo is left out all round, so that the anchor stays in view
TRIAL_TURN, TRIAL_SHIFT, TRIAL_SLACK = 5.0, 0.02, 0.005  # degrees, and shares of the photo's longer side


def teach_anchor(picture: np.ndarray, wheels: Box | None, pointers: Sequence[Pointer]) -> ShapeModel | None:
    """Return the face around the wheels and dials, if it can be found again in a moved photo."""
    height, width = picture.shape[:2]
    mask = np.full((height, width), 255, np.uint8)
    corners: list[Point] = []
    if wheels:
        window = wheels._replace(length=wheels.length + 0.8 * wheels.height, height=1.9 * wheels.height)
        cv2.fillConvexPoly(mask, np.rint(window.quad()).astype(np.int32), (0,))
        margin = 2 * AROUND_WHEELS * wheels.height
        corners += wheels._replace(length=wheels.length + margin, height=wheels.height + margin).quad()
    for one in pointers:
        cv2.circle(mask, (round(one.x), round(one.y)), round(1.05 * one.length), (0,), cv2.FILLED)
        corners += Box(one.x, one.y, *[2 * AROUND_DIALS * one.length] * 2).quad()
    size = np.array([width, height])
    left, top = np.maximum(np.min(corners, 0), INSET * size).astype(int).tolist()
    right, bottom = np.minimum(np.max(corners, 0), (1 - INSET) * size).astype(int).tolist()
    if picture.ndim == 3 and right > left and bottom > top:  # what is red turns, as the leak wheel does
        red: np.ndarray = red_parts(picture[top:bottom, left:right]).astype(np.uint8)
        red = cv2.erode(red, np.ones((max(size) // 120 + 1,) * 2, np.uint8))  # but red print does not
        mask[top:bottom, left:right][cv2.dilate(red, np.ones((max(size) // 40,) * 2, np.uint8)) > 0] = 0
    try:
        anchor = ShapeModel.from_picture(picture, (left, top, right - left, bottom - top), mask, "face")
    except InputError:
        return None
    return anchor if _is_found_again(anchor, picture, np.array(corners)) else None


def _is_found_again(anchor: ShapeModel, picture: np.ndarray, points: np.ndarray) -> bool:
    height, width = picture.shape[:2]
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), TRIAL_TURN, 1)
    warp[:, 2] += TRIAL_SHIFT * max(width, height)
    moved = cv2.warpAffine(picture, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return any(
        np.abs(anchor.to_frame(match, points) - cv2.transform(points[None], warp)[0]).max()
        < TRIAL_SLACK * max(width, height)
        for match in anchor.find(moved, **SEARCH)
    )
