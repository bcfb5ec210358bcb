"""Calls for a picture that holds one digit, dark on light or light on dark."""

from functools import cache

import numpy as np

from edge.digits.glyphs.choice import CLASSIFIERS, load_classifier
from edge.digits.glyphs.classifier import UPRIGHT, Classifier, Verdict
from edge.digits.glyphs.isolate import glyph_of
from edge.pixels import checked
from edge.results import Range

_shipped = cache(load_classifier)


def judge_digit(classifier: Classifier, picture: np.ndarray, angles: Range = UPRIGHT) -> Verdict:
    """Judge the digit in a grey or BGR picture. Neighbours that the sides cut are left out."""
    return classifier.classify(glyph_of(checked(picture))[None], angles)[0]


def compare_methods(picture: np.ndarray, angles: Range = (-15, 15)) -> tuple[np.ndarray, dict[str, Verdict]]:
    """Return the normalised glyph, uint8 (28, 28) and light on dark, and each classifier's verdict."""
    glyph = glyph_of(checked(picture))
    verdicts = {name: _shipped(name).classify(glyph[None], angles)[0] for name in CLASSIFIERS}
    return np.rint(glyph * 255).astype(np.uint8), verdicts
