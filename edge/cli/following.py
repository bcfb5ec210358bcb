"""Follows a recording as the service follows a camera, but reads only the frames that a span needs."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from camera.frames import INSTANT
from edge.cli.findings import Findings
from edge.cli.shots import Shot, Shots
from edge.fields.sighting import Sighting
from edge.pipeline.camera_state import CameraState, Update
from edge.pipeline.frame import Pipeline
from edge.pipeline.outcome import Outcome
from edge.results import Event, Region, Value
from edge.settings import CameraSettings
from edge.tables.span import Span
from edge.tables.timeline import HINDSIGHT_SECONDS, Sight, Standing, Stay, Timeline

RUN_UP = 0.2  # seconds before a wanted time, so that a value that ends just after it can still settle
LEAST_SKIP = 0.2  # seconds; a shorter skip saves less than settling afresh costs
AREA_MARGINS = 2.5, 0.6  # digit heights along and across a number, in which the pipeline looks for a hand


def watched_area(camera: CameraSettings) -> Region | None:
    """Return the part of a frame beyond which the pipeline does not look, if there is one."""
    if camera.target or not camera.field or any(field.roams for field in camera.field):
        return None
    regions = [region for field in camera.field for region in field.regions]
    corners = []
    for x, y, width, height in regions + [field.when.region for field in camera.field if field.when]:
        along, across = (math.ceil(share * min(width, height)) for share in AREA_MARGINS)
        # Unless a region is long, there is no telling which way its digits run.
        beside, above = across if height > 2 * width else along, across if width > 2 * height else along
        corners += [(x - beside, y - above), (x + width + beside, y + height + above)]
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def _sight(field: str, sighting: Sighting) -> Sight:
    text = sighting.reading.text if sighting.reading else ""
    return Sight(field, text.replace(":", ""), sighting.unit)  # a clock's colon may blink


class Follower:
    """Iterating gives the wanted frames. Each has the values and events that were decided around it.

    `on_stay` gets what was on show when. Without it and `gives_values`, single frames are enough.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        shots: Shots,
        span: Span,
        gives_values: bool,
        keeps_pictures: bool,
        on_stay: Callable[[Stay], None] | None = None,
    ) -> None:
        camera = pipeline.settings
        self._pipeline, self._shots, self._span = pipeline, shots, span
        self._gives_values, self._keeps_pictures, self._on_stay = gives_values, keeps_pictures, on_stay
        self._state, self._timeline = CameraState(camera), Timeline()
        self._must_settle = gives_values or on_stay is not None
        self._run_up = self._must_settle * (
            RUN_UP + max((one.settle or 0 for one in camera.fields), default=0)
        )
        # A part or a cycling display's turn may fall between any two ticks.
        self._may_skip = not any(one.events for one in camera.target) and not any(
            f.when for f in camera.field
        )
        self._last: Stay | None = None
        self._standing: dict[str, Standing] = {}
        self._values: list[Value] = []
        self._events: list[Event] = []

    def __iter__(self) -> Iterator[tuple[Shot, Findings]]:
        row: tuple[Shot, Findings] | None = None  # held back, as later frames may add to it
        span, due, asked = self._span, self._span.start, -math.inf
        has_skipped = False
        self._shots.skip_to(due - self._run_up)
        for shot in self._shots:
            is_past_end = shot.seconds > span.end + INSTANT
            if is_past_end and not (self._on_stay and self._is_undecided(shot.seconds - span.end)):
                break
            found = None
            with self._shots.excusing(shot):
                found = self._read(shot)
            if not self._keeps_pictures:
                shot.release()
            if found is None:
                continue
            if shot.seconds >= due - INSTANT and not is_past_end:
                if row:
                    yield row
                row, has_skipped = (shot, self._with_news(found)), False
                asked, due = shot.seconds, span.tick_after(shot.seconds)
            is_far = due - self._run_up - shot.seconds - shot.period > LEAST_SKIP * self._must_settle
            if span.every and self._may_skip and is_far and not self._is_undecided(shot.seconds - asked):
                if due == math.inf:
                    break
                self._shots.skip_to(due - self._run_up)
                row, has_skipped = row and (row[0], self._with_news(row[1])), True
        self._finish()
        if row:
            yield row if has_skipped else (row[0], self._with_news(row[1]))

    def _read(self, shot: Shot) -> Findings:
        state, start = self._state, time.perf_counter()
        if self._last and shot.seconds > self._last.end + INSTANT:  # no old value may cross a jump
            self._hand_on(self._timeline.flush())
            lost, self._standing = state.lose("frames are missing", time.time_ns()), {}
            self._values += [] if self._span.every else lost
        outcome = self._pipeline.process(shot.picture, state.carryover(shot.seconds))
        update = state.take(outcome, shot.seconds, time.time_ns(), shot.period)
        if self._shots.expected == 1 and not shot.in_video:
            # A counter waits for a second picture, and a lone one is all that there will be.
            again = state.take(outcome, shot.seconds + shot.period, time.time_ns(), shot.period)
            update.values.extend(value for value in again.values if state.fields[value.field].history)
        ms = (time.perf_counter() - start) * 1000
        self._note(shot, outcome, update)
        values = () if self._gives_values else None
        regions, outline = outcome.regions(), self._pipeline.outline
        return Findings(outcome.readings, update.matches, values, (), regions, outline, ms)

    def _note(self, shot: Shot, outcome: Outcome, update: Update) -> None:
        self._values += update.values
        self._events += update.events
        self._may_skip &= not any(exposure.flickers for exposure in outcome.exposures.values())
        for value in update.values:
            self._standing.pop(value.field, None)
            if value.state == "ok" and (sighting := self._state.fields[value.field].sighting):
                self._standing[value.field] = Standing(value, _sight(value.field, sighting))
        sights = [
            _sight(field, one) for field, seen in outcome.sightings.items() for one in seen if one.reading
        ]
        self._last = Stay(
            shot.seconds, shot.seconds + shot.period, sights, dict(self._standing), update.events
        )
        self._hand_on(self._timeline.add(self._last, (value.field for value in update.values)))

    def _is_undecided(self, waited: float) -> bool:
        """Say whether more frames could change what is known of the time that was asked for."""
        if not self._must_settle or self._last is None or self._state.settled:
            return False
        return waited <= max(HINDSIGHT_SECONDS, 1.5 * (self._last.end - self._last.start))

    def _with_news(self, found: Findings) -> Findings:
        values, events, self._values, self._events = self._values, self._events, [], []
        if found.values is None:
            return found
        return replace(found, values=[*found.values, *values], events=[*found.events, *events])

    def _finish(self) -> None:
        events = self._state.finish()
        self._events += events
        if self._last:
            self._last.events = [*self._last.events, *events]
        self._hand_on(self._timeline.flush())

    def _hand_on(self, stays: Iterator[Stay]) -> None:
        for stay in stays:
            if self._on_stay:
                self._on_stay(stay)
