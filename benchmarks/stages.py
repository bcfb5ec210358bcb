"""Stand-ins for the pipeline, to measure and to test the service by itself."""

import os
import time

import numpy as np

from edge.fields.sighting import Sighting
from edge.pipeline.outcome import Carryover, Look, Outcome
from edge.results import Reading
from edge.settings import CameraSettings

QUAD = ((0.0, 0.0), (40.0, 0.0), (40.0, 20.0), (0.0, 20.0))


class FixedDelay:
    """Takes STAGE_MS milliseconds without using the CPU, and reads a frame as its first pixel's level."""

    def __init__(self, settings: CameraSettings) -> None:
        self._fields = [field.name for field in settings.fields]
        self._seconds = float(os.environ.get("STAGE_MS", 0)) / 1000

    def warm_up(self) -> None:
        pass

    def level(self, picture: np.ndarray) -> int:
        if self._seconds:
            time.sleep(self._seconds)
        return int(picture.flat[0])

    def process(self, picture: np.ndarray, hints: Carryover) -> Outcome:
        start = time.perf_counter()
        level = self.level(picture)
        reading = Reading(str(level), level, 1.0, 0.0, QUAD, ())
        sightings = dict.fromkeys(self._fields, (Sighting(reading),))
        size = picture.shape[1], picture.shape[0]
        read_anew = dict.fromkeys(self._fields, Look(size, ()))
        ms = (time.perf_counter() - start) * 1000
        return Outcome(size, ms, (reading,), (), sightings, read_anew)
