"""Spares a worker the looks that it has already. Most of a task's bytes would be those."""

from collections import defaultdict
from typing import NamedTuple

from edge.pipeline.outcome import Carryover, Look
from edge.results import Match, Quad


class ShortHints(NamedTuple):
    looks: dict[str, Look | None]  # None is the one that passed through this link last
    near: tuple[Match, ...] | None
    place: Quad | None


class Mirror:
    """Each end of a worker's link has one, and shows it every hint and outcome. So the two agree."""

    def __init__(self) -> None:
        self._last: defaultdict[str, dict[str, Look]] = defaultdict(dict)

    def note(self, camera: str, looks: dict[str, Look]) -> None:
        self._last[camera] |= looks

    def shortened(self, camera: str, hints: Carryover) -> ShortHints:
        last = self._last[camera]
        news = {name: None if memory is last.get(name) else memory for name, memory in hints.looks.items()}
        self.note(camera, hints.looks)
        return ShortHints(news, hints.near, hints.place)

    def restored(self, camera: str, hints: ShortHints) -> Carryover:
        looks = {name: memory or self._last[camera][name] for name, memory in hints.looks.items()}
        self.note(camera, looks)
        return Carryover(looks, hints.near, hints.place)
