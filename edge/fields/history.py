"""The rules that need a past, `only_increases` and `max_rate`, and whose past that is."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Self

from msgspec import Struct

from edge.digits.text import parse_value
from edge.fields.counter import Counter
from edge.fields.course import HOUR, WEEK, Mark, Past
from edge.fields.flow import rate_unit_of
from edge.fields.rate_limit import RateLimit
from edge.fields.rules import Verdict, broken_rule, needs_history
from edge.results import Reading, Region
from edge.settings import FieldSettings

MOST_WEIGHT = HOUR  # of one picture, so that the first after an outage does not count for all of it
RATE_FIGURES = 4
SAME_PLACE = 0.5  # of the smaller of two regions lies in the other


class Display(Struct, frozen=True):
    """What a field looks at. A past belongs to this, and not to the field's name."""

    region: Region | None = None
    anchor: str | None = None
    code: str | None = None  # of a display that cycles

    @classmethod
    def of(cls, settings: FieldSettings) -> Self:
        region = settings.region or (settings.dial[0].region if settings.dial else None)
        return cls(region, settings.anchor, settings.when.text if settings.when else None)

    def is_same(self, other: Display) -> bool:
        if (self.anchor, self.code) != (other.anchor, other.code):
            return False
        if self.region is None or other.region is None:
            return self.region == other.region
        (x, y, width, height), (u, v, wide, high) = self.region, other.region
        across, down = min(x + width, u + wide) - max(x, u), min(y + height, v + high) - max(y, v)
        return max(across, 0) * max(down, 0) >= SAME_PLACE * min(width * height, wide * high)


class History:
    """One field's past. `seconds` is the source's time, which starts anew with each run."""

    def __init__(self, settings: FieldSettings) -> None:
        self.settings, self.display = settings, Display.of(settings)
        self.rate_unit = rate_unit_of(settings.unit)[0] if settings.only_increases else None
        self._rule: Counter | RateLimit
        self._is_running: bool
        self._use(Past(unit=settings.unit), 0.0)

    @property
    def last_good(self) -> Mark | None:
        return self.past.good.last if self.past.good and self.past.trusted else None

    def judge(self, reading: Reading, unit: str | None, seconds: float, confirmed: bool) -> Verdict:
        """Take a picture's reading, which is `confirmed` if the picture before showed it too."""
        past, now = self.past, self.clock_at(seconds)
        # The first picture after a restart stands for no time: the service may have been off.
        elapsed = min(max(now - past.clock, 0.0), MOST_WEIGHT) if self._is_running else 0.0
        past.clock, self._is_running = now, True
        if unit != past.unit:
            self.forget()
            past.unit = unit
        verdict = self._rule.judge(reading, elapsed, confirmed)
        if verdict.reason:
            return replace(verdict, reason=f"read {reading.text}, but {verdict.reason}")
        if verdict.rate:
            return replace(verdict, rate=float(f"{verdict.rate * rate_unit_of(unit)[1]:.{RATE_FIGURES}g}"))
        return verdict

    def clock_at(self, seconds: float) -> float:
        return seconds + self._epoch

    def forget(self) -> None:
        """Take the next readings as they are. A counter's total goes on."""
        self.past.trusted, self.past.rivals = False, []

    def reset(self, text: str, seconds: float, with_total: bool = False) -> None:
        """Take a number that the user has read off the meter, or without one forget the last."""
        self.forget()
        past = self.past
        if with_total:
            past.good = None
        if text:
            past.clock = past.gap_at = self.clock_at(seconds)  # it may have been read a while ago
            mark = Mark.of(as_reading(text, parse_value(text, ".")), past.clock)
            past.good, past.trusted = self._rule.start_at(mark), True
            past.good.weight = WEEK

    def restore(self, past: Past, seconds: float, away: float) -> None:
        """Go on from a stored past, whose clock has stood still for `away` seconds."""
        self._use(past, past.clock + away - seconds)
        past.gap_at = past.clock
        self._check_format()

    def lengthen_gap(self, seconds: float) -> None:
        """Learn that the service was off for longer than it seemed, and judge again what has come since."""
        past = self.past
        if (gap_at := past.gap_at) is not None:
            self._epoch += seconds
            self._is_running = False
            past.rivals = [rival for rival in past.rivals if rival.course.marks[0].since <= gap_at]

    def take_over(self, old: History) -> None:
        self._use(copy.deepcopy(old.past), old._epoch)
        self._check_format()

    def _use(self, past: Past, epoch: float) -> None:
        self.past, self._epoch, self._is_running = past, epoch, False
        self._rule = (Counter if self.settings.only_increases else RateLimit)(self.settings, past)

    def _check_format(self) -> None:
        """Distrust a value that these settings would not have given, as after a change of `decimals`."""
        last, was_read = self.last_good, self.past.good and self.past.good.pictures
        if last and was_read and broken_rule(self.settings, as_reading(last.text, last.value)):
            self.forget()


def history_for(settings: FieldSettings) -> History | None:
    return History(settings) if needs_history(settings) else None


def as_reading(text: str, value: int | float | None) -> Reading:
    corner = (0.0, 0.0)
    return Reading(text, value, 1.0, 0.0, (corner, corner, corner, corner), ())


def heirs(old: Mapping[str, Display], new: Mapping[str, Display]) -> dict[str, tuple[str, bool]]:
    """Return for each new field the old one that it follows, and whether that had the same display."""
    pairs = [(name, before) for name in new for before in old]
    found: dict[str, tuple[str, bool]] = {}
    for name, before in sorted(pairs, key=lambda pair: pair[0] != pair[1]):
        if name not in found and (before, True) not in found.values() and new[name].is_same(old[before]):
            found[name] = before, True
    # One that was moved keeps its name in Home Assistant, so its total has to go on.
    return {name: (name, False) for name in new if name in old} | found


def inherit(old: Mapping[str, History | None], new: Mapping[str, History | None]) -> None:
    """Hand the pasts of the fields of old settings to those of new ones, each by its name."""
    givers, takers = ({name: one for name, one in side.items() if one} for side in (old, new))
    displays = ({name: one.display for name, one in side.items()} for side in (givers, takers))
    for name, (before, is_same) in heirs(*displays).items():
        takers[name].take_over(givers[before])
        if not is_same:
            takers[name].forget()
