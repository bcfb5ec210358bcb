"""Weighs the evidence of frames, and says when a reading is steady enough to be a value."""

import math
from collections import deque
from dataclasses import dataclass, field, replace

from edge.fields.rules import is_within
from edge.fields.sighting import Sighting, Surround
from edge.fields.suspicion import Suspicion, is_crowded, is_fragment, suspicion_of
from edge.settings import FieldSettings

# Seconds of evidence that a new reading needs: at 30 fps, five frames, which outlasts an LCD's fade.
SETTLE = 0.16
# And how many more a suspect one needs. A lookalike is still published within a quarter of a second.
EXTRA = {
    Suspicion.NONE: 0.0,
    Suspicion.LOOKALIKE: 0.065,
    Suspicion.FRAGMENT: 0.55,
    Suspicion.CROWDED: 1.5,
    Suspicion.COVERED: math.inf,
}
PATIENCE = 0.4  # seconds that a value lasts unseen: longer than any change takes to settle
QUIET = 0.25  # seconds in which all frames agree, after which an unchanged one need not be read
STILL_PERIOD = 0.9  # frames this far apart are stills, each of which has to speak for itself
SLOW_PERIOD = 0.15  # below this three frames must agree, and from here on two
SURE, DOUBTFUL = 0.9, 0.5  # a frame is full evidence from the first confidence, and none at the second
LEAST_CONFIDENCE = 0.7  # on average. Frames of one scene repeat a mistake, so their number cannot help
# Evidence that a reading loses, as a share of the time in which the frames show another, or nothing.
LOSS_TO_RIVAL, LOSS_TO_BLANK = 1.5, 0.3
HOPELESS = 2.5  # seconds past `settle` after which more frames of the same cannot change the verdict
SUSPECT_FRAMES = 4  # at video rates, one frame that happens to look innocent clears no suspect
SURROUND_MEMORY = 5.0  # seconds: the light drifts more slowly than this, and a hand comes faster


@dataclass
class Tally:
    sighting: Sighting  # the latest
    evidence: float = 0.0
    frames: int = 0
    confidence: float = 0.0
    suspicions: deque[Suspicion] = field(default_factory=lambda: deque(maxlen=SUSPECT_FRAMES))


class Settler:
    """`steady` is the settled sighting, which has no reading when there is no value."""

    def __init__(self, settings: FieldSettings) -> None:
        self._settings = settings
        self._settle = SETTLE if settings.settle is None else settings.settle
        self.steady: Sighting | None = None
        self.agreed = False  # whether the last frame showed the steady reading
        self._known: Sighting | None = None  # the last steady reading, kept while there is none
        self._tallies: list[Tally] = []
        self._unseen, self._unseen_frames = 0.0, 0
        self._last, self._streak = Sighting(), 0.0

    @property
    def settled(self) -> bool:
        """Whether reading the same picture again could change nothing."""
        if self.steady is None:
            return False
        if self.agreed or self._last.reading is None:
            return self._streak >= QUIET and _alike(self._last, self.steady, self._settings.tolerance)
        return self._streak >= self._settle + HOPELESS and self._unseen_frames > 2

    def see(self, sighting: Sighting, elapsed: float, period: float, fresh: bool = True) -> None:
        """Take a frame that stands for `elapsed` seconds. One that is not `fresh` repeats an earlier one."""
        tolerance = self._settings.tolerance
        if not _alike(sighting, self._last, tolerance):
            self._streak = 0.0
        self._last = sighting
        self.agreed = bool(sighting.reading and self.steady and _alike(sighting, self.steady, tolerance))
        if not fresh:
            return
        self._streak += elapsed
        tally = self._count(sighting, elapsed, period)
        if self.agreed:
            # A hand that has hidden a change can make the new number look like the old: an 8 like a 6.
            if self._unseen and self._streak < SETTLE and is_crowded(sighting, self._known):
                self._unseen += elapsed
            else:
                self._unseen, self._unseen_frames = 0.0, 0
            self._follow(sighting, elapsed)
            return
        if tally is not None:
            doubt = self._doubt(tally, period)
            if doubt is None:
                self._accept(tally)
                return
            sighting = replace(sighting, reading=None, reason=doubt)
        self._unseen += elapsed
        self._unseen_frames += 1
        if self._unseen >= PATIENCE + self._settle - SETTLE and self._unseen_frames >= _frames_needed(period):
            self.steady = sighting

    def interrupt(self) -> None:
        """Start afresh, after a time without pictures."""
        self.steady, self.agreed, self._tallies = None, False, []
        self._unseen, self._unseen_frames, self._streak = 0.0, 0, 0.0

    def _count(self, sighting: Sighting, elapsed: float, period: float) -> Tally | None:
        """Add a frame to its own tally, which is returned, and take from the others."""
        reading, own = sighting.reading, None
        for tally in self._tallies:
            other = tally.sighting.reading
            if own is None and _alike(sighting, tally.sighting, self._settings.tolerance):
                own = tally
            elif reading and other and not is_fragment(reading, other):
                tally.evidence -= LOSS_TO_RIVAL * elapsed
            else:
                tally.evidence -= LOSS_TO_BLANK * elapsed
        self._tallies = [tally for tally in self._tallies if tally.evidence > 0 or tally is own]
        if reading is None or self.agreed:
            return None
        if own is None:
            own = Tally(sighting)
            self._tallies.append(own)
        weight = min(1.0, max(0.0, (reading.confidence - DOUBTFUL) / (SURE - DOUBTFUL)))
        # Bounded, so that what was refused for long is soon forgotten.
        own.evidence = min(own.evidence + weight * elapsed, self._settle + max(HOPELESS, 2 * period))
        own.sighting, own.frames = sighting, own.frames + 1
        own.confidence += (reading.confidence - own.confidence) / min(own.frames, 30)
        return own

    def _doubt(self, tally: Tally, period: float) -> str | None:
        """Return why a reading is not yet a value, or None when it is."""
        reading = tally.sighting.reading
        assert reading
        tally.suspicions.append(suspicion_of(tally.sighting, self._known, self._settings.region is not None))
        suspicion = max(tally.suspicions) if period < SLOW_PERIOD else tally.suspicions[-1]
        wholes = (other.sighting.reading for other in self._tallies)
        if any(whole and is_fragment(reading, whole) for whole in wholes):
            suspicion = max(suspicion, Suspicion.FRAGMENT)
        if suspicion is Suspicion.COVERED:
            return f"read {reading.text}, but part of the number seems to be covered"
        if tally.confidence < LEAST_CONFIDENCE:
            return f"read {reading.text}, but with too little confidence"
        if self._settle == 0:
            return None
        frames = _frames_needed(period)
        if frames == 1 and (tally.confidence < SURE or self._needs_second_still(reading.text, suspicion)):
            frames = 2
        if tally.frames < frames or tally.evidence < self._settle + EXTRA[suspicion]:
            return f"read {reading.text}, but it is not steady yet"
        return None

    def _needs_second_still(self, text: str, suspicion: Suspicion) -> bool:
        if suspicion is Suspicion.LOOKALIKE and self._settings.only_increases:
            return False  # a counter confirms its own jumps
        if suspicion is Suspicion.LOOKALIKE:
            # No fade lasts for two stills, and half of all steps of a last digit are lookalikes.
            return bool(self.steady and self.steady.reading and text[:-1] != self.steady.reading.text[:-1])
        return suspicion is not Suspicion.NONE

    def _accept(self, tally: Tally) -> None:
        assert tally.sighting.reading
        reading = replace(tally.sighting.reading, confidence=tally.confidence)
        self.steady = self._known = replace(tally.sighting, reading=reading)
        self.agreed, self._tallies = True, []
        self._unseen, self._unseen_frames = 0.0, 0

    def _follow(self, sighting: Sighting, elapsed: float) -> None:
        """Keep up with where the steady number is, and slowly with what surrounds it."""
        before = self._known.surround if self._known else None
        surround = before or sighting.surround
        if before and sighting.surround:
            share = min(elapsed / SURROUND_MEMORY, 0.5)
            surround = Surround._make(
                tuple(old + share * (new - old) for old, new in zip(*sides, strict=True))
                for sides in zip(before, sighting.surround, strict=True)
            )
        self._known = Sighting(sighting.reading, sighting.unit, surround)


def _frames_needed(period: float) -> int:
    return 1 if period >= STILL_PERIOD else 2 if period >= SLOW_PERIOD else 3


def _alike(one: Sighting, other: Sighting, tolerance: float) -> bool:
    if one.reading is None or other.reading is None:
        return one.reading is other.reading and one.state == other.state
    close = tolerance > 0 and is_within(one.reading, other.reading.value, tolerance)
    return one.unit == other.unit and (close or one.reading.text == other.reading.text)
