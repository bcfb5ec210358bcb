"""Edge templates that slide along a row: the edges of a band of the picture, and the search among them."""

import math

import cv2
import numpy as np
from numba import float32

from edge.kernels import kernel, leaf_kernel

TALL = 22  # px of a digit in a band
SPACING, SAMPLES = 3, 10  # px between a template's samples, and how many it has from top to bottom
WINDOW = SPACING * (SAMPLES - 1) + 1  # px
DIRECTIONS = 8
DEPTH = SAMPLES * DIRECTIONS  # numbers in a template's column
MOST_COLUMNS = 11
POOL = cv2.getGaussianKernel(7, 1.45, cv2.CV_32F)
AROUND = np.ones((7, 9), np.uint8)  # in which edges are set against the strongest, so that glare dims none
WEAKEST, STRONGEST = 0.6, 1.5  # times its own strength, at which a template is fitted


def gradients(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the steps across and down, and their length."""
    across = cv2.Sobel(ink, -1, 1, 0, borderType=cv2.BORDER_REPLICATE)
    down = cv2.Sobel(ink, -1, 0, 1, borderType=cv2.BORDER_REPLICATE)
    return across, down, cv2.magnitude(across, down)


def edges_of(ink: np.ndarray, strength: float) -> np.ndarray:
    """Return (SPACING, width, n) pooled edges. The column at x, y is `[y % 3, x, y // 3 * 8 :][:DEPTH]`."""
    across, down, length = gradients(ink)
    planes = np.empty((*ink.shape, DIRECTIONS), np.float32)
    _split(
        across, down, length, cv2.blur(cv2.dilate(length, AROUND), (7, 7)), np.float32(strength / 2), planes
    )
    edges = np.zeros((SPACING, ink.shape[1], -(-len(ink) // SPACING) * DIRECTIONS), np.float32)
    _by_columns(cv2.sepFilter2D(planes, -1, POOL, POOL, borderType=cv2.BORDER_REPLICATE), edges)
    return edges


def template_at(edges: np.ndarray, x: int, y: int, columns: int) -> np.ndarray:
    """Return the (MOST_COLUMNS, DEPTH) template whose first sample is at x, y."""
    template, top = np.zeros((MOST_COLUMNS, DEPTH), np.float32), y // SPACING * DIRECTIONS
    part = edges[y % SPACING, x : x + SPACING * columns : SPACING, top : top + DEPTH]
    template[: len(part)] = part
    return template


@leaf_kernel
def _split(
    across: np.ndarray,
    down: np.ndarray,
    length: np.ndarray,
    usual: np.ndarray,
    floor: float,
    planes: np.ndarray,
) -> None:
    zero, half = float32(0), float32(0.7071)
    for y in range(len(planes)):
        for x in range(planes.shape[1]):
            gain = float32(1) / (usual[y, x] + floor)
            a, b, least = across[y, x] * gain, down[y, x] * gain, float32(0.5) * length[y, x] * gain
            for way, along in enumerate((a, (a + b) * half, b, (b - a) * half)):
                planes[y, x, way], planes[y, x, way + 4] = max(along - least, zero), max(-along - least, zero)


@leaf_kernel
def _by_columns(planes: np.ndarray, edges: np.ndarray) -> None:
    for y in range(len(planes)):
        for x in range(planes.shape[1]):
            for way in range(DIRECTIONS):
                edges[y % SPACING, x, y // SPACING * DIRECTIONS + way] = planes[y, x, way]


@kernel(inline="always", _nrt=False)
def _overlap(edges: np.ndarray, x: int, y: int, template: np.ndarray, columns: int) -> float:
    total, top = float32(0), y // SPACING * DIRECTIONS
    for column in range(columns):
        there, own = edges[y % SPACING, x + SPACING * column, top : top + DEPTH], template[column]
        for index in range(DEPTH):
            total += there[index] * own[index]
    return total


@kernel(inline="always", _nrt=False)
def _gain(overlap: float, energy: float) -> float:
    """Return how much of the squared edges a template explains."""
    strength = min(max(overlap / energy, WEAKEST), STRONGEST)
    return strength * (2 * overlap - strength * energy)


@leaf_kernel
def explain_row(
    edges: np.ndarray,
    y: int,
    stride: int,
    templates: np.ndarray,
    columns: np.ndarray,
    energies: np.ndarray,
    cost: float,
    totals: np.ndarray,
    ending: np.ndarray,
) -> float:
    """Return what the best row of templates explains. `ending[x]` is the one that ends before x."""
    totals[0] = 0
    for end in range(1, edges.shape[1] + 1):
        totals[end], ending[end] = totals[end - 1], -1
        for index in range(len(templates) if end % stride == 0 else 0):
            start = end - 1 - SPACING * (columns[index] - 1)
            if start >= 0:
                gain = _gain(_overlap(edges, start, y, templates[index], columns[index]), energies[index])
                if totals[start] + gain - cost > totals[end]:
                    totals[end], ending[end] = totals[start] + gain - cost, index
    return totals[edges.shape[1]]


@leaf_kernel
def fit_near(
    edges: np.ndarray,
    middle: float,
    reach: int,
    y: int,
    rise: int,
    templates: np.ndarray,
    columns: np.ndarray,
    energies: np.ndarray,
    fits: np.ndarray,
) -> None:
    """Fill in each template's best gain near a place, and its cosine, strength, middle and y there."""
    lowest = edges.shape[2] // DIRECTIONS * SPACING - SAMPLES * SPACING
    for index in range(len(templates)):
        template, half = templates[index], SPACING * (columns[index] - 1) / 2
        first, best, best_x, best_y = int(middle - half + 0.5), 0.0, -1, y
        for x in range(max(first - reach, 0), min(first + reach + 1, edges.shape[1] - int(2 * half))):
            for row in range(max(y - rise, 0), min(y + rise, lowest) + 1):
                overlap = _overlap(edges, x, row, template, columns[index])
                if overlap > best:
                    best, best_x, best_y = overlap, x, row
        energy, top = 1e-9, best_y // SPACING * DIRECTIONS
        for column in range(columns[index] if best_x >= 0 else 0):
            there = edges[best_y % SPACING, best_x + SPACING * column, top : top + DEPTH]
            for place in range(DEPTH):
                energy += there[place] * there[place]
        fits[index, 0], fits[index, 1] = (
            _gain(best, energies[index]),
            best / math.sqrt(energy * energies[index]),
        )
        fits[index, 2], fits[index, 3], fits[index, 4] = best / energies[index], best_x + half, best_y
