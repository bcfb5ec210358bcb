"""What travels between a camera's state and a worker, which keeps none. All of it is plain Python."""

from dataclasses import dataclass, field

from edge.fields.sighting import Sighting
from edge.results import Match, Quad, Reading, Region

TARGETS = "/targets"  # the matches' key among looks; no field's name has a slash


@dataclass(frozen=True)
class Patch:
    """A region of a frame, averaged over square cells."""

    region: Region
    cell: int
    fine: bool
    pixels: bytes


@dataclass(frozen=True)
class Look:
    """What was found for one field, or for the targets, and a fingerprint of the pixels behind it."""

    size: tuple[int, int]
    fingerprint: tuple[Patch, ...]
    readings: tuple[Reading, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    matches: tuple[Match, ...] = ()


@dataclass(frozen=True)
class Carryover:
    """Work that a worker may spare itself. The default is none."""

    looks: dict[str, Look] = field(default_factory=dict)  # to be repeated where nothing changed
    near: tuple[Match, ...] | None = None  # the last matches, for a search around them
    place: Quad | None = None  # of the field without a region


@dataclass(frozen=True)
class Outcome:
    size: tuple[int, int]  # width, height
    ms: float
    readings: tuple[Reading, ...]
    matches: tuple[Match, ...]
    sightings: dict[str, tuple[Sighting, ...]] = field(default_factory=dict)  # by field
    looks: dict[str, Look] = field(default_factory=dict)  # of all that was worked out anew
    searched_all: bool = True  # false when the matches come from a search near the last ones

    def regions(self) -> list[tuple[str, Quad]]:
        """Return each field's name with where it was looked for."""
        return [(name, one.place) for name, seen in self.sightings.items() for one in seen if one.place]
