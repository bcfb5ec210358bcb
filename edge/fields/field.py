"""One field over time: sightings in, a value out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from edge.fields.history import history_for
from edge.fields.prominent import Prominent
from edge.fields.rules import broken_rule
from edge.fields.settling import Settler
from edge.fields.sighting import Box, Sighting
from edge.results import Quad, Reading, State, Value
from edge.settings import FieldSettings


@dataclass(frozen=True)
class FieldValue(Value):
    """A value with what Home Assistant needs to know of it, since a bridge sees no configuration."""

    device_class: str | None = None
    state_class: str | None = None
    total: int | float | None = None  # these three are a counter's alone
    rate: float | None = None
    rate_unit: str | None = None

    def as_dict(self) -> dict[str, Any]:
        absent = () if self.rate_unit else ("total", "rate", "rate_unit")
        return {key: item for key, item in vars(self).items() if key not in absent}


class Field:
    def __init__(self, settings: FieldSettings, change: int = 0) -> None:
        self.settings = settings
        self.history = history_for(settings)
        self.sighting: Sighting | None = None  # what is behind an `ok` or `rejected` value
        self.value = FieldValue(
            field=settings.name,
            change=change,
            state="unreadable",
            text=None,
            value=None,
            unit=settings.unit,
            confidence=0.0,
            captured_ns=0,
            reason="nothing is read yet",
            device_class=settings.device_class,
            state_class=settings.state_class or ("total_increasing" if settings.only_increases else None),
            rate_unit=self.history.rate_unit if self.history else None,
        )
        self._announced: tuple[object, ...] = ()
        self._settler = Settler(settings)
        self._prominent = None if settings.region else Prominent()
        self._part: Box | None = None
        self._text: str | None = None
        self._pictures = 0  # in a row that have shown that text

    @property
    def settled(self) -> bool:
        return self._settler.settled

    @property
    def place(self) -> Quad | None:
        """Where a field without a region has its number."""
        return self._prominent.place if self._prominent else None

    def see(
        self,
        sightings: Sequence[Sighting],
        seconds: float,
        elapsed: float,
        period: float,
        captured_ns: int,
        fresh: bool = True,
    ) -> bool:
        """Take a frame's sightings, and return whether the value changed."""
        sighting = self._prominent.choose(sightings, elapsed) if self._prominent else self._nearest(sightings)
        text = sighting.reading.text if sighting.reading else None
        self._text, self._pictures = text, self._pictures + 1 if text == self._text else 1
        self._settler.see(sighting, elapsed, period, fresh)
        steady = self._settler.steady
        if steady is None or (steady.reading and not self._settler.agreed):
            return False
        self.sighting = sighting if steady.reading else None
        if steady.reading is None:
            return self._publish(steady.state, captured_ns, steady.reason)
        if self._prominent:
            self._prominent.confirm()
        return self._judge(steady.reading, steady.unit or self.settings.unit, seconds, captured_ns)

    def lose(self, reason: str, captured_ns: int) -> bool:
        self._settler.interrupt()
        self.sighting = None
        return self._publish("lost", captured_ns, reason)

    def _nearest(self, sightings: Sequence[Sighting]) -> Sighting:
        """Keep to one part, when the anchor is found on several."""
        boxes = [Box.of(sighting.place) for sighting in sightings if sighting.place]
        if not boxes:
            return sightings[0]
        self._part = min(boxes, key=self._part.distance) if self._part else boxes[0]
        return sightings[boxes.index(self._part)]

    def _judge(self, reading: Reading, unit: str | None, seconds: float, captured_ns: int) -> bool:
        if broken := broken_rule(self.settings, reading):
            return self._publish("rejected", captured_ns, f"read {reading.text}, but {broken}", reading, unit)
        if self.history is None:
            return self._publish("ok", captured_ns, None, reading, unit)
        verdict = self.history.judge(reading, unit, seconds, self._pictures > 1)
        if verdict.state == "pending":
            return False
        changed = self._publish(verdict.state, captured_ns, verdict.reason, verdict.reading, unit)
        self.value = replace(self.value, total=verdict.total, rate=verdict.rate)
        return changed

    def _publish(
        self,
        state: State,
        captured_ns: int,
        reason: str | None,
        reading: Reading | None = None,
        unit: str | None = None,
    ) -> bool:
        news = (state, reading and reading.text, unit)
        changed, self._announced = news != self._announced, news
        shown = reading if state == "ok" else None
        self.value = replace(
            self.value,
            change=self.value.change + changed,
            state=state,
            text=shown.text if shown else None,
            value=shown.value if shown else None,
            unit=unit or self.settings.unit,
            confidence=shown.confidence if shown else 0.0,
            captured_ns=captured_ns,
            reason=reason,
            total=None,
            rate=None,
        )
        return changed
