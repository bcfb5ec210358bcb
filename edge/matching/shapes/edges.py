"""Picks a template's edge points on one layer, with thresholds taken from the template itself."""

import cv2
import numpy as np

from edge.matching.pyramid import Layer
from edge.matching.shapes.records import MOST_POINTS, POINT_COLUMNS, POSE, STAGE, in_chunks, new
from edge.matching.shapes.refine import edge_distances

# Gradients are in grey levels a pixel.
FAINTEST_EDGE = 1.5
NOISE_MARGIN = 5.0  # an edge starts where the gradient is this many deviations above the noise
STRONG_SHARE = 0.3  # and is at least this share of the template's strongest edges
WEAK_SHARE = 0.6  # it goes on down to this share of where it may start
SHORTEST_EDGE = 4  # pixels; anything shorter is a speck
MOST_TO_CHOOSE_FROM = 3000


def noise_level(grey: np.ndarray, where: np.ndarray | None = None) -> float:
    """Return the deviation of the pixel noise, from a filter that is blind to straight edges."""
    curvature = cv2.Sobel(grey, cv2.CV_16S, 2, 2, ksize=3)
    curvature = curvature[1:-1, 1:-1] if where is None else curvature[where]
    return float(np.median(np.abs(curvature))) / (6 * 0.6745)


def edge_points(
    layer: Layer, usable: np.ndarray, noise: float, beside: float = 0.0
) -> tuple[np.ndarray, float]:
    """Return (n, POINT_COLUMNS) sub-pixel edge points in the full picture, and their median gradient.

    `usable` is a uint8 map of the full picture, 255 where a point may lie. The template has edges
    of gradient `beside` elsewhere.
    """
    pixels, step, origin = layer
    gx = cv2.Sobel(pixels, cv2.CV_32F, 1, 0, scale=1 / 8, borderType=cv2.BORDER_REPLICATE)
    gy = cv2.Sobel(pixels, cv2.CV_32F, 0, 1, scale=1 / 8, borderType=cv2.BORDER_REPLICATE)
    strength = cv2.magnitude(gx, gy)
    least = max(FAINTEST_EDGE, NOISE_MARGIN * 0.43 * noise / step)  # Sobel passes 0.43 of the noise
    rows, columns = np.nonzero(strength > least * WEAK_SHARE)
    here = strength[rows, columns]
    nx, ny = gx[rows, columns] / here, gy[rows, columns] / here
    ridge = (here > _between(strength, columns + nx, rows + ny)) & (
        here >= _between(strength, columns - nx, rows - ny)
    )
    ridge &= _between(usable, columns * step + origin, rows * step + origin) > 127
    rows, columns, here, nx, ny = rows[ridge], columns[ridge], here[ridge], nx[ridge], ny[ridge]
    if not len(here):
        return np.empty((0, POINT_COLUMNS), np.float32), 0.0

    strong = max(least, STRONG_SHARE * max(float(np.quantile(here, 0.98)), beside))
    kept = _hysteresis(pixels.shape, rows, columns, here > strong * WEAK_SHARE, here > strong)
    points = np.stack([columns, rows, nx, ny, np.ones_like(nx)], axis=1, dtype=np.float32)[kept]
    points[:, :2] = points[:, :2] * step + origin
    if not len(points):
        return points, 0.0
    # The search's own measure places them, so that its small biases cancel.
    distances = distances_on(layer, points, np.array([new(POSE, scale=1, sign=1)]), 1, 0.0)[0]
    found = np.abs(distances) < 1
    points = points[found]
    points[:, :2] += points[:, 2:4] * distances[found, None] * step
    return points, float(np.median(here[kept]))


def distances_on(
    layer: Layer, points: np.ndarray, poses: np.ndarray, reach: int, faintest: float
) -> np.ndarray:
    """Return (poses, points) distances to the edges within `reach` pixels, infinite where there is none."""
    pixels, record = layer.flat()
    distances = np.empty((len(poses), len(points)), np.float32)
    for first in range(0, len(points), MOST_POINTS):
        some = points[first : first + MOST_POINTS]
        stage = new(STAGE, count=len(some), reach=reach, faintest=faintest)
        found = np.empty((len(poses), len(some)), np.float32)
        edge_distances(pixels, record, in_chunks(some), stage, poses, found.ravel())
        distances[:, first : first + MOST_POINTS] = found
    return distances


def spread_out(points: np.ndarray, count: int, step: float) -> np.ndarray:
    """Return up to `count` points, ordered so that any first few cover the whole shape."""
    points = points[:: len(points) // MOST_TO_CHOOSE_FROM + 1]
    # The two sides of a thin line are far apart for this purpose.
    places = np.ascontiguousarray((points[:, :4] * (1, 1, step, step)).T, np.float32)
    gaps = np.full(len(points), np.inf, np.float32)
    order = [int(np.argmax(points[:, 0]))]
    while len(order) < min(count, len(points)):
        apart = places - places[:, order[-1], None]
        np.minimum(gaps, np.einsum("ij,ij->j", apart, apart), out=gaps)
        order.append(int(gaps.argmax()))
    return points[order]


def _between(picture: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Interpolate a picture at any number of points, which `cv2.remap` cannot."""
    height, width = picture.shape
    x, y = np.clip(x, 0, width - 1), np.clip(y, 0, height - 1)
    left, top = x.astype(np.intp), y.astype(np.intp)
    right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
    upper = picture[top, left] * (left + 1 - x) + picture[top, right] * (x - left)
    lower = picture[bottom, left] * (left + 1 - x) + picture[bottom, right] * (x - left)
    return upper * (top + 1 - y) + lower * (y - top)


def _hysteresis(
    shape: tuple[int, ...], rows: np.ndarray, columns: np.ndarray, weak: np.ndarray, strong: np.ndarray
) -> np.ndarray:
    """Return which of the weak points are joined to a strong one, in a chain that is no speck."""
    drawn = np.zeros(shape, np.uint8)
    drawn[rows[weak], columns[weak]] = 1
    count, labels = cv2.connectedComponents(drawn)
    chain = labels[rows, columns]
    started = np.bincount(chain[strong], minlength=count) > 0
    return weak & (started & (np.bincount(chain, minlength=count) >= SHORTEST_EDGE))[chain]
