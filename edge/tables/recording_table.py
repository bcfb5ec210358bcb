"""A recording's frames as a table, with a row for each change or at a steady pace."""

import math
from collections.abc import Callable, Mapping, Sequence

from camera.frames import INSTANT
from edge.settings import CameraSettings
from edge.tables.csv_writer import value_cell, value_column
from edge.tables.span import Span
from edge.tables.timeline import Standing, Stay

RowTaker = Callable[[float, Mapping[str, str]], None]


class RecordingTable:
    """Gives each row to `takers`. A field on a passing part has a cell only in that part's row."""

    def __init__(self, camera: CameraSettings, span: Span, takers: Sequence[RowTaker]) -> None:
        self._span, self._takers = span, takers
        parts = [target.name for target in camera.target if target.events]
        followed = [
            field for field in camera.fields if field.anchor not in parts and (camera.field or not parts)
        ]
        self.value_columns = [
            value_column(field.name, unit)
            for field in followed
            for unit in ([field.unit] if field.unit or not field.units else field.units)
        ]
        self.columns = [*self.value_columns, *parts, *(f.name for f in camera.field if f.anchor in parts)]
        self._readable = dict.fromkeys((field.name for field in followed), 0.0)
        self._cells: dict[str, str] = {}
        self._tick, self.reached, self._covered = span.start, span.start, 0.0
        self._written = 0.0

    def add(self, stay: Stay) -> None:
        if stay.start > self.reached + INSTANT:
            self._bridge(stay.start)
        self._extend(stay.end, stay.standing)
        for event in stay.events:
            cells = {field: text or "" for field, text in event.values.items()}
            seconds = min(max(stay.start, self._span.start, self._written), self._span.end)
            self._write(seconds, self._cells | cells | {event.target: str(event.number)})

    def readable_shares(self) -> dict[str, float]:
        return {field: seconds / (self._covered or math.inf) for field, seconds in self._readable.items()}

    def _bridge(self, until: float) -> None:
        """Cross a time without frames. Unless it was skipped on purpose, nothing is known of it."""
        if self._span.every and self._tick >= until - INSTANT:
            self.reached = until
        else:
            self._extend(until, {})

    def _extend(self, until: float, standing: Mapping[str, Standing]) -> None:
        start, span = self.reached, self._span
        if until <= start + INSTANT or start > span.end + INSTANT:
            return
        self.reached = until
        shown = [one.value for field, one in standing.items() if field in self._readable]
        cells = {value_column(value.field, value.unit): value_cell(vars(value)) for value in shown}
        if not span.every and cells != self._cells:
            self._write(start, cells)
        self._cells = cells
        # With `every`, only the ticks are a fair sample.
        weight = 0.0 if span.every else max(min(until, span.end) - start, INSTANT)
        while span.every and self._tick < until - INSTANT:
            self._write(self._tick, cells)
            self._tick, weight = span.tick_after(self._tick), weight + 1
        self._covered += weight
        for value in shown:
            self._readable[value.field] += weight

    def _write(self, seconds: float, cells: Mapping[str, str]) -> None:
        self._written = seconds
        for take in self._takers:
            take(seconds, cells)
