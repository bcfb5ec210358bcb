"""Parts that are hard for a shape matcher: plain, round, nearly symmetric, or each a little different."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.scenes import FINE, Pose, texture

GROUND = -1  # in place of a grey: a hole


def ring(radius: float, corners: int = 120, at: complex = 0) -> np.ndarray:
    return at + radius * np.exp(1j * math.tau * (np.arange(corners) + 0.5) / corners)


def box(width: float, height: float, at: complex = 0) -> np.ndarray:
    return at + (np.array([-1, 1, 1, -1]) * width + 1j * np.array([-1, -1, 1, 1]) * height) / 2


class Drawing(NamedTuple):
    """Polygons of complex corners, each with its grey, painted in turn."""

    layers: list[tuple[np.ndarray, float]]
    period: float = 360  # degrees after which it looks the same, or 0

    def paint(self, picture: np.ndarray, pose: Pose) -> None:
        """Paint on a float32 picture."""
        reach = int(max(np.abs(corners).max() for corners, _ in self.layers) * pose.scale) + 3
        left, top = max(int(pose.x) - reach, 0), max(int(pose.y) - reach, 0)
        patch = picture[top : int(pose.y) + reach, left : int(pose.x) + reach]
        fine = cv2.resize(patch, None, fx=FINE, fy=FINE, interpolation=cv2.INTER_NEAREST)
        ground, turn = fine.copy(), pose.scale * np.exp(-1j * np.radians(pose.angle))
        for corners, grey in self.layers:
            placed = (
                (corners * turn + complex(pose.x - left + 0.5, pose.y - top + 0.5)) * FINE - 0.5 - 0.5j
            ) * 16
            cover = np.zeros(fine.shape, np.uint8)
            cv2.fillPoly(cover, [np.rint(np.c_[placed.real, placed.imag]).astype(np.int32)], 1, cv2.LINE_8, 4)
            np.copyto(fine, ground if grey == GROUND else grey, where=cover > 0)
        patch[:] = cv2.resize(fine, patch.shape[::-1], interpolation=cv2.INTER_AREA)

    def template(self, ground: float, margin: int = 10) -> np.ndarray:
        corners = np.concatenate([corners for corners, _ in self.layers])
        width, height = (2 * (int(np.abs(part).max()) + margin) for part in (corners.real, corners.imag))
        return self.scene([Pose((width - 1) / 2, (height - 1) / 2)], np.full((height, width), ground), 0.5)

    def cut_out(self) -> np.ndarray:
        """Return the template as BGRA, cropped close, with black in its transparent pixels."""
        dark, light = (self.template(ground, margin=1).astype(np.float32) for ground in (0, 255))
        alpha = (255 - light + dark).clip(0, 255)
        alpha[alpha < 8], alpha[alpha > 247] = 0, 255
        grey = (dark * 255 / np.maximum(alpha, 1)).clip(0, 255) * (alpha > 0)
        return np.dstack([grey, grey, grey, alpha]).astype(np.uint8)

    def scene(self, poses: list[Pose], ground: np.ndarray, noise: float = 2, seed: int = 0) -> np.ndarray:
        picture = ground.astype(np.float32)
        for pose in poses:
            self.paint(picture, pose)
        return photographed(picture, noise, seed)


def photographed(picture: np.ndarray, noise: float = 2, seed: int = 0) -> np.ndarray:
    grain = np.random.default_rng(seed).standard_normal(picture.shape, np.float32) * noise
    return np.rint(cv2.GaussianBlur(picture, None, 0.7) + grain).clip(0, 255).astype(np.uint8)


def plain(size: float, grey: float) -> dict[str, Drawing]:
    ell = np.array([-1 - 1j, 1 - 1j, 1 - 0.2j, -0.2 - 0.2j, -0.2 + 1j, -1 + 1j]) * size / 2
    return {
        "rectangle": Drawing([(box(size, 0.57 * size), grey)], 180),
        "bar": Drawing([(box(1.2 * size, 0.3 * size), grey)], 180),
        "square": Drawing([(box(0.8 * size, 0.8 * size), grey)], 90),
        "triangle": Drawing([(ring(0.6 * size, 3), grey)], 120),
        "ell": Drawing([(ell, grey)]),
        "disc": Drawing([(ring(size / 2), grey)], 0),
    }


def marked(size: float, grey: float = 60) -> dict[str, Drawing]:
    """Return parts whose angle is given by one small mark."""
    r, dot = size / 2, max(size / 24, 3)
    rings = [(ring(r * (1 - n / 6)), 200 if n % 2 else grey) for n in range(6)]
    teeth = ring(r, 72) * np.tile([1, 1, 0.87, 0.87], 18)
    return {
        "rings with a dot": Drawing([*rings, (ring(dot, at=0.9 * r), 255)]),
        "disc with a notch": Drawing([(ring(r), grey), (box(4 * dot, 2 * dot, r), GROUND)]),
        "disc with a hole": Drawing([(ring(r), grey), (ring(dot, at=0.5j * r), GROUND)]),
        "gear with a keyway": Drawing(
            [(teeth, grey), (ring(r / 3), GROUND), (box(3 * dot, 2 * dot, r / 3), GROUND)]
        ),
        "square with a hole": Drawing(
            [(box(1.5 * r, 1.5 * r), grey), (ring(dot, at=(0.5 + 0.5j) * r), GROUND)]
        ),
        "plate with a hole": Drawing([(box(2 * r, r), grey), (ring(dot, at=0.7 * r), GROUND)]),
    }


def moulded(size: float, dice: np.random.Generator, spread: float) -> Drawing:
    """Return one casting of a framed part, with its own size, frame and specks."""

    def about(width: float, height: float, error: float) -> np.ndarray:
        wide, high = np.array([width, height]) * size * (1 + dice.uniform(-error, error, 2) * spread)
        corners = box(wide, high, complex(*dice.uniform(-0.01, 0.01, 2)) * size * spread)
        return np.concatenate(([corners[0] + 0.12j * size, corners[0] + 0.12 * size], corners[1:]))

    specks = [(ring(size / 40, 9, complex(*dice.uniform(-0.17, 0.17, 2)) * size), 90) for _ in range(5)]
    frame = (about(1, 0.72, 0.03), 200), (about(0.88, 0.58, 0.05), 160), (about(0.7, 0.4, 0.1), 125)
    return Drawing([*frame, *specks])


def straight_edges(size: tuple[int, int], seed: int) -> np.ndarray:
    """Return a ground of bands, panels and rails over a texture, as a street or a machine has."""
    dice = np.random.default_rng(seed)
    picture = (texture(*size, seed) * 0.5 + 64).astype(np.float32)
    lean = dice.uniform(-20, 20)
    for _ in range(40):
        width, height = dice.uniform(200, 600), dice.choice([3, 8, dice.uniform(15, 120)])
        pose = Pose(*dice.uniform(0, size), lean + dice.choice([0, 90]) + dice.normal(0, 1))
        corners = box(width, height) * np.exp(-1j * np.radians(pose.angle)) + complex(pose.x, pose.y)
        cover = np.zeros(picture.shape, np.uint8)
        cv2.fillPoly(cover, [np.int32(np.c_[corners.real, corners.imag] * 16)], 255, cv2.LINE_AA, 4)
        picture += (dice.uniform(30, 220) - picture) * cover * np.float32(dice.uniform(0.3, 0.8) / 255)
    return picture


def wood(size: tuple[int, int], seed: int) -> np.ndarray:
    """Return a board: streaks of several widths, which wander a little."""
    dice, (width, height) = np.random.default_rng(seed), size
    streaks = sum(
        cv2.resize(dice.standard_normal(cells, np.float32), size, interpolation=cv2.INTER_CUBIC) * depth
        for cells, depth in (((height // 7, width // 60), 10), ((height // 3, width // 20), 5))
    )
    xs, ys = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    wander = cv2.resize(dice.standard_normal((5, 7), np.float32), size, interpolation=cv2.INTER_CUBIC) * 6
    return cv2.remap(streaks + 140, xs, ys + wander, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
