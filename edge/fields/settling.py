"""Says when a run of agreeing frames makes a value, and when a value that is no longer seen ends."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from edge.fields.display import LEAST_CONFIDENCE, KnownDisplay
from edge.fields.formats import in_unit
from edge.fields.rules import is_within, needs_history
from edge.fields.sighting import Moment, Sighting
from edge.fields.wheels import has_rolled_on
from edge.settings import FieldSettings

SETTLE = 0.16  # seconds of agreement: at 30 fps, five frames, which outlasts an LCD's fade
SETTLE_IN_TURN = 0.5  # a display that cycles may change its code well before its number, or after
PATIENCE = 0.24  # seconds past `settle` that a value lasts unseen
MAX_AGE = 300.0
SLOW_PERIOD = 0.15  # below this three frames must agree, and from here on two
SURE, CERTAIN = 0.9, 0.98
MOST_READS = 5  # of one picture, after which its noise has had its say
COUNTED_STEPS, UNEVEN_STEP = 3, 2.5  # a dropped frame doubles a step
GLOW_AT_REST, GLOW_DRIFT = 0.04, 0.12  # of the brightest digit. Multiplexed ones wax and wane in turn


class Phase(Enum):
    STARTING = auto()  # there is nothing to say yet
    SHOWING = auto()  # this frame bears out the value
    WAITING = auto()  # it does not, and the value stands a little longer
    EMPTY = auto()  # there is no value


@dataclass
class Run:
    """Frames in a row that show the same."""

    first: Sighting
    frames: int = 0
    reads: int = 0
    confidence: float = 0.0  # the mean of the reads
    seconds: float = 0.0
    doubted_seconds: float = 0.0
    is_doubted: bool = False  # its latest frame

    @property
    def is_read_enough(self) -> bool:
        look = self.first.appearance
        if self.is_doubted:
            return self.reads >= MOST_READS
        if self.confidence >= CERTAIN and look and not look.glow:  # only a second read shows a flicker
            return self.reads >= 1
        return self.reads >= (2 if self.confidence >= SURE else MOST_READS)


class Settler:
    """`standing` is the value's sighting, or while the phase is EMPTY the reason for having none."""

    def __init__(self, settings: FieldSettings) -> None:
        self._settings = settings
        self.display = KnownDisplay()
        self.phase, self.standing, self.run = Phase.STARTING, Sighting(), Run(Sighting())
        self.unseen_seconds, self._unseen_frames = 0.0, 0
        self._shown_until = 0.0
        self._numbers: deque[float] = deque(maxlen=COUNTED_STEPS + 1)  # of the last frames in a row

    @property
    def is_settled(self) -> bool:
        """Whether more frames of the same picture would change nothing."""
        is_blank = self.phase is Phase.EMPTY and self.run.first.reading is None
        return self.run.is_read_enough and (self.phase is Phase.SHOWING or is_blank)

    def see(self, sighting: Sighting, moment: Moment) -> None:
        sighting = self.display.completed(sighting)
        before = self._extend_run(sighting, moment)
        if sighting.reading is None:
            return self._miss(sighting, moment)
        doubt = self.display.doubt(sighting, moment)
        self.run.is_doubted = doubt is not None
        if doubt:
            self.run.doubted_seconds += moment.elapsed
        elif self.display.excused is sighting:
            self.run.doubted_seconds = 0.0
        stands = self.phase in (Phase.SHOWING, Phase.WAITING) and self._alike(sighting, self.standing)
        # A value lives through a blur. But one that comes back in a blur may be a misread of its successor.
        if stands and not (doubt and (doubt.hides or self.phase is Phase.WAITING)):
            if moment.is_read and not doubt:
                self.display.learn(sighting, moment.seconds, is_new=False)
        elif reason := doubt.reason if doubt else self._lack(sighting, before, moment):
            reason = f"read {sighting.reading.text}, but {reason}"
            return self._miss(sighting._replace(reading=None, reason=reason), moment)
        else:
            reading = replace(sighting.reading, confidence=self.run.confidence)
            self.standing = sighting._replace(reading=reading)
            self.display.learn(sighting, moment.seconds, is_new=True)
        self.phase, self.unseen_seconds, self._unseen_frames = Phase.SHOWING, 0.0, 0

    def interrupt(self) -> None:
        """Start afresh after a time without pictures. The display is still known."""
        self.phase, self.run = Phase.STARTING, Run(Sighting())
        self.unseen_seconds, self._unseen_frames = 0.0, 0

    def _extend_run(self, sighting: Sighting, moment: Moment) -> Run:
        """Count a frame, and return the run that the frame before it was in."""
        before = self.run
        if not moment.is_still and has_rolled_on(before.first.reading, sighting.reading, self._settings):
            before.first = sighting
        if not self._alike(sighting, before.first) or _glow_drift(sighting, before.first) > GLOW_DRIFT:
            self.run = Run(sighting)
        if sighting.reading and sighting.reading.value is not None and not moment.is_still:
            self._numbers.append(sighting.reading.value)
        else:
            self._numbers.clear()
        run = self.run
        run.frames, run.seconds = run.frames + 1, run.seconds + moment.elapsed
        if moment.is_read:
            run.reads += 1
            confidence = sighting.reading.confidence if sighting.reading else 0.0
            run.confidence += (confidence - run.confidence) / min(run.reads, 2 * MOST_READS)
        return before

    def _lack(self, sighting: Sighting, before: Run, moment: Moment) -> str | None:
        """Return what a reading that nothing speaks against still lacks to be a value, or None."""
        run, settings = self.run, self._settings
        if run.confidence < LEAST_CONFIDENCE:
            return "with too little confidence"
        if settings.settle == 0:
            return None
        if moment.is_still:
            # A counter's history waits for the next picture itself. And two suspects in a row are a habit.
            is_suspect = not needs_history(settings) and self.display.is_likely_misread(sighting)
            is_habit = self.phase is Phase.EMPTY and before.first.reading is not None
            is_enough = run.frames > 1 or (run.confidence >= SURE and (is_habit or not is_suspect))
        else:
            is_enough = run.frames >= _frames_needed(moment) and (run.reads > 1 or run.is_read_enough)
        is_enough &= run.seconds - run.doubted_seconds >= self._settle
        if is_enough or self._is_beyond_doubt(sighting, moment):
            return None
        return "it is not steady yet"

    def _is_beyond_doubt(self, sighting: Sighting, moment: Moment) -> bool:
        """Say whether a crisp, sure reading needs no wait: its picture is at rest, or it counts on."""
        run, settings = self.run, self._settings
        return (
            not (settings.settle or settings.when or settings.units)
            and (self._is_counting() or (moment.is_at_rest and run.frames > 1 and run.is_read_enough))
            and run.confidence >= SURE
            and self.display.is_crisp(sighting)
            and _glow_drift(sighting, run.first) <= GLOW_AT_REST
        )

    def _is_counting(self) -> bool:
        """Say whether the last frames each showed a number one even step further. Misreads do not."""
        steps = [new - old for old, new in pairwise(self._numbers)]
        if len(steps) < COUNTED_STEPS or min(steps) * max(steps) <= 0:
            return False
        return max(map(abs, steps)) < UNEVEN_STEP * min(map(abs, steps))

    def _miss(self, sighting: Sighting, moment: Moment) -> None:
        self.unseen_seconds += moment.elapsed
        self._unseen_frames += 1
        patience = self._settle + PATIENCE
        if self._settings.when and self.phase is not Phase.STARTING and not _is_definite(sighting):
            patience = max(patience, self._settings.max_age or MAX_AGE)
        is_over = self.unseen_seconds >= patience and self._unseen_frames >= _frames_needed(moment)
        if sighting.shown and self.run.frames < _frames_needed(moment):
            sighting = Sighting()  # a text that is no number settles too
        if sighting.shown:
            self._shown_until = moment.seconds + self._settle + PATIENCE
        elif self.standing.shown and self.phase is Phase.EMPTY and moment.seconds < self._shown_until:
            return
        if is_over or self.phase is Phase.EMPTY:
            self.phase, self.standing = Phase.EMPTY, sighting
        elif self.phase is Phase.SHOWING:
            self.phase = Phase.WAITING

    @property
    def _settle(self) -> float:
        given = self._settings.settle
        return given if given is not None else SETTLE_IN_TURN if self._settings.when else SETTLE

    def _alike(self, one: Sighting, other: Sighting) -> bool:
        if one.reading is None or other.reading is None:
            return one.reading is other.reading and (one.state, one.shown) == (other.state, other.shown)
        if one.unit != other.unit:
            return False
        if one.reading.text == other.reading.text or not self._settings.tolerance:
            return one.reading.text == other.reading.text
        new, old = (
            in_unit(reading, one.unit, self._settings.unit) for reading in (one.reading, other.reading)
        )
        return is_within(new, old.value, self._settings.tolerance)


def _frames_needed(moment: Moment) -> int:
    return 1 if moment.is_still else 2 if moment.period >= SLOW_PERIOD else 3


def _is_definite(sighting: Sighting) -> bool:
    """Say whether a frame without a reading tells that there is no value, and not just nothing of it."""
    return sighting.shown is not None or sighting.state != "unreadable"


def _glow_drift(one: Sighting, other: Sighting) -> float:
    if not (one.appearance and other.appearance):
        return 0.0
    pairs = zip(one.appearance.glow, other.appearance.glow, strict=False)
    return max((abs(new - old) for new, old in pairs), default=0.0)
