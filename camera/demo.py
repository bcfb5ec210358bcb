"""A simulated camera over a desk, with changing, moving, turning numbers under noise and uneven light."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from camera import demo_props

WIDTH, HEIGHT = 640, 480
NOISE_SIGMA = 3  # a webcam indoors


@dataclass(frozen=True)
class Shown:
    """The truth about one number in a frame: its text, its middle and its angle."""

    name: str
    text: str
    x: float
    y: float
    angle: float


@dataclass(frozen=True)
class Prop:
    name: str
    draw: Callable[[str], np.ndarray]
    pick: Callable[[random.Random], str]
    hold_seconds: float
    home: tuple[int, int]
    sway_pixels: float
    sway_degrees: float


# The scale is the largest, so it is the `main` field.
PROPS = (
    Prop("scale", demo_props.scale, lambda dice: f"{dice.uniform(2, 40):.2f}", 2, (320, 150), 18, 8),
    Prop(
        "thermometer",
        demo_props.thermometer,
        lambda dice: f"{dice.uniform(-9, 29):.1f}",
        3,
        (160, 370),
        12,
        12,
    ),
    Prop("ticket", demo_props.ticket, lambda dice: str(dice.randrange(1000, 10000)), 5, (470, 366), 10, 24),
)


class DemoScene:
    """Gives the picture, and the truth about it, for any moment. A seed always gives the same ones."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        dice = np.random.default_rng(seed)
        grain = cv2.resize(dice.normal(0, 4, (60, 5)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
        self._desk = cv2.merge([(grain + level).astype(np.uint8) for level in (104, 132, 160)])
        # Light and noise are made once and larger than a frame; each frame takes another window of them.
        across, down = np.linspace(-1.5, 1.5, WIDTH + 200), np.linspace(-0.8, 1.2, HEIGHT)[:, None]
        self._light = cv2.merge([(255 - 36 * (across**2 + down**2)).astype(np.uint8)] * 3)
        self._noise = np.rint(dice.standard_normal(self._desk.size + 2**16, np.float32) * NOISE_SIGMA).astype(
            np.int8
        )

    def truth(self, seconds: float) -> list[Shown]:
        """Return the numbers in view, the most prominent first."""
        shown = []
        for place, prop in enumerate(PROPS):
            text = prop.pick(random.Random(f"{self._seed} {prop.name} {int(seconds / prop.hold_seconds)}"))
            phase = seconds + 2.1 * place + self._seed
            x = prop.home[0] + prop.sway_pixels * math.sin(0.53 * phase)
            y = prop.home[1] + prop.sway_pixels * math.sin(0.37 * phase) / 2
            shown.append(Shown(prop.name, text, x, y, prop.sway_degrees * math.sin(0.61 * phase)))
        return shown

    def picture(self, seconds: float) -> np.ndarray:
        """Return the 640x480 BGR frame."""
        picture = self._desk.copy()
        for prop, shown in zip(PROPS, self.truth(seconds), strict=True):
            _lay(picture, prop.draw(shown.text), shown)
        lamp = round(100 + 100 * math.sin(0.3 * seconds))
        cv2.multiply(picture, self._light[:, lamp : lamp + WIDTH], picture, 1 / 255)
        start = random.Random(seconds).randrange(2**16)
        noise = self._noise[start : start + picture.size].reshape(picture.shape)
        return cv2.add(picture, noise, picture, dtype=cv2.CV_8U)


def _lay(picture: np.ndarray, prop: np.ndarray, shown: Shown) -> None:
    height, width = prop.shape[:2]
    middle = np.array([width - 1, height - 1]) / 2
    motion = cv2.getRotationMatrix2D(middle.tolist(), shown.angle, 1)
    reach = np.abs(motion[:, :2]) @ middle + 2
    left, top = np.maximum((shown.x, shown.y) - reach, 0).astype(int)
    right, bottom = np.add((shown.x, shown.y), reach).astype(int)
    motion[:, 2] += (shown.x - left, shown.y - top) - middle
    under = picture[top:bottom, left:right]
    cv2.warpAffine(prop, motion, under.shape[1::-1], under, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
