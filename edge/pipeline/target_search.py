"""A camera's targets, loaded, and their search in one frame."""

from collections.abc import Sequence

import numpy as np

from edge.matching.targets import Target, find_targets, load_target
from edge.results import Match
from edge.settings import TargetSettings


class TargetSearch:
    def __init__(self, targets: Sequence[TargetSettings]) -> None:
        self._targets = {one.name: (load_target(one.model, one.name), one.search()) for one in targets}

    def __getitem__(self, name: str) -> Target:
        return self._targets[name][0]

    def warm_up(self) -> None:
        for target, search in self._targets.values():
            target.warm_up(search)

    def find(self, picture: np.ndarray, near: Sequence[Match] | None) -> tuple[Match, ...]:
        """Return the matches, best first. A target with no last match to be `near` is sought everywhere."""
        tracked = {match.name for match in near or ()}
        missing = [pair for name, pair in self._targets.items() if name not in tracked]
        matches = find_targets(picture, missing) if missing else []
        if near:
            matches += find_targets(picture, list(self._targets.values()), near)
        return tuple(sorted(matches, key=lambda match: -match.score))
