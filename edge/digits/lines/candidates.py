"""A possible number with all the looks at it, how sure they are together, and which of two rivals stays."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.digits.lines.boxes import Box, overlaps
from edge.digits.lines.sightings import Sighting
from edge.digits.lines.triage import SMALL

SURE = 0.93  # no further look is needed from this probability
HOPELESS = 0.25  # and none helps below it, unless the finder is CONVINCED
CONVINCED = 0.9
POOR_CUT = 0.1  # the weight of a look at a strip that did not fit its number
DISSENT = 0.4  # of the doubt that a look leaves, the share that goes to another look's text
END_SLACK = 0.5  # heights by which the two networks' lengths of one number may differ
# The log-odds of being right. The weights are of the looks' log-odds, the finder's, the logarithm of the
# number of digits, being shorter than the finder's box, sharing that box, and 1.
# `python -m models.training.lines.calibrate` fits them on pictures that neither network has learnt from.
CALIBRATION = (0.86, 0.14, 0.14, -0.21, -0.71, -0.75)
SAME_SIZE = 1.5  # the ratio of heights up to which two candidates are the same number or parts of it
UPSIDE_DOWN_COST = 0.1  # 69 upside down is 69, so the more upright reading wins a near tie


@dataclass(frozen=True)
class Candidate:
    found: Box  # as the finder gave it
    sightings: tuple[Sighting, ...]
    is_shared: bool  # the box held another number of this size, so the two may really be one

    def with_look(self, sighting: Sighting, seen: list[Sighting]) -> Candidate:
        """`seen` is all that the new look saw. If that is several numbers, the earlier looks were of none."""
        earlier = () if len(seen) > 1 else (one for one in self.sightings if not any(one.open_ends))
        return Candidate(self.found, (*earlier, sighting), self.is_shared or sighting.has_peer(seen))

    @cached_property
    def _verdict(self) -> tuple[float, Sighting]:
        weights = [1 if sighting.is_well_cut else POOR_CUT for sighting in self.sightings]
        spellings = [sighting.spelling for sighting in self.sightings]

        def probability(text: str) -> float:
            shares = (
                other.probability
                if other.text == text
                else DISSENT * (1 - other.probability * bool(other.text))
                for other in spellings
            )
            return sum(share * weight for share, weight in zip(shares, weights, strict=True)) / sum(weights)

        whole = [one for one in reversed(self.sightings) if not any(one.open_ends)] or [self.sightings[-1]]
        return max(((probability(one.spelling.text), one) for one in whole), key=lambda pair: pair[0])

    @property
    def best(self) -> Sighting:
        return self._verdict[1]

    @property
    def probability(self) -> float:
        """Of the best text. A word, or a number that is not all there, has none."""
        return self._verdict[0] if self.best.spelling.text and not any(self.best.open_ends) else 0.0

    @property
    def evidence(self) -> tuple[float, ...]:
        """What `CALIBRATION` weighs."""
        box, found, count = self.best.box, self.found, len(self.best.spelling.digits)
        shortfall = min(max((found.length - box.length) / max(box.height, found.height) - END_SLACK, 0), 1.5)
        is_piece = self.is_shared and count > 1
        odds = _log_odds(self.probability), _log_odds(box.score)
        return *odds, math.log(count), shortfall * (not self.is_shared), is_piece, 1

    @cached_property
    def confidence(self) -> float:
        total = sum(weight * item for weight, item in zip(CALIBRATION, self.evidence, strict=True))
        return 1 / (1 + math.exp(-total)) if self.probability else 0.0

    @property
    def wants_another_look(self) -> bool:
        last, looks = self.sightings[-1], len(self.sightings)
        is_prominent = (
            last.box.score > CONVINCED and len(last.spelling.digits) > 1 and last.box.height > SMALL
        )
        is_unfinished = not last.is_well_cut and (bool(last.spelling.text) or last.box.score > CONVINCED)
        if self.probability < HOPELESS and not (is_prominent or is_unfinished):
            return False
        if looks == 1 or not last.is_well_cut:
            return self.probability < SURE or not last.is_well_cut
        return looks == 2 and is_prominent and 0.3 < self.probability < 0.85


def unrivalled(candidates: list[Candidate]) -> list[Candidate]:
    """Return the candidates whose place no better one has."""
    if len(candidates) < 2:
        return candidates
    beaten = set()
    for first, second in overlaps(np.array([candidate.best.box for candidate in candidates])):
        wins = _beats(candidates[first], candidates[second])
        beaten.add(second if wins else first)
    return [candidate for place, candidate in enumerate(candidates) if place not in beaten]


def _beats(one: Candidate, other: Candidate) -> bool:
    a, b = one.best.box, other.best.box
    if a.length * a.height < b.length * b.height:
        return not _beats(other, one)
    count, other_count = len(one.best.spelling.digits), len(other.best.spelling.digits)
    if (
        a.height > SAME_SIZE * b.height
    ):  # a stroke of a digit, or else a number on a plate that looks like one
        return one.confidence > (1 if count < other_count else 0.6) * other.confidence or (
            count > 2 and a.score > CONVINCED and other_count < 3
        )
    if count > other_count and a.length > b.length + 0.4 * a.height and math.cos(a.angle - b.angle) > 0.9:
        return a.score > 0.6 * b.score  # a number is never shortened
    return _merit(one) >= _merit(other)


def _merit(candidate: Candidate) -> float:
    upright = 1 - UPSIDE_DOWN_COST * (1 - math.cos(candidate.best.box.angle)) / 2
    return candidate.confidence * upright * len(candidate.best.spelling.digits) ** 0.5


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability))
