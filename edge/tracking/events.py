"""One event for each part that passes a camera."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from edge.fields.rules import broken_rule
from edge.fields.sighting import Sighting
from edge.results import Event, Match
from edge.settings import CameraSettings, FieldSettings
from edge.tracking.ballot import Ballot, is_within
from edge.tracking.tracks import Size, Track, Tracker, with_numbers

NEW_VIEW = 2.0  # pixels that a part must move for its field to be sampled afresh
FRAMES_TO_TELL = 5  # that must be read, to tell that a part was swapped for another while out of sight

Ballots = defaultdict[str, Ballot]  # by field


@dataclass
class _Votes:
    """What was read on a track. Votes since a doubtful return stay apart until it is known whose they are."""

    viewed_at: complex
    captured_ns: int
    ballots: Ballots = field(default_factory=lambda: defaultdict(Ballot))
    earlier: _Votes | None = None
    frames_read: int = 0

    def merge(self) -> None:
        if self.earlier:
            for name, ballot in self.earlier.ballots.items():
                self.ballots[name].absorb(ballot)
            self.earlier = None

    def is_another_part(self) -> bool:
        before = self.earlier.ballots if self.earlier else {}
        pairs = ((ballot.winner(), self.ballots[name].winner()) for name, ballot in before.items())
        return any(old and new and not (is_within(old, new) or is_within(new, old)) for old, new in pairs)


class Parts:
    """The parts before one camera. `counts` is how many events each target has given."""

    def __init__(self, settings: CameraSettings) -> None:
        self.counts: Counter[str] = Counter()
        self._tracker = Tracker()
        self._cut_short: list[Event] = []
        self._votes: dict[Track, _Votes] = {}
        self._settings, self._fields = settings, _anchored_fields(settings)

    @property
    def has_events(self) -> bool:
        """Whether every frame needs a full search: one near the last matches would miss a fast part."""
        return bool(self._fields)

    def see(
        self,
        matches: Sequence[Match],
        sightings: Mapping[str, Sequence[Sighting]],
        size: Size,
        seconds: float,
        captured_ns: int,
    ) -> tuple[tuple[Match, ...], list[Event]]:
        """Take a frame. Return its matches with their `track`, and the events of the parts that have left.

        An anchored field has one sighting for each match of its anchor, in their order.
        """
        if not (self._settings.target or self._cut_short):
            return (), []
        tracks, ended = self._tracker.follow(matches, size, seconds)
        events, self._cut_short = self._cut_short + self._conclude(ended), []
        for target, fields in self._fields.items():
            for place, track in enumerate(track for track in tracks if track.match.name == target):
                seen = [(one, sightings[one.name][place]) for one in fields if one.name in sightings]
                events += self._vote(track, seen, size, captured_ns)
        return with_numbers(tracks), events

    def finish(self) -> list[Event]:
        """Return the events of the parts that are still in view, when no more frames will come."""
        events, self._cut_short = self._cut_short + self._conclude(self._tracker.end()), []
        return events

    def reconfigure(self, settings: CameraSettings) -> None:
        """Take new settings. The parts of a target that has changed give their events with the next frame."""
        self._cut_short += self._conclude(
            self._tracker.end([old.name for old in self._settings.target if old not in settings.target])
        )
        changed = {one.name for one in self._settings.fields if one not in settings.fields}
        for votes in self._votes.values():
            votes.merge()
            for name in changed:
                votes.ballots.pop(name, None)
        self._settings, self._fields = settings, _anchored_fields(settings)

    def _vote(
        self, track: Track, seen: Sequence[tuple[FieldSettings, Sighting]], size: Size, captured_ns: int
    ) -> list[Event]:
        votes = self._votes.get(track)
        events = self._settle_doubt(track, votes) if votes and track.is_in_doubt else []
        if votes is None or track.is_in_doubt:
            votes = self._votes[track] = _Votes(track.place, captured_ns, earlier=votes)
        has_moved = abs(track.place - votes.viewed_at) >= NEW_VIEW
        votes.viewed_at, votes.captured_ns = track.place if has_moved else votes.viewed_at, captured_ns
        for settings, sighting in seen:
            reading = sighting.reading
            if reading and not broken_rule(settings, reading):
                votes.ballots[settings.name].add(reading.text, reading.confidence, has_moved)
            elif sighting.place and all(0 <= x < size[0] and 0 <= y < size[1] for x, y in sighting.place):
                votes.ballots[settings.name].add(None, 0.0, has_moved)
        votes.frames_read += any(sighting.reading for _, sighting in seen)
        return events + (self._settle_doubt(track, votes) if votes.frames_read >= FRAMES_TO_TELL else [])

    def _settle_doubt(self, track: Track, votes: _Votes) -> list[Event]:
        if votes.earlier and votes.is_another_part():
            event, votes.earlier = self._event(track, votes.earlier), None
            self._tracker.restart(track)
            return [event]
        votes.merge()
        return []

    def _conclude(self, ended: Iterable[Track]) -> list[Event]:
        events = []
        for track in ended:
            if (votes := self._votes.pop(track, None)) and track.is_a_part:
                events += self._settle_doubt(track, votes)
                events.append(self._event(track, votes))
        return events

    def _event(self, track: Track, votes: _Votes) -> Event:
        target = track.match.name
        self.counts[target] += 1
        values = {one.name: votes.ballots[one.name].winner() for one in self._fields[target]}
        return Event(target, self.counts[target], track.number, votes.captured_ns, values)


def _anchored_fields(settings: CameraSettings) -> dict[str, list[FieldSettings]]:
    """Return the fields of each target that gives events."""
    return {
        target.name: [one for one in settings.fields if one.anchor == target.name]
        for target in settings.target
        if target.events
    }
