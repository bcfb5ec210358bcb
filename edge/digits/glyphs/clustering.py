"""Condenses many samples into a few templates."""

from collections.abc import Iterator

import numpy as np

ROUNDS = 12

Lesson = tuple[np.ndarray, np.ndarray, int]  # glyphs of one kind, their labels, and templates for each digit


def clusters(vectors: np.ndarray, count: int) -> list[np.ndarray]:
    """Return the members of at most `count` groups of like vectors, by seeded k-means on directions."""
    if len(vectors) <= count:
        return list(np.arange(len(vectors))[:, None])
    vectors = unit(vectors)
    centres = vectors[np.random.default_rng(0).choice(len(vectors), count, replace=False)]
    for _ in range(ROUNDS):
        nearest = (vectors @ centres.T).argmax(axis=1)
        groups = [np.flatnonzero(nearest == group) for group in np.unique(nearest)]
        centres = unit(np.array([vectors[members].sum(axis=0) for members in groups]))
    return groups


def clusters_by_label(
    vectors: np.ndarray, labels: np.ndarray, count: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the label and the members of up to `count` groups for each label."""
    for label in np.unique(labels):
        places = np.flatnonzero(labels == label)
        for members in clusters(vectors[places], count):
            yield int(label), places[members]


def principal_axes(vectors: np.ndarray, count: int) -> np.ndarray:
    """Return the (count, length) directions that hold most of the vectors' energy, the strongest first."""
    axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))[1][:, ::-1][:, :count].T
    return np.ascontiguousarray(axes * np.where(axes.sum(axis=1) < 0, -1, 1)[:, None], np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
