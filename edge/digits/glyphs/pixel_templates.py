"""`pixel`: the nearest of a few grey pictures of each digit, compared pixel by pixel."""

import cv2
import numpy as np
from numba import float32, int8, int32, int64, uint8

from edge.digits.glyphs.classifier import UPRIGHT, Verdict, verdicts
from edge.digits.glyphs.clustering import Lesson, clusters_by_label
from edge.digits.glyphs.normalise import SIDE
from edge.kernels import kernel
from edge.modelfile import Arrays, expect
from edge.results import Range

METRICS = ("sad", "ssd", "ncc", "two-stage")
SAD, SSD, NCC, TWO_STAGE = range(4)
TURNS = (-8.0, 8.0)  # degrees, of the copies beside each upright template
COPIES = len(TURNS) + 1
TURNING_GAIN = 0.1  # of score; a template that is further behind the best gains too little from a turn
FINALISTS = 3  # digits that SAD hands on to NCC
LEVELS = 15  # of grey in a stored template; more add only to the file
# For each metric, the score under which nothing is close, and the softmax that gives confidence.
REFUSAL = (0.55, 0.74, 0.66, 0.66)
SHARPNESS = (60.0, 70.0, 55.0, 55.0)


def build_pixel_model(lessons: list[Lesson]) -> Arrays:
    """Return the arrays of a model with the mean pictures of each digit's clusters."""
    groups = [
        (label, glyphs[members].mean(axis=0))
        for glyphs, labels, count in lessons
        for label, members in clusters_by_label(glyphs.reshape(len(glyphs), -1), labels, count)
    ]
    means = np.array([mean for _, mean in groups])
    return {
        "pixel_templates": np.rint(means * LEVELS).astype(np.uint8),
        "pixel_labels": np.array([label for label, _ in groups], np.uint8),
    }


class PixelTemplates:
    def __init__(self, arrays: Arrays, metric: str = "ncc") -> None:
        self._labels = expect(arrays["pixel_labels"], np.uint8, None)
        upright = expect(arrays["pixel_templates"], np.uint8, len(self._labels), SIDE, SIDE) / float32(LEVELS)
        if self._labels.max() > 9:
            raise ValueError("unknown class")
        copies = [[picture, *(_turned(picture, turn) for turn in TURNS)] for picture in upright]
        self.templates = _as_bytes(np.array(copies).reshape(-1, SIDE, SIDE))
        self.labels = np.repeat(self._labels, COPIES)
        self._sums = np.stack(
            [(self.templates.astype(np.int64) ** power).sum(axis=1) for power in (1, 2)], axis=1
        )
        self._metric = METRICS.index(metric)
        self._names = [
            f"{label} #{np.count_nonzero(self._labels[: place + 1] == label)}"
            for place, label in enumerate(self._labels)
        ]

    def classify(self, glyphs: np.ndarray, angles: Range = UPRIGHT) -> list[Verdict]:
        scores, nearest = _compare(glyphs, self.templates, self.labels, self._sums, self._metric)
        return verdicts(scores, SHARPNESS[self._metric], map(self._names.__getitem__, nearest.tolist()))


def _turned(picture: np.ndarray, turn: float) -> np.ndarray:
    motion = cv2.getRotationMatrix2D(((SIDE - 1) / 2,) * 2, turn, 1)
    return cv2.warpAffine(picture, motion, (SIDE, SIDE))


@kernel
def _as_bytes(glyphs: np.ndarray) -> np.ndarray:
    """Return (n, 784) uint8 from 0 to 127, whose differences and products fit the narrowest lanes."""
    flat = glyphs.reshape(len(glyphs), SIDE * SIDE)
    levels = np.empty(flat.shape, np.uint8)
    for index in range(len(flat)):
        for place in range(SIDE * SIDE):
            levels[index, place] = int32(min(flat[index, place], float32(1)) * float32(127))
    return levels


@kernel
def _compare(
    glyphs: np.ndarray, templates: np.ndarray, labels: np.ndarray, sums: np.ndarray, metric: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores that `verdicts` takes, 1 for a perfect fit, and each glyph's nearest template."""
    scores, nearest = np.zeros((len(glyphs), 11)), np.zeros(len(glyphs), np.int64)
    scores[:, 10] = REFUSAL[metric]
    for index, glyph in enumerate(_as_bytes(glyphs)):
        ten = scores[index, :10]
        wanted = np.ones(10, np.bool_)
        if metric == TWO_STAGE:
            _score_digits(glyph, templates, labels, sums, SAD, wanted, ten)
            for digit in range(10):
                wanted[digit] = (ten > ten[digit]).sum() < FINALISTS

            ten *= ~wanted / 2  # the others keep their order, under the finalists
        nearest[index] = (
            _score_digits(glyph, templates, labels, sums, min(metric, NCC), wanted, ten) // COPIES
        )
    return scores, nearest


@kernel
def _score_digits(
    glyph: np.ndarray,
    templates: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    metric: int,
    wanted: np.ndarray,
    ten: np.ndarray,
) -> int:
    """Raise each wanted digit's score to its best template's, and return the best template of all.

    Differences are divided by the ink of both pictures, or the 1, with the least ink, would win too often.
    """
    ink, energy, pixels = int64(glyph.sum()), _product(glyph, glyph), SIDE * SIDE
    nearest, best, upright = 0, 0.0, 0.0
    for template in range(len(templates)):
        if not wanted[labels[template]] or (template % COPIES and upright < best - TURNING_GAIN):
            continue
        its_ink, its_energy = sums[template, 0], sums[template, 1]
        if metric == SAD:
            score = 1 - _difference(glyph, templates[template]) / max(ink + its_ink, 1)
        elif metric == SSD:  # the sum of squared differences is both energies less twice the product
            score = 2 * _product(glyph, templates[template]) / max(energy + its_energy, 1)
        else:
            variances = (energy - ink * ink / pixels) * (its_energy - its_ink * its_ink / pixels)
            score = (_product(glyph, templates[template]) - ink * its_ink / pixels) / np.sqrt(
                max(variances, 1.0)
            )
        upright = upright if template % COPIES else score
        ten[labels[template]] = max(ten[labels[template]], score)
        if score > best:
            nearest, best = template, score
    return nearest


@kernel
def _difference(first: np.ndarray, second: np.ndarray) -> int:
    total = int32(0)
    for place in range(SIDE * SIDE):
        total = int32(total + uint8(max(first[place], second[place]) - min(first[place], second[place])))
    return total


@kernel
def _product(first: np.ndarray, second: np.ndarray) -> int:
    total = int32(0)
    for place in range(SIDE * SIDE):
        total = int32(total + int32(first[place]) * int32(int8(second[place])))
    return total
