"""Seven-segment characters drawn from geometry."""

from random import Random

import cv2
import numpy as np

# a is the top, b to f follow clockwise, g is the middle. Displays differ on the tails of 6, 7 and 9.
DIGITS = {
    "0": ["abcdef"], "1": ["bc"], "2": ["abdeg"], "3": ["abcdg"], "4": ["bcfg"], "5": ["acdfg"],
    "6": ["acdefg"] * 7 + ["cdefg"], "7": ["abc", "abc", "abcf"], "8": ["abcdefg"],
    "9": ["abcdfg"] * 5 + ["abcfg"],
}  # fmt: skip
OTHERS = {
    "-": "g", " ": "", "A": "abcefg", "b": "cdefg", "C": "adef", "c": "deg", "d": "bcdeg", "E": "adefg",
    "F": "aefg", "H": "bcefg", "h": "cefg", "I": "bc", "L": "def", "n": "ceg", "O": "abcdef", "o": "cdeg",
    "P": "abefg", "r": "eg", "S": "acdfg", "t": "defg", "U": "bcdef", "u": "cde", "Y": "bcdfg",
    "°": "abfg", "J": "bcde", "G": "acdef", "N": "abcef",
}  # fmt: skip
OVERSAMPLE = 3


class SegmentCell:
    """One make of display, chosen at random. Its characters are upright, light on dark, and one size."""

    def __init__(self, dice: Random, height: int = 40) -> None:
        self.height = height
        self.width = round(height * dice.triangular(0.33, 0.72, 0.54))
        self.stroke = min(height * dice.triangular(0.028, 0.2, 0.11), self.width * 0.31)
        self.lit = {digit: dice.choice(forms) for digit, forms in DIGITS.items()} | OTHERS
        self._segments = dict(zip("abcdefg", self._draw_segments(dice), strict=True))

    def draw(self, character: str) -> np.ndarray:
        """Return a (height, width) uint8 picture of a character."""
        return self.draw_segments(self.lit[character])

    def draw_segments(self, names: str) -> np.ndarray:
        cell = np.zeros((self.height, self.width), np.uint8)
        for name in names:
            cell = cv2.add(cell, self._segments[name])
        return cell

    def _draw_segments(self, dice: Random) -> list[np.ndarray]:
        w, h, t = self.width * OVERSAMPLE - 1, self.height * OVERSAMPLE - 1, self.stroke * OVERSAMPLE
        bar = t * dice.uniform(0.65, 1.15)  # the thickness of the level segments
        gap = dice.choice([0, 0.012, 0.02, 0.03, 0.045]) * dice.uniform(0.5, 1.2) * h
        middle = h * dice.uniform(0.46, 0.51)
        left, right, top, bottom = t / 2, w - t / 2, bar / 2, h - bar / 2
        spines = [
            (left, top, right, top), (right, top, right, middle), (right, middle, right, bottom),
            (left, bottom, right, bottom), (left, middle, left, bottom), (left, top, left, middle),
            (left, middle, right, middle),
        ]  # fmt: skip
        style = dice.choices(["pointed", "mitred", "square", "round", "dotted"], [30, 45, 10, 9, 6])[0]
        outline = np.full((h + 1, w + 1), 255, np.uint8)
        corner = t * dice.choice([0, 0.5, 0.8, 1.1])
        for x, y, across, down in ((0, 0, 1, 1), (w, 0, -1, 1), (0, h, 1, -1), (w, h, -1, -1)):
            _fill(outline, [(x, y), (x + across * corner, y), (x, y + down * corner)], 0)
        waist = dice.choice([0, 0.25, 0.5]) * t
        segments = []
        for name, (x0, y0, x1, y1) in zip("abcdefg", spines, strict=True):
            mask = np.zeros_like(outline)
            level = y0 == y1
            half = (bar if level else t) / 2
            start, along = np.array([x0, y0]), np.array([1.0, 0.0] if level else [0.0, 1.0])
            length, side = x1 - x0 + y1 - y0, along[::-1] * half
            a, b = start + along * gap, start + along * (length - gap)
            if style == "dotted":
                count = max(round(length / (t * 1.1)), 3)
                for share in np.arange(0.7, count - 0.6) / (count - 0.6):
                    cv2.circle(mask, (start + along * length * share).astype(int), int(t * 0.48) + 1, 255, -1)
            elif style == "round":
                ends = (a + along * half * 1.2).astype(int), (b - along * half * 1.2).astype(int)
                cv2.line(mask, *ends, 255, max(int(half * 2), 1))
            elif style == "square":
                a, b = (
                    (a + along * t / 2, b - along * t / 2)
                    if level
                    else (a - along * gap / 2, b + along * gap / 2)
                )
                _fill(mask, [a - side, b - side, b + side, a + side])
            elif style == "pointed" or name == "g":
                c, d = a + along * half, b - along * half
                _fill(mask, [a, c - side, d - side, b, d + side, c + side])
            else:
                _fill(mask, _mitred(name, w, h, t, bar, gap, middle, waist))
            segments.append(
                cv2.resize(mask & outline, (self.width, self.height), interpolation=cv2.INTER_AREA)
            )
        return segments


def _mitred(
    name: str, w: float, h: float, t: float, bar: float, gap: float, middle: float, waist: float
) -> list:
    """Return the corners of a segment that meets its neighbours on the diagonal, as in a picture frame."""
    if name in "ad":
        corners = [(gap, 0), (w - gap, 0), (w - t - gap, bar), (t + gap, bar)]
    else:
        end = (middle if name in "bf" else h - middle) - gap / 2
        corners = [(0, gap), (t, bar + gap), (t, end - bar / 2), (waist, end), (0, end - waist)]
    return [(w - x if name in "bc" else x, h - y if name in "cde" else y) for x, y in corners]


def _fill(mask: np.ndarray, corners: list, shade: int = 255) -> None:
    cv2.fillConvexPoly(mask, np.rint(corners).astype(np.int32), shade)
