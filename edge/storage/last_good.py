"""The file of a camera's last good values, and the time that has passed since they were stored."""

import logging
import time
from pathlib import Path

import msgspec

from edge.errors import InputError
from edge.fields.course import HOUR, Course, Mark, Past
from edge.fields.history import Display, History, as_reading, heirs
from edge.storage.folders import write_state

FORMAT = 1
WEIGHT_WITHOUT_PAST = 8 * HOUR  # of a value that was stored on its own
CLOCK_STEP = 5.0  # seconds; a smaller change of the wall clock is its ordinary correction


class Stored(msgspec.Struct):
    text: str
    value: int | float
    unit: str | None
    unix_time: float  # when it was last seen
    display: Display | None = None
    past: Past | None = None

    def whole_past(self) -> Past:
        if self.past and self.past.good:
            return self.past
        mark = Mark.of(as_reading(self.text, self.value), 0.0)
        return Past(Course([mark], WEIGHT_WITHOUT_PAST, pictures=1), trusted=True, unit=self.unit)


class StateFile(msgspec.Struct):
    format: int
    fields: dict[str, Stored]


class LastGoodFile:
    """`seconds` is the source's time, and `unix_time` the wall clock's at that same moment."""

    def __init__(self, camera_folder: Path) -> None:
        self._path = camera_folder / "last-good.json"
        self._failing = False
        # For each restored past, when its clock stopped, and how long before the start that has seemed.
        self._gaps: dict[History, tuple[float, float]] = {}
        self._started = time.monotonic()

    def restore(self, histories: dict[str, History], seconds: float) -> None:
        stored = self._read()
        # A value that was stored without its display belongs to the field of its name.
        displays = {
            name: one.display or histories[name].display
            for name, one in stored.items()
            if one.display or name in histories
        }
        for name, (before, is_same) in heirs(
            displays, {k: one.display for k, one in histories.items()}
        ).items():
            history, past = histories[name], stored[before].whole_past()
            assert past.good
            stopped = stored[before].unix_time + past.clock - past.good.last.seen
            away = self._time_away(stopped)
            history.restore(past, seconds, away)
            self._gaps[history] = stopped, away
            if not is_same:
                history.forget()

    def follow_wall_clock(self) -> None:
        """A Pi has no clock, and learns from the network, some time after its start, how long it was off."""
        for history, (stopped, seemed) in list(self._gaps.items()):
            if history.past.gap_at is None:
                del self._gaps[history]
            elif (away := self._time_away(stopped)) > seemed + CLOCK_STEP:
                history.lengthen_gap(away - seemed)
                self._gaps[history] = stopped, away

    def encode(self, histories: dict[str, History], seconds: float, unix_time: float) -> bytes:
        fields = {}
        for name, history in histories.items():
            if good := (past := history.past).good:
                seen = unix_time - (history.clock_at(seconds) - good.last.seen)
                fields[name] = Stored(good.last.text, good.last.value, past.unit, seen, history.display, past)
        return msgspec.json.encode(StateFile(FORMAT, fields))

    def write(self, content: bytes) -> bool:
        try:
            write_state(self._path, content)
        except InputError as error:
            if not self._failing:
                logging.warning("the last good values will not survive a restart: %s", error)
            self._failing = True
        else:
            self._failing = False
        return not self._failing

    def _time_away(self, stopped: float) -> float:
        return max(0.0, time.time() - (time.monotonic() - self._started) - stopped)

    def _read(self) -> dict[str, Stored]:
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=StateFile)
        except FileNotFoundError:
            return {}
        except (OSError, msgspec.DecodeError) as error:
            logging.warning("cannot read %s: %s; the fields start afresh", self._path, error)
            return {}
        if stored.format != FORMAT:
            logging.warning("%s is of another version; the fields start afresh", self._path)
            return {}
        return stored.fields
