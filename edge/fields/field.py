"""One field over time: sightings in, a value out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge.fields.prominent import Prominent
from edge.fields.rules import LastGood, broken_rule
from edge.fields.settling import Settler
from edge.fields.sighting import Box, Sighting
from edge.results import Quad, Reading, State, Value
from edge.settings import FieldSettings


@dataclass(frozen=True)
class FieldValue(Value):
    """A value with what Home Assistant needs to know of it, since a bridge sees no configuration."""

    device_class: str | None = None
    state_class: str | None = None


class Field:
    def __init__(self, settings: FieldSettings, change: int = 0) -> None:
        self.settings = settings
        self.last_good: LastGood | None = None
        self.shown: Sighting | None = None  # what is behind an `ok` or `rejected` value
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
        )
        self._announced: tuple[object, ...] = ()
        self._settler = Settler(settings)
        self._prominent = None if settings.region else Prominent()
        self._part: Box | None = None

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
        self._settler.see(sighting, elapsed, period, fresh)
        steady = self._settler.steady
        if steady is None or (steady.reading and not self._settler.agreed):
            return False
        self.shown = sighting if steady.reading else None
        if steady.reading is None:
            return self._publish(steady.state, captured_ns, steady.reason)
        if self._prominent:
            self._prominent.confirm()
        return self._judge(steady.reading, steady.unit or self.settings.unit, seconds, captured_ns)

    def lose(self, reason: str, captured_ns: int) -> bool:
        self._settler.interrupt()
        self.shown = None
        return self._publish("lost", captured_ns, reason)

    def reset(self) -> None:
        """Forget the past, so that the next steady reading is taken as it is."""
        self.last_good, self._settler = None, Settler(self.settings)
        self._prominent = self._prominent and Prominent()

    def _nearest(self, sightings: Sequence[Sighting]) -> Sighting:
        """Keep to one part, when the anchor is found on several."""
        boxes = [Box.of(sighting.place) for sighting in sightings if sighting.place]
        if not boxes:
            return sightings[0]
        self._part = min(boxes, key=self._part.distance) if self._part else boxes[0]
        return sightings[boxes.index(self._part)]

    def _judge(self, reading: Reading, unit: str | None, seconds: float, captured_ns: int) -> bool:
        last = self.last_good if self.last_good and self.last_good.unit == unit else None
        if broken := broken_rule(self.settings, reading, last, seconds):
            return self._publish("rejected", captured_ns, f"read {reading.text}, but {broken}", reading, unit)
        if (value := reading.value) is not None:
            if last and self.settings.only_increases and value < last.value:  # within `tolerance`
                value, reading = last.value, replace(reading, text=last.text, value=last.value)
            since = last.since if last and last.value == value else seconds
            self.last_good = LastGood(reading.text, value, unit, since, seconds)
        return self._publish("ok", captured_ns, None, reading, unit)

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
        )
        return changed
