"""What one look at a strip makes of a number, and where to look again."""

import math
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

from edge.digits.lines.boxes import Box
from edge.digits.lines.line_reader import Strip
from edge.digits.lines.spelling import Spelling

CLEAR_END = 0.7  # heights from a number's outer digit to the strip's end, short of which more may follow
USUAL_PITCH = (0.62, 1.0)  # heights from digit to digit, which the reader knows best
MOST_STRETCH = (0.8, 1.35)
NARROW, WIDE = 0.16, 0.42  # half the width of a 1, in heights, and of another digit, in pitches
EXTENSION = 1.8  # heights that are added to an open end
# The looks after the first take the number this much larger or smaller, so that they err differently.
VARIED = (1.0, 0.89, 1.1)


@dataclass(frozen=True)
class Sighting:
    spelling: Spelling
    strip: Strip  # what was cut
    box: Box  # where the reader puts the number; the score is still the finder's
    open_ends: tuple[bool, bool]

    @classmethod
    def of(cls, spelling: Spelling, strip: Strip) -> Sighting:
        digits, cut = spelling.digits, strip.box
        tallest = max(mark.height for mark in digits)
        full = [mark for mark in digits if mark.height > 0.8 * tallest]
        height = fmean([mark.height for mark in full])
        middle, level = fmean([mark.along for mark in full]), fmean([mark.down for mark in full])
        rise = sum((mark.along - middle) * (mark.down - level) for mark in full)
        slope = rise / (sum((mark.along - middle) ** 2 for mark in full) + height**2)
        pitch = (digits[-1].along - digits[0].along) / (len(digits) - 1) if len(digits) > 1 else 0.7 * height
        before, after = (
            NARROW * height if mark.label in "1." else min(WIDE * max(pitch, 0.7 * height), height / 2)
            for mark in (spelling.marks[0], digits[-1])
        )
        start, end = spelling.marks[0].along - before, digits[-1].along + after
        along = (start + end) / 2
        x, y = cut.point(along, level + (along - middle) * slope)
        edge, clear = strip.width / 2 / strip.zoom[0], CLEAR_END * min(height, cut.height)
        box = Box(x, y, end - start, height, cut.angle - math.atan(slope), cut.score)
        return cls(spelling, strip, box, (spelling.span[0] + edge < clear, edge - spelling.span[1] < clear))

    @property
    def is_well_cut(self) -> bool:
        """Say whether the strip showed the number whole, and at about the size that the reader knows."""
        return not any(self.open_ends) and 0.72 < self.box.height / self.strip.box.height < 1.3

    def has_peer(self, seen: list[Sighting]) -> bool:
        return any(other is not self and 0.75 < other.box.height / self.box.height < 1.33 for other in seen)

    def next_strip(self, look: int) -> Strip:
        box, digits = self.box, self.spelling.digits
        stretch = 1.0
        if len(digits) > 2:
            pitch = median(after.along - before.along for before, after in pairwise(digits)) / box.height
            stretch = min(max(pitch, USUAL_PITCH[0]), USUAL_PITCH[1]) / max(pitch, 0.1)
            stretch = min(max(stretch, MOST_STRETCH[0]), MOST_STRETCH[1])
        left, right = (box.height * (EXTENSION if is_open else 0.15) for is_open in self.open_ends)
        x, y = box.point((right - left) / 2)
        height = box.height * VARIED[look % len(VARIED)]
        return Strip(Box(x, y, box.length + left + right, height, box.angle, box.score), stretch)
