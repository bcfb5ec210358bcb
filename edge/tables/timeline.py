"""What each field showed when, in a recording.

A value is known only some frames after it appears. A file can wait for that, so each change is dated back
to its first frame.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from edge.results import Event, Value

HINDSIGHT_SECONDS, HINDSIGHT_FRAMES = 3.0, 4  # more than any value takes to settle


class Sight(NamedTuple):
    """A field's text and unit as the display shows them, before any conversion."""

    field: str
    text: str
    unit: str | None


class Standing(NamedTuple):
    value: Value
    sight: Sight


@dataclass
class Stay:
    """The time for which one frame is on show."""

    start: float
    end: float
    sights: Collection[Sight]  # in this frame alone
    standing: dict[str, Standing]  # of the fields that are `ok`
    events: Sequence[Event] = ()


class Timeline:
    def __init__(self) -> None:
        self._open: deque[Stay] = deque()

    def add(self, stay: Stay, changed: Iterable[str]) -> Iterator[Stay]:
        """Take the next frame and the fields that it changed, and yield the stays that are now final."""
        for field in changed:
            if field in stay.standing:
                self._date_start(field, stay.standing[field])
            else:
                self._date_end(field)
        self._open.append(stay)
        while len(self._open) > HINDSIGHT_FRAMES and stay.start - self._open[0].end > HINDSIGHT_SECONDS:
            yield self._open.popleft()

    def flush(self) -> Iterator[Stay]:
        """Yield all stays. Call it at the end, and at a jump, across which nothing can be concluded."""
        while self._open:
            yield self._open.popleft()

    def _date_start(self, field: str, standing: Standing) -> None:
        for stay in reversed(self._open):
            if standing.sight not in stay.sights:
                return
            stay.standing[field] = standing

    def _date_end(self, field: str) -> None:
        unseen: list[Stay] = []
        for stay in reversed(self._open):
            if field not in stay.standing:
                return
            if stay.standing[field].sight in stay.sights:
                for later in unseen:
                    del later.standing[field]
                return
            unseen.append(stay)
