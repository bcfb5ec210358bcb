"""Follows a recording as the service follows a camera, but reads only the frames that a span needs."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from camera.frames import INSTANT
from edge.cli.findings import Findings
from edge.cli.shots import Shot, Shots
from edge.pipeline.camera_state import CameraState
from edge.pipeline.frame import Pipeline
from edge.results import Event, Region, Value
from edge.settings import CameraSettings
from edge.tables.span import Span
from edge.tables.timeline import HINDSIGHT_SECONDS, Moment, Timeline

RUN_UP = 0.2  # seconds before a wanted time, so that a value that ends just after it can still settle
LEAST_SKIP = 0.2  # seconds; a shorter skip saves less than settling afresh costs
AREA_MARGIN = 1.0  # of a region's height: the pipeline looks at what is beside the digits too


def watched_area(camera: CameraSettings) -> Region | None:
    """Return the part of a frame beyond which the pipeline does not look, if there is one."""
    if camera.target or not camera.field or any(field.roams for field in camera.field):
        return None
    owners = [one for field in camera.field for one in (field, field.when, *field.dial) if one]
    regions = [owner.region for owner in owners if owner.region]
    margin = round(AREA_MARGIN * max(min(region[2:]) for region in regions))
    left, top = (min(region[axis] for region in regions) - margin for axis in (0, 1))
    right, bottom = (max(region[axis] + region[axis + 2] for region in regions) + margin for axis in (0, 1))
    return left, top, right - left, bottom - top


class Follower:
    """Iterating gives the wanted frames. Each has the values and events that were decided around it.

    `on_moment` gets what was on show when. Without it and `gives_values`, single frames are enough.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        shots: Shots,
        span: Span,
        gives_values: bool,
        keeps_pictures: bool,
        on_moment: Callable[[Moment], None] | None = None,
    ) -> None:
        camera = pipeline.settings
        self._pipeline, self._shots, self._span = pipeline, shots, span
        self._gives_values, self._keeps_pictures, self._on_moment = gives_values, keeps_pictures, on_moment
        self._state, self._timeline = CameraState(camera), Timeline()
        self._must_settle = gives_values or on_moment is not None
        self._run_up = self._must_settle * (
            RUN_UP + max((one.settle or 0 for one in camera.fields), default=0)
        )
        # A part or a cycling display's turn may fall between any two ticks.
        self._may_skip = not any(one.events for one in camera.target) and not any(
            f.when for f in camera.field
        )
        self._last: Moment | None = None
        self._values: list[Value] = []
        self._events: list[Event] = []

    def __iter__(self) -> Iterator[tuple[Shot, Findings]]:
        row: tuple[Shot, Findings] | None = None  # held back, as later frames may add to it
        span, due, asked = self._span, self._span.start, -math.inf
        has_skipped = False
        self._shots.skip_to(due - self._run_up)
        for shot in self._shots:
            is_past_end = shot.seconds > span.end + INSTANT
            if is_past_end and not (self._on_moment and self._is_undecided(shot.seconds - span.end)):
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
        state, start, now = self._state, time.perf_counter(), time.time_ns()
        outcome = self._pipeline.process(shot.picture, state.carryover(shot.seconds))
        seen = {
            field: [sighting.reading.text for sighting in sightings if sighting.reading]
            for field, sightings in outcome.sightings.items()
        }
        moment = Moment(shot.seconds, shot.seconds + shot.period, seen, {})
        if self._last and shot.seconds > self._last.end + INSTANT:
            self._hand_on(self._timeline.flush())
            if not all(map(moment.shows, self._last.values.values())):  # no old value may cross the jump
                lost = state.lose("frames are missing", now)
                self._values += [] if self._span.every else lost
        update = state.take(outcome, shot.seconds, now, shot.period)
        ms = (time.perf_counter() - start) * 1000
        self._values += update.values
        self._events += update.events
        moment.values = {value.field: value for value in state.values() if value.state == "ok"}
        moment.events, self._last = update.events, moment
        self._hand_on(self._timeline.add(moment, update.values))
        values = () if self._gives_values else None
        return Findings(
            outcome.readings, update.matches, values, (), outcome.regions(), self._pipeline.outline, ms
        )

    def _is_undecided(self, waited: float) -> bool:
        """Say whether more frames could change what is known of the time that was asked for."""
        if not self._must_settle or self._last is None or self._state.settled:
            return False
        if waited > max(HINDSIGHT_SECONDS, 1.5 * (self._last.end - self._last.start)):
            return False
        values = self._last.values.values()
        return len(values) < len(self._state.fields) or not all(map(self._last.shows, values))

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

    def _hand_on(self, moments: Iterator[Moment]) -> None:
        for moment in moments:
            if self._on_moment:
                self._on_moment(moment)
