"""Measures how far each wheel of a reading has turned, to a fraction of a step."""

import math
from dataclasses import replace

import cv2
import numpy as np

from edge.digits.network import Network
from edge.geometry import Box
from edge.meters.inputs import POSITIONS, WHEEL_SIZE, cut, standardised
from edge.results import Digit, Reading

WINDOW = 1.5  # digit heights that the network sees of a wheel
NARROWEST, WIDEST = 0.55, 1.05  # and across it
# Neither the network nor the line reader is ever surer than this, so either can outvote a doubtful other.
NETWORK_DOUBT, READER_DOUBT = 0.03, 0.01
MOST_PARALLAX = 0.2  # of a step, by which all wheels may seem to have turned
EVEN = 0.3  # of the pitch: wheels that are this near to an even spacing are given one

_STEPS = np.arange(POSITIONS) * 10 / POSITIONS
_APART = np.abs((_STEPS[:, None] - _STEPS + 5) % 10 - 5)
_SHOWS = np.clip((0.95 - _APART[:: POSITIONS // 10]) / 0.3, 0, 1)  # how well a digit shows at each position
_IS_NEAR = _APART < 0.45


class WheelGauge:
    def __init__(self) -> None:
        self._network = Network("wheel")

    def measure(self, frame: np.ndarray, reading: Reading) -> Reading:
        """Return the reading with a position for each digit, and the confidence in those."""
        box = Box.of(reading.quad)
        places = _evened([box.offset(digit.x, digit.y)[0] for digit in reading.digits])
        scores = np.array([_scores(digit) for digit in reading.digits])
        belief = self.look(frame, box, places) * (scores @ _SHOWS + READER_DOUBT)
        belief /= belief.sum(1, keepdims=True)
        near = belief * _IS_NEAR[(belief @ _IS_NEAR * belief).argmax(1)]
        positions = np.angle(near @ np.exp(1j * math.tau / 10 * _STEPS)) * 10 / math.tau
        if len(positions) > 3:
            # Most wheels are at rest, whatever the angle from which they are seen.
            positions -= np.clip(np.median(((positions + 0.5) % 1 - 0.5)[:-1]), -MOST_PARALLAX, MOST_PARALLAX)
        return _with_positions(reading, positions.tolist(), near.sum(1).tolist())

    def look(self, frame: np.ndarray, box: Box, places: list[float]) -> np.ndarray:
        """Return the probability of each position, (wheels, POSITIONS), at these places along a box."""
        pitch = float(np.median(np.diff(places))) if len(places) > 1 else box.length
        width = min(max(pitch, NARROWEST * box.height), WIDEST * box.height)
        windows = (Box(*box.point(along), width, WINDOW * box.height, box.angle) for along in places)
        cuts = np.vstack([cut(frame, window, WHEEL_SIZE) for window in windows])
        grey = cv2.cvtColor(cuts, cv2.COLOR_BGR2GRAY) if cuts.ndim == 3 else cuts
        logits = self._network(standardised(grey.reshape(len(places), -1, WHEEL_SIZE[0], 1)))[:, :, 0, 0]
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True) + NETWORK_DOUBT / POSITIONS


def positions_from_scores(reading: Reading) -> Reading:
    """Place each digit between the two that share its score. This does no harm to what is no wheel."""
    positions, confidences = [], []
    for digit in reading.digits:
        scores = _scores(digit)
        own, below, above = (scores[(digit.digit + step) % 10] for step in (0, -1, 1))
        both = own + max(below, above)
        positions.append(digit.digit + (above if above > below else -below) / max(both, 1e-9))
        confidences.append(min(1.0, both))
    if all(abs(position - round(position)) < 0.05 for position in positions):
        return reading
    return _with_positions(reading, positions, confidences)


def _scores(digit: Digit) -> list[float]:
    if digit.scores:
        return [score / sum(digit.scores) for score in digit.scores]
    return [digit.confidence if figure == digit.digit else (1 - digit.confidence) / 9 for figure in range(10)]


def _evened(places: list[float]) -> list[float]:
    if len(places) < 3:
        return places
    counts = np.arange(len(places)) - (len(places) - 1) / 2
    pitch = counts @ places / (counts @ counts)
    even = np.mean(places) + pitch * counts
    return even.tolist() if np.abs(even - places).max() < EVEN * pitch else places


def _with_positions(reading: Reading, positions: list[float], confidences: list[float]) -> Reading:
    digits = tuple(
        replace(digit, position=round(position, 2) % 10, confidence=min(confidence, 1.0))
        for digit, position, confidence in zip(reading.digits, positions, confidences, strict=True)
    )
    return replace(reading, digits=digits, confidence=math.prod(digit.confidence for digit in digits))
