"""Generated pictures with known contents, for benchmarks and tests."""

from typing import NamedTuple

import cv2
import numpy as np

PAPER, INK, FINE = 190, 55, 4


class Pose(NamedTuple):
    x: float
    y: float
    angle: float = 0.0
    scale: float = 1.0


def texture(width: int, height: int, seed: int = 0) -> np.ndarray:
    """Return a grey picture with blobs of every size."""
    dice = np.random.default_rng(seed)
    layers = (
        cv2.resize(
            dice.normal(0, 22, (height // side + 2, width // side + 2)),
            (width, height),
            None,
            0,
            0,
            cv2.INTER_CUBIC,
        )
        for side in (4, 9, 20, 45)
    )
    return (128 + sum(layers)).clip(0, 255).astype(np.uint8)


def digit_picture(number: int) -> np.ndarray:
    """Return the last digit of a number under 1000, in a size and weight that the other digits choose."""
    picture = np.zeros((48, 48), np.uint8)
    size, weight = 24 + number // 50, 200 + number // 10 % 7 * 100
    cv2.putText(picture, str(number % 10), (10, 38), 255, cv2.FontFace("sans"), size, weight)
    return picture


class Part:
    """A random plate with a hole and no symmetry. `pen` makes it an outline of that width."""

    def __init__(self, side: int = 120, seed: int = 0, pen: int | None = None) -> None:
        dice = np.random.default_rng(seed)
        turns = (np.arange(8) + dice.uniform(-0.3, 0.3, 8)) * np.pi / 4
        self._corners = dice.permutation(np.linspace(0.2, 0.44, 8)) * side * np.exp(1j * turns)
        self._hole = side * (0.05 + 0.07 * np.exp(2j * np.pi * np.arange(40) / 40))
        self.side, self._pen = side, pen

    def template(self) -> np.ndarray:
        middle = (self.side - 1) / 2
        return self.scene([Pose(middle, middle)], (self.side, self.side), noise=0.5)

    def scene(
        self,
        poses: list[Pose],
        size: tuple[int, int] = (640, 480),
        clutter: int = 0,
        noise: float = 2,
        seed: int = 0,
    ) -> np.ndarray:
        dice = np.random.default_rng(seed)
        picture = np.full(size[::-1], PAPER, np.uint8)
        for _ in range(clutter):
            start = dice.integers(0, size)
            draw, end = (cv2.line, cv2.rectangle)[dice.integers(2)], start + dice.integers(-90, 90, 2)
            draw(
                picture, start.tolist(), end.tolist(), int(dice.integers(110, 255)), int(dice.integers(1, 5))
            )
        picture = picture.astype(np.float32)
        for pose in poses:
            self._paint(picture, pose)
        picture = (
            cv2.GaussianBlur(picture, None, 0.7) + dice.standard_normal(picture.shape, np.float32) * noise
        )
        return np.rint(picture).clip(0, 255).astype(np.uint8)

    def _paint(self, picture: np.ndarray, pose: Pose) -> None:
        reach = int(self.side * pose.scale / 2) + 2
        left, top = max(int(pose.x) - reach, 0), max(int(pose.y) - reach, 0)
        patch = picture[top : int(pose.y) + reach, left : int(pose.x) + reach]
        cover = np.zeros((patch.shape[0] * FINE, patch.shape[1] * FINE), np.uint8)
        turn, origin = pose.scale * np.exp(-1j * np.radians(pose.angle)), complex(pose.x - left, pose.y - top)
        outlines = [
            ((ring * turn + origin + 0.5 + 0.5j) * FINE - 0.5 - 0.5j) * 16
            for ring in (self._corners, self._hole)
        ]
        rings = [np.rint(np.c_[ring.real, ring.imag]).astype(np.int32) for ring in outlines]
        if self._pen:
            cv2.polylines(cover, rings[:1], True, 255, self._pen * FINE, cv2.LINE_AA, 4)
        else:
            cv2.fillPoly(cover, rings, 255, cv2.LINE_AA, 4)
        patch += (INK - patch) * cv2.resize(cover, patch.shape[::-1], interpolation=cv2.INTER_AREA) / 255
