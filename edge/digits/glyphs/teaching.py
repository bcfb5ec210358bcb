"""Makes models from the user's own digits, in seconds and without a training run."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.digits.glyphs.classifier import KIND, VERSION
from edge.digits.glyphs.clustering import clusters_by_label, unit
from edge.digits.glyphs.directions import describe
from edge.digits.glyphs.edge_templates import STEP, TAUGHT, packed, project, shipped_templates
from edge.digits.glyphs.isolate import digit_ink
from edge.digits.glyphs.normalise import normalised
from edge.digits.glyphs.pca import build_pca_model
from edge.digits.glyphs.pixel_templates import build_pixel_model
from edge.errors import InputError
from edge.modelfile import save_model

TEMPLATES_A_DIGIT = 16
MAX_TEMPLATES = 500  # for each digit
SAMPLES_A_TEMPLATE = 6  # are turned and averaged; more do not change the mean
# Width and slant. A camera that is moved sees the same display narrower, or leaning.
VIEWS = ((1.0, 0.0), (0.86, 0.0), (1.16, 0.0), (1.0, 0.12), (1.0, -0.12))


def rotated_templates(inks: Sequence[tuple[np.ndarray, int]]) -> tuple[np.ndarray, np.ndarray]:
    """Return (rotations, templates, dimensions) vectors and their digits, for upright inks and theirs."""
    views = [(_seen_from(ink, *view), label) for ink, label in inks for view in VIEWS]
    return _edge_model([ink for ink, _ in views], np.array([label for _, label in views]), TEMPLATES_A_DIGIT)


def teach_glyphs(pictures: Sequence[np.ndarray], labels: np.ndarray, path: str | Path, count: int) -> None:
    """Write pixel, edge and pca models, with up to `count` templates a digit, from pictures of one digit."""
    if not 1 <= count <= MAX_TEMPLATES:
        raise InputError(f"a digit can have 1 to {MAX_TEMPLATES} templates, not {count}")
    inks = [digit_ink(picture) for picture in pictures]
    labels = labels[[len(ink) > 0 for ink in inks]]
    inks = [ink for ink in inks if len(ink)]
    if not inks:
        raise InputError("every picture is blank; give pictures of one digit each")
    lessons = [(np.array([normalised(ink) for ink in inks]), labels, count)]
    rotated, owners = _edge_model(inks, labels, count)
    arrays = build_pixel_model(lessons) | build_pca_model(lessons)
    arrays |= packed(rotated, owners, np.full(len(owners), TAUGHT))
    save_model(path, KIND, VERSION, arrays | {"complete": len(set(labels.tolist())) == 10})


def _seen_from(ink: np.ndarray, width: float, slant: float) -> np.ndarray:
    moved = ink.copy()
    moved[:, 0] = ink[:, 0] * width - ink[:, 1] * slant
    return moved


def _edge_model(inks: Sequence[np.ndarray], labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (rotations, templates, dimensions) vectors, and each template's digit."""
    basis = shipped_templates().basis

    def vectors(members: Sequence[int], turn: float) -> np.ndarray:
        return project(describe(np.array([normalised(inks[member], turn) for member in members])), basis)

    upright = vectors(range(len(inks)), 0)
    templates, owners = [], []
    for label, members in clusters_by_label(upright, labels, count):
        centre = upright[members].mean(axis=0)
        some = members[:: -(-len(members) // SAMPLES_A_TEMPLATE)].tolist()
        turned = np.array([vectors(some, turn).mean(axis=0) for turn in range(0, 360, STEP)])
        turned[0] = centre
        templates.append(unit(turned))
        owners.append(label)
    return np.stack(templates, axis=1), np.array(owners)
