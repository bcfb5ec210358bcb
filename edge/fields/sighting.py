"""What one frame shows of a field."""

from typing import NamedTuple

from edge.geometry import Box
from edge.results import Quad, Range, Reading, State

STILL_PERIOD = 0.9  # seconds


class Surroundings(NamedTuple):
    """The edges around a number that are not its own: a bezel, a wheel's window, or a hand."""

    box: Box  # of the number, with its display's height and tilt
    edges: bytes  # a grid of their strengths around that box
    cells: Range  # from where to where digits have stood, in heights from the box's centre
    most_digits: int


class Appearance(NamedTuple):
    """What the pixels of a reading say beyond its text."""

    text: str
    surroundings: Surroundings
    contrast: float  # of the faintest digit, in grey levels
    sharpness: tuple[float, float]  # along and across the line; 1 is a step from one sample to the next
    half_lit: float  # the strokes that are neither on nor off, as a share of one digit's
    glow: tuple[float, ...]  # each digit's brightness as a share of the brightest; empty for dark ink
    is_same_display: bool = False  # as the usual appearance that it was compared with, and if so:
    has_moved: bool = False  # it is on another line of the picture
    has_news: bool = False  # an edge has come or gone somewhere around it
    is_touched: bool = False  # a new one is on the number, or within a digit of it
    has_hidden_cell: bool = False  # one is where a digit has stood, and none stands now


class Sighting(NamedTuple):
    """A reading under the field's format, or else the `state` and `reason` for having none."""

    reading: Reading | None = None
    unit: str | None = None
    appearance: Appearance | None = None
    place: Quad | None = None  # the field's region in this frame
    crop: bytes | None = None  # a JPEG, when the camera keeps crops
    state: State = "unreadable"
    reason: str = "no number can be read"
    shown: str | None = None  # what stands in the number's place, such as "Err"


class Moment(NamedTuple):
    """A frame's place in time, and how new its sighting is."""

    seconds: float
    elapsed: float  # the time that it stands for
    period: float  # the usual time between frames
    captured_ns: int
    is_read: bool = True  # false: the sighting repeats an earlier one, as the picture was the same
    is_at_rest: bool = False  # the picture differs from the last one read by no more than noise
    is_combined: bool = False  # it is made of several frames of a display that flickers

    @property
    def is_still(self) -> bool:
        """Whether frames are so far apart that each has to speak for itself."""
        return self.period >= STILL_PERIOD


def showing(text: str, place: Quad | None = None) -> Sighting:
    return Sighting(place=place, reason=f"it shows {text}, which is no number", shown=text)
