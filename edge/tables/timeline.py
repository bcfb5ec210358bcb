"""What each field showed when, in a recording.

A value is known only some frames after it appears. A file can wait for that, so each change is dated back
to its first frame.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from edge.results import Event, Value

HINDSIGHT_SECONDS, HINDSIGHT_FRAMES = 3.0, 4  # more than any value takes to settle


@dataclass
class Moment:
    """The time for which one frame is on show."""

    start: float
    end: float
    seen: Mapping[str, Collection[str]]  # the texts in this frame alone, by field
    values: dict[str, Value]  # of the fields that are `ok`
    events: Sequence[Event] = ()

    def shows(self, value: Value) -> bool:
        return value.text in self.seen.get(value.field, ())


class Timeline:
    def __init__(self) -> None:
        self._open: deque[Moment] = deque()

    def add(self, moment: Moment, changed: Iterable[Value]) -> Iterator[Moment]:
        """Take the next frame with the values that it changed, and yield the moments that are now final."""
        for value in changed:
            (self._date_start if value.state == "ok" else self._date_end)(value)
        self._open.append(moment)
        while len(self._open) > HINDSIGHT_FRAMES and moment.start - self._open[0].end > HINDSIGHT_SECONDS:
            yield self._open.popleft()

    def flush(self) -> Iterator[Moment]:
        """Yield all moments. Call it at the end, and at a jump, across which nothing can be concluded."""
        while self._open:
            yield self._open.popleft()

    def _date_start(self, value: Value) -> None:
        for moment in reversed(self._open):
            before = moment.values.get(value.field)
            if not moment.shows(value) or (before and before.text == value.text):  # only the unit is new
                return
            moment.values[value.field] = value

    def _date_end(self, value: Value) -> None:
        unseen: list[Moment] = []
        for moment in reversed(self._open):
            if (before := moment.values.get(value.field)) is None:
                return
            if moment.shows(before):
                for later in unseen:
                    del later.values[value.field]
                return
            unseen.append(moment)
