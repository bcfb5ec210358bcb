"""Pairs a picture's keypoints with a model's, and weeds them before the homography."""

import numpy as np

from edge.matching.keypoints.detectors import Keypoints

CLUSTERS, ROUNDS = 8, 6
FAR = 2.5  # deviations of its cluster's distances, past which a keypoint is noise
RATIO = 0.65  # of the distances to the nearest and the second nearest descriptor
CONSISTENT = (0.8, 1.2)  # the ratio of a pair's two Mahalanobis distances
TRIMMINGS = (0.4, 0.55, 0.7)  # looser lower bounds first: wrong pairs spoil the mean and covariance
FEWEST_PAIRS = 10


def without_noise(keypoints: Keypoints) -> Keypoints:
    """Cluster the places by k-means, and drop those far from their cluster."""
    places = keypoints.places @ np.array([1, 1j], np.complex64)
    if len(places) < 10 * CLUSTERS:
        return keypoints
    centres = places[np.random.default_rng(0).choice(len(places), CLUSTERS, replace=False)]
    for _ in range(ROUNDS):
        cluster = np.abs(places[:, None] - centres).argmin(axis=1)
        sizes = np.maximum(np.bincount(cluster, minlength=CLUSTERS), 1)
        x, y = (np.bincount(cluster, part, CLUSTERS) / sizes for part in (places.real, places.imag))
        centres = (x + 1j * y).astype(np.complex64)
    distances = np.abs(places - centres[cluster])
    mean, square = (np.bincount(cluster, distances**power, CLUSTERS) / sizes for power in (1, 2))
    return keypoints.only(distances <= (mean + FAR * np.sqrt(np.maximum(square - mean**2, 0)))[cluster])


def paired(model: Keypoints, seen: Keypoints) -> np.ndarray:
    """Return (n, 2, 2) places in the model and the picture. A model point may pair with each instance."""
    likeness, rows = seen.descriptors @ model.descriptors.T, np.arange(len(seen.places))
    nearest = likeness.argmax(axis=1)
    best = likeness[rows, nearest]
    likeness[rows, nearest] = -1
    clear = 1 - best < RATIO**2 * (1 - likeness.max(axis=1))  # a squared distance is 2 - 2 * likeness
    # SIFT gives one place several orientations, which are one piece of evidence.
    return np.unique(np.stack((model.places[nearest[clear]], seen.places[clear]), axis=1), axis=0)


def consistent(pairs: np.ndarray) -> np.ndarray:
    """Return the pairs whose two points are as far from their sets' means, which an affine map preserves."""
    kept = pairs
    for low, high in (*((low, 1 / low) for low in TRIMMINGS), CONSISTENT):
        if len(kept) < FEWEST_PAIRS:
            break
        taught, seen = (_mahalanobis(pairs[:, side], kept[:, side]) for side in (0, 1))
        kept = pairs[(low * seen <= taught) & (taught <= high * seen)]
    return kept


def _mahalanobis(places: np.ndarray, sample: np.ndarray) -> np.ndarray:
    offsets = places - sample.mean(axis=0)
    precision = np.linalg.inv(np.cov(sample.T) + np.eye(2) * 1e-3)
    return np.sqrt(((offsets @ precision) * offsets).sum(axis=1))
