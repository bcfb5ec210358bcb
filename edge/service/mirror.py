"""Spares a worker the memories that it has already. Most of a task's bytes would be those."""

from collections import defaultdict
from typing import NamedTuple

from edge.pipeline.outcome import Hints, Memory
from edge.results import Match, Quad


class ShortHints(NamedTuple):
    memories: dict[str, Memory | None]  # None is the one that passed through this link last
    near: tuple[Match, ...] | None
    place: Quad | None


class Mirror:
    """Each end of a worker's link has one, and shows it every hint and outcome. So the two agree."""

    def __init__(self) -> None:
        self._last: defaultdict[str, dict[str, Memory]] = defaultdict(dict)

    def note(self, camera: str, memories: dict[str, Memory]) -> None:
        self._last[camera] |= memories

    def shortened(self, camera: str, hints: Hints) -> ShortHints:
        last = self._last[camera]
        news = {name: None if memory is last.get(name) else memory for name, memory in hints.memories.items()}
        self.note(camera, hints.memories)
        return ShortHints(news, hints.near, hints.place)

    def restored(self, camera: str, hints: ShortHints) -> Hints:
        memories = {name: memory or self._last[camera][name] for name, memory in hints.memories.items()}
        self.note(camera, memories)
        return Hints(memories, hints.near, hints.place)
