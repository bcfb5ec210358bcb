"""Chooses the most prominent number in view, and then keeps to its place."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.fields.sighting import Sighting
from edge.geometry import Box
from edge.results import Quad, Reading

SIMILAR = 1.35  # heights within this ratio are no reason to prefer one number to another
TAKEOVER = 0.3  # seconds that a much taller number must be in view before it is followed
MUCH_SMALLER, MUCH_SMALLER_WAIT = 0.5, 2.0  # small print is seldom the successor of a display
REMEMBERED = 64  # other numbers, the latest first


def prominence(reading: Reading) -> float:
    """Height counts most. A lone digit counts less, as the edges of things pass for a 1."""
    return Box.of(reading.quad).height * min(len(reading.digits), 3) ** 0.25 * reading.confidence**0.5


class Seen(NamedTuple):
    sighting: Sighting
    reading: Reading
    box: Box


class Prominent:
    """`choose` proposes a number each frame. `confirm` makes its place the field's, once it has settled."""

    def __init__(self) -> None:
        self._held: Seen | None = None
        self._chosen: Seen | None = None
        self._in_view: list[Seen] = []
        self._others: dict[str, Box] = {}
        self._empty = self._overshadowed = 0.0

    @property
    def place(self) -> Quad | None:
        seen = self._held or self._chosen
        return seen.reading.quad if seen else None

    def choose(self, sightings: Sequence[Sighting], elapsed: float) -> Sighting:
        self._in_view = [Seen(one, one.reading, Box.of(one.reading.quad)) for one in sightings if one.reading]
        own = self._own()
        self._empty = 0.0 if own else self._empty + elapsed
        if own:
            self._held = own
            self._chosen = self._taller_than(own, elapsed) or own
        else:
            self._chosen = self._successor()
        if self._chosen:
            return self._chosen.sighting
        nothing = Sighting(reason="no number is in its place") if self._in_view else Sighting()
        return next((one for one in sightings if one.reading is None), nothing)

    def confirm(self) -> None:
        self._held = self._chosen
        for seen in self._in_view:
            if seen is not self._held:
                self._remember(seen)

    def _own(self) -> Seen | None:
        """Return the number in the field's place, or the same text where a knock has put it."""
        if self._held is None:
            return None
        held = self._held
        fitting = [seen for seen in self._in_view if held.box.is_as_tall(seen.box, SIMILAR)]
        in_place = [seen for seen in fitting if held.box.shares_a_line(seen.box)]
        same = [
            seen
            for seen in fitting
            if seen.reading.text == held.reading.text
            and (seen in in_place or not self._is_in_others_place(seen))
        ]
        if not same:  # a knock may also have put a label here
            in_place = [seen for seen in in_place if not self._is_displaced_label(seen)]
        return min(same or in_place, key=lambda seen: held.box.distance(seen.box), default=None)

    def _taller_than(self, own: Seen, elapsed: float) -> Seen | None:
        best = max(self._in_view, key=lambda seen: prominence(seen.reading))
        taller = best.box.height > SIMILAR * own.box.height
        self._overshadowed = self._overshadowed + elapsed if taller else 0.0
        return best if self._overshadowed >= TAKEOVER else None

    def _successor(self) -> Seen | None:
        """Return the best of the numbers that were not there beside the field's own."""
        least = MUCH_SMALLER * self._held.box.height if self._held and self._empty < MUCH_SMALLER_WAIT else 0
        new = []
        for seen in self._in_view:
            if self._is_other(seen):
                self._remember(seen)
            elif seen.box.height >= least:
                new.append(seen)
        best = max(new, key=lambda seen: prominence(seen.reading), default=None)
        last = self._held or self._chosen
        if best is None or last is None:
            return best
        # Before any value, only a near tie is left to the last choice.
        close = prominence(best.reading) / (SIMILAR if self._held else SIMILAR**0.25)
        rivals = (seen for seen in new if prominence(seen.reading) >= close)
        return min(rivals, key=lambda seen: last.box.distance(seen.box))

    def _is_other(self, seen: Seen) -> bool:
        known = self._others.get(seen.reading.text)
        return bool(known and known.is_as_tall(seen.box, SIMILAR)) or self._is_in_others_place(seen)

    def _is_in_others_place(self, seen: Seen) -> bool:
        boxes = self._others.values()
        return any(box.is_as_tall(seen.box, SIMILAR) and box.shares_a_line(seen.box) for box in boxes)

    def _is_displaced_label(self, seen: Seen) -> bool:
        """Say whether another number's text has come here, and left its own place."""
        known = self._others.get(seen.reading.text)
        if known is None or len(seen.reading.digits) < 3 or not known.is_as_tall(seen.box, SIMILAR):
            return False
        return not any(known.shares_a_line(other.box) for other in self._in_view)

    def _remember(self, seen: Seen) -> None:
        if self._held and self._held.box.shares_a_line(seen.box):
            return  # a piece of the field's own number
        self._others.pop(seen.reading.text, None)
        self._others[seen.reading.text] = seen.box
        if len(self._others) > REMEMBERED:
            del self._others[next(iter(self._others))]
