"""Calls for a picture that holds one digit, dark on light or light on dark."""

import math
from functools import cache

import numpy as np

from edge.digits.glyphs.choice import CLASSIFIERS, load_classifier
from edge.digits.glyphs.classifier import UPRIGHT, Classifier, Verdict
from edge.digits.glyphs.isolate import glyph_of
from edge.pixels import checked
from edge.results import Range

# A digit's rows and columns run into ink about 60 times in all, and a tangle's 100. Each time more
# costs this much of the edge templates' score.
USUAL_CROSSINGS, CROSSING_COST = 60, 0.0015
LEAST_LIKENESS, SHARPNESS = 0.855, 150.0  # 99.5% of the handwritten training digits are above it

_shipped = cache(load_classifier)


def judge_digit(classifier: Classifier, picture: np.ndarray, angles: Range = UPRIGHT) -> Verdict:
    """Judge the digit in a grey or BGR picture. Neighbours that the sides cut are left out."""
    return classifier.classify(glyph_of(checked(picture))[None], angles)[0]


def compare_methods(picture: np.ndarray, angles: Range = (-15, 15)) -> tuple[np.ndarray, dict[str, Verdict]]:
    """Return the normalised glyph, uint8 (28, 28) and light on dark, and each classifier's verdict."""
    glyph = glyph_of(checked(picture))
    verdicts = {name: _shipped(name).classify(glyph[None], angles)[0] for name in CLASSIFIERS}
    chance = _chance_of_a_digit(glyph, max(verdicts["edge"].scores))
    verdicts = {name: one._replace(confidence=one.confidence * chance) for name, one in verdicts.items()}
    return np.rint(glyph * 255).astype(np.uint8), verdicts


def _chance_of_a_digit(glyph: np.ndarray, edge_score: float) -> float:
    """Tell a digit from a scribble. A classifier's own confidence says only which of the ten fits best."""
    ink = glyph > 0.4
    crossings = np.count_nonzero(ink[1:] > ink[:-1]) + np.count_nonzero(ink[:, 1:] > ink[:, :-1])
    likeness = edge_score - CROSSING_COST * max(int(crossings) - USUAL_CROSSINGS, 0)
    return 1 / (1 + math.exp(SHARPNESS * (LEAST_LIKENESS - likeness)))
