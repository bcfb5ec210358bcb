"""Reads one field in a frame, under its format."""

import re
from dataclasses import replace

import numpy as np

from edge.digits.reader import Reader
from edge.digits.text import NumberFormat
from edge.digits.view import Line, View
from edge.errors import InputError
from edge.fields.formats import with_colons, with_decimals
from edge.fields.legends import shows_code, unit_beside
from edge.fields.patterns import fitting
from edge.fields.prominent import prominence
from edge.fields.sighting import Appearance, Sighting, showing
from edge.geometry import Box
from edge.meters.meter import MeterReader
from edge.pipeline.appearance import Ink
from edge.pipeline.cutout import Cutout, Placement, carried, is_in_view, jpeg_around, quad_of
from edge.pipeline.outcome import Earlier
from edge.results import Quad, Reading, Region
from edge.settings import CameraSettings, FieldSettings

# In digit heights: how much further a region is read where it cuts through strokes, and how far outside it
# the middle of a digit can be that is partly inside.
FURTHER = 2.0, 0.6  # beside, and above and below
HALF_A_DIGIT = 0.25
CUT = "its region cuts through a digit; make the region larger"


def needs_scores(field: FieldSettings) -> bool:
    """Say whether the field may turn out to be wheels, which are resolved from all ten scores."""
    return field.wheels if field.wheels is not None else bool(field.region and field.digits)


class FieldReader:
    def __init__(self, field: FieldSettings, camera: CameraSettings, reader: Reader) -> None:
        self.settings, self._camera, self.reader = field, camera, reader
        self.number_format = NumberFormat(field.digits, field.decimals, needs_scores(field))
        self.meter = MeterReader(field, camera)
        self.indicators = None
        if isinstance(field.units, dict):
            from edge.pipeline.indicators import Indicators

            self.indicators = Indicators(field)

    def place(self, placement: Placement | None) -> Quad:
        return quad_of(self.settings.regions[0], placement)

    def other_places(self, placement: Placement | None) -> list[Quad]:
        """Return where the field looks besides its region."""
        code = [quad_of(self.settings.when.region, placement)] if self.settings.when else []
        return (
            code
            + self.meter.places(placement)
            + (self.indicators.places(placement) if self.indicators else [])
        )

    def in_region(self, frame: np.ndarray, placement: Placement | None, usual: Appearance | None) -> Sighting:
        """Read the field's region, where `placement` puts it if the field has an anchor."""
        place = self.place(placement)
        if placement and not is_in_view(place, (frame.shape[1], frame.shape[0])):
            return Sighting(place=place, reason="its region is partly outside the picture")
        try:
            return self._in_region(frame, placement, usual, place)._replace(place=place)
        except InputError as error:  # a region is outside the frame
            return Sighting(place=place, state="lost", reason=str(error))

    def among(self, frame: np.ndarray, view: View, earlier: Earlier) -> tuple[Sighting, ...]:
        """Offer all the frame's readings, and look closely at those that the field is likely to choose."""
        field, mark, readings = self.settings, self._camera.decimal_mark, view.readings
        if field.pattern:
            readings = [fit for line in view.lines if (fit := fitting(field.pattern, [line], mark))]
        likely, others = sorted(readings, key=prominence)[-1:], []
        if earlier.place:
            held = Box.of(earlier.place)
            likely += sorted(readings, key=lambda reading: held.distance(Box.of(reading.quad)))[:1]
            others = [showing(line.text) for line in view.lines if held.shares_a_line(Box.of(line.quad))]
        sightings = (
            self._sighting(frame, one, Ink(frame, one, earlier.usual), None, one.quad)
            if any(one is other for other in likely)
            else Sighting(with_decimals(one, field.decimals, mark))
            for one in readings
        )
        return (*sightings, *(one for one in others if not re.fullmatch(r"[\d\s.,:-]*\d.*", one.shown or "")))

    def _in_region(
        self, frame: np.ndarray, placement: Placement | None, usual: Appearance | None, place: Quad
    ) -> Sighting:
        field, when = self.settings, self.settings.when
        if field.region is None:
            return self._sighting(frame, None, None, placement, place)
        if when and not shows_code(
            self._look(frame, when.region, placement, NumberFormat())[0].lines, when.text
        ):
            return Sighting(reason=f"the display does not show {when.text}")
        seen, writing = self._read(frame, field.region, placement)
        ink = Ink(frame, writing, usual) if writing else None
        cuts = ink.is_cut_by(place) if ink and not (field.wheels or field.dial) else ()
        if writing and any(cuts) and (whole := self._read_further(frame, placement, writing, place, *cuts)):
            seen, ink = whole, Ink(frame, whole.reading, usual) if whole.reading else None
        if seen.reading is None:
            return seen
        if self.indicators:
            lit = self.indicators.lit(frame, placement, seen.reading)
            if len(lit) != 1:
                both = f"the indicators of {' and '.join(lit)} are lit"
                return Sighting(reason=both if lit else "no unit's indicator is lit")
            seen = seen._replace(unit=lit[0])
        return self._sighting(frame, seen.reading, ink, placement, place)._replace(unit=seen.unit)

    def _look(
        self, frame: np.ndarray, region: Region, placement: Placement | None, number_format: NumberFormat
    ) -> tuple[View, Placement | None]:
        """Return what a region shows, and how that gets into the frame unless it is there."""
        if placement is None:
            return self.reader.look(frame, region=region, single=True, number_format=number_format), None
        cutout = Cutout(frame, quad_of(region, placement))
        return self.reader.look(cutout.picture, single=True, number_format=number_format), cutout.to_frame

    def _read(
        self, frame: np.ndarray, region: Region, placement: Placement | None
    ) -> tuple[Sighting, Reading | None]:
        """Return what a region gives, and where its digits are even if they make no value."""
        view, to_frame = self._look(frame, region, placement, self.number_format)
        seen = self._understood(view)
        writing = seen.reading or fitting(r".*\d.*", view.lines, None)
        writing = carried(writing, to_frame) if writing and to_frame else writing
        return seen._replace(reading=seen.reading and writing), writing

    def _understood(self, view: View) -> Sighting:
        """Return the number or code in a view, with its unit."""
        field, reading = self.settings, view.readings[0] if view.readings else None
        if field.pattern:
            number, reading = reading, self._fitting(field.pattern, view.lines, reading)
            if number and not reading:
                text = max((line.text for line in view.lines), key=len, default=number.text)
                return Sighting(state="rejected", reason=f"read {text}, but it does not fit `pattern`")
        if reading is None:
            return showing(view.shown) if view.shown else Sighting()
        if not (isinstance(field.units, tuple) and field.units):
            return Sighting(reading)
        if unit := unit_beside(reading, view.lines, field.units):
            return Sighting(reading, unit)
        return Sighting(reason=f"read {reading.text}, but not {' or '.join(field.units)} beside it")

    def _fitting(self, pattern: str, lines: list[Line], number: Reading | None) -> Reading | None:
        """Return the text that fits, or else the number with the point or colon that was not seen."""
        mark = self._camera.decimal_mark
        if (fit := fitting(pattern, lines, mark)) or number is None:
            return fit
        clock = replace(number, text=with_colons(number.text), value=None)
        completed = with_decimals(number, self.settings.decimals, mark), clock
        return next((one for one in completed if re.fullmatch(pattern, one.text)), None)

    def _read_further(
        self, frame: np.ndarray, placement: Placement | None, part: Reading, place: Quad, *cuts: bool
    ) -> Sighting | None:
        """Read beyond a region that cuts through strokes. Return None if it held its own digits whole."""
        assert self.settings.region
        (x, y, width, height), box, number = self.settings.region, Box.of(place), Box.of(part.quad)
        digit = number.height * height / box.height
        wider, taller = (round(is_cut * reach * digit) for is_cut, reach in zip(cuts, FURTHER, strict=True))
        region = x - wider, y - taller, width + 2 * wider, height + 2 * taller
        seen, whole = self._read(frame, region, placement)
        if whole is None or not number.shares_a_line(Box.of(whole.quad)):
            return Sighting(reason=CUT)
        reach = box.length / 2 + HALF_A_DIGIT * number.height
        inside = [one.digit for one in whole.digits if abs(box.offset(one.x, one.y)[0]) < reach]
        if seen.reading and len(inside) == len(whole.digits):
            return seen
        # Digits that are wholly outside have been left out on purpose.
        is_same = inside == [one.digit for one in part.digits] and (seen.reading or part.text in whole.text)
        return None if is_same else Sighting(reason=CUT)

    def _sighting(
        self,
        frame: np.ndarray,
        reading: Reading | None,
        ink: Ink | None,
        placement: Placement | None,
        place: Quad,
    ) -> Sighting:
        total = self.meter.total(frame, reading, placement)
        if isinstance(total, str):
            return Sighting(reason=total)
        jpeg = jpeg_around(frame, place) if self._camera.crops else None
        return Sighting(total, appearance=ink.appearance(self.settings.wheels) if ink else None, crop=jpeg)
