"""What a field learns of its display, and what that says of a new sighting.

A display that looks as it usually does is believed at once. One that looks otherwise is doubted, until it
has looked so for long enough to be the usual.
"""

import math
import re
from collections import deque
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from edge.fields.formats import with_colons
from edge.fields.sighting import Appearance, Moment, Sighting
from edge.results import Reading

BRIEF, LINGERING = 0.7, 2.5  # seconds: longer than a blur or a fade lasts, and than a passing hand
LEAST_CONFIDENCE = 0.7  # frames of one scene repeat a mistake, so their number cannot make up for less
BLURRED = 0.7  # of the usual sharpness
CRISP, FADING = 0.03, 0.12  # more of a digit's strokes half lit than usual; a segment is a fifth
UNEVEN = 0.2  # by how much the dimmest digit may fall further behind the brightest
# Multiplexed digits wax and wane in turn: by so much, and are then not trusted singly for so many seconds.
WAXING, FLICKER_MEMORY = 0.15, 2.0
FORGETTING = 0.98  # what is left at each lesson of the worst strokes that were usual
VALUES_REMEMBERED = 8
CLOCK = re.compile(r"\d{1,2}(:[0-5]\d){1,2}")
CLOCK_STEP = 3  # of its last digit, that a clock may move while its colon is dark


class Doubt(NamedTuple):
    reason: str
    lasts: float  # seconds after which the display is taken to have changed for good
    hides: bool = False  # the display may have changed unseen, so not even the old value is borne out


class KnownDisplay:
    def __init__(self) -> None:
        self.usual: Appearance | None = None
        self._values: deque[Sighting] = deque(maxlen=VALUES_REMEMBERED)
        self.excused: Sighting | None = None  # the last one that outlasted a doubt
        self._doubted_seconds, self._doubted_frames = 0.0, 0
        self._colon_blinks = False
        self._glowing: Appearance | None = None  # how the latest text looked when it came
        self._flickered_at = self._learned_at = -math.inf

    def completed(self, sighting: Sighting) -> Sighting:
        """Return a clock with the colon that is dark in this frame."""
        new, old = sighting.reading, self._values[-1].reading if self._values else None
        if not (new and old and new.text.isdigit() and CLOCK.fullmatch(old.text)):
            return sighting
        text = with_colons(new.text)
        if not CLOCK.fullmatch(text) or text.count(":") != old.text.count(":"):
            return sighting
        self._colon_blinks |= abs(_ticks(text) - _ticks(old.text)) <= CLOCK_STEP
        return (
            sighting._replace(reading=replace(new, text=text, value=None)) if self._colon_blinks else sighting
        )

    def doubt(self, sighting: Sighting, moment: Moment) -> Doubt | None:
        """Return what speaks against a reading. Call it once a frame: a lasting doubt becomes the usual."""
        if moment.is_still and sighting.appearance and sighting.appearance.has_moved:
            self.usual = None  # each photo is taken from another place
        doubt = self._flicker(sighting, moment) or self._oddity(sighting, moment)
        if doubt is None:
            self._doubted_seconds, self._doubted_frames = 0.0, 0
            return None
        if doubt.lasts < math.inf and sighting.reading and sighting.reading.confidence >= LEAST_CONFIDENCE:
            self._doubted_seconds += moment.elapsed
            self._doubted_frames += 1
        if self._doubted_frames < 2 or self._doubted_seconds < doubt.lasts:
            return doubt
        self.usual, self.excused = sighting.appearance or self.usual, sighting
        self._doubted_seconds, self._doubted_frames = 0.0, 0
        return None

    def is_crisp(self, sighting: Sighting) -> bool:
        """Say whether every stroke is plainly on or off, so that this is no fade."""
        look = sighting.appearance
        usual = self.usual.half_lit if self.usual and look and look.is_same_display else 0.0
        return look is not None and look.half_lit < usual + CRISP and _dimmest(look) > 1 - UNEVEN

    def is_likely_misread(self, sighting: Sighting) -> bool:
        """Say whether a text resembles the last value as a misread would, and as that did not its own."""
        texts = [one.reading.text for one in (*self._values, sighting) if one.reading]
        return [_resembles(new, old) for old, new in pairwise(texts[-3:])] in ([True], [False, True])

    def learn(self, sighting: Sighting, seconds: float, is_new: bool) -> None:
        """Take a sighting of the value that stands."""
        if is_new:
            self._values.append(sighting)
        look, usual = sighting.appearance, self.usual
        # News is learned only once it has lasted, or a hand could creep in a step at a time.
        if look is None or (usual and look.has_news and seconds - self._learned_at < LINGERING):
            return
        self._learned_at = seconds
        if usual and look.is_same_display:
            half_lit = max(look.half_lit, FORGETTING * usual.half_lit) if is_new else usual.half_lit
            look = look._replace(half_lit=half_lit, glow=look.glow if is_new else usual.glow)
        self.usual = look

    def _flicker(self, sighting: Sighting, moment: Moment) -> Doubt | None:
        look, first = sighting.appearance, self._glowing
        if moment.is_combined:
            # Digits that change in every frame add up to eights too.
            is_eights = look and set(re.findall(r"\d", look.text)) == {"8"}
            return Doubt("its digits may be changing too fast to read", math.inf) if is_eights else None
        if look and first and look.text == first.text and not moment.is_still:
            steps = [new - old for new, old in zip(look.glow, first.glow, strict=False)]
            if steps and min(max(steps), -min(steps)) > WAXING:
                self._flickered_at, self._glowing = moment.seconds, look
        else:
            self._glowing = look
        if moment.seconds - self._flickered_at < FLICKER_MEMORY:
            return Doubt("its digits flicker, and some may be dark", math.inf, hides=True)
        return None

    def _oddity(self, sighting: Sighting, moment: Moment) -> Doubt | None:
        look, usual, reading = sighting.appearance, self.usual, sighting.reading
        last = self._values[-1] if self._values else None
        assert reading
        if self.excused == sighting:
            return None
        lost_mark = bool(last and last.reading and _has_lost_mark(reading, last.reading))
        if look and usual and look.is_same_display:
            if look.has_hidden_cell or (look.is_touched and lost_mark):
                return Doubt("part of the number seems to be covered", math.inf, hides=True)
            if look.is_touched:
                return Doubt("something new is on or beside the number", LINGERING, hides=True)
            if any(now < BLURRED * then for now, then in zip(look.sharpness, usual.sharpness, strict=True)):
                return Doubt("the picture is blurred", BRIEF)
            is_fading = look.half_lit > usual.half_lit + FADING and not moment.is_at_rest
            if is_fading or _dimmest(look) < _dimmest(usual) - UNEVEN:
                return Doubt("some of its strokes are only half lit", BRIEF)
        elif look and not moment.is_still and _dimmest(look) < 1 - UNEVEN:
            return Doubt("some of its digits are dimmer than others", BRIEF)
        if not (lost_mark or sighting.unit):
            return None
        if self.excused and _format(self.excused) == _format(sighting) != (last and _format(last)):
            return None
        if last and last.reading and last.unit != sighting.unit and last.reading.text == reading.text:
            return Doubt("only its unit has changed", BRIEF)
        if lost_mark and all(_mark(one.reading) != _mark(reading) for one in self._values if one.reading):
            return Doubt("its point has gone", BRIEF)
        if last and sighting.unit and _format(last) != _format(sighting):
            return Doubt("its range is changing", BRIEF / 2)  # a unit may change before its number, or after
        return None


def _resembles(new: str, old: str) -> bool:
    """Say whether a text is another less some characters, or with one changed that should move slowly."""
    if len(new) == len(old):
        return new[-1] == old[-1] and sum(map(str.__ne__, new, old, strict=True)) == 1
    remaining = iter(old)
    return all(character in remaining for character in new)


def _dimmest(look: Appearance) -> float:
    return min(look.glow, default=1.0)


def _mark(reading: Reading) -> str:
    return "".join(re.findall(r"[.,:]", reading.text)[-1:])


def _has_lost_mark(new: Reading, old: Reading) -> bool:
    """A game clock goes from 1:00 to 59.9 or 59, and back. 100 would be a misread."""
    if new.text == old.text or not (mark := _mark(old)):
        return False
    if mark == ":":
        return not _mark(new) and len(new.digits) == len(old.digits)
    return _mark(new) not in (mark, ":")


def _format(sighting: Sighting) -> tuple[str | None, str]:
    """Return the unit, and the shape of the text from its last mark on."""
    tail = re.search(r"[.,:]\d*$|$", sighting.reading.text if sighting.reading else "")
    return sighting.unit, re.sub(r"\d", "0", tail[0] if tail else "")


def _ticks(clock: str) -> int:
    return sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))
