"""A simulated display at 30 fps with changes, fades, blur, passing hands and knocks of the camera."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from camera.demo_props import draw_segments

FPS, SIZE = 30, (640, 480)
LOGO, DISPLAY = (85, 195, 80, 80), (185, 175, 350, 110)  # regions of the picture before any knock
LOOKS = {"LCD": ((160, 186, 172), (38, 44, 40)), "LED": ((22, 16, 26), (70, 84, 255))}  # ground, ink
HANDS = ((125, 155, 205), (70, 95, 135), (45, 55, 80), (110, 110, 110))  # three skins and a glove
DIGIT_HEIGHT, RIGHT_END = 70, 500


class SensorNoise:
    """Adds Gaussian noise. Each frame takes another window of one long draw, which is much faster."""

    def __init__(self, sigma: float = 3, seed: int = 0) -> None:
        self._dice, self._sigma = np.random.default_rng(seed), sigma
        self._draw = np.zeros(0, np.int8)

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        if self._draw.size < 2 * picture.size:
            normal = self._dice.standard_normal(2 * picture.size, np.float32)
            self._draw = np.rint(normal * self._sigma).astype(np.int8)
        start = self._dice.integers(picture.size)
        return cv2.add(
            picture, self._draw[start : start + picture.size].reshape(picture.shape), dtype=cv2.CV_8U
        )


def device(text: str, look: str = "LCD") -> np.ndarray:
    """Return a device with a logo, a printed number and a right-aligned display, which may be blank."""
    ground, ink = LOOKS[look]
    picture = np.full((SIZE[1], SIZE[0], 3), (104, 132, 160), np.uint8)
    cv2.rectangle(picture, (70, 140), (570, 360), (206, 208, 210), cv2.FILLED)
    x, y, width, height = DISPLAY
    cv2.rectangle(picture, (x - 8, y - 8, width + 16, height + 16), (58, 56, 54), cv2.FILLED)
    cv2.rectangle(picture, (x - 3, y - 3, width + 6, height + 6), ground, cv2.FILLED)
    logo = np.array([(8, 38), (36, 8), (70, 22), (52, 34), (68, 70), (38, 54), (18, 66)]) + LOGO[:2]
    cv2.fillPoly(picture, [logo], (140, 84, 24), cv2.LINE_AA)
    cv2.putText(picture, "Max 180", (380, 338), (50, 50, 50), cv2.FontFace("sans"), 34)
    pitch = 0.765 * DIGIT_HEIGHT
    middle = RIGHT_END - pitch * len(text.replace(".", "")) / 2, y + height / 2
    draw_segments(picture, text, middle, DIGIT_HEIGHT, ink)
    return picture


def multiplexed(text: str, phase: float, rolls: float = 0.0, exposure: float = 0.55) -> np.ndarray:
    """Return an LED display that lights one digit at a time, as an exposure of part of a cycle sees it.

    A rolling shutter starts its rows at later phases: by `rolls` of a cycle in a digit's height.
    """
    lit, dark = device(text, "LED").astype(np.float32), device("", "LED")
    rows, columns = np.ogrid[: SIZE[1], : SIZE[0]]
    slot = 1 / len(text)
    digit = np.clip((RIGHT_END - columns) // (0.765 * DIGIT_HEIGHT), 0, len(text) - 1)
    start = (digit * slot - phase - rolls * rows / DIGIT_HEIGHT) % 1
    seen = np.clip(exposure - start, 0, slot) + np.clip(start + slot - 1, 0, exposure)
    return np.uint8(dark + (lit - dark) * np.minimum(seen / slot, 1)[..., None])


def moved(picture: np.ndarray, x: float, y: float, degrees: float) -> np.ndarray:
    motion = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), degrees, 1)
    motion[:, 2] += x, y
    return cv2.warpAffine(picture, motion, SIZE, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class Moment:
    picture: np.ndarray
    text: str  # what the display shows, or is fading to
    trouble: str | None  # fade, blur, hand or knock


def film(frames: int, seed: int, look: str) -> Iterator[Moment]:
    dice, noise = random.Random(seed), SensorNoise(seed=seed)
    pose, placed = (0.0, 0.0, 0.0), (None, None, None)
    troubles = _troubles(dice)
    for _, (clean, text, fading) in zip(range(frames), _display(dice, look), strict=False):
        trouble, progress, details = next(troubles)
        if trouble == "knock" and progress == 0:
            pose = dice.uniform(-45, 45), dice.uniform(-60, 60), dice.uniform(-15, 15)
        if clean is not placed[0] or pose != placed[1]:
            placed = clean, pose, moved(clean, *pose)
        picture = placed[2]
        if trouble == "hand":
            _draw_hand(picture := picture.copy(), progress, details)
        elif trouble:
            length = details.randint(9, 25)
            sizes = (length, 1), (1, length), (length // 2, length // 2)
            picture = cv2.blur(picture, details.choice(sizes))
        yield Moment(noise(picture), text, trouble or ("fade" if fading else None))


def _display(dice: random.Random, look: str) -> Iterator[tuple[np.ndarray, str, bool]]:
    """Yield a value that creeps or jumps, holds for 0.2 to 2.5 s, and fades over 0 to 4 frames."""
    tenths, before = dice.randrange(2000), None
    while True:
        step = dice.choice((dice.randint(1, 3), dice.randint(1, 40), dice.randint(1, 1999)))
        tenths = (tenths + dice.choice((-1, 1)) * step) % 2000
        text = f"{tenths / 10:.1f}"
        now, fade = device(text, look), dice.randint(0, 4)
        for frame in range(fade if before is not None else 0):
            share = (frame + 1) / (fade + 1)
            yield cv2.addWeighted(now, share, before, 1 - share, 0), text, True
        for _ in range(round(dice.uniform(0.2, 2.5) * FPS)):
            yield now, text, False
        before = now


def _troubles(dice: random.Random) -> Iterator[tuple[str | None, float, random.Random]]:
    """Yield each frame's trouble, how far it has got, and dice that fall alike all through it."""
    lengths = {"blur": (2, 12), "hand": (10, 60), "knock": (1, 3)}
    while True:
        for _ in range(dice.randint(FPS, 5 * FPS)):
            yield None, 0, dice
        trouble, details = dice.choice(list(lengths)), dice.random()
        frames = dice.randint(*lengths[trouble])
        for frame in range(frames):
            yield trouble, frame / frames, random.Random(details)


def _draw_hand(picture: np.ndarray, progress: float, dice: random.Random) -> None:
    """Draw a hand that sweeps across, or one that reaches in, lingers and leaves."""
    heading = dice.choice((0, 90, 180, 270)) + dice.uniform(-20, 20)
    colour, half_width, aside = dice.choice(HANDS), dice.randint(30, 110), dice.uniform(-70, 70)
    if dice.random() < 0.5:
        reach, axes = 840 * (progress - 0.5), (half_width, 300)
    else:
        depth = min(1, 1.6 * math.sin(math.pi * progress))
        reach, axes = -620 + depth * dice.uniform(220, 340), (300, half_width + 30)
    middle = complex(390, 230) + complex(reach, aside) * np.exp(1j * math.radians(heading))
    cv2.ellipse(
        picture, (round(middle.real), round(middle.imag)), axes, heading, 0, 360, colour, -1, cv2.LINE_AA
    )
