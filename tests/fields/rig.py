"""Drives a camera's state with made-up readings, with no pictures."""

from edge.digits.text import parse_value
from edge.fields.sighting import Appearance, Sighting, Surroundings
from edge.geometry import Box
from edge.pipeline.camera_state import CameraState
from edge.pipeline.outcome import Look, Outcome
from edge.results import Digit, Reading
from edge.settings import CameraSettings, FieldSettings

REGION = (0, 0, 400, 200)


def reading(text, right=300, y=100, height=50, confidence=0.99):
    """A right-aligned number, as on a display. A space stands for a dark digit."""
    cells = [character for character in text if character not in ".,:"]
    pitch = 0.7 * height
    middles = [right - pitch * (len(cells) - place - 0.5) for place in range(len(cells))]
    lit = [(cell, x) for cell, x in zip(cells, middles, strict=True) if cell != " "]
    left, right = lit[0][1] - pitch / 2, lit[-1][1] + pitch / 2
    top, bottom = y - height / 2, y + height / 2
    digits = tuple(Digit(int(cell), confidence, x, y) for cell, x in lit if cell.isdigit())
    text = text.replace(" ", "")
    quad = (left, top), (right, top), (right, bottom), (left, bottom)
    return Reading(text, parse_value(text), confidence, 0.0, quad, digits)


def seen(text, unit=None, looks=(), **options):
    """A sighting on a known display that looks as usual, but for the `looks` that are given."""
    read = reading(text, **options)
    surroundings = Surroundings(Box.of(read.quad), b"", (0.0, 0.0), len(read.digits))
    usual = Appearance(read.text, surroundings, 100.0, (0.9, 0.9), 0.0, (), is_same_display=True)
    return Sighting(read, unit, usual._replace(**dict(looks)))


class Rig:
    def __init__(self, fps=30, region=REGION, **rules):
        self.state = CameraState(CameraSettings(field=(FieldSettings(region=region, **rules),)), 1 / fps)
        self.name = rules.get("name", "main")
        self.fps, self.seconds, self.changes = fps, 0.0, []

    def show(self, *things, frames=1, seconds=None, fresh=True, at_rest=False):
        """Show texts or sightings together. With none, the display is blank."""
        sightings = tuple(seen(thing) if isinstance(thing, str) else thing for thing in things)
        if not sightings and self.state.settings.field[0].region:
            sightings = (Sighting(),)
        looks = {self.name: Look((640, 480), ())} if fresh else {}
        for frame in range(round(seconds * self.fps) if seconds else frames):
            changes = {self.name: 0.0 if at_rest and frame else 1.0}
            outcome = Outcome((640, 480), 1.0, (), (), {self.name: sightings}, looks, changes=changes)
            self.changes += self.state.take(outcome, self.seconds, round(self.seconds * 1e9)).values
            self.seconds += 1 / self.fps
        return self

    @property
    def value(self):
        return self.state.values()[0]

    @property
    def story(self):
        """Each change, as its text or else its state."""
        return [value.text or value.state for value in self.changes]
