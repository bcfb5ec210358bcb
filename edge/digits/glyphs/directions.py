"""Describes a glyph by its edges: how much runs in each direction, in each cell of a coarse grid."""

import numpy as np

from edge.digits.glyphs.normalise import SIDE
from edge.kernels import kernel

DIRECTIONS = 12
CELLS = 7
LENGTH = DIRECTIONS * CELLS * CELLS
POOL_SIGMA = 1.9  # px; about half a cell, so that a stroke may wander without a jump in the description

_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
_REACH = np.float32(np.cos(np.radians(38)))  # an edge counts for the two or three nearest directions
_CENTRES = (SIDE - 1) / 2 + (np.arange(CELLS) - CELLS // 2) * 3.6
_POOL = np.exp(-0.5 * ((np.arange(SIDE) - _CENTRES[:, None]) / POOL_SIGMA) ** 2).astype(np.float32)
_POOL[_POOL < 0.03] = 0


@kernel
def describe(glyphs: np.ndarray) -> np.ndarray:
    """Return (n, LENGTH) unit vectors for float32 (n, 28, 28) glyphs; a blank glyph gives zeros."""
    described = np.empty((len(glyphs), LENGTH), np.float32)
    padded = np.zeros((SIDE + 2, SIDE + 2), np.float32)
    across, down = np.empty(SIDE, np.float32), np.empty(SIDE, np.float32)
    planes = np.empty(SIDE * DIRECTIONS, np.float32)
    bands = np.empty((CELLS, SIDE * DIRECTIONS), np.float32)
    for index in range(len(glyphs)):
        for row in range(SIDE):
            for column in range(SIDE):
                padded[row + 1, column + 1] = glyphs[index, row, column]
        bands[:] = 0
        for row in range(SIDE):
            _sobel(padded, row, across, down)
            _split_by_direction(across, down, planes)
            for cell in range(CELLS):
                weight = _POOL[cell, row]
                if weight:
                    for place in range(SIDE * DIRECTIONS):
                        bands[cell, place] += weight * planes[place]
        _pool_columns(bands, described[index])
    return described


@kernel(inline="always")
def _sobel(padded: np.ndarray, row: int, across: np.ndarray, down: np.ndarray) -> None:
    for x in range(SIDE):
        falling = padded[row + 2, x + 2] - padded[row, x]
        rising = padded[row, x + 2] - padded[row + 2, x]
        across[x] = falling + rising + np.float32(2) * (padded[row + 1, x + 2] - padded[row + 1, x])
        down[x] = falling - rising + np.float32(2) * (padded[row + 2, x + 1] - padded[row, x + 1])


@kernel(inline="always")
def _split_by_direction(across: np.ndarray, down: np.ndarray, planes: np.ndarray) -> None:
    for x in range(SIDE):
        dx, dy = across[x], down[x]
        floor = _REACH * np.sqrt(dx * dx + dy * dy)
        for direction in range(DIRECTIONS):
            along = dx * _COS[direction] + dy * _SIN[direction]
            planes[direction * SIDE + x] = max(along - floor, np.float32(0))


@kernel(inline="always")
def _pool_columns(bands: np.ndarray, out: np.ndarray) -> None:
    total = np.float32(1e-12)
    for line in range(CELLS * DIRECTIONS):
        band, start = line // DIRECTIONS, line % DIRECTIONS * SIDE
        for cell in range(CELLS):
            pooled = np.float32(0)
            for x in range(SIDE):
                pooled += _POOL[cell, x] * bands[band, start + x]
            out[line * CELLS + cell] = pooled
            total += pooled
    for place in range(LENGTH):
        out[place] = np.sqrt(out[place] / total)  # the root keeps long strokes from drowning short ones
