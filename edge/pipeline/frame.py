"""One frame to its outcome. `read`, the workers and the console all run this."""

from __future__ import annotations

import time
from functools import cache, partial
from typing import TYPE_CHECKING

import cv2
import numpy as np

from edge.digits.reader import DEFAULT_ANGLES, Reader, in_reading_order
from edge.fields.sighting import Box, Sighting
from edge.pipeline.appearance import Appearance
from edge.pipeline.cutout import Placement, quad_of
from edge.pipeline.field_reader import FieldReader, needs_scores
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.outcome import TARGETS, Carryover, Look, Outcome
from edge.pixels import checked
from edge.results import Match, Quad, Reading, Region
from edge.settings import CameraSettings

if TYPE_CHECKING:
    from edge.pipeline.target_search import TargetSearch

NUMBER_MARGIN = 1.0  # digit heights around a number, where a sign or a further digit would appear
DIGIT_SHARE = 0.3  # of a region's height, taken for the digits' while none are read
SAME_PLACE = 0.25  # pixels; an anchor's pose jitters less than this in a still picture


class Pipeline:
    """Holds a camera's loaded models, and nothing of earlier frames: that comes in the carryover.

    `region` and `single` narrow the reading of the whole frame, as `read` does.
    """

    def __init__(
        self, settings: CameraSettings, *, region: Region | None = None, single: bool = False
    ) -> None:
        self.settings, self._region, self._single = settings, region, single
        shared_reader = cache(partial(Reader, decimal_mark=settings.decimal_mark))
        self._fields = [
            FieldReader(
                field,
                settings,
                shared_reader(
                    field.method or settings.method,
                    # An anchor has already put the number upright.
                    angles=field.angles or (DEFAULT_ANGLES if field.anchor else settings.angles),
                    digits=field.digits_model or settings.digits_model,
                    explain=settings.explain or needs_scores(field),
                ),
            )
            for field in settings.fields
        ]
        self._targets: TargetSearch | None = None
        if settings.target:
            from edge.pipeline import target_search

            self._targets = target_search.TargetSearch(settings.target)

    def warm_up(self) -> None:
        """Compile or load every kernel that frames will need, so that the first is as fast as the rest."""
        picture = np.full((240, 320, 3), 225, np.uint8)
        for text, place in (("-1230.5", (16, 78)), ("7", (240, 190))):  # a lone digit takes other kernels
            cv2.putText(picture, text, place, (30, 30, 30), cv2.FontFace("sans"), 48)
        for field in self._fields:
            single = self._single or field.settings.region is not None
            for sample in (picture, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)):
                field.reader.read(sample, single=single, number_format=field.number_format)
            if field.indicators:
                field.indicators.warm_up()
        Appearance(picture, Reading("0", 0, 1.0, 0.0, quad_of((16, 40, 30, 40)), ())).surround()
        if self._targets:
            self._targets.warm_up()

    def read(self, picture: np.ndarray) -> list[Reading]:
        """Return the numbers in a picture on its own, for a camera with no region among its fields."""
        return self._fields[0].reader.read(picture, region=self._region, single=self._single)

    def process(self, picture: np.ndarray, carryover: Carryover | None = None) -> Outcome:
        start = time.perf_counter()
        picture, carryover = checked(picture), carryover or Carryover()
        prints = Fingerprinter(picture)
        looks: dict[str, Look] = {}
        matches: tuple[Match, ...] = ()
        searched_all = True
        if self._targets:
            known = carryover.looks.get(TARGETS)
            if known and prints.is_unchanged(known):
                matches = known.matches
            else:
                matches = self._targets.find(picture, carryover.near)
                searched_all = carryover.near is None
                if searched_all:
                    looks[TARGETS] = Look(prints.size, (prints.whole(),), matches=matches)
        readings: list[Reading] = []
        sightings = {}
        for field in self._fields:
            name = field.settings.name
            placements = self._placements(field, matches)
            known = carryover.looks.get(name)
            if not (known and _is_in_place(field, placements, known) and prints.is_unchanged(known)):
                if field.settings.region:
                    known = looks[name] = self._read_regions(field, picture, placements, prints)
                else:
                    known = looks[name] = self._read_frame(field, picture, carryover.place, prints)
            readings += known.readings
            sightings[name] = known.sightings
        if any(field.settings.region for field in self._fields):
            readings = in_reading_order(_without_doubles(readings))
        ms = (time.perf_counter() - start) * 1000
        return Outcome(prints.size, ms, tuple(readings), matches, sightings, looks, searched_all)

    def outline(self, match: Match) -> np.ndarray:
        """Return a match's edge points in the frame, as (n, 2)."""
        assert self._targets
        return self._targets[match.name].outline(match)

    def _placements(
        self, field: FieldReader, matches: tuple[Match, ...]
    ) -> dict[int | None, Placement | None]:
        """Return how the field's region gets into the frame, for each match of its anchor."""
        anchor = field.settings.anchor
        if anchor is None or self._targets is None:
            return {None: None}
        to_frame = self._targets[anchor].to_frame
        return {
            place: partial(to_frame, match) for place, match in enumerate(matches) if match.name == anchor
        }

    def _read_frame(
        self, field: FieldReader, picture: np.ndarray, place: Quad | None, prints: Fingerprinter
    ) -> Look:
        readings = field.reader.read(picture, region=self._region, single=self._single)
        numbers = ((reading.quad, Box.of(reading.quad).height) for reading in readings)
        fingerprint = (prints.whole(), *prints.around(numbers, NUMBER_MARGIN))
        return Look(prints.size, fingerprint, tuple(readings), field.among(picture, readings, place))

    def _read_regions(
        self,
        field: FieldReader,
        picture: np.ndarray,
        placements: dict[int | None, Placement | None],
        prints: Fingerprinter,
    ) -> Look:
        readings, sightings, areas = [], [], []
        for match, placement in placements.items():
            reading, sighting = field.in_region(picture, placement, match)
            assert sighting.place
            readings += [reading] if reading else []
            sightings.append(sighting)
            height = Box.of(reading.quad).height if reading else DIGIT_SHARE * Box.of(sighting.place).height
            indicators = field.indicators.places(placement) if field.indicators else ()
            areas += [(quad, height) for quad in (sighting.place, *indicators)]
        lost = Sighting(state="lost", reason=f"its anchor, {field.settings.anchor}, is not in view")
        return Look(prints.size, prints.around(areas), tuple(readings), tuple(sightings) or (lost,))


def _is_in_place(field: FieldReader, placements: dict[int | None, Placement | None], known: Look) -> bool:
    """Say whether an anchored field's regions are where they were, and belong to the same matches."""
    region = field.settings.region
    if field.settings.anchor is None or region is None:
        return True
    before = [sighting.place for sighting in known.sightings if sighting.place]
    if len(before) != len(placements):
        return False
    places = list(placements)
    now = [quad_of(region, placement) for placement in placements.values()]
    linked = all(
        sighting.reading is None or sighting.reading.match == place
        for sighting, place in zip(known.sightings, places, strict=False)
    )
    return linked and np.allclose(now, before, rtol=0, atol=SAME_PLACE)


def _without_doubles(readings: list[Reading]) -> list[Reading]:
    """Drop what the whole frame gave of a number that a field has read too."""
    taken = [Box.of(reading.quad) for reading in readings if reading.field]
    return [
        reading
        for reading in readings
        if reading.field or not any(box.shares_a_line(Box.of(reading.quad)) for box in taken)
    ]
