"""How much a number is laid out like the lessons: in its decimals, its count of digits and their pitch."""

import math
import re
from itertools import pairwise
from statistics import median

from edge.digits.lines.looks import Look
from edge.digits.taught.lesson import Lesson

# Log odds. Another number in view need not be like the lessons, so little is held against it.
SAME_FORM, SAME_COUNT, OTHER_FORM, OUT_OF_STEP = 1.0, 0.5, -0.7, -1.0
SAME_PITCH, IN_STEP = 0.22, 0.45  # logarithms of a ratio


def _form(text: str) -> str:
    """Return a text without its sign and whole part, and with every digit as 0."""
    return re.sub(r"[0-9]", "0", text.replace(",", ".").lstrip("-0123456789"))


def _steps(places: list[float], height: float) -> list[float]:
    return [max(after - before, 1e-3) / height for before, after in pairwise(places)]


class Likeness:
    def __init__(self, lessons: list[Lesson]) -> None:
        self._forms = {_form(lesson.text) for lesson in lessons}
        self._counts = {len(lesson.digits) for lesson in lessons}
        steps = (_steps([place for _, place in lesson.digits], lesson.box.height) for lesson in lessons)
        self._pitches = [median(own) for own in steps if own]

    def log_odds(self, look: Look) -> float:
        if not self._forms:
            return 0.0
        steps = _steps([mark.along for mark in look.digits], look.box.height)
        if _form(look.text) not in self._forms or len(look.digits) < min(self._counts) - 1:
            return OTHER_FORM
        if not (steps and self._pitches):
            return 0.0
        pitch = median(steps)
        if min(abs(math.log(pitch / own)) for own in self._pitches) > SAME_PITCH:
            return 0.0
        if max(abs(math.log(step / pitch)) for step in (steps[0], steps[-1])) > IN_STEP:
            return OUT_OF_STEP
        return SAME_FORM + SAME_COUNT * (len(look.digits) in self._counts)
