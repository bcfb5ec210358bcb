"""Draws pointer dials. Points are complex numbers, x + iy, so turning counter-clockwise is times e^-ia."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from edge.meters.inputs import DIAL_SIDE
from models.training.lines.dice import Dice
from models.training.meters.wear import worn

CANVAS = 128
SHIFT = 4  # bits of a coordinate's fraction
Colour = tuple[float, float, float]
Truth = tuple[float, float, float, float]  # a pointer's x, y, length and angle


def grey(dice: Dice, low: float, high: float) -> Colour:
    level = dice.uniform(low, high)
    return level + dice.gauss(0, 6), level, level + dice.gauss(0, 6)


def red(dice: Dice) -> Colour:
    level, paleness = dice.uniform(100, 255), dice.uniform(0.05, 0.6)
    return level * paleness * dice.uniform(0.6, 1.3), level * paleness * dice.uniform(0.8, 1.2), level


def any_colour(dice: Dice) -> Colour:
    return dice.uniform(0, 255), dice.uniform(0, 255), dice.uniform(0, 255)


@dataclass(frozen=True)
class Style:
    """Lengths are in lengths of the pointer, from its hub to its tip."""

    face: Colour
    ink: Colour
    paint: Colour  # of the pointer
    hub: float
    outline: tuple[complex, ...]  # of half the pointer, which points to the right
    cap: tuple[float, Colour] | None
    socket: tuple[float, Colour] | None  # the hole, or the disc, under the hub
    ticks: int
    tick_span: tuple[float, float]
    rings: tuple[float, ...]
    numerals: tuple[float, float] | None  # their distance and their height
    line: float
    shadow: complex
    parallax: complex

    @classmethod
    def random(cls, dice: Dice) -> Self:
        is_dark = dice.chance(0.12)
        face = grey(dice, 10, 80) if is_dark else grey(dice, 130, 255)
        contrast = grey(dice, 150, 255) if is_dark else grey(dice, 0, 0.55 * face[1])
        paint = red(dice) if dice.chance(0.78) else contrast
        if dice.chance(0.05):
            paint = (dice.uniform(120, 220), dice.uniform(30, 110), dice.uniform(0, 50))
        hub, outline = _pointer(dice)
        start = dice.uniform(0.65, 1.25)
        end = start + dice.uniform(0.08, 0.3)
        height = dice.uniform(0.2, 0.42)
        distance = end + 0.65 * height if dice.chance(0.55) or start < 0.85 else start - 0.6 * height
        cap = dice.choice([grey(dice, 0, 255), tuple(part * dice.uniform(0.6, 1.4) for part in paint)])
        return cls(
            face,
            red(dice) if dice.chance(0.25) else contrast,
            paint,
            hub,
            outline,
            (hub * dice.uniform(0.2, 0.85), cap) if dice.chance(0.5) else None,
            (hub + dice.spread(0.03, 0.4), grey(dice, 0, 255)) if dice.chance(0.3) else None,
            dice.choice([0, 10, 10, 10, 10, 20, 20, 20, 50, 100]),
            (start, end),
            tuple(ring for ring in (start, end, end + 1.5 * height) if dice.chance(0.27)),
            (distance, height) if dice.chance(0.88) else None,
            dice.spread(0.02, 0.09),
            cmath.rect(dice.uniform(0.03, 0.25), dice.uniform(0, math.tau)) * dice.chance(0.55),
            complex(dice.gauss(0, 0.06), dice.gauss(0, 0.06)),
        )


def _pointer(dice: Dice) -> tuple[float, tuple[complex, ...]]:
    kind = dice.pick(drop=4, wedge=2.5, bar=2, arrow=0.7, kite=1, onion=1.5)
    hub, tip = dice.uniform(0.25, 0.68), dice.spread(0.005, 0.09)
    if kind == "drop":
        front = [complex(1, tip), cmath.rect(hub, math.acos(hub))]
    elif kind == "onion":
        neck = dice.uniform(0.1, 0.35)
        front = [
            complex(1, tip),
            complex(hub + neck * (1 - hub), hub * dice.uniform(0.2, 0.5)),
            hub * (0.6 + 0.8j),
        ]
    elif kind == "wedge":
        hub = dice.uniform(0.12, 0.62)
        front = [complex(1, tip), hub * dice.uniform(0.35, 0.9) * 1j]
    elif kind == "kite":
        hub = dice.uniform(0.1, 0.35)
        front = [complex(1, tip), complex(dice.uniform(-0.1, 0.2), hub * dice.uniform(1, 1.3))]
    else:
        hub, width = dice.uniform(0.12, 0.62), dice.uniform(0.035, 0.16)
        neck = dice.uniform(0.6, 0.92)
        barb = [complex(neck, 2.2 * width)] if kind == "arrow" else []
        front = [
            complex(1, width * dice.random()),
            *barb,
            complex(neck, width),
            width * dice.uniform(1, 1.4) * 1j,
        ]
    back = 0j
    if kind == "kite" or dice.chance(0.3):
        back = complex(-min(hub + dice.uniform(0.03, 0.35), 0.68), min(hub, 0.3) * dice.uniform(0.1, 1))
    return hub, (*front, back)


def _fixed(points: np.ndarray | list[complex]) -> np.ndarray:
    return np.rint(np.asarray(points, complex)[..., None].view(float) * (1 << SHIFT)).astype(np.int32)


def disc(canvas: np.ndarray, centre: complex, radius: float, colour: Colour, line: int = -1) -> None:
    place = round(centre.real * (1 << SHIFT)), round(centre.imag * (1 << SHIFT))
    cv2.circle(canvas, place, round(radius * (1 << SHIFT)), colour, line, cv2.LINE_AA, SHIFT)


def polygon(canvas: np.ndarray, points: np.ndarray | list[complex], colour: Colour) -> None:
    cv2.fillPoly(canvas, [_fixed(points)], colour, cv2.LINE_AA, SHIFT)


@cache
def ink_of(text: str, weight: int) -> np.ndarray:
    """Return a text's ink, 40 pixels high."""
    sheet = np.zeros((90, 60 * len(text) + 20), np.uint8)
    cv2.putText(sheet, text, (10, 65), 255, cv2.FontFace("sans"), 56, weight)
    x, y, width, height = cv2.boundingRect(sheet)
    return cv2.resize(sheet[y : y + height, x : x + width], (round(width * 40 / height), 40))


@cache
def _turned_stamp(text: str, weight: int, height: int, degrees: int) -> np.ndarray:
    stamp = cv2.resize(
        ink_of(text, weight), None, fx=height / 40, fy=height / 40, interpolation=cv2.INTER_AREA
    )
    side = 2 * math.ceil(math.hypot(*stamp.shape) / 2) + 1
    warp = cv2.getRotationMatrix2D(((stamp.shape[1] - 1) / 2, (stamp.shape[0] - 1) / 2), degrees, 1)
    warp[:, 2] += (side - stamp.shape[1]) / 2, (side - stamp.shape[0]) / 2
    return cv2.warpAffine(stamp, warp, (side, side))


def write(
    ink: np.ndarray, text: str, centre: complex, height: float, angle: float, weight: int = 500
) -> None:
    """Add a text to a mask of ink."""
    stamp = _turned_stamp(text, weight, max(3, round(height)), round(math.degrees(angle) / 10) % 36 * 10)
    left, top = round(centre.real) - len(stamp) // 2, round(centre.imag) - len(stamp) // 2
    part = ink[max(top, 0) : max(top + len(stamp), 0), max(left, 0) : max(left + len(stamp), 0)]
    np.maximum(part, stamp[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]], out=part)


def lay(canvas: np.ndarray, mask: np.ndarray, colour: Colour, strength: float = 1.0) -> None:
    share = mask * np.float32(strength / 255)
    canvas[:] = cv2.blendLinear(canvas, cv2.add(np.zeros_like(canvas), colour), 1 - share, share)


def draw_scale(
    ink: np.ndarray, style: Style, centre: complex, length: float, tilt: float, clockwise: bool = True
) -> None:
    """Add a dial's ticks, rings and numerals to a mask of ink."""
    line, up = max(1, round(style.line * length)), -1j * cmath.exp(-1j * tilt) * length
    start, end = style.tick_span
    for ticks, reach, width in ((style.ticks, (start + end) / 2, 1), (min(style.ticks, 10), start, line)):
        spokes = up * np.exp(1j * math.tau * np.arange(ticks) / max(ticks, 1))
        strokes = _fixed(centre + spokes[:, None] * (reach, end))
        cv2.polylines(ink, list(strokes), False, 255, width, cv2.LINE_AA, SHIFT)
    for ring in style.rings:
        disc(ink, centre, ring * length, (255, 255, 255), max(1, line - 1))
    if style.numerals:
        distance, height = style.numerals
        for figure in range(10):
            place = centre + distance * up * cmath.exp(1j * math.tau * figure / (10 if clockwise else -10))
            write(ink, str(figure), place, height * length, tilt, 700 if style.line > 0.05 else 400)


def draw_pointer(
    canvas: np.ndarray, style: Style, hub: complex, length: float, angle: float, dice: Dice
) -> None:
    along = cmath.rect(length, -angle)
    half = np.array(style.outline)
    outline = hub + along * np.concatenate([half, half[::-1].conj()])
    if style.socket:
        radius, colour = style.socket
        disc(canvas, hub - style.parallax * length, radius * length, colour)
        if dice.chance(0.3):  # half of a disc is foil, for a pulse counter
            arc = np.exp(1j * (np.linspace(0, math.pi, 12) + dice.uniform(0, math.tau)))
            polygon(canvas, hub + radius * length * arc, grey(dice, 0, 255))
    if style.shadow:
        shade = np.zeros(canvas.shape[:2], np.uint8)
        polygon(shade, outline + style.shadow * length, (255, 255, 255))
        disc(shade, hub + style.shadow * length, style.hub * length, (255, 255, 255))
        lay(canvas, cv2.blur(shade, (dice.choice([3, 5, 7]),) * 2), (0, 0, 0), dice.uniform(0.1, 0.55))
    if dice.chance(0.35):  # seen from the side, it shows its thickness
        flank, gain = (
            cmath.rect(dice.uniform(0.04, 0.22) * length, dice.uniform(0, math.tau)),
            dice.uniform(0.4, 1),
        )
        side = tuple(part * gain for part in style.paint)
        disc(canvas, hub + flank, style.hub * length, side)
        polygon(canvas, outline + flank * dice.uniform(0, 0.5), side)
    polygon(canvas, outline, style.paint)
    disc(canvas, hub, style.hub * length, style.paint)
    gain = dice.uniform(0.65, 1.3)
    lit = tuple(part * gain + dice.uniform(0, 15) for part in style.paint)
    if dice.chance(0.3):  # one flank of a ridge catches the light
        polygon(canvas, hub + along * np.array([*(half if dice.chance(0.5) else half.conj()), 1]), lit)
    if dice.chance(0.12):  # a groove, or a painted line
        groove = np.array([0, 1, 1, 0]) * dice.uniform(0.7, 0.95) + np.array(
            [1j, 1j, -1j, -1j]
        ) * dice.uniform(0.01, 0.04)
        polygon(canvas, hub + along * groove, grey(dice, 0, 255))
    if dice.chance(0.12):  # the foil, or a magnet, rides on the hub
        arc = np.exp(
            1j
            * (np.linspace(-1, 1, 12) * dice.uniform(1, 1.7) + dice.choice([math.pi, dice.uniform(1.6, 4.7)]))
        )
        polygon(canvas, hub + along * min(style.hub * dice.uniform(0.8, 1.7), 0.9) * arc, grey(dice, 0, 255))
    if style.cap:
        radius, colour = style.cap
        disc(canvas, hub + style.parallax * length / 2, radius * length, colour, dice.choice([-1, -1, 1, 2]))
    for _ in range(dice.choice([0, 0, 0, 1, 1, 2, 4])):
        spot = hub + cmath.rect(dice.random() * style.hub * length, dice.uniform(0, math.tau))
        shine = dice.choice(
            [grey(dice, 170, 255), tuple(part + dice.uniform(40, 60) for part in style.paint)]
        )
        disc(canvas, spot, dice.uniform(0.03, 0.18) * length, shine)


def draw_star(canvas: np.ndarray, centre: complex, radius: float, colour: Colour, dice: Dice) -> None:
    """Draw the small wheel that shows a leak, which is no dial."""
    teeth, root, width = dice.choice([3, 4, 5, 6, 6, 8, 12]), dice.uniform(0.25, 0.7), dice.uniform(0.02, 0.3)
    tooth = np.array(
        [cmath.rect(root, -0.2), cmath.rect(1, -width), cmath.rect(1, width), cmath.rect(root, 0.2)]
    )
    tooth = np.abs(tooth) * np.exp(1j * np.angle(tooth) * 6 / teeth)
    turns = np.exp(1j * (math.tau * np.arange(teeth) / teeth + dice.uniform(0, math.tau)))
    polygon(canvas, centre + radius * (turns[:, None] * tooth).ravel(), colour)
    disc(
        canvas, centre, radius * root * dice.random(), tuple(part * dice.uniform(0.7, 1.2) for part in colour)
    )


def _anywhere(dice: Dice) -> complex:
    return complex(dice.uniform(0, CANVAS), dice.uniform(0, CANVAS))


def _draw_clutter(
    canvas: np.ndarray, ink: np.ndarray, style: Style, keep_off: complex, reach: float, dice: Dice
) -> None:
    """Draw what else a meter's face has, no nearer than `reach` to a place."""
    for _ in range(dice.randint(0, 5)):
        size = dice.spread(6, 40)
        place = _anywhere(dice)
        away = (place - keep_off) / max(abs(place - keep_off), 1)
        kind = dice.pick(text=4, rim=2, patch=1.5, star=1.5, washer=1, stroke=1)
        size = dice.spread(50, 200) if kind == "rim" and reach else size
        place = keep_off + away * max(abs(place - keep_off), reach + size)
        colour = dice.choice([grey(dice, 0, 255), grey(dice, 0, 90), red(dice), any_colour(dice)])
        if kind == "text":
            text = dice.choice(
                ["x0,1", "x0.01", "x0,001", "m3", "Qn 1,5", "CE", *"0123456789", "047", "2816"]
            )
            mask = ink if dice.chance(0.7) else np.zeros_like(ink)
            write(
                mask, text, place, 3 * round(size / (2 + len(text))) + 3, dice.randrange(12) * math.tau / 12
            )
            if mask is not ink:
                lay(canvas, mask, colour)
        elif kind == "rim":
            disc(canvas, place, size, colour, dice.choice([-1, 1, 3, 8]))
        elif kind == "patch":
            corners = np.exp(
                1j * (np.array([1, -1, -1, 1]) * dice.uniform(0.1, 0.8) + (0, 0, math.pi, math.pi))
            )
            polygon(
                canvas, place + cmath.rect(size, dice.uniform(0, math.tau)) * corners[[0, 1, 3, 2]], colour
            )
        elif kind == "star":
            draw_star(canvas, place, size, dice.choice([style.paint, colour]), dice)
        elif kind == "washer":
            disc(canvas, place, size, colour)
            disc(canvas, place, size * dice.uniform(0, 0.6), grey(dice, 0, 255))
        else:
            ends = _fixed(
                [place + cmath.rect(size, turn) for turn in (dice.uniform(0, 7), dice.uniform(0, 7))]
            )
            cv2.polylines(canvas, [ends], False, colour, dice.randint(1, 4), cv2.LINE_AA, SHIFT)


def sample(dice: Dice, photos: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Truth]]:
    """Return a network's input with its pointers. The photos show anything but dials."""
    if dice.chance(0.13):
        picture = _part_of(photos, DIAL_SIDE, dice)
        return worn(picture, dice) if dice.chance(0.6) else picture, []
    while True:
        picture, pointers = _scene(dice, photos)
        # A pointer that nobody could see would teach the network to see pointers everywhere.
        if not pointers or _stands_out(picture, *pointers[0]):
            return picture, pointers


def _part_of(photos: Sequence[np.ndarray], side: int, dice: Dice) -> np.ndarray:
    photo = dice.choice(photos)
    size = round(dice.spread(35, min(photo.shape[:2])))
    top, left = (dice.randint(0, end - size) for end in photo.shape[:2])
    return cv2.resize(photo[top : top + size, left : left + size], (side, side), interpolation=cv2.INTER_AREA)


def _stands_out(picture: np.ndarray, x: float, y: float, length: float, angle: float) -> bool:
    ring = complex(x, y) + 0.72 * length * np.exp(-1j * (angle + np.arange(12) * math.tau / 12))
    columns, rows = (np.rint(part).astype(int).clip(0, DIAL_SIDE - 1) for part in (ring.real, ring.imag))
    colours = picture[rows, columns].astype(np.float32)
    return bool(np.abs(colours[0] - np.median(colours[1:], 0)).max() > 12)


def _scene(dice: Dice, photos: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Truth]]:
    style, middle = Style.random(dice), complex(CANVAS - 1, CANVAS - 1) / 2
    half = 49.0  # of the part of the canvas that is seen
    length = half * (dice.uniform(0.58, 1.05) if dice.chance(0.65) else dice.uniform(0.3, 0.6))
    stray = 0.45 * max(half - length, 14) if dice.chance(0.6) else 3
    centre = middle + complex(dice.gauss(0, stray), dice.gauss(0, stray)) * 0.75
    tilt, has_dial = dice.uniform(0, math.tau), dice.chance(0.9)
    canvas = cv2.add(np.zeros((CANVAS, CANVAS, 3), np.uint8), style.face)
    ink = np.zeros((CANVAS, CANVAS), np.uint8)
    outer = max(style.tick_span[1], sum(style.numerals or (0, 0)) - 0.1, 1.0) * length
    if dice.chance(0.2):
        canvas[:] = (
            _part_of(photos, CANVAS, dice) if dice.chance(0.5) else np.clip(grey(dice, 0, 255), 0, 255)
        )
        disc(canvas, centre, outer * dice.uniform(1, 1.3), style.face)
    for _ in range(1 if has_dial else 2):
        _draw_clutter(canvas, ink, style, centre, outer * has_dial, dice)
    centres = [centre] if has_dial else []
    turn = dice.uniform(0, math.tau)
    for side in (0, dice.uniform(1.8, 4.4)):
        other = centre + cmath.rect(outer * dice.uniform(1.85, 2.6), turn + side)
        centres += [other] if dice.chance(0.5) and abs(other - middle) < 1.3 * half + outer else []
    for place in [*centres, *([centre] if not has_dial and dice.chance(0.2) else [])]:
        draw_scale(ink, style, place, length, tilt, dice.chance(0.8))
    lay(canvas, ink, style.ink, dice.uniform(0.5, 1))
    if not has_dial and dice.chance(0.45):
        draw_star(canvas, centre, length, style.paint, dice)
    pointers = [(place + style.parallax * length, dice.uniform(0, math.tau)) for place in centres]
    for hub, angle in pointers:
        draw_pointer(canvas, style, hub, length, angle, dice)
    if dice.chance(0.3):  # the glass mirrors the room
        share = dice.uniform(0.05, 0.35)
        canvas = cv2.addWeighted(canvas, 1 - share, _part_of(photos, CANVAS, dice), share, 0)
    # Seen from the side, a dial is squeezed along some axis. The label stays the angle on its face.
    squeeze, axis = 1 - abs(dice.gauss(0, 0.13)) % 0.35, dice.uniform(0, math.pi)
    normal = np.array([math.cos(axis), math.sin(axis)])
    linear = (np.eye(2) - (1 - squeeze) * np.outer(normal, normal)) / math.sqrt(squeeze)
    offset = DIAL_SIDE - 0.5 - linear @ (middle.real, middle.imag)
    seen = cv2.warpAffine(
        canvas, np.column_stack([linear, offset]), (2 * DIAL_SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE
    )
    picture = worn(cv2.resize(seen, (DIAL_SIDE,) * 2, interpolation=cv2.INTER_AREA), dice)
    if dice.chance(0.25):  # the frame ends here
        first, last = dice.randint(0, 5) * dice.chance(0.5), DIAL_SIDE - dice.randint(1, 6)
        picture = picture[np.arange(DIAL_SIDE).clip(first, last)]
    hubs = [(linear @ (hub.real, hub.imag) + offset - 0.5) / 2 for hub, _ in pointers]
    return picture, [(*hub, length / 2, angle) for hub, (_, angle) in zip(hubs, pointers, strict=True)]
