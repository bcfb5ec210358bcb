"""Chooses a classifier by name."""

from pathlib import Path

from edge.digits.glyphs.classifier import KIND, VERSION, Classifier, shipped
from edge.digits.glyphs.cnn import GlyphNetwork
from edge.digits.glyphs.edge_templates import load_templates
from edge.digits.glyphs.pca import PrincipalComponents
from edge.digits.glyphs.pixel_templates import METRICS, PixelTemplates
from edge.errors import InputError
from edge.modelfile import Arrays, load_model

CLASSIFIERS = ("pixel", "edge", "pca", "cnn")
NAMES = (*CLASSIFIERS, *(f"pixel-{metric}" for metric in METRICS))


def load_classifier(name: str, digits: str | Path | None = None) -> Classifier:
    """Return a shipped classifier, or its like from a model that `teach` made."""
    if name not in NAMES:
        raise InputError(f"there is no glyph classifier {name!r}; choose one of {', '.join(NAMES)}")
    if name == "edge":
        return load_templates(digits)
    if name == "cnn":
        if digits is not None:
            raise InputError("the cnn cannot use taught digits; choose the method edge, pixel or pca")
        return GlyphNetwork()
    family, _, metric = name.partition("-")

    def build(arrays: Arrays) -> Classifier | None:
        if f"{family}_labels" not in arrays:
            return None
        return PrincipalComponents(arrays) if family == "pca" else PixelTemplates(arrays, metric or "ncc")

    classifier = load_model(digits or shipped(f"glyphs-{family}.npz"), KIND, VERSION, build)
    if classifier is None:
        raise InputError(
            f"{digits} has edge templates only; use the method edge, or make one with `teach glyphs`"
        )
    return classifier
