"""What the lessons' layout says of a number's doubtful ends, and of the number as a whole."""

import math
import re
from itertools import pairwise
from statistics import median

from edge.digits.lines.grammar import Number
from edge.digits.lines.line_reader import Mark
from edge.digits.lines.looks import Look
from edge.digits.taught.lesson import Lesson

# Log odds. Another number in view need not be like the lessons, so little is held against it.
SAME_FORM, SAME_COUNT, OTHER_FORM, OUT_OF_STEP = 1.0, 0.5, -0.7, -1.0
END_DIGIT = 2.5  # for or against an outer digit, where that gives the lessons' layout
SAME_PITCH, IN_STEP = 0.22, 0.45  # logarithms of a ratio


def boosted(probability: float, log_odds: float) -> float:
    raised = probability * math.exp(log_odds)
    return raised / (raised + max(1 - probability, 1e-4))


def _form(text: str) -> str:
    """Return a text without its sign and whole part, and with every digit as 0."""
    return re.sub(r"[0-9]", "0", text.replace(",", ".").lstrip("-0123456789"))


def _steps(places: list[float], height: float) -> list[float]:
    return [max(after - before, 1e-3) / height for before, after in pairwise(places)]


class Layout:
    def __init__(self, lessons: list[Lesson]) -> None:
        self._forms = {_form(lesson.text) for lesson in lessons}
        self._counts = {len(lesson.digits) for lesson in lessons}
        steps = (_steps([place for _, place in lesson.digits], lesson.box.height) for lesson in lessons)
        self._pitches = [median(own) for own in steps if own]

    def with_ends_settled(self, line: list[Mark], number: Number) -> list[Mark]:
        """Favour a faint digit in the next cell of a number that is one short, and doubt one too many."""
        digits, form = number.digits, _form(number.text)
        if len(digits) < 2 or not number.text:
            return line
        first, last = digits[0].along, digits[-1].along
        pitch, shifts = (last - first) / (len(digits) - 1), {}
        is_short = self._counts == {len(digits) + 1}
        if form not in self._forms and form[:-1] in self._forms:
            shifts[last] = -END_DIGIT
        elif len(digits) > max(self._counts):
            shifts = {first: -END_DIGIT} | ({} if form else {last: -END_DIGIT})
        lacks_last = form + "0" in self._forms if form and form not in self._forms else is_short and not form
        for end, way, is_lacking in ((last, 1, lacks_last), (first, -1, is_short and form in self._forms)):
            there = [
                one for one in line if one.label.isdecimal() and 0.6 < way * (one.along - end) / pitch < 1.45
            ]
            if is_lacking and there:
                shifts[max(there, key=lambda mark: mark.presence).along] = END_DIGIT
        return [
            mark._replace(presence=boosted(mark.presence, shifts[mark.along]))
            if mark.along in shifts
            else mark
            for mark in line
        ]

    def confidence(self, look: Look, confidence: float) -> float:
        """A layout like the lessons' says that this is the number, and nothing of which digits it has."""
        if not self._forms:
            return confidence
        ceiling = max(confidence, math.prod([mark.share for mark in look.digits]))
        return min(boosted(confidence, self._log_odds(look)), ceiling)

    def _log_odds(self, look: Look) -> float:
        steps = _steps([mark.along for mark in look.digits], look.box.height)
        form = _form(look.text)
        if len(look.digits) < min(self._counts) - 1 or form[:1] not in {own[:1] for own in self._forms}:
            return OTHER_FORM
        if form not in self._forms:  # the point may have moved
            return 0.0
        if not (steps and self._pitches):
            return 0.0
        pitch = median(steps)
        if min(abs(math.log(pitch / own)) for own in self._pitches) > SAME_PITCH:
            return 0.0
        if max(abs(math.log(step / pitch)) for step in (steps[0], steps[-1])) > IN_STEP:
            return OUT_OF_STEP
        return SAME_FORM + SAME_COUNT * (len(look.digits) in self._counts)
