"""Keypoints by any detector, with descriptors of unit length, so that one product compares them."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.matching.keypoints.surf import surf
from edge.matching.pyramid import Pyramid

LENGTHS = {"sift": 128, "orb": 256, "surf": 64}
MOST_POINTS = 3000
MOST_PIXELS = 2_200_000  # a larger picture is halved: SIFT takes 200 bytes a pixel


class Keypoints(NamedTuple):
    places: np.ndarray  # float32 (n, 2)
    descriptors: np.ndarray  # float32 (n, length)

    def only(self, chosen: np.ndarray) -> Keypoints:
        return Keypoints(self.places[chosen], self.descriptors[chosen])


def detect(pyramid: Pyramid, detector: str) -> Keypoints:
    level = 0
    while pyramid.grey.size > MOST_PIXELS * 4**level:
        level += 1
    pixels, step, origin = pyramid.level(level)
    places, descriptors = surf(pixels, MOST_POINTS) if detector == "surf" else _by_opencv(pixels, detector)
    return Keypoints(places * np.float32(step) + np.float32(origin), descriptors)


def _by_opencv(grey: np.ndarray, detector: str) -> tuple[np.ndarray, np.ndarray]:
    if detector == "sift":
        finder: cv2.Feature2D = cv2.SIFT.create(MOST_POINTS, enable_precise_upscale=True)
    else:
        finder = cv2.ORB.create(MOST_POINTS)
    points, raw = finder.detectAndCompute(grey, None) if min(grey.shape) > 7 else ((), None)
    if raw is None or not points:
        return np.empty((0, 2), np.float32), np.empty((0, LENGTHS[detector]), np.float32)
    if detector == "sift":  # RootSIFT (Arandjelovic and Zisserman, 2012)
        descriptors = np.sqrt(raw / np.maximum(raw.sum(axis=1, keepdims=True), 1))
    else:
        descriptors = np.where(np.unpackbits(raw.astype(np.uint8), axis=1), 1 / 16, -1 / 16)
    return np.array([point.pt for point in points], np.float32), descriptors.astype(np.float32)
