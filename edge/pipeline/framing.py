"""Keeps the regions on their digits when a camera comes back with another frame size."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from edge.pipeline.cutout import as_quad, carried
from edge.pipeline.outcome import Framing, Outcome, Size
from edge.pixels import as_grey
from edge.results import Quad, Region

THUMBNAIL = 64, 48
RENEW_EVERY = 10.0  # seconds, as the light changes
SAME_VIEW = 0.8  # the correlation of the thumbnails' detail. A view cropped by a tenth stays under it
LEAST_DETAIL = 1.0  # grey levels, root mean square


def framing_of(picture: np.ndarray, seconds: float) -> Framing:
    return Framing((picture.shape[1], picture.shape[0]), _thumbnail(picture).tobytes(), seconds)


def is_same_view(picture: np.ndarray, framing: Framing, regions: Sequence[Region]) -> bool:
    """Compare what is outside the regions, whose digits may have changed, or in a bare scene all."""
    before = np.frombuffer(framing.thumbnail, np.uint8).reshape(THUMBNAIL[::-1])
    old, new = _detail(before), _detail(_thumbnail(picture))
    outside = np.ones(old.shape, bool)
    across, down = THUMBNAIL[0] / framing.size[0], THUMBNAIL[1] / framing.size[1]
    for x, y, width, height in regions:
        left, top, right, bottom = (
            max(0, round(edge)) for edge in (x * across, y * down, (x + width) * across, (y + height) * down)
        )
        outside[top:bottom, left:right] = False
    if outside.any() and old[outside].std() >= LEAST_DETAIL:
        old, new = old[outside], new[outside]
    return bool(np.vdot(old, new) > SAME_VIEW * np.linalg.norm(old) * np.linalg.norm(new))


def resized(picture: np.ndarray, size: Size) -> np.ndarray:
    shrinks = size[0] < picture.shape[1]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def rescaled(outcome: Outcome, size: Size) -> Outcome:
    """Return the outcome of a resized frame in the coordinates of the frame itself."""
    factors = np.divide(size, outcome.size)

    def move(points: np.ndarray) -> np.ndarray:
        return (points + 0.5) * factors - 0.5

    def moved(quad: Quad) -> Quad:
        return as_quad(move(np.array(quad)))

    matches = []
    for match in outcome.matches:
        x, y = move(np.array((match.x, match.y))).tolist()
        matches.append(
            replace(match, x=x, y=y, scale=match.scale * float(factors.mean()), quad=moved(match.quad))
        )
    sightings = {
        name: tuple(one._replace(place=moved(one.place)) if one.place else one for one in seen)
        for name, seen in outcome.sightings.items()
    }
    readings = tuple(carried(reading, move) for reading in outcome.readings)
    return replace(outcome, size=size, readings=readings, matches=tuple(matches), sightings=sightings)


def _thumbnail(picture: np.ndarray) -> np.ndarray:
    samples = cv2.resize(picture, (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]))
    return cv2.resize(as_grey(samples), THUMBNAIL, interpolation=cv2.INTER_AREA)


def _detail(thumbnail: np.ndarray) -> np.ndarray:
    levels = thumbnail.astype(np.float32)
    return cv2.GaussianBlur(levels, (0, 0), 0.6) - cv2.GaussianBlur(levels, (0, 0), 1.5)
