"""A textured, flat target that is known by its keypoints, and may be seen in perspective."""

import math
from pathlib import Path

import cv2
import numpy as np

from edge.errors import InputError
from edge.matching.keypoints.detectors import LENGTHS, MOST_POINTS, Keypoints, detect
from edge.matching.keypoints.pairs import FEWEST_PAIRS, consistent, paired, without_noise
from edge.matching.pyramid import Pyramid
from edge.matching.search import Search
from edge.matching.taught import Target, cut_template, stored_region, template_corners, without_alpha
from edge.modelfile import Arrays, expect, load_model, save_model
from edge.results import Match, Region, wrap_angle

FEWEST_KEYPOINTS = 2 * FEWEST_PAIRS
DEFAULT_MIN_SCORE = 0.4
TOLERANCE = 3.0  # px between a keypoint and where the homography puts its partner
LEAST_SPREAD = 0.02  # of the template's area, that the agreeing pairs cover; less cannot place its corners
MOST_FORESHORTENING = 6.0  # the ratio of a plausible quad's sides, against the template's
SCALE_SLACK, ANGLE_SLACK = 1.1, 3.0  # perspective makes both rough


class KeypointModel(Target):
    """Finds a label, a poster or a front panel. A match's score is the share of its pairs that agree."""

    KIND = "keypoints"
    VERSION = 1

    def __init__(self, name: str, taught_region: Region, detector: str, keypoints: Keypoints) -> None:
        super().__init__(name, taught_region)
        self.detector, self.keypoints = detector, keypoints

    @classmethod
    def from_picture(
        cls,
        picture: np.ndarray,
        region: Region | None = None,
        mask: np.ndarray | None = None,
        name: str = "keypoints",
        detector: str = "sift",
    ) -> KeypointModel:
        """Teach a grey or BGR picture, or a region of it. Keypoints where the mask is black are left out."""
        if detector not in LENGTHS:
            raise InputError(f"there is no detector {detector!r}; choose one of {', '.join(LENGTHS)}")
        picture, alpha = without_alpha(picture)
        grey, mask, region = cut_template(picture, region, mask)
        if alpha is not None:
            opaque = cut_template(picture, region, alpha)[1]
            mask = opaque if mask is None or opaque is None else mask & opaque
        keypoints = detect(Pyramid(grey), detector)
        if mask is not None:
            columns, rows = keypoints.places.astype(int).T
            keypoints = keypoints.only(mask[rows, columns] > 0)
        keypoints = without_noise(keypoints)
        if len(keypoints.places) < FEWEST_KEYPOINTS:
            raise InputError(
                f"the template has {len(keypoints.places)} keypoints and needs {FEWEST_KEYPOINTS};"
                " choose a larger region with more texture, or use `teach shape`"
            )
        return cls(name, region, detector, keypoints)

    @classmethod
    def load(cls, path: str | Path, name: str | None = None) -> KeypointModel:
        def build(arrays: Arrays) -> KeypointModel:
            detector, places = str(arrays["detector"]), expect(arrays["places"], np.float32, None, 2)
            descriptors = expect(arrays["descriptors"], np.float32, len(places), LENGTHS[detector])
            if not FEWEST_KEYPOINTS <= len(places) <= 2 * MOST_POINTS:
                raise ValueError("impossible number of keypoints")
            return cls(
                name or Path(path).stem,
                stored_region(arrays["region"]),
                detector,
                Keypoints(places, descriptors),
            )

        return load_model(path, cls.KIND, cls.VERSION, build)

    def save(self, path: str | Path) -> None:
        arrays = {"region": self.taught_region, "detector": self.detector} | self.keypoints._asdict()
        save_model(path, self.KIND, self.VERSION, arrays)

    @property
    def points(self) -> np.ndarray:
        return self.keypoints.places

    def warm_up(self, search: Search | None = None) -> None:
        noise = np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)
        self.locate(Pyramid(noise), search or Search(), 0, 0)

    def locate(self, pyramid: Pyramid, search: Search, left: int, top: int) -> list[Match]:
        if search.polarity != "same":
            raise InputError(f"keypoints cannot have polarity {search.polarity}; use `teach shape` for that")
        seen = pyramid.shared(self.detector, lambda: without_noise(detect(pyramid, self.detector)))
        pairs, matches = paired(self.keypoints, seen), []
        pairs[:, 1] += left, top
        # The consistency test takes the pairs for one instance, so with several it is left out.
        while (warp := self._homography(consistent(pairs), pairs)) is not None or (
            warp := self._homography(pairs, pairs)
        ) is not None:
            taught, (_, _, width, height) = _carried(pairs[:, 1], np.linalg.inv(warp)), self.taught_region
            agreeing = _agreeing(pairs, warp)
            covered = agreeing | ((taught >= 0) & (taught < (width, height))).all(axis=1)
            matches.append(self._match(warp, float(agreeing.sum() / covered.sum())))
            pairs = pairs[~covered]
        wanted = sorted(
            (match for match in matches if _is_wanted(match, search)), key=lambda match: -match.score
        )
        return wanted[: search.max_matches]

    def _homography(self, likely: np.ndarray, pairs: np.ndarray) -> np.ndarray | None:
        """Return a plausible homography from the likely pairs, fitted again to all that agree with it."""
        if len(likely) < FEWEST_PAIRS:
            return None
        warp, _ = cv2.findHomography(likely[:, 0], likely[:, 1], cv2.USAC_MAGSAC, TOLERANCE)
        if warp is None or len(agreeing := pairs[_agreeing(pairs, warp)]) < FEWEST_PAIRS:
            return None
        warp, _ = cv2.findHomography(agreeing[:, 0], agreeing[:, 1])
        if warp is None:
            return None
        (_, _, width, height), taught = self.taught_region, pairs[_agreeing(pairs, warp), 0]
        if len(np.unique(taught, axis=0)) < FEWEST_PAIRS:
            return None
        quad = _carried(template_corners(width, height), warp).astype(np.float32)
        stretches = np.linalg.norm(quad - np.roll(quad, -1, axis=0), axis=1) / (width, height, width, height)
        plausible = (
            cv2.isContourConvex(quad)
            and cv2.contourArea(quad, oriented=True) > 0  # not a mirror image
            and stretches.max() < MOST_FORESHORTENING * stretches.min()
            and cv2.contourArea(cv2.convexHull(taught)) > LEAST_SPREAD * width * height
        )
        return warp if plausible else None

    def _match(self, warp: np.ndarray, score: float) -> Match:
        _, _, width, height = self.taught_region
        near_centre = np.add([(0, 0), (1, 0), (0, 1)], ((width - 1) / 2, (height - 1) / 2))
        centre, right, below = (complex(*point) for point in _carried(near_centre, warp).tolist())
        turn = (right - centre - 1j * (below - centre)) / 2  # the similarity that is nearest there
        a, b, c, d = ((x, y) for x, y in _carried(template_corners(width, height), warp).tolist())
        angle = wrap_angle(-math.degrees(math.atan2(turn.imag, turn.real)))
        return Match(self.name, centre.real, centre.imag, angle, abs(turn), score, (a, b, c, d))


def _carried(points: np.ndarray, warp: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points.astype(np.float64)[None], warp)[0]


def _agreeing(pairs: np.ndarray, warp: np.ndarray) -> np.ndarray:
    return np.linalg.norm(_carried(pairs[:, 0], warp) - pairs[:, 1], axis=1) < TOLERANCE


def _is_wanted(match: Match, search: Search) -> bool:
    low, high = search.scales or (0, math.inf)
    return (
        match.score >= (search.min_score or DEFAULT_MIN_SCORE)
        and low / SCALE_SLACK <= match.scale <= high * SCALE_SLACK
        and search.allows_angle(match.angle, ANGLE_SLACK)
    )
