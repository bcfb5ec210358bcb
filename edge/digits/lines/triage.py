"""Which of the finder's boxes are read. A strip costs the reader more than most frames cost the finder."""

import numpy as np

from edge.digits.lines.boxes import Box, overlaps

SMALL = 19  # px; at this height the finder cannot tell words and textures from numbers
LONE = 1.3  # heights; a shorter box holds one digit, which gives the finder less to go on
# The least score, for a lone digit and for a longer number.
LEAST_SCORES, LEAST_SMALL_SCORES = (0.55, 0.8), (0.75, 0.88)
LAST_RESORT = 0.5
ALIKE = 0.65  # the ratio of two heights
NESTED = 0.75  # a box that is at most this share of another's height, or half its length, may be a part of it


def _is_likely(box: Box) -> bool:
    return (
        box.score
        >= (LEAST_SMALL_SCORES if box.height < SMALL else LEAST_SCORES)[box.length > LONE * box.height]
    )


def worth_reading(boxes: list[Box]) -> tuple[list[Box], list[Box]]:
    """Return the likely boxes: those to read first, and those that lie within one of them."""
    likely, nested = list(filter(_is_likely, boxes)), set()
    for pair in overlaps(np.array(likely)) if len(likely) > 1 else ():
        small, large = sorted(pair, key=lambda place: likely[place].length * likely[place].height)
        if (
            likely[small].height < NESTED * likely[large].height
            or 2 * likely[small].length < likely[large].length
        ):
            nested.add(small)
    return [box for place, box in enumerate(likely) if place not in nested], [
        likely[place] for place in sorted(nested)
    ]


def second_chances(boxes: list[Box], read: list[Box]) -> list[Box]:
    """Return the unlikely boxes to try: those like a number that was read, or with none read, the best few."""
    rest = [box for box in boxes if not _is_likely(box)]
    if read:
        lone = [box.height for box in read if box.length < LONE * box.height]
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
