"""What to look for, as plain settings. Imports neither OpenCV nor numba."""

from dataclasses import dataclass
from typing import Literal, get_args

from edge.errors import InputError
from edge.results import Range, Region

Polarity = Literal["same", "either", "local"]

MAX_MATCHES = 10_000
SCALE_LIMITS = (0.1, 10.0)
MAX_SCALE_RATIO = 10.0  # the time and memory of a shape search grow with the range


@dataclass(frozen=True)
class Search:
    """Limits on a search for one target.

    min_score: from 0 to 1; None for the default of the target's kind.
    max_matches: how many of the best to report; None for all.
    angles: degrees counter-clockwise; `(170, 190)` goes across the half turn.
    scales: sizes relative to the template; None for 1 (a shape) or any (keypoints).
    polarity: whether a shape's contrast is as taught (`same`), may be reversed as a whole (`either`),
        or edge by edge (`local`).
    region: x, y, width and height of the only part of the picture to look at.
    """

    min_score: float | None = None
    max_matches: int | None = None
    angles: Range = (-180.0, 180.0)
    scales: Range | None = None
    polarity: Polarity = "same"
    region: Region | None = None

    def __post_init__(self) -> None:
        for key in ("angles", "scales", "region"):  # a list will do, but searches are hashed
            if (given := getattr(self, key)) is not None:
                object.__setattr__(self, key, tuple(given))
        if self.min_score is not None and not 0 < self.min_score <= 1:
            raise InputError(f"min_score is {self.min_score}; give a number above 0 and at most 1")
        if self.max_matches is not None and not 1 <= self.max_matches <= MAX_MATCHES:
            raise InputError(f"max_matches is {self.max_matches}; give a number from 1 to {MAX_MATCHES}")
        low, high = self.angles
        if not -360 <= low <= high <= 360:
            raise InputError(f"angles are {low:g}:{high:g}; give LOW:HIGH, in that order, within -360:360")
        low, high = self.scales or (1, 1)
        if not SCALE_LIMITS[0] <= low <= high <= min(SCALE_LIMITS[1], low * MAX_SCALE_RATIO):
            raise InputError(
                f"scales are {low:g}:{high:g}; give LOW:HIGH, in that order, within"
                f" {SCALE_LIMITS[0]:g}:{SCALE_LIMITS[1]:g} and HIGH at most {MAX_SCALE_RATIO:g} times LOW"
            )
        if self.polarity not in get_args(Polarity):
            raise InputError(f"polarity is {self.polarity!r}; give same, either or local")
        if self.region is not None and min(self.region[2:]) < 1:
            raise InputError(f"region {self.region} is empty; give X,Y,W,H with a width and a height")

    def allows_angle(self, degrees: float, slack: float = 0.0) -> bool:
        low, high = self.angles
        return (degrees - low + slack) % 360 <= high - low + 2 * slack
