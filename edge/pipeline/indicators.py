"""The unit indicators of an autoranging meter: which of the taught shapes is lit."""

import cv2
import numpy as np

from edge.geometry import Box
from edge.matching.targets import Search, Target, find_targets, load_target
from edge.pipeline.cutout import Cutout, Placement, quad_of
from edge.pixels import as_grey
from edge.results import Match, Quad, Reading, Region
from edge.settings import FieldSettings

SEARCH = Search(angles=(-10.0, 10.0), max_matches=3)
MARGIN = 0.6  # around where an indicator was taught, in its heights
MARGIN_OF_FIELD = 1.5  # around the field, in its heights, for an indicator taught from a cut-out picture
# The matcher ignores contrast, so it finds an LCD's unlit ghosts too. An indicator is lit when all but the
# faintest fifth of its edges have this share of the digits' contrast.
LIT, FAINTEST = 0.35, 0.2
EDGE_KERNEL = np.ones((5, 5), np.uint8)


class Indicators:
    def __init__(self, field: FieldSettings) -> None:
        assert field.region and isinstance(field.units, dict)
        targets = [load_target(path, unit) for unit, path in field.units.items()]
        self._areas = [(target, _area(target, field.region)) for target in targets]

    def warm_up(self) -> None:
        for target, _ in self._areas:
            target.warm_up()

    def places(self, placement: Placement | None) -> list[Quad]:
        return [quad_of(area, placement) for _, area in self._areas]

    def lit(self, frame: np.ndarray, placement: Placement | None, reading: Reading) -> list[str]:
        """Return the units that are lit, without one that is part of another, as V is of mV."""
        digits = _edge_contrast(Cutout(frame, reading.quad).picture)
        least = LIT * float(np.quantile(digits, 0.9))
        found: dict[str, Box] = {}
        for target, area in self._areas:
            picture = Cutout(frame, quad_of(area, placement), area[2:]).picture
            for match in find_targets(picture, [(target, SEARCH)]):
                if _faint_edges(picture, target, match) >= least:
                    box = Box.of(match.quad)
                    found[target.name] = box._replace(x=box.x + area[0], y=box.y + area[1])
        return [
            unit
            for unit, box in found.items()
            if not any(_is_part(box, other) for other in found.values() if other is not box)
        ]


def _area(target: Target, field: Region) -> Region:
    """Return where to look for an indicator, in the picture that it and the field were set up in."""
    x, y, width, height = target.taught_region
    margin = MARGIN * height
    if (x, y) == (0, 0):
        x, y, width, height = field
        margin = MARGIN_OF_FIELD * height
    return x - round(margin), y - round(margin), width + 2 * round(margin), height + 2 * round(margin)


def _edge_contrast(picture: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(as_grey(picture), cv2.MORPH_GRADIENT, EDGE_KERNEL)


def _faint_edges(picture: np.ndarray, target: Target, match: Match) -> float:
    last = picture.shape[1] - 1, picture.shape[0] - 1
    x, y = np.clip(np.rint(target.outline(match)), 0, last).astype(int).T
    return float(np.quantile(_edge_contrast(picture)[y, x], FAINTEST))


def _is_part(box: Box, other: Box) -> bool:
    return box.length * box.height < other.length * other.height and other.shares_a_line(box)
