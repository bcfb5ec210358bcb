"""The picture that a shape is taught from, and what the search would measure in it."""

import math

import cv2
import numpy as np

from edge.matching.pyramid import Layer, Pyramid
from edge.matching.shapes.edges import distances_on, edge_points, noise_level

BORDER = 1  # pixels; the gradient on the template's rim depends on what lies outside it
MASK_GROWTH = 2  # pixels, so that a mask drawn along the part's outline keeps that outline
USUAL_CONTRAST = 0.4  # of white on black: what a cut-out's outline is taken to have, for the faintest edge


class Sample:
    """A template's pixels. One that is cut out has its outline in `alpha`, where it has no sign."""

    def __init__(self, grey: np.ndarray, mask: np.ndarray | None, alpha: np.ndarray | None = None) -> None:
        self._usable = np.zeros_like(grey)
        self._usable[BORDER:-BORDER, BORDER:-BORDER] = 255
        if mask is not None:
            self._usable &= cv2.dilate(mask, np.ones((2 * MASK_GROWTH + 1,) * 2, np.uint8))
        self._outline = None
        if alpha is not None:
            opaque = alpha > alpha.max() // 2
            # The ground is flat, whatever colours its pixels hold, and unlike the part.
            ground = 0 if np.median(grey[opaque]) > 127 else 255
            cover = alpha.astype(np.float32) / alpha.max()
            self._noise = noise_level(grey, opaque)
            grey = np.rint(grey * cover + ground * (1 - cover)).astype(np.uint8)
            self._outline = Pyramid(np.rint(cover * 255).astype(np.uint8))
            self._depth = cv2.distanceTransform(opaque.astype(np.uint8), cv2.DIST_L2, 3)
        else:
            self._noise = noise_level(grey)
        self.pyramid = Pyramid(grey)

    def edges(self, step: float) -> tuple[np.ndarray, float]:
        """Return the edge points at a step, in the template's pixels, and their contrast."""
        layer = self.pyramid.shrunk(step)
        if self._outline is None:
            return edge_points(layer, self._usable, self._noise)
        outline, contrast = edge_points(self._outline.shrunk(step), self._usable, 0.0)
        outline[:, 4], contrast = 0, USUAL_CONTRAST * contrast
        clear_of_ground = np.where(self._depth > 2 * step + 1, self._usable, np.uint8(0))
        inner, inner_contrast = edge_points(layer, clear_of_ground, self._noise, beside=contrast)
        return np.concatenate((outline, inner)), min(contrast, inner_contrast or math.inf) or inner_contrast

    def layers(self, step: float) -> tuple[Layer, Layer]:
        """Return the layers that hold the edges without a sign, and those with one."""
        return (self._outline or self.pyramid).shrunk(step), self.pyramid.shrunk(step)

    def distances(self, step: float, points: np.ndarray, poses: np.ndarray, faintest: float) -> np.ndarray:
        """Return (poses, points) distances to the edges within two pixels of a layer, or infinity."""
        found = np.empty((len(poses), len(points)), np.float32)
        for signed, layer in enumerate(self.layers(step)):
            chosen = points[:, 4] == signed
            found[:, chosen] = distances_on(layer, points[chosen], poses, 2, faintest)
        return found
