"""Judges the readings of a field that has a `max_rate`, and may go up and down."""

from edge.fields.course import Course, Mark, Past, Rival
from edge.fields.rivalry import OUTWEIGHS, has_won, weakened
from edge.fields.rules import Verdict, is_within
from edge.results import Reading
from edge.settings import FieldSettings


class RateLimit:
    """Unlike a counter, such a field takes a jump once there has been time for it: it can come back."""

    def __init__(self, settings: FieldSettings, past: Past) -> None:
        self._settings, self._past = settings, past

    def judge(self, reading: Reading, elapsed: float, confirmed: bool) -> Verdict:
        past = self._past
        good, mark = past.good, Mark.of(reading, past.clock)
        if good is None or not past.trusted:
            good = self.start_at(mark)
        elif not self._allows(good.last, reading):
            if not (past.rivals and self._allows(past.rivals[0].course.last, reading)):
                objection = (
                    f"it is further from the last good value, {good.last.text}, than `max_rate` allows"
                )
                past.rivals = [Rival(self.start_at(mark), objection, OUTWEIGHS * good.weight)]
            rival = past.rivals[0]
            _extend(rival.course, mark, elapsed)
            if not has_won(rival):
                return Verdict("rejected", reading, rival.objection)
            good, past.rivals = rival.course, []
        _extend(good, mark, elapsed)
        past.good, past.trusted, past.gap_at, past.rivals = good, True, None, weakened(past.rivals, elapsed)
        return Verdict("ok", reading)

    def start_at(self, mark: Mark) -> Course:
        return Course([mark])

    def _allows(self, last: Mark, reading: Reading) -> bool:
        rate = self._settings.max_rate
        assert rate
        # The quantity may have crept through one step of the last digit while the display stood still.
        crept = min(last.step, rate * (last.seen - last.since))
        allowance = rate * (self._past.clock - last.seen) + crept
        return is_within(reading, last.value, max(allowance, self._settings.tolerance))


def _extend(course: Course, mark: Mark, elapsed: float) -> None:
    course.extend(mark, elapsed)
    del course.marks[:-1]
