"""Tells a real change from the things that imitate one: fades, half-lit LEDs and a hand in the way."""

from enum import IntEnum

from edge.fields.sighting import Box, Side, Sighting, Surround
from edge.results import Reading

# The lit segments of 0 to 9 as bits.
SEGMENTS = (0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F)

# In shares of the digits' contrast. Ghost segments and bloom stay under the first; skin is over the second.
UNLIKE, VERY_UNLIKE = 0.15, 0.19
# In digit heights. An end that moved less has stayed, and one that moved more has lost or gained a digit.
JITTER = 0.25
SAME_HEIGHT = 1.35


class Suspicion(IntEnum):
    NONE = 0
    LOOKALIKE = 1  # segments were only added or only taken away, as halfway through a fade
    FRAGMENT = 2  # a point or other characters have gone missing, as in a blur or on multiplexed LEDs
    CROWDED = 3  # something new is beside the number
    COVERED = 4  # something is where a digit was


def suspicion_of(new: Sighting, old: Sighting | None, same_display: bool) -> Suspicion:
    """Judge a reading against the settled one. `same_display` says that the field has a region."""
    if new.reading is None or old is None or old.reading is None or new.reading.text == old.reading.text:
        return Suspicion.NONE
    lost, gained = _segment_changes(new.reading.text, old.reading.text)
    lost_mark = any(mark in old.reading.text and mark not in new.reading.text for mark in ".,:")
    if new.surround and old.surround:
        if lost_mark and _strangeness(new.surround.bottom, old.surround.bottom) > UNLIKE:
            return Suspicion.COVERED
        across = lost and _is_crowded_across(new.surround, old.surround, gained)
        cover = _cover(new.reading, new.surround, old.reading, old.surround, same_display, across)
        if cover:
            return cover
    if lost_mark or is_fragment(new.reading, old.reading):
        return Suspicion.FRAGMENT
    return Suspicion.LOOKALIKE if lost != gained else Suspicion.NONE


def is_crowded(new: Sighting, old: Sighting | None) -> bool:
    """Say whether something new is at any side of a number."""
    sides = zip(new.surround, old.surround, strict=True) if old and old.surround and new.surround else ()
    return any(_strangeness(*side) > UNLIKE for side in sides)


def is_fragment(part: Reading, whole: Reading) -> bool:
    """Say whether a reading is another with characters left out, and its digits where they were."""
    if len(part.text) >= len(whole.text) or not _is_subsequence(part.text, whole.text):
        return False
    reach = 1.5 * JITTER * Box.of(whole.quad).height
    return all(
        any(
            old.digit == new.digit and abs(complex(old.x - new.x, old.y - new.y)) < reach
            for old in whole.digits
        )
        for new in part.digits
    )


def _is_subsequence(part: str, whole: str) -> bool:
    remaining = iter(whole)
    return all(character in remaining for character in part)


def _segment_changes(new: str, old: str) -> tuple[bool, bool]:
    """Say whether any segment went out, and whether any came on, on a right-aligned display."""
    now, before = (
        int.from_bytes(bytes(SEGMENTS[int(figure)] for figure in text if figure.isdigit()))
        for text in (new, old)
    )
    return bool(before & ~now), bool(now & ~before)


def _cover(
    new: Reading, around: Surround, old: Reading, before: Surround, same_display: bool, across: bool
) -> Suspicion:
    box, old_box = Box.of(new.quad), Box.of(old.quad)
    if not old_box.is_as_tall(box, SAME_HEIGHT):
        crowded = across and old_box.shares_a_line(box)
        return Suspicion.CROWDED if crowded else Suspicion.NONE
    along, down = old_box.offset(box)
    shrunk = (old_box.width - box.width) / old_box.height
    retreats = (shrunk / 2 + along, shrunk / 2 - along)
    stayed = abs(down) < JITTER and min(map(abs, retreats)) < JITTER
    if not (stayed or same_display or _is_subsequence(new.text, old.text)):
        return Suspicion.NONE
    shorter = len(new.text) < len(old.text)
    found = Suspicion.CROWDED if across else Suspicion.NONE
    for side, old_side, retreat in zip(around[:2], before[:2], retreats, strict=True):
        if not stayed:
            retreat = shrunk
        elif retreat > JITTER:
            old_side = (0.0,) * len(side)  # a digit was there, so now it must be blank
        if retreat < -JITTER / 2:
            continue  # a number that grows comes up against the bezel
        strangeness = _strangeness(side, old_side)
        if strangeness > VERY_UNLIKE and shorter and retreat > JITTER:
            return Suspicion.COVERED
        if strangeness > UNLIKE:
            found = Suspicion.CROWDED
    return found


def _is_crowded_across(around: Surround, before: Surround, gained: bool) -> bool:
    """Say whether something new is above or below. Where segments came on too, only a plain side counts."""
    return any(
        _strangeness(side, old_side) > UNLIKE and not (gained and max(map(abs, old_side)) > UNLIKE)
        for side, old_side in zip(around[2:], before[2:], strict=True)
    )


def _strangeness(side: Side, old_side: Side) -> float:
    """Return how far a side is from both the blank display and what it was."""
    return min(max(map(abs, side)), max(abs(now - then) for now, then in zip(side, old_side, strict=True)))
