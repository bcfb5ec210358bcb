"""One camera over time: hands out carryover, takes outcomes, gives values. It does no I/O and reads no clock."""

import math
from collections import deque
from typing import NamedTuple

from edge.fields.field import Field
from edge.fields.history import inherit
from edge.pipeline.outcome import TARGETS, Carryover, Look, Outcome
from edge.results import Event, Match, Value
from edge.settings import CameraSettings
from edge.tracking.events import Parts

FULL_SEARCH_EVERY = 0.35  # seconds, so that a new part shows within half a second with frames in flight
USUAL_PERIOD = 1 / 30
GAPS_REMEMBERED = 3  # the period is the shortest of them, so that a stall is not taken for a slow camera
MOST_PERIODS_A_FRAME = 3  # and the frame after a stall is no more evidence than this


class Update(NamedTuple):
    """What a frame adds to the stream."""

    values: list[Value]  # those that changed
    matches: tuple[Match, ...]  # with their tracks
    events: list[Event]


class CameraState:
    """`period` is the time between frames, where it is known before the second one arrives.

    Every `seconds` is the source's time. `captured_ns` is Unix time, and is only passed on.
    """

    def __init__(self, settings: CameraSettings, period: float | None = None) -> None:
        self.settings = settings
        self.fields = {field.name: Field(field) for field in settings.fields}
        self.parts = Parts(settings)
        self.seconds = 0.0  # the source's time that has passed, which never runs backwards
        self._first_period = (
            settings.interval or period or (1 / settings.fps if settings.fps else USUAL_PERIOD)
        )
        self._gaps: deque[float] = deque(maxlen=GAPS_REMEMBERED)
        self._last_stamp: float | None = None
        self._looks: dict[str, Look] = {}
        self._matches: tuple[Match, ...] = ()
        self._searched_at = -math.inf

    @property
    def settled(self) -> bool:
        return all(field.settled for field in self.fields.values())

    def carryover(self, seconds: float) -> Carryover:
        """Return the carryover for a frame that is about to be worked on."""
        settled = [name for name, field in self.fields.items() if field.settled]
        if len(settled) == len(self.fields):
            settled.append(TARGETS)
        recent = 0 <= seconds - self._searched_at < FULL_SEARCH_EVERY and not self.parts.has_events
        return Carryover(
            {name: self._looks[name] for name in settled if name in self._looks},
            self._matches if recent and self._matches else None,
            next((field.place for field in self.fields.values() if field.place), None),
        )

    def take(self, outcome: Outcome, seconds: float, captured_ns: int, lasts: float | None = None) -> Update:
        """Take the outcomes in frame order, gaps allowed. A file knows how long each frame `lasts`."""
        elapsed, period = self._advance(seconds)
        if lasts:
            elapsed = period = lasts
        self._looks |= outcome.looks
        self._matches = outcome.matches
        if outcome.searched_all:
            self._searched_at = seconds
        else:
            self._looks.pop(TARGETS, None)
        changed = [
            field.value
            for name, field in self.fields.items()
            if name in outcome.sightings
            and field.see(
                outcome.sightings[name], self.seconds, elapsed, period, captured_ns, name in outcome.looks
            )
        ]
        passed = self.parts.see(outcome.matches, outcome.sightings, outcome.size, self.seconds, captured_ns)
        return Update(changed, *passed)

    def finish(self) -> list[Event]:
        """Return the events of the parts that are still in view."""
        return self.parts.finish()

    def values(self) -> list[Value]:
        """Return every field's value as it stands."""
        return [field.value for field in self.fields.values()]

    def lose(self, reason: str, captured_ns: int) -> list[Value]:
        """Note that no pictures come. Return the values that changed."""
        self._forget_pictures()
        return [field.value for field in self.fields.values() if field.lose(reason, captured_ns)]

    def reconfigure(self, settings: CameraSettings) -> None:
        """Take new settings. Outcomes that were worked out under the old ones must not follow.

        A field goes on counting its changes, and keeps its last good value unless it reads another thing.
        """
        before, self.fields = self.fields, {}
        for wanted in settings.fields:
            old = before.get(wanted.name)
            if old and old.settings == wanted:
                self.fields[wanted.name] = old
                continue
            self.fields[wanted.name] = Field(wanted, old.value.change + 1 if old else 0)
        inherit(
            {name: field.history for name, field in before.items() if self.fields.get(name) is not field},
            {name: field.history for name, field in self.fields.items() if before.get(name) is not field},
        )
        self.settings = settings
        self.parts.reconfigure(settings)
        self._forget_pictures()

    def _forget_pictures(self) -> None:
        self._looks, self._matches = {}, ()

    def _advance(self, stamp: float) -> tuple[float, float]:
        """Return the time that a frame stands for, and the usual time between frames."""
        gap = stamp - self._last_stamp if self._last_stamp is not None else 0.0
        self._last_stamp = stamp
        if gap > 0:
            self._gaps.append(gap)
        period = min(self._gaps, default=self._first_period)
        gap = gap if gap > 0 else period  # the first frame, or a file that starts again
        self.seconds += gap
        return min(gap, MOST_PERIODS_A_FRAME * period), period
