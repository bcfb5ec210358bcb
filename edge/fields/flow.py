"""A counter's rate: a flow, or a power."""

from collections import deque

from edge.fields.course import HOUR, Mark
from edge.units import respelt

WINDOW = 60.0  # seconds over which the rate is taken, at least
STOPPED = 4  # the rate is 0 once the next step is this many times overdue
# For a counter's unit, that of its rate and the seconds in it, spelt as Home Assistant does.
RATE_UNITS = {
    "l": ("L/min", 60.0),
    "gal": ("gal/min", 60.0),
    "ft³": ("ft³/min", 60.0),
    "ft3": ("ft³/min", 60.0),
    "m³": ("m³/h", HOUR),
    "Wh": ("W", HOUR),
    "kWh": ("kW", HOUR),
    "MWh": ("MW", HOUR),
}


def rate_unit_of(unit: str | None) -> tuple[str, float]:
    return RATE_UNITS.get(respelt(unit or ""), (f"{unit or 1}/h", HOUR))


class Flow:
    def __init__(self) -> None:
        self._marks: deque[Mark] = deque()  # those of the last WINDOW, and one before
        self._began = 0.0
        self._rate: float | None = None

    def rate(self, last: Mark) -> float | None:
        """Take the counter's last mark after each picture, and return units a second, once that is known."""
        marks = self._marks
        if not marks:
            self._began = last.seen
        if not marks or marks[-1] is not last:
            marks.append(last)
            while len(marks) > 2 and marks[1].since <= last.since - WINDOW:
                marks.popleft()
            if len(marks) > 1 and last.since - self._began >= WINDOW:
                self._rate = _rate_between(marks[0], last)
        idle = last.seen - max(last.since, self._began)
        if idle < WINDOW:
            return self._rate
        most = last.step / idle
        return 0.0 if self._rate is None or STOPPED * most < self._rate else min(self._rate, most)


def _rate_between(first: Mark, last: Mark) -> float:
    """All but one step came after the first mark was last seen, however long it had stood."""
    advance = last.total - first.total
    since_seen = (advance - last.step) / max(last.since - first.seen, WINDOW)
    return max(since_seen, advance / max(last.since - first.since, WINDOW))
