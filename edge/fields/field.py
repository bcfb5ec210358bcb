"""One field over time: sightings in, a value out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from edge.fields.formats import in_unit
from edge.fields.history import history_for
from edge.fields.prominent import Prominent
from edge.fields.rules import Verdict, broken_rule
from edge.fields.settling import Phase, Settler
from edge.fields.sighting import Moment, Sighting
from edge.geometry import Box
from edge.results import Quad, Reading, Value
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
        self.settler = Settler(settings)
        self.sighting: Sighting | None = None  # what is behind an `ok` or `rejected` value
        self.value = self._no_value = FieldValue(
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
        self._prominent = Prominent() if settings.roams else None
        self._part: Box | None = None

    @property
    def place(self) -> Quad | None:
        """Where a field without a region has its number."""
        return self._prominent.place if self._prominent else None

    def see(self, sightings: Sequence[Sighting], moment: Moment) -> bool:
        """Take a frame's sightings, and return whether the value changed."""
        if self._prominent:
            sighting = self._prominent.choose(sightings, moment.elapsed)
        else:
            sighting = self._nearest(sightings)
        self.settler.see(sighting, moment)
        standing = self.settler.standing
        if self.settler.phase is Phase.EMPTY:
            return self._withdraw(standing, moment.captured_ns)
        if self.settler.phase is not Phase.SHOWING:
            return False
        if self._prominent:
            self._prominent.confirm()
        assert standing.reading
        self.sighting, unit = sighting, self.settings.unit or standing.unit
        verdict = self._judge(standing.reading, standing.unit, moment.seconds)
        if verdict.state == "pending":
            return False
        news: dict[str, Any] = {"state": verdict.state, "reason": verdict.reason, "unit": unit}
        if verdict.state == "ok":
            good = verdict.reading
            # Adding 0 turns -0.0 into 0.0.
            value = None if good.value is None else good.value + 0
            news.update(text=good.text, value=value, confidence=good.confidence)
            news.update(total=verdict.total, rate=verdict.rate)
        return self._publish((verdict.state, verdict.reading.text, unit), moment.captured_ns, **news)

    def lose(self, reason: str, captured_ns: int) -> bool:
        self.settler.interrupt()
        return self._withdraw(Sighting(state="lost", reason=reason), captured_ns)

    def _nearest(self, sightings: Sequence[Sighting]) -> Sighting:
        """Keep to one part, when the anchor is found on several."""
        boxes = [Box.of(sighting.place) for sighting in sightings if sighting.place]
        if not boxes:
            return sightings[0]
        self._part = min(boxes, key=self._part.distance) if self._part else boxes[0]
        return sightings[boxes.index(self._part)]

    def _judge(self, shown: Reading, unit: str | None, seconds: float) -> Verdict:
        reading = in_unit(shown, unit, self.settings.unit)
        if broken := broken_rule(self.settings, replace(shown, value=reading.value) if unit else shown):
            return Verdict("rejected", reading, f"read {reading.text}, but {broken}")
        if self.history is None:
            return Verdict("ok", reading)
        return self.history.judge(reading, self.settings.unit or unit, seconds, self.settler.run.frames > 1)

    def _withdraw(self, why: Sighting, captured_ns: int) -> bool:
        self.sighting = None
        return self._publish(
            (why.state, why.shown), captured_ns, state=why.state, reason=why.reason, shown=why.shown
        )

    def _publish(self, gist: tuple[object, ...], captured_ns: int, **news: Any) -> bool:
        """Set the value. It has changed if its gist has: a reason or a confidence may differ each time."""
        changed, self._announced = gist != self._announced, gist
        self.value = replace(
            self._no_value, change=self.value.change + changed, captured_ns=captured_ns, **news
        )
        return changed
