"""What speaks for and against each text that the looks gave, as numbers for the chooser."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from edge.digits.lines.alphabet import GAP
from edge.digits.lines.looks import Look
from edge.digits.view import ICON
from edge.geometry import Box

SAME_SIZE = 1.45  # the ratio of heights up to which two boxes are the same number or parts of it


@dataclass(eq=False)
class Candidate:
    """A text at a place, with every look that gave it."""

    looks: list[Look]
    rivals: list[Candidate] = field(default_factory=list)  # those that claim the same ink
    blanks: int = 0  # further looks at it that saw no number
    template_fit: float | None = None  # of a lone digit: how well its best edge template fits, less any other
    confidence: float = 0.0
    best: Look = field(init=False)

    def __post_init__(self) -> None:
        self.best = max(
            self.looks, key=lambda look: (not any(look.open_ends), look.is_well_cut, look.probability)
        )

    @property
    def mass(self) -> float:
        return sum([look.probability * (1 if look.is_well_cut else 0.4) for look in self.looks])


def gathered(looks: list[Look], blanks: list[Look]) -> list[Candidate]:
    """Pool the looks that agree. `blanks` are those whose next look saw nothing."""
    pairs = list(_overlaps([look.box for look in looks]))
    group = list(range(len(looks)))
    for earlier, later in pairs:
        one, other = looks[earlier], looks[later]
        agree = one.text == other.text and one.box.is_as_tall(other.box, SAME_SIZE)
        if agree and group[later] == later and math.cos(one.box.angle - other.box.angle) > 0.7:
            group[later] = group[earlier]
    members: dict[int, list[Look]] = {}
    for first, look in zip(group, looks, strict=True):
        members.setdefault(first, []).append(look)
    candidates = {
        first: Candidate(own, blanks=sum(look in blanks for look in own)) for first, own in members.items()
    }
    for one, other in ((candidates[group[earlier]], candidates[group[later]]) for earlier, later in pairs):
        if one is not other and other not in one.rivals:
            one.rivals.append(other)
            other.rivals.append(one)
    return [candidate for candidate in candidates.values() if candidate.best.text]


def _overlaps(boxes: list[Box]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of boxes that claim the same ink, in the order of the later."""
    if len(boxes) < 2:
        return
    x, y, length, height, _ = np.array(boxes, np.float32).T
    radius = np.hypot(length, height) / 2
    for start in range(0, len(boxes), 256):
        part = np.s_[start : start + 256, None]
        near = np.tril(np.hypot(x[part] - x, y[part] - y) < radius[part] + radius, start - 1)
        for later, earlier in np.argwhere(near).tolist():
            small, large = boxes[earlier], boxes[later + start]
            if small.length * small.height > large.length * large.height:
                small, large = large, small
            along, down = large.offset(small.x, small.y)
            shared = (large.length + small.length) / 2 - abs(along)
            if abs(down) < 0.55 * large.height and shared > min(0.6 * small.length, 0.4 * small.height):
                yield earlier, later + start


def evidence(candidate: Candidate, size: tuple[int, int], single: bool, wordiness: float) -> list[float]:
    """`wordiness` is the share of letters among all the characters read in the picture of that size."""
    box = candidate.best.box
    return [
        *_of_the_looks(candidate),
        *_of_the_marks(candidate.best),
        *_of_the_place(candidate.best, size),
        *_of_the_rivals(candidate),
        single,
        single * min(box.length / size[0], 1),
        single * min(box.height / size[1], 1),
        wordiness,
        wordiness * (len(candidate.best.digits) == 1),
    ]


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 2e-3), 1 - 2e-3)
    return math.log(probability / (1 - probability))


def _of_the_looks(candidate: Candidate) -> list[float]:
    best, looks, fit = candidate.best, candidate.looks, candidate.template_fit
    find = max([look.find for look in looks], key=lambda find: find.score)
    return [
        _log_odds(best.probability),
        _log_odds(sum([look.probability for look in looks]) / len(looks)),
        min(len(looks), 4),
        min(candidate.blanks, 2),
        _log_odds(find.score) * bool(find.score),
        _log_odds(find.digits) * bool(find.score),
        find.score == 0,
        find.upright,
        any(best.open_ends),
        abs(math.log(best.box.height / best.strip.box.height)),
        abs(math.log(best.box.height / find.box.height)),
        0 if fit is None else fit * 10,
    ]


def _of_the_marks(look: Look) -> list[float]:
    digits, number, height = look.digits, look.number, look.box.height
    count, steps = len(digits), sorted([after.along - before.along for before, after in pairwise(digits)])
    others = [mark for mark in number.before + number.after if mark.label != GAP]
    before, after = (
        number.before[-1].label if number.before else GAP,
        number.after[0].label if number.after else GAP,
    )
    # The nearest digit of this size that was taken for another number's, or was too faint to count.
    first, last = digits[0].along, digits[-1].along
    peers = (
        max(first - mark.along, mark.along - last) / height
        for mark in others
        if mark.label.isdecimal() and mark.height > 0.75 * height
    )
    return [
        math.log(count),
        count == 1,
        set(look.text) <= set("1-."),
        set(look.text) <= set("0-."),
        any(mark in look.text for mark in ".,"),
        look.text[0] in "-.",
        sum([mark.segments for mark in digits]) / count,
        sum([mark.hand for mark in digits]) / count,
        sum([mark.wheels for mark in digits]) / count,
        min(math.log(steps[-1] / max(steps[(len(steps) - 1) // 2], 0.1) + 1e-3), 1.5)
        if steps and steps[-1]
        else 0,
        math.log(min([mark.height for mark in digits]) / height),
        before.isalpha(),
        after.isalpha(),
        ICON in (before, after),
        sum([mark.label == ICON for mark in others]) / (len(others) + count),
        sum([mark.label.isalpha() for mark in others]) / (len(others) + count),
        bool(number.after) and after in ".,:" and len(number.after) > 1,
        max(2.5 - min(peers, default=2.5), 0),
    ]


def _of_the_place(look: Look, size: tuple[int, int]) -> list[float]:
    box, found = look.box, look.find.box
    room = min(
        min(x, y, size[0] - x, size[1] - y) for x, y in (box.point(way * box.length / 2) for way in (-1, 1))
    )
    written = [mark.along for mark in look.line if mark.presence > 0.5]
    unread = (min(found.length, look.strip.box.length) - (written[-1] - written[0])) / box.height
    return [
        min(math.log(box.height), 4),
        math.log(max(box.height / min(size), 0.02)),
        room < 0.15 * box.height,
        min(max(unread, 0), 3) * bool(look.find.score),
        min(abs(math.sin(box.angle)), 0.7),
        math.cos(box.angle) < -0.5,
    ]


def _of_the_rivals(candidate: Candidate) -> list[float]:
    """Return the weight of the rivals that are longer, as long, shorter, no number, larger and smaller."""
    box, count, masses = candidate.best.box, len(candidate.best.digits), [0.0] * 6
    for rival in candidate.rivals:
        more = len(rival.best.digits) - count
        if not box.is_as_tall(rival.best.box, SAME_SIZE):
            masses[4 + (rival.best.box.height < box.height)] += rival.mass
        else:
            masses[3 if not rival.best.text else 0 if more > 0 else 1 + (more < 0)] += rival.mass
    return [mass / (mass + candidate.mass + 0.05) for mass in masses]
