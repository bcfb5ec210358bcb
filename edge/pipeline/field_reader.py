"""Reads one field in a frame, under its format."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.digits.reader import Reader
from edge.digits.text import NumberFormat
from edge.errors import InputError
from edge.fields.formats import with_decimals
from edge.fields.prominent import prominence
from edge.fields.sighting import Box, Sighting
from edge.fields.wheels import with_wheels_resolved
from edge.pipeline.appearance import Appearance
from edge.pipeline.cutout import Cutout, Placement, is_in_view, jpeg_around, quad_of
from edge.pixels import crop
from edge.results import Quad, Reading
from edge.settings import CameraSettings, FieldSettings


def needs_scores(field: FieldSettings) -> bool:
    """Say whether the field may turn out to be wheels, which are resolved from all ten scores."""
    return field.wheels if field.wheels is not None else bool(field.region and field.digits)


class FieldReader:
    def __init__(self, field: FieldSettings, camera: CameraSettings, reader: Reader) -> None:
        self.settings, self._camera, self.reader = field, camera, reader
        self.number_format = NumberFormat(field.digits, field.decimals, needs_scores(field))
        self.indicators = None
        if isinstance(field.units, dict):
            from edge.pipeline.indicators import Indicators

            self.indicators = Indicators(field)

    def in_region(
        self, frame: np.ndarray, placement: Placement | None = None, match: int | None = None
    ) -> tuple[Reading | None, Sighting]:
        """Read the field's region, where `placement` puts it if the field has an anchor."""
        assert self.settings.region
        place = quad_of(self.settings.region, placement)
        size = frame.shape[1], frame.shape[0]
        if placement:
            if not is_in_view(place, size):
                return None, Sighting(place=place, reason="its region is partly outside the picture")
            cutout = Cutout(frame, place)
            found = self.reader.read(cutout.picture, single=True, number_format=self.number_format)
            found = [cutout.in_frame(reading) for reading in found]
        else:
            try:
                crop(frame, self.settings.region)
            except InputError as error:
                return None, Sighting(place=place, state="lost", reason=str(error))
            region = self.settings.region
            found = self.reader.read(frame, region=region, single=True, number_format=self.number_format)
        if not found:
            return None, Sighting(place=place)
        sighting = self._sighting(frame, replace(found[0], field=self.settings.name, match=match), place)
        reading = sighting.reading
        if self.indicators:
            lit = self.indicators.lit(frame, placement, found[0])
            if len(lit) == 1:
                return reading, replace(sighting, unit=lit[0])
            reason = f"the indicators of {' and '.join(lit)} are lit" if lit else "no unit's indicator is lit"
            return reading, Sighting(place=place, reason=reason)
        return reading, sighting

    def among(
        self, frame: np.ndarray, readings: Sequence[Reading], place: Quad | None
    ) -> tuple[Sighting, ...]:
        """Offer all the frame's readings, and look closely at those that the field is likely to choose."""
        likely = sorted(readings, key=prominence)[-1:]
        if place and readings:
            held = Box.of(place)
            likely.append(min(readings, key=lambda reading: held.distance(Box.of(reading.quad))))
        decimals, mark = self.settings.decimals, self._camera.decimal_mark
        return tuple(
            self._sighting(frame, reading, None)
            if any(reading is one for one in likely)
            else Sighting(with_decimals(reading, decimals, mark))
            for reading in readings
        )

    def _sighting(self, frame: np.ndarray, reading: Reading, place: Quad | None) -> Sighting:
        field, mark = self.settings, self._camera.decimal_mark
        appearance = Appearance(frame, reading)
        red = appearance.red_wheels() if field.wheels is not False else 0
        if needs_scores(field):
            if field.wheels or red or field.only_increases:
                reading = with_wheels_resolved(reading, mark)
            if not self._camera.explain:
                plain = tuple(replace(digit, scores=None, template=None) for digit in reading.digits)
                reading = replace(reading, digits=plain)
        reading = with_decimals(reading, (red or None) if field.decimals is None else field.decimals, mark)
        jpeg = jpeg_around(frame, place or reading.quad) if self._camera.crops else None
        return Sighting(reading, surround=appearance.surround(), place=place, crop=jpeg)
