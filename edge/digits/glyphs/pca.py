"""`pca`: the nearest neighbour among the leading principal components of the edge directions."""

import numpy as np

from edge.digits.glyphs.classifier import UPRIGHT, Verdict, verdicts
from edge.digits.glyphs.clustering import Lesson, clusters_by_label, principal_axes, unit
from edge.digits.glyphs.directions import LENGTH, describe
from edge.digits.glyphs.edge_templates import project
from edge.kernels import kernel
from edge.modelfile import Arrays, expect
from edge.results import Range

COMPONENTS = 50
UNIT = 200  # stored steps to 1; no component passes 0.63
REFUSAL, SHARPNESS = 0.85, 150.0


def build_pca_model(lessons: list[Lesson]) -> Arrays:
    """Return the arrays of a model whose neighbours are the centres of each digit's clusters."""
    described = [describe(glyphs) for glyphs, _, _ in lessons]
    every = np.concatenate(described)
    mean = every.mean(axis=0)
    axes = principal_axes(every - mean, COMPONENTS)
    groups = [
        (label, vectors[members].mean(axis=0))
        for vectors, (_, labels, count) in zip(described, lessons, strict=True)
        for label, members in clusters_by_label(vectors, labels, count)
    ]
    centres = (unit(np.array([centre for _, centre in groups])) - mean) @ axes.T
    return {
        "pca_mean": mean,
        "pca_axes": axes.astype(np.float16),
        "pca_neighbours": np.rint(centres * UNIT).clip(-127, 127).astype(np.int8),
        "pca_labels": np.array([label for label, _ in groups], np.uint8),
    }


class PrincipalComponents:
    def __init__(self, arrays: Arrays) -> None:
        self._mean = expect(arrays["pca_mean"], np.float32, LENGTH)
        self._axes = expect(arrays["pca_axes"], np.float16, COMPONENTS, LENGTH).astype(np.float32)
        self._labels = expect(arrays["pca_labels"], np.uint8, None)
        if self._labels.max() > 9:
            raise ValueError("unknown class")
        stored = expect(arrays["pca_neighbours"], np.int8, len(self._labels), COMPONENTS)
        self._neighbours = np.ascontiguousarray(stored.T / np.float32(UNIT))

    def classify(self, glyphs: np.ndarray, angles: Range = UPRIGHT) -> list[Verdict]:
        centred = describe(glyphs) - self._mean
        reduced = project(centred, self._axes)
        left_out = (centred**2).sum(axis=1) - (reduced**2).sum(axis=1)  # large for what is like no digit
        distances, nearest = _nearest(reduced, self._neighbours, self._labels)
        names = [f"{self._labels[place]} #{place + 1}" for place in nearest.tolist()]
        # For unit vectors this is the cosine, as the edge templates' score is.
        scores = np.full((len(glyphs), 11), REFUSAL)
        scores[:, :10] = np.maximum(1 - (distances + left_out[:, None]) / 2, 0)
        return verdicts(scores, SHARPNESS, names)


@kernel
def _nearest(
    queries: np.ndarray, neighbours: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (n, 10) squared distances to each digit, and the nearest of (COMPONENTS, m) neighbours."""
    least, nearest = np.full((len(queries), 10), np.float32(4)), np.zeros(len(queries), np.int64)
    distances = np.empty(len(labels), np.float32)
    for index in range(len(queries)):
        distances[:] = 0
        for axis in range(COMPONENTS):
            along, line = queries[index, axis], neighbours[axis]
            for place in range(len(labels)):
                distances[place] += (line[place] - along) * (line[place] - along)
        for place in range(len(labels)):
            if distances[place] < least[index, labels[place]]:
                least[index, labels[place]] = distances[place]
                if distances[place] < distances[nearest[index]]:
                    nearest[index] = place
    return least, nearest
