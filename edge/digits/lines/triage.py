"""Which of the finder's boxes are read. A strip costs the reader more than most frames cost the finder."""

import numpy as np

from edge.digits.lines.boxes import Box, is_lone, overlaps

SMALL = 19  # px; at this height the finder cannot tell words and textures from numbers
# The least score, for a lone digit, which gives the finder less to go on, and for a longer number.
LEAST_SCORES, LEAST_SMALL_SCORES = (0.55, 0.8), (0.75, 0.88)
LAST_RESORT = 0.5
ALIKE = 0.65  # the ratio of two heights
NESTED = 0.75  # a box that is at most this share of another's height, or half its length, may be a part of it


def _is_likely(box: Box) -> bool:
    return box.score >= (LEAST_SMALL_SCORES if box.height < SMALL else LEAST_SCORES)[not is_lone(box)]


def worth_reading(boxes: list[Box]) -> tuple[list[Box], list[Box]]:
    """Return the likely boxes: those to read first, and those that lie within one of them."""
    likely, nested = list(filter(_is_likely, boxes)), set()
    for pair in overlaps(np.array(likely)) if len(likely) > 1 else ():
        small, large = sorted(pair, key=lambda place: likely[place].length * likely[place].height)
        part, whole = likely[small], likely[large]
        is_smaller = part.height < NESTED * whole.height or 2 * part.length < whole.length
        if is_smaller and (is_lone(part) or not is_lone(whole)):
            nested.add(small)
    return [box for place, box in enumerate(likely) if place not in nested], [
        likely[place] for place in sorted(nested)
    ]


def second_chances(boxes: list[Box], read: list[Box]) -> list[Box]:
    """Return the unlikely boxes to try: those like a lone digit that was read, or else the best few."""
    rest = [box for box in boxes if not _is_likely(box)]
    if read:
        lone = [box.height for box in read if is_lone(box)]
        return [
            box
            for box in rest
            if box.length < 3 * box.height and any(ALIKE < box.height / height < 1 / ALIKE for height in lone)
        ]
    rest = [box for box in rest if box.score >= LAST_RESORT]
    return sorted(rest, key=lambda box: -box.score * min(box.height / SMALL, 1))[:2]


def outside(boxes: list[Box], taken: list[Box]) -> list[Box]:
    if not boxes or not taken:
        return boxes
    inside = {first for first, second in overlaps(np.array(boxes + taken)) if second >= len(boxes)}
    return [box for place, box in enumerate(boxes) if place not in inside]
