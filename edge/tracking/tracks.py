"""Tells which match of a frame is which part of the frames before."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from edge.results import Match, wrap_angle

HIDDEN_SECONDS = 2.0  # a part that is out of sight for longer has left
LEAVING_SECONDS = 0.3  # and so has one that was crossing the picture's border, after only this
SWAP_SECONDS = 0.25  # no part is exchanged for another in less
# Distances are in widths of the template, as two parts side by side are about one width apart.
ON_COURSE = 0.5
STANDSTILL = 0.25  # widths a second
COURSE_ERROR = 0.2  # of the way that a part was expected to go
SAME_TURN = 20.0  # degrees; a part that is not where it should be is known by its angle
FIRST_LEAP = 0.5  # of the picture: how far a part may go between its first two frames
STEADYING = 0.5  # the weight of the newest step in a velocity, against uneven time stamps
PACES = (1.0, 0.0, 0.5, 0.25, 0.75)  # shares of its way that a hidden belt may have gone, likeliest first
COST_OF_A_WIDTH = 0.1  # by which a part misses its expected place, against a part that is not explained
WHOLE_SCORE = 0.8  # a match that scores less may be a flicker, or a part that is hardly in the picture
FEWEST_FRAMES = 3  # of a part that never looks whole

Size = tuple[int, int]
type Offer = tuple[float, int, Track]  # a cost, and the place of the match that a track could be


@dataclass(eq=False)
class Track:
    """One part. Places and velocities are complex numbers, x + yj, in pixels and seconds."""

    number: int
    match: Match
    seen_at: float
    velocity: complex  # until it has been seen twice, that of the parts before it
    start: complex
    frames: int = 1
    best_score: float = 0.0
    has_entered: bool = False  # it has been wholly in the picture, or has travelled along its border
    has_left: bool = False  # it only waits for its turn, and no match can be it any more
    is_in_doubt: bool = False  # it has just turned up again, where another could have taken its place

    @property
    def place(self) -> complex:
        return complex(self.match.x, self.match.y)

    @property
    def width(self) -> float:
        a, b, c, _ = self.match.quad
        return max(min(math.dist(a, b), math.dist(b, c)), 1.0)

    @property
    def is_a_part(self) -> bool:
        """False for a flicker, and for a sliver at the border that comes and goes while the belt stands."""
        return self.best_score >= WHOLE_SCORE or (self.has_entered and self.frames >= FEWEST_FRAMES)


class Tracker:
    """Follows the matches of all of a camera's targets. Track numbers count from 1 and are never reused."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._numbers = count(1)
        self._flow: dict[str, complex] = {}  # the velocity of each target's latest part
        self._last_frame = -math.inf

    def follow(self, matches: Sequence[Match], size: Size, seconds: float) -> tuple[list[Track], list[Track]]:
        """Return each match's track, and the tracks that have ended, in the order in which they left."""
        paired = self._pair(matches, size, seconds)
        tracks = []
        for place, match in enumerate(matches):
            if track := paired.get(place):
                self._advance(track, match, seconds)
            else:
                at = complex(match.x, match.y)
                track = Track(next(self._numbers), match, seconds, self._flow.get(match.name, 0j), at)
                self._tracks.append(track)
            track.best_score = max(track.best_score, match.score)
            track.has_entered = (
                track.has_entered or not _is_cut(match, size) or abs(track.place - track.start) > track.width
            )
            tracks.append(track)
        self._last_frame = seconds
        return tracks, self._take_ended(size, seconds)

    def numbered(self, matches: Sequence[Match], size: Size, seconds: float) -> tuple[Match, ...]:
        """Follow the matches, and return them with their `track`."""
        return with_numbers(self.follow(matches, size, seconds)[0])

    def restart(self, track: Track) -> None:
        """Give a track a new number, as it has turned out to hold another part."""
        track.number = next(self._numbers)

    def end(self, names: Sequence[str] | None = None) -> list[Track]:
        """End the tracks of these targets, or of all."""
        ended = [track for track in self._tracks if names is None or track.match.name in names]
        self._tracks = [track for track in self._tracks if not (names is None or track.match.name in names)]
        return sorted(ended, key=_leaving_order)

    def _pair(self, matches: Sequence[Match], size: Size, seconds: float) -> dict[int, Track]:
        """Return the track of each match that has one, by the match's place.

        While like parts were out of sight, their belt may have stopped, and each would seem to have moved
        on to its neighbour's place. So the pace is taken that explains the most parts.
        """
        by_x = sorted((match.x, place) for place, match in enumerate(matches))
        best: tuple[float, dict[int, Track]] = -math.inf, {}
        for pace in PACES:
            offers: list[Offer] = []
            gone_out = set()
            for track in (track for track in self._tracks if not track.has_left):
                way = track.velocity * (seconds - track.seen_at)
                handicap = 0.0
                if self._was_unseen(track, seconds):
                    way, handicap = way * pace, ON_COURSE  # a part in sight has the first claim to its match
                offers += _offers(track, way, handicap, matches, by_x, size)
                if _leads_out(track.place, way, size):
                    gone_out.add(track)
            paired, cost = _cheapest_first(offers)
            explained = len(gone_out.union(paired.values()))
            best = max(best, (explained - COST_OF_A_WIDTH * cost, paired), key=lambda one: one[0])
            if not any(self._was_unseen(track, seconds) for track in paired.values()):
                break
        return best[1]

    def _was_unseen(self, track: Track, seconds: float) -> bool:
        return track.seen_at < self._last_frame or seconds - track.seen_at > LEAVING_SECONDS

    def _advance(self, track: Track, match: Match, seconds: float) -> None:
        elapsed, step = seconds - track.seen_at, complex(match.x, match.y) - track.place
        stood_still = abs(track.velocity) < STANDSTILL * track.width
        off_course = abs(step - track.velocity * elapsed) > ON_COURSE * track.width
        track.is_in_doubt = elapsed > SWAP_SECONDS and (stood_still or off_course)
        if elapsed > 0:
            weight = 1.0 if track.frames == 1 else STEADYING
            track.velocity += weight * (step / elapsed - track.velocity)
            self._flow[match.name] = track.velocity
        track.match, track.seen_at, track.frames = match, seconds, track.frames + 1

    def _take_ended(self, size: Size, seconds: float) -> list[Track]:
        ended, must_wait = [], False
        for track in sorted((one for one in self._tracks if one.seen_at < seconds), key=_leaving_order):
            unseen = seconds - track.seen_at
            has_gone_out = _is_cut(track.match, size) and _leads_out(
                track.place, track.velocity * unseen, size
            )
            track.has_left |= unseen > (LEAVING_SECONDS if has_gone_out else HIDDEN_SECONDS)
            if track.has_left and not must_wait:
                ended.append(track)
            # Those that vanished later wait for this one, so that events keep the belt's order.
            must_wait |= track.is_a_part and not track.has_left
        if ended:
            gone = set(ended)
            self._tracks = [track for track in self._tracks if track not in gone]
        return ended


def with_numbers(tracks: Sequence[Track]) -> tuple[Match, ...]:
    return tuple(replace(track.match, track=track.number) for track in tracks)


def _cheapest_first(offers: list[Offer]) -> tuple[dict[int, Track], float]:
    paired: dict[int, Track] = {}
    taken: set[Track] = set()
    total = 0.0
    for cost, place, track in sorted(offers, key=lambda offer: offer[0]):
        if place not in paired and track not in taken:
            paired[place], total = track, total + cost
            taken.add(track)
    return paired, total


def _offers(
    track: Track,
    way: complex,
    handicap: float,
    matches: Sequence[Match],
    by_x: list[tuple[float, int]],
    size: Size,
) -> Iterator[Offer]:
    """Yield each match that a track could be, which has gone this `way`, or has stopped somewhere on it."""
    last, width = track.place, track.width
    expected, near = last + way, ON_COURSE * width + COURSE_ERROR * abs(way)
    # A belt that starts with a jerk, or a part whose speed is not known yet, goes further.
    is_new = track.frames == 1 and not track.velocity
    reach = max(FIRST_LEAP * max(size), near) if is_new else near + ON_COURSE * width
    left, right = sorted((last.real, expected.real))
    for _, place in by_x[bisect_left(by_x, (left - reach,)) : bisect_right(by_x, (right + reach,))]:
        match = matches[place]
        if match.name != track.match.name:
            continue
        at = complex(match.x, match.y)
        miss, turn = abs(at - expected), abs(wrap_angle(match.angle - track.match.angle))
        if miss > near:
            share = min(max(((at - last) / way).real, 0.0), 1.0) if way else 0.0
            untravelled = (1 - share) * abs(way)  # what it has not gone adds no error
            if turn > SAME_TURN or abs(at - last - share * way) > reach - COURSE_ERROR * untravelled:
                continue
        # A symmetric part's angle may leap, so a turn weighs little.
        yield handicap + miss / width + ON_COURSE * min(turn / SAME_TURN, 1.0), place, track


def _leaving_order(track: Track) -> tuple[float, int]:
    return track.seen_at, track.number


def _is_inside(at: complex, size: Size) -> bool:
    return -1 <= at.real <= size[0] and -1 <= at.imag <= size[1]


def _leads_out(start: complex, way: complex, size: Size) -> bool:
    middle = complex(*size) / 2
    return not _is_inside(start + way, size) and abs(start + way - middle) > abs(start - middle)


def _is_cut(match: Match, size: Size) -> bool:
    return not all(_is_inside(complex(*corner), size) for corner in match.quad)
