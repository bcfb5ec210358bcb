"""Loads targets of any kind, and finds several of them in one picture."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge import pixels
from edge.errors import InputError
from edge.matching.keypoints.model import KeypointModel
from edge.matching.pyramid import Pyramid
from edge.matching.search import Search
from edge.matching.shapes.model import ShapeModel, compile_kernels
from edge.matching.taught import Target
from edge.modelfile import model_kind
from edge.results import Match, Region

__all__ = ["Search", "Target", "compile_kernels", "find_targets", "load_target"]

NEAR_MARGIN = 0.25  # how far a target may move between frames, as a share of its diagonal


def load_target(path: str | Path, name: str | None = None) -> Target:
    """Load a model that `teach shape` or `teach keypoints` wrote. By default it is named after its file."""
    kinds = {kind.KIND: kind for kind in (ShapeModel, KeypointModel)}
    kind = model_kind(path)
    if kind not in kinds:
        raise InputError(f"{path} is a {kind!r} model; make a target with `teach shape` or `teach keypoints`")
    return kinds[kind].load(path, name)


def find_targets(
    picture: np.ndarray, targets: Sequence[tuple[Target, Search]], near: Sequence[Match] | None = None
) -> list[Match]:
    """Return the matches of all targets, best first. Those with the same region share one pyramid.

    With `near`, the last frame's matches, each target is sought only around its own, and everywhere if
    one of them has gone. That misses new instances, so the caller leaves `near` out every so often.
    """
    picture = pixels.checked(picture)
    whole = (0, 0, picture.shape[1], picture.shape[0])
    pyramids: dict[Region, tuple[Pyramid, int, int]] = {}

    def locate(target: Target, search: Search, region: Region) -> list[Match]:
        if region not in pyramids:
            part, left, top = (picture, 0, 0) if region == whole else pixels.crop(picture, region)
            pyramids[region] = Pyramid(pixels.as_grey(part)), left, top
        pyramid, left, top = pyramids[region]
        return target.locate(pyramid, search, left, top)

    matches = []
    for target, search in targets:
        region = search.region or whole
        if near is not None:
            last = [match for match in near if match.name == target.name]
            if not last:
                continue
            window = _window(last, region, whole)
            found = locate(target, search, window) if window else []
            if len(found) == len(last) and all(_is_near(match, last) for match in found):
                matches += found
                continue
        matches += locate(target, search, region)
    return sorted(matches, key=lambda match: -match.score) if len(targets) > 1 else matches


def _margin(match: Match) -> float:
    return NEAR_MARGIN * math.dist(match.quad[0], match.quad[2])


def _is_near(match: Match, last: Sequence[Match]) -> bool:
    return any(math.hypot(match.x - old.x, match.y - old.y) <= _margin(old) for old in last)


def _window(last: Sequence[Match], *limits: Region) -> Region | None:
    """Return the box around the matches and their margins, or None where it would save little."""
    margin = max(map(_margin, last))
    xs, ys = zip(*(corner for match in last for corner in match.quad), strict=True)
    left = max(int(min(xs) - margin), *(x for x, _, _, _ in limits))
    top = max(int(min(ys) - margin), *(y for _, y, _, _ in limits))
    width = min(int(max(xs) + margin), *(x + w for x, _, w, _ in limits)) - left
    height = min(int(max(ys) + margin), *(y + h for _, y, _, h in limits)) - top
    worthwhile = min(width, height) > 0 and 2 * width * height < min(w * h for _, _, w, h in limits)
    return (left, top, width, height) if worthwhile else None
