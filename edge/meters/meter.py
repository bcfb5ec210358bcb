"""A field's number as a mechanical meter means it: the one total that fits its wheels and its dials."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from edge.fields.formats import with_decimals
from edge.fields.wheels import resolved
from edge.geometry import Box
from edge.meters.dials import Dials
from edge.meters.red_wheels import count_red_wheels
from edge.meters.wheels import WheelGauge, positions_from_scores
from edge.results import Digit, Quad, Reading
from edge.settings import CameraSettings, FieldSettings

Placement = Callable[[np.ndarray], np.ndarray]  # from points of the taught picture to the frame's


class MeterReader:
    """Any field may turn out to be a meter, so for one that is not this does next to nothing."""

    def __init__(self, field: FieldSettings, camera: CameraSettings) -> None:
        self._field, self._camera = field, camera
        self._dials = Dials(field.dial, camera.decimal_mark) if field.dial else None

    @cached_property
    def _gauge(self) -> WheelGauge:
        return WheelGauge()

    def warm_up(self) -> None:
        if self._field.wheels or self._dials:
            blank = Reading("0", 0, 1.0, 0.0, Box(8, 8, 8, 8).quad(), (Digit(0, 1.0, 8, 8),))
            self.total(np.zeros((16, 16, 3), np.uint8), blank, None)

    def places(self, placement: Placement | None) -> list[Quad]:
        """Return the dials' regions in the frame, coarsest first."""
        quads = []
        for x, y, width, height in (dial.region for dial in self._dials.settings) if self._dials else ():
            quad = Box(x + (width - 1) / 2, y + (height - 1) / 2, width, height).quad()
            a, b, c, d = map(tuple, placement(np.array(quad)).tolist()) if placement else quad
            quads.append((a, b, c, d))
        return quads

    def total(self, frame: np.ndarray, reading: Reading | None, placement: Placement | None) -> Reading | str:
        """Return the total, or why there is none. `reading` is the wheels', and None for dials alone."""
        field = self._field
        if self._dials:
            if reading and field.digits not in (None, len(reading.digits)):
                return f"read {len(reading.digits)} wheels, {reading.text}, and `digits` is {field.digits}"
            wheels = self._plain(self._measured(frame, reading)) if reading else None
            return self._dials.added_to(wheels, frame, self.places(placement))
        assert reading
        red = count_red_wheels(frame, reading) if field.wheels is not False else 0
        if sum(map(str.isdigit, reading.text)) == len(reading.digits) > 0:
            if field.wheels or (red and field.digits):
                reading = resolved(self._measured(frame, reading))
            elif field.wheels is None and field.digits and field.only_increases:
                reading = resolved(positions_from_scores(reading))
        decimals = (red or None) if field.decimals is None else field.decimals
        return with_decimals(self._plain(reading), decimals, self._camera.decimal_mark)

    def _measured(self, frame: np.ndarray, reading: Reading) -> Reading:
        wheels = self._gauge.measure(frame, reading)
        if self._field.digits is None:  # then only the line reader can tell whether a wheel is missing
            return replace(wheels, confidence=min(wheels.confidence, reading.confidence))
        return wheels

    def _plain(self, reading: Reading) -> Reading:
        """Drop the scores that were asked for only to resolve the wheels."""
        if self._camera.explain or not any(digit.scores for digit in reading.digits):
            return reading
        return replace(
            reading, digits=tuple(replace(one, scores=None, template=None) for one in reading.digits)
        )
