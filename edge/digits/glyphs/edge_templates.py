"""`edge`: the nearest of many edge-direction templates, each precomputed at 24 angles.

A template is a description (directions.py) in the leading principal directions of all descriptions. The
first few of those are its coarse level, on which every template and angle is compared; the few that come
near the best are confirmed in full. A score is the cosine between the two descriptions.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.digits.glyphs.classifier import KIND, UPRIGHT, VERSION, Verdict, shipped, verdicts
from edge.digits.glyphs.directions import LENGTH, describe
from edge.kernels import kernel
from edge.modelfile import Arrays, expect, load_model
from edge.results import Range, wrap_angle

STEP = 15
ROTATIONS = 360 // STEP
LETTER, CLUTTER, CLASSES = 10, 11, 12  # the classes after the ten digits
FAMILIES = ("handwriting", "print", "segment", "other", "taught")
TAUGHT = FAMILIES.index("taught")

COARSE = 32
COARSE_UNIT = 180  # unit vectors at this scale have dot products that fit 16 bits
NEAR_BEST = 0.035  # on the coarse level; a wider shortlist changes no held-out answer
TILT_COST = 0.012  # of score, at 45 degrees and beyond: most digits stand upright
TAUGHT_BONUS = 0.015  # a Devanagari 1 is a good 9, so the user's word must outweigh a near tie
SHARPNESS = 110.0  # the bank is trained under this softmax
NO_MATCH = 0.80  # a glyph that fits nothing better than this is no digit


class Fits(NamedTuple):
    """The best template of each class for each glyph, as (n, CLASSES) arrays."""

    scores: np.ndarray
    angles: np.ndarray
    templates: np.ndarray


class EdgeTemplates:
    def __init__(
        self, basis: np.ndarray, rotated: np.ndarray, labels: np.ndarray, families: np.ndarray
    ) -> None:
        """`basis` is (dimensions, LENGTH) and `rotated` (ROTATIONS, templates, dimensions)."""
        order = np.argsort(labels, kind="stable")
        self.basis, self.labels, self.families = basis, labels[order], families[order]
        self.rotated = np.ascontiguousarray(rotated[:, order], np.float32)
        self._starts = np.searchsorted(self.labels, np.arange(CLASSES + 1))
        self._bonus = np.float32(TAUGHT_BONUS) * (self.families == TAUGHT)
        coarse = np.rint(self.rotated[..., :COARSE] * COARSE_UNIT).astype(np.int16)
        self._coarse = np.ascontiguousarray(coarse.transpose(0, 2, 1))
        self.family_of = [FAMILIES[family] for family in self.families]
        ranks = np.arange(len(self.labels)) - self._starts[self.labels] + 1
        named = zip(self.family_of, self.labels.tolist(), ranks.tolist(), strict=True)
        self._names = [f"{family} {label} #{rank}" for family, label, rank in named]

    def fit(self, glyphs: np.ndarray, angles: Range) -> Fits:
        queries = project(describe(glyphs), self.basis)
        turns, costs = _turns(*angles)
        return Fits(*_search(queries, self._coarse, self.rotated, self._starts, self._bonus, turns, costs))

    def classify(self, glyphs: np.ndarray, angles: Range = UPRIGHT) -> list[Verdict]:
        return self.judge(self.fit(glyphs, angles))

    def judge(self, fits: Fits) -> list[Verdict]:
        scores, angles, nearest = _best_digits(*fits)
        names = [self._names[template] for template in nearest.tolist()]
        return verdicts(scores, SHARPNESS, names, map(wrap_angle, angles.tolist()))


def packed(rotated: np.ndarray, labels: np.ndarray, families: np.ndarray) -> Arrays:
    """Return templates as the arrays of a model file, a byte to a number."""
    steps = np.maximum(np.abs(rotated).max(axis=(0, 1)) / 127, 1 / 250).astype(np.float32)
    return {
        "edge_rotated": np.rint(rotated / steps).astype(np.int8),
        "edge_steps": steps,
        "edge_labels": labels.astype(np.uint8),
        "edge_families": families.astype(np.uint8),
    }


def unpacked(arrays: Arrays, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    labels = expect(arrays["edge_labels"], np.uint8, None)
    families = expect(arrays["edge_families"], np.uint8, len(labels))
    if labels.max() >= CLASSES or labels.min() > 9 or families.max() >= len(FAMILIES):
        raise ValueError("unknown class")
    rotated = expect(arrays["edge_rotated"], np.int8, ROTATIONS, len(labels), len(basis))
    return rotated * expect(arrays["edge_steps"], np.float32, len(basis)), labels, families


@cache
def shipped_templates() -> EdgeTemplates:
    def build(arrays: Arrays) -> EdgeTemplates:
        basis = expect(arrays["edge_basis"], np.float16, None, LENGTH).astype(np.float32)
        return EdgeTemplates(basis, *unpacked(arrays, basis))

    return load_model(shipped("glyphs-edge.npz"), KIND, VERSION, build)


def load_templates(taught: str | Path | None) -> EdgeTemplates:
    """Return the shipped bank, joined by a taught model's templates.

    A model that is complete in itself displaces the shipped digits; the non-digits always stay.
    """
    bank = shipped_templates()

    def build(arrays: Arrays) -> EdgeTemplates:
        if "lessons" in arrays and "edge_labels" not in arrays:  # none of their digits could be cut out
            return bank
        rotated, labels, families = unpacked(arrays, bank.basis)
        kept = bank.labels >= (LETTER if arrays["complete"] else 0)
        return EdgeTemplates(
            bank.basis,
            np.concatenate((bank.rotated[:, kept], rotated), axis=1),
            np.concatenate((bank.labels[kept], labels)),
            np.concatenate((bank.families[kept], families)),
        )

    return bank if taught is None else load_model(taught, KIND, VERSION, build)


@lru_cache
def _turns(low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the rotations, counted in steps, that cover a range, and what each costs."""
    turns = np.arange(round(low / STEP), round(high / STEP) + 1)[:ROTATIONS]
    tilt = np.abs((turns * STEP + 180) % 360 - 180)
    costs = TILT_COST * (np.minimum(tilt / 45, 1) + tilt / 360)
    return turns, (costs - costs.min()).astype(np.float32)


@kernel
def _best_digits(
    scores: np.ndarray, angles: np.ndarray, templates: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the scores as `verdicts` takes them, and the angle and template of each glyph's best digit."""
    eleven = np.empty((len(scores), 11), np.float32)
    turns, nearest = np.empty(len(scores), np.float32), np.empty(len(scores), np.int32)
    for glyph in range(len(scores)):
        for digit in range(10):
            eleven[glyph, digit] = min(scores[glyph, digit], 1)
        eleven[glyph, 10] = max(scores[glyph, LETTER], scores[glyph, CLUTTER], NO_MATCH)
        best = scores[glyph, :10].argmax()
        turns[glyph], nearest[glyph] = angles[glyph, best], templates[glyph, best]
    return eleven, turns, nearest


@kernel
def project(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return `vectors @ basis.T`. NumPy would wake a thread on every core for this."""
    projected = np.empty((len(vectors), len(basis)), np.float32)
    for index in range(len(vectors)):
        for axis in range(len(basis)):
            projected[index, axis] = _dot(vectors[index], basis[axis])
    return projected


@kernel(inline="always")
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@kernel
def _search(
    queries: np.ndarray,
    coarse: np.ndarray,
    rotated: np.ndarray,
    starts: np.ndarray,
    bonus: np.ndarray,
    turns: np.ndarray,
    costs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the fields of `Fits`. Class c has the templates from `starts[c]` to `starts[c + 1]`."""
    scores = np.zeros((len(queries), CLASSES), np.float32)
    angles = np.zeros((len(queries), CLASSES), np.float32)
    templates = np.full((len(queries), CLASSES), starts[10] - 1, np.int32)
    rough = np.empty((len(turns), len(bonus)), np.int16)
    peaks = np.empty(len(bonus), np.int16)
    for index in range(len(queries)):
        query = queries[index]
        _coarse_scores(query, coarse, turns, costs, rough, peaks)
        near = peaks.max() - NEAR_BEST * COARSE_UNIT**2
        for label in range(CLASSES):
            if starts[label] == starts[label + 1]:
                continue
            bar = min(near, peaks[starts[label] : starts[label + 1]].max())
            best, best_turn = -2.0, 0
            for template in range(starts[label], starts[label + 1]):
                for turn in range(len(turns) if peaks[template] >= bar else 0):
                    if rough[turn, template] >= bar:
                        score = _dot(query, rotated[turns[turn] % ROTATIONS, template])
                        score += bonus[template] - costs[turn]
                        if score > best:
                            best, best_turn, templates[index, label] = score, turns[turn], template
            scores[index, label] = best
            angles[index, label] = _exact_angle(query, rotated, templates[index, label], best_turn)
    return scores, angles, templates


@kernel
def _coarse_scores(
    query: np.ndarray,
    coarse: np.ndarray,
    turns: np.ndarray,
    costs: np.ndarray,
    rough: np.ndarray,
    peaks: np.ndarray,
) -> None:
    """Fill `rough` (turns, templates), and `peaks` with each template's best, in 16-bit arithmetic."""
    weights = np.rint(query[:COARSE] * COARSE_UNIT).astype(np.int16)
    peaks[:] = -(2**15)
    for turn in range(len(turns)):
        planes, row = coarse[turns[turn] % ROTATIONS], rough[turn]
        row[:] = np.int16(-costs[turn] * COARSE_UNIT**2)
        for axis in range(0, COARSE, 4):
            a, b, c, d = weights[axis], weights[axis + 1], weights[axis + 2], weights[axis + 3]
            first, second, third, fourth = planes[axis], planes[axis + 1], planes[axis + 2], planes[axis + 3]
            for place in range(len(row)):
                row[place] += a * first[place] + b * second[place] + c * third[place] + d * fourth[place]
        for place in range(len(row)):
            peaks[place] = max(peaks[place], row[place])


@kernel
def _exact_angle(query: np.ndarray, rotated: np.ndarray, template: int, turn: int) -> float:
    """Return the top of the parabola through a rotation's score and its two neighbours'."""
    before = _dot(query, rotated[(turn - 1) % ROTATIONS, template])
    here = _dot(query, rotated[turn % ROTATIONS, template])
    after = _dot(query, rotated[(turn + 1) % ROTATIONS, template])
    shift = (after - before) / max(2 * (2 * here - before - after), 1e-6)
    return (turn + min(max(shift, -0.5), 0.5)) * STEP
