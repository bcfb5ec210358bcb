"""Generated devices under a fixed camera, which a general reader has trouble with."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.digits.taught.drills import ENDS, LIT

SIZE = 480, 200
TALL, WIDE = 120, 100  # px of the canvas on which one digit is drawn

Glyphs = list[np.ndarray]


def _print(text: str, weight: int = 500) -> np.ndarray:
    ink = np.zeros((TALL, WIDE), np.uint8)
    font = cv2.FontFace("sans")
    width = cv2.getTextSize((999, 999), text, (0, 128), font, 128, weight)[2]
    cv2.putText(ink, text, ((WIDE - width) // 2, 106), 255, font, 128, weight)
    return ink


def _segments(names: str, gap: float = 0.14) -> np.ndarray:
    ink, lines = np.zeros((TALL, WIDE), np.uint8), np.array([ENDS[name] for name in names], float)
    lines += (lines[:, ::-1] - lines) * gap
    cv2.polylines(ink, list((lines * (48, 42) + (26, 18)).astype(np.int32)), False, 255, 10)
    return ink


def _letters(dice: np.random.Generator) -> Glyphs:
    return [_print(letter) for letter in dice.permutation(list("ACEFHKLNPRTUVXY"))[:10]]


def _scribbles(dice: np.random.Generator) -> Glyphs:
    glyphs = []
    for _ in range(10):
        ys = dice.permutation([18, 102, *dice.integers(25, 95, 3)])
        xs = dice.permutation([24, 76, *dice.integers(24, 76, 3)])
        points = np.column_stack((xs, ys)).astype(np.int32)
        glyphs.append(cv2.polylines(np.zeros((TALL, WIDE), np.uint8), [points], False, 255, 9))
    return glyphs


def _stencil(dice: np.random.Generator) -> Glyphs:
    rows, columns = np.indices((TALL, WIDE))
    is_kept = (rows + dice.uniform(-1, 1) * columns) % dice.integers(26, 40) > 11
    return [_print(str(digit), 700) * is_kept for digit in range(10)]


def _dots(dice: np.random.Generator) -> Glyphs:
    glyphs = []
    for digit in range(10):
        coarse = cv2.resize(_print(str(digit))[12:108, 18:82], (4, 5), interpolation=cv2.INTER_AREA)
        glyphs.append(np.zeros((TALL, WIDE), np.uint8))
        for row, column in np.argwhere(coarse > dice.integers(70, 100)).tolist():
            cv2.circle(glyphs[-1], (24 + 17 * column, 20 + 20 * row), 7, 255, -1)
    return glyphs


def _dead_segment(dice: np.random.Generator) -> Glyphs:
    dead = dice.choice(list("cd"))  # without either, the ten digits still differ
    return [_segments(names.replace(dead, "")) for names in LIT]


def _cracked(dice: np.random.Generator) -> Glyphs:
    is_kept = cv2.resize(dice.random((10, 8)), (WIDE, TALL), interpolation=cv2.INTER_CUBIC) > 0.42
    return [_segments(names) * is_kept for names in LIT]


def _whole(_: np.random.Generator) -> Glyphs:
    return [_segments(names) for names in LIT]


_FACES: dict[str, Callable[[np.random.Generator], Glyphs]] = {
    "letters": _letters,
    "scribbles": _scribbles,
    "stencil": _stencil,
    "dots": _dots,
    "dead segment": _dead_segment,
    "cracked": _cracked,
    "streaks": _whole,
    "glare": _whole,
}
KINDS = tuple(_FACES)


@dataclass
class Device:
    """Five cells behind a bezel. Numbers end in the last, and have `decimals` decimals."""

    kind: str
    seed: int

    def __post_init__(self) -> None:
        dice = self._dice = np.random.default_rng([self.seed, KINDS.index(self.kind)])
        self._glyphs, self.decimals = _FACES[self.kind](dice), int(dice.integers(0, 3))
        self._shades = (170.0, 45.0) if dice.random() < 0.6 else (25.0, 215.0)
        self._pose = dice.uniform((-6, 0.42, 0), (6, 0.65, 0.15))
        self._glare = np.zeros(SIZE[::-1], np.float32)
        for _ in range(3 * (self.kind == "streaks")):
            x, y = dice.integers((130, 70), (350, 130)).tolist()
            cv2.ellipse(self._glare, (x, y), (70, 12), float(dice.uniform(0, 180)), 0, 360, 0.85, -1)
        self._glare = cv2.GaussianBlur(self._glare, (0, 0), 5)
        if self.kind == "glare":  # a lamp's reflection, which leaves a tenth of the contrast at its middle
            rows, columns = np.indices(SIZE[::-1]) - dice.uniform((80, 170), (120, 330))[:, None, None]
            self._glare = 0.9 * np.exp(-(rows**2 + columns**2) / (2 * dice.uniform(25, 50) ** 2))

    def text(self, digits: str) -> str:
        whole = len(digits) - self.decimals
        return f"{digits[:whole]}.{digits[whole:]}".rstrip(".")

    def lessons(self) -> list[tuple[np.ndarray, str]]:
        """Return three pictures and their texts, which show every digit between them."""
        order = "".join(map(str, np.random.default_rng(self.seed).permutation(10)))
        return [self.showing(digits) for digits in (order[:4], order[4:8], order[8:] + order[1:4])]

    def others(self, count: int) -> list[tuple[np.ndarray, str]]:
        return [
            self.showing(str(self._dice.integers(100, 10 ** self._dice.integers(3, 6)))) for _ in range(count)
        ]

    def showing(self, digits: str) -> tuple[np.ndarray, str]:
        """Return a frame, with its own noise, exposure and shake, and its text."""
        dice, (ground, lit), (angle, scale, slant) = self._dice, self._shades, self._pose
        ink = np.zeros((TALL + 60, 5 * WIDE + 100), np.uint8)
        for cell, digit in enumerate(digits, 5 - len(digits)):
            ink[30:-30, 50 + cell * WIDE :][:, :WIDE] = self._glyphs[int(digit)]
        if self.decimals:
            cv2.circle(ink, (50 + (5 - self.decimals) * WIDE, 132), 7, 255, -1)
        shear = np.array([[1, -slant, slant * 90], [0, 1, 0]])
        face = ground + cv2.warpAffine(ink, shear, ink.shape[::-1]).astype(np.float32) * (
            (lit - ground) / 255
        )
        motion = cv2.getRotationMatrix2D((300, 90), angle, scale)
        motion[:, 2] += np.subtract(SIZE, (600, 180)) / 2 + dice.normal(0, 0.7, 2)
        frame = cv2.warpAffine(cv2.GaussianBlur(face, (0, 0), 1.6), motion, SIZE, borderValue=(95,))
        frame = (frame + self._glare * (250 - frame)) * dice.uniform(0.85, 1.05) + dice.normal(
            0, 4, frame.shape
        )
        return frame.clip(0, 255).astype(np.uint8), self.text(digits)
