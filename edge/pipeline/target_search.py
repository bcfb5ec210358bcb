"""A camera's targets, loaded, and their search in one frame."""

from collections.abc import Sequence

import numpy as np

from edge.errors import InputError
from edge.matching.targets import Target, find_targets, load_target
from edge.results import Match, Range
from edge.settings import CameraSettings


class TargetSearch:
    def __init__(self, camera: CameraSettings) -> None:
        self._targets = {one.name: (load_target(one.model, one.name), one.search()) for one in camera.target}
        anchors = {field.anchor for field in camera.fields}
        for one in camera.target:
            if one.events and one.name in anchors:
                _check_one_way_up(self[one.name], one.angles)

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


def _check_one_way_up(target: Target, angles: Range) -> None:
    """Parts lie any way up, and 806 on one that looks the same upside down would be read as 908."""
    if target.period < min(angles[1] - angles[0] + 1, 360) and angles[0] != angles[1]:
        half = max(int(target.period / 2) - 5, 0)
        raise InputError(
            f"target {target.name!r} {target.likeness}, so it cannot turn a passing part's field upright;"
            f" teach it with a mark that shows which way up it is, or set angles = [{-half}, {half}]"
            " if parts always lie so"
        )
