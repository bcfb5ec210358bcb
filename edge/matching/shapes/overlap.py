"""Reports each part once, while parts that lie across each other all stay."""

import math

import numpy as np

from edge.kernels import kernel
from edge.matching.shapes.refine import ANGLE, FIT, SCALE, SCORE, WHOLE, X, Y

# Real parts that overlap share hardly any edge. A second pose of one part, or a ghost that is made of
# pieces of its neighbours, shares most of them.
MOST_SHARED = 0.4
SAMPLED_POINTS = 32
PROMISING = 0.9  # of score, on the top layer
RETRIES, RETRY_REACH = 6, 1.3  # poses on a ring of this many top pixels


@kernel
def distinct(
    poses: np.ndarray,
    order: np.ndarray,
    distances: np.ndarray,
    points: np.ndarray,
    near_edge: np.ndarray,
    cell: float,
    closest: float,
    lead: float,
) -> np.ndarray:
    """Return the poses, taken best first in this order, that have edges of their own.

    `distances` (poses, points) is how far each point lies from its edge. `near_edge` is a square map around
    the centroid, in cells of this size, of where the model has edges. Centroids stay `closest` apart.
    One pose takes another's edges only if its fit is better by `lead`.
    """
    side, sampled = len(near_edge), min(len(points), SAMPLED_POINTS)
    kept, count = np.empty(poses.shape, np.float64), 0
    for candidate in order:
        own = found = shared = 0  # `own` has a bit a point
        for n in range(sampled):
            on_edge = int(abs(distances[candidate, n]) < 1.5)
            own, found = own | on_edge << n, found + on_edge
        for other in range(count):
            if kept[other, FIT] - poses[candidate, FIT] < lead:
                break
            shrink = 1 / (kept[other, SCALE] * cell)
            dx = (poses[candidate, X] - kept[other, X]) * shrink
            dy = (poses[candidate, Y] - kept[other, Y]) * shrink
            zoom = poses[candidate, SCALE] * shrink
            if dx * dx + dy * dy > (side * (1 + zoom * cell) / 2) ** 2:
                continue
            if dx * dx + dy * dy < (closest / cell) ** 2:
                shared = sampled + 1
                break
            cosine, sine = math.cos(kept[other, ANGLE]), math.sin(kept[other, ANGLE])
            left, top = cosine * dx - sine * dy + side / 2, cosine * dy + sine * dx + side / 2
            turn = poses[candidate, ANGLE] - kept[other, ANGLE]
            cosine, sine = zoom * math.cos(turn), zoom * math.sin(turn)
            for n in range(sampled):
                # The map's rim is empty, so clamping stands for "outside".
                x = min(max(int(left + cosine * points[n, 0] + sine * points[n, 1]), 0), side - 1)
                y = min(max(int(top + cosine * points[n, 1] - sine * points[n, 0]), 0), side - 1)
                taken = own >> n & near_edge[y, x]
                own, shared = own ^ taken << n, shared + taken
            if shared > MOST_SHARED * found:
                break
        if shared <= MOST_SHARED * found:
            for column in range(poses.shape[1]):
                kept[count, column] = poses[candidate, column]
            count += 1
    return kept[:count]


@kernel
def around_the_lost(coarse: np.ndarray, found: np.ndarray, radius: float, step: float) -> np.ndarray:
    """Return poses on a ring around each promising coarse one that has led to no match.

    What hides a part has an outline too, which can pull a coarse pose just out of the fit's reach.
    """
    poses, count = np.empty((len(coarse) * RETRIES, coarse.shape[1])), 0
    for pose in coarse:
        is_lost = pose[SCORE] >= PROMISING and not pose[WHOLE]
        for other in found:
            is_lost &= math.hypot(pose[X] - other[X], pose[Y] - other[Y]) > radius * pose[SCALE]
        for retry in range(RETRIES * is_lost):
            turn, reach = 2 * math.pi * retry / RETRIES, RETRY_REACH * step * pose[SCALE]
            poses[count] = pose
            poses[count, X] += reach * math.cos(turn)
            poses[count, Y] += reach * math.sin(turn)
            count += 1
    return poses[:count]
