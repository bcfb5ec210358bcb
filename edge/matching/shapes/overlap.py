"""Reports each part once, while parts that lie across each other all stay."""

import math

import numpy as np

from edge.kernels import kernel
from edge.matching.shapes.refine import ANGLE, SCALE, X, Y

# Real parts that overlap share hardly any edge. A second pose of one part, or a ghost that is made of
# pieces of its neighbours, shares most of them.
MOST_SHARED = 0.4


@kernel
def distinct(
    poses: np.ndarray,
    fitting: np.ndarray,
    points: np.ndarray,
    near_edge: np.ndarray,
    cell: float,
    closest: float,
    limit: int,
) -> np.ndarray:
    """Return the indices of up to `limit` poses, given best first, that have edges of their own.

    `fitting` (poses, points) says which points found an edge. `near_edge` is a square map around the
    centroid, in cells of this size, of where the model has edges. Centroids stay `closest` apart.
    """
    side = len(near_edge)
    kept, count = np.empty(len(poses), np.int64), 0
    own = np.empty(len(points), np.uint8)
    for candidate in range(len(poses)):
        pose, found = poses[candidate], 0
        for n in range(len(points)):
            own[n] = fitting[candidate, n]
            found += own[n]
        shared = 0
        for earlier in range(count):
            other = poses[kept[earlier]]
            dx, dy = (pose[X] - other[X]) / other[SCALE], (pose[Y] - other[Y]) / other[SCALE]
            zoom = pose[SCALE] / other[SCALE]
            if dx * dx + dy * dy > (side * cell * (1 + zoom) / 2) ** 2:
                continue
            if dx * dx + dy * dy < closest * closest:
                shared = found
                break
            cosine, sine = math.cos(other[ANGLE]), math.sin(other[ANGLE])
            left, top = cosine * dx - sine * dy, cosine * dy + sine * dx
            turn = pose[ANGLE] - other[ANGLE]
            cosine, sine = zoom * math.cos(turn), zoom * math.sin(turn)
            for n in range(len(points)):
                x = (left + cosine * points[n, 0] + sine * points[n, 1]) / cell + side / 2
                y = (top + cosine * points[n, 1] - sine * points[n, 0]) / cell + side / 2
                if own[n] and 0 <= x < side and 0 <= y < side and near_edge[int(y), int(x)]:
                    own[n] = 0
                    shared += 1
        if shared < MOST_SHARED * found:
            kept[count] = candidate
            count += 1
            if count == limit:
                break
    return kept[:count]
