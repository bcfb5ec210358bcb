"""Cuts the lessons' digits and signs out as templates, as each camera that took some of them sees them."""

import math
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from edge.digits.lines.levels import cut
from edge.digits.taught.bands import Camera, ground_of, headroom_of, ink_of
from edge.digits.taught.lesson import Lesson
from edge.digits.taught.signs import TOP, Gap, gaps_of
from edge.digits.taught.slide import (
    DIRECTIONS,
    MOST_COLUMNS,
    SAMPLES,
    SPACING,
    TALL,
    WINDOW,
    edges_of,
    fit_near,
    gradients,
    template_at,
)

SAME_SIZE, SAME_ANGLE = 1.18, math.radians(5)  # of two lessons from one camera
STROKES, WHOLE = (5, 7, 9), 0.8  # px, and the share of the squared edges that must be left
SLANTS = np.linspace(-0.35, 0.35, 15)
BESIDE, ROOM = 3 * TALL, 6  # px of a lesson's band beyond its number, and above and below its window
INKED = 0.22  # of a digit's fullest column: emptier ones at its sides are trimmed


class Stencils(NamedTuple):
    """Templates, as `slide`'s kernels take them after the labels."""

    labels: str
    templates: np.ndarray
    columns: np.ndarray
    energies: np.ndarray

    @classmethod
    def of(cls, labelled: list[tuple[str, np.ndarray]]) -> Stencils:
        labelled = [(label, one) for label, one in labelled if np.square(one).sum() > 1e-4]
        templates = np.array([one for _, one in labelled], np.float32).reshape(
            -1, MOST_COLUMNS, SAMPLES * DIRECTIONS
        )
        columns = templates.any(axis=2).sum(axis=1)
        return cls(
            "".join(label for label, _ in labelled), templates, columns, np.square(templates).sum(axis=(1, 2))
        )

    def pairs(self) -> list[tuple[str, np.ndarray]]:
        return list(zip(self.labels, self.templates, strict=True))

    def near(self, edges: np.ndarray, middle: float, reach: int, y: int, rise: int) -> np.ndarray:
        """Return a row for each template: its gain, cosine, strength, middle and y."""
        fits = np.empty((len(self.labels), 5))
        fit_near(edges, float(middle), reach, y, rise, self.templates, self.columns, self.energies, fits)
        return fits


class Sheet(NamedTuple):
    """One lesson's band, and what was cut from it."""

    lesson: Lesson
    edges: np.ndarray
    y: int
    extents: list[tuple[float, float]]  # each digit's first and last column
    digits: list[tuple[str, np.ndarray]]
    gaps: list[Gap]

    @property
    def middles(self) -> list[float]:
        return [(left + right) / 2 for left, right in self.extents]


def by_camera(lessons: list[Lesson]) -> list[list[Lesson]]:
    """Group the lessons by the size and angle of their digits, the newest group first."""
    groups: list[list[Lesson]] = []
    for lesson in reversed(lessons):
        for group in groups:
            box = group[0].box
            slack = SAME_ANGLE + 0.15 * box.height / min(box.length, lesson.box.length)
            if box.is_as_tall(lesson.box, SAME_SIZE) and abs(box.angle - lesson.box.angle) < slack:
                group.append(lesson)
                break
        else:
            groups.append([lesson])
    return groups


def camera_of(lessons: list[Lesson]) -> Camera:
    boxes = [lesson.box for lesson in lessons]
    angle = float(np.average([box.angle for box in boxes], weights=[box.length**2 for box in boxes]))
    row = np.hstack(
        [
            cut(
                lesson.levels,
                box._replace(angle=angle),
                (math.ceil(box.length / box.height * TALL) + 1, TALL),
            )
            for lesson, box in zip(lessons, boxes, strict=True)
        ]
    ).astype(np.float32)
    steps = (row[:, 1:] - row[:, :-1]).reshape(-1, 3)
    colour = np.linalg.eigh(steps.T @ steps + 1e-3)[1][:, -1].astype(np.float32)
    shades = row @ colour
    if np.mean((shades - cv2.blur(shades, (2 * TALL + 1, 2 * TALL + 1))) ** 3) < 0:
        colour, shades = -colour, -shades
    # The narrowest window that keeps the strokes whole takes most glare for ground.
    kept = {size: np.square(gradients(shades - ground_of(shades, size))[2]).sum() for size in STROKES}
    stroke = next(size for size in STROKES if kept[size] >= WHOLE * kept[STROKES[-1]])
    headroom = float(np.percentile(headroom_of(ground_of(shades, stroke), colour), 60))
    ink = ink_of(shades, colour, stroke, headroom)
    across, _, length = gradients(ink)

    def sharpness(slant: float) -> float:
        shear = np.array([[1, slant, 8 - slant * TALL / 2], [0, 1, 0]])
        upright = cv2.warpAffine(across, shear, (ink.shape[1] + 16, TALL), flags=cv2.INTER_CUBIC)
        return float(np.square(upright.sum(axis=0)).sum())

    scale, slant = median(box.height for box in boxes) / TALL, float(max(SLANTS, key=sharpness))
    return Camera(scale, angle, slant, colour, stroke, headroom, float(np.percentile(length, 90)) + 1)


def cut_at(edges: np.ndarray, middle: float, y: int, columns: int) -> np.ndarray:
    """No number of a template's columns is zero, so that all of them count."""
    template = template_at(edges, max(int(middle - SPACING * (columns - 1) / 2 + 0.5), 0), y, columns)
    template[:columns] += 1e-6
    return template


def sheet_of(lesson: Lesson, camera: Camera) -> Sheet:
    points = camera.to_band(np.array([lesson.box.point(place) for place in lesson.places]))
    corner = np.array([points[0, 0] - BESIDE, points[:, 1].mean() - (WINDOW - 1) / 2 - ROOM])
    places = (points[:, 0] - corner[0]).tolist()
    ink = camera.band(lesson.levels, corner, (int(max(places)) + BESIDE, WINDOW + 2 * ROOM))
    across, _, length = gradients(ink)
    centres = [place for label, place in zip(lesson.text, places, strict=True) if label.isdecimal()]
    # The digits are where the upright strokes are.
    rows = np.abs(across[:, max(int(centres[0]) - 5, 0) : int(centres[-1]) + 6]).sum(axis=1)
    rows = np.minimum(rows, np.median(rows[ROOM + TOP :][:TALL]))
    y = ROOM - 3 + int(np.convolve(rows, np.hanning(TALL + 6) ** 0.3, "valid")[ROOM - 2 : ROOM + 5].argmax())
    # A point, which may stand under a neighbour, is no part of a digit's width.
    inked = cv2.blur(length[y + TOP : y + TOP + TALL - 4], (3, 1)).sum(axis=0)
    edges, extents = edges_of(ink, camera.strength), _extents(inked, centres)
    middles = [(left + right) / 2 for left, right in extents]
    digits = [
        (
            str(digit),
            cut_at(edges, middle, y, min(max(round((right - left) / SPACING + 0.8), 3), MOST_COLUMNS)),
        )
        for (digit, _), middle, (left, right) in zip(lesson.digits, middles, extents, strict=True)
    ]
    return Sheet(lesson, edges, y, extents, digits, gaps_of(ink, y, extents))


def _extents(inked: np.ndarray, centres: list[float]) -> list[tuple[float, float]]:
    """Return each digit's first and last column: it is parted from the next where there is least ink."""
    steps = [after - before for before, after in pairwise(centres)]
    pitch = min(median(steps), 1.3 * TALL) if steps else 0.9 * TALL
    fullest = float(inked[max(int(centres[0]) - 5, 0) : int(centres[-1]) + 6].max()) + 1e-6

    def parting(left: float, right: float) -> int:
        columns = np.arange(round(left) + 1, max(round(right), round(left) + 2)).clip(0, len(inked) - 1)
        off_centre = (columns - (left + right) / 2) / max(right - left, 1)
        return int(columns[(inked[columns] / fullest + 1.5 * off_centre**2).argmin()])

    cuts = [
        parting(*pair) for pair in pairwise([centres[0] - 1.1 * pitch, *centres, centres[-1] + 1.1 * pitch])
    ]
    extents: list[tuple[float, float]] = []
    for left, right in pairwise(cuts):
        own = inked[left : max(right, left) + 1]
        full = np.flatnonzero(own >= own.min() + INKED * (own.max() - own.min()))
        extents.append((left + int(full[0]), left + int(full[-1])))
    return extents
