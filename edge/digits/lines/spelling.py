"""From the marks on a line to the numbers that they spell, and how likely each is."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from edge.digits.lines.alphabet import ALPHABET, GAP, LETTERS, SMUDGE
from edge.digits.lines.line_reader import Mark
from edge.digits.text import NumberFormat

PUNCTUATION = ".,-:"
POINT, COMMA, LETTER = (ALPHABET.index(label) for label in ".," + LETTERS)
# Two digits whose centres are this many heights apart, and usual steps, are not one number.
FAR, FAR_STEPS = 2.3, 1.8
IN_STEP, ONE_SHIFT = 1.35, 0.25  # of the usual pitch; a printed space makes it 1.5
HOLE, FAR_SMUDGE = 1.75, 1.25  # in steps from digit to digit
WORTH_A_LOOK = 0.2  # of presence: small digits beside large ones are faint until they are cut out alone
SPACING_DOUBT = 0.5  # spacing is a matter of degree, so doubt about it counts for less than about a digit
LONGEST_CODE = 3  # digits that, after a letter, are part of a word: L055 is LOSS
OVERRULED = 0.12  # the least probability of a choice that a field's format may prefer to the likeliest


@dataclass
class Spelling:
    """A run of marks with digits in it. `text` is empty when it is a word, or one of its digits is lost."""

    text: str
    probability: float
    digits: list[Mark]
    marks: list[Mark]  # those of the text, punctuation included
    span: tuple[float, float]  # from its first digit to its last, be they lost ones


def spell(line: list[Mark], number_format: NumberFormat) -> list[Spelling]:
    words: list[list[Mark]] = [[]]
    doubts = [1.0]
    last = None
    centres = [mark.along for mark in line if mark.presence > 0.5 and mark.label.isdigit()]
    far_steps = FAR_STEPS * median(b - a for a, b in pairwise(centres)) if len(centres) > 2 else 0
    for mark in _without_even_gaps(line):
        if mark.label == GAP:
            doubt = max(mark.presence, 1 - mark.presence) ** SPACING_DOUBT
            doubts[-1] *= doubt
            if mark.presence > 0.5:
                words.append([])
                doubts.append(doubt)
                last = None
            continue
        if mark.presence > 0.5 and mark.label.isdigit():
            if last and mark.along - last.along > max(FAR * max(mark.height, last.height), far_steps):
                words.append([])
                doubts.append(1)
            last = mark
        elif mark.presence > 0.5:
            last = None
        words[-1].append(mark)
    return [
        spelling
        for word, doubt in zip(words, doubts, strict=True)
        for spelling in _spell_word(word, doubt, number_format)
    ]


def _without_even_gaps(line: list[Mark]) -> list[Mark]:
    """Drop the gaps between digits that keep step: a display's 1 leaves most of its cell empty."""
    glyphs = [mark for mark in line if mark.presence > 0.5 and mark.label not in PUNCTUATION + GAP]
    gaps = [mark for mark in line if mark.label == GAP]
    if not gaps or len(glyphs) < 3:
        return line
    steps = [
        (
            after.along - before.along,
            before,
            after,
            [gap for gap in gaps if before.along < gap.along < after.along],
        )
        for before, after in pairwise(glyphs)
        if (before.label + after.label).isdigit()
    ]
    joined = [step for step, _, _, between in steps if all(gap.presence < 0.5 for gap in between)]
    pitch = median(joined) if joined else 0
    even = [
        gap
        for step, before, after, between in steps
        for gap in between
        if step < pitch * (IN_STEP + (after.label == "1") * ONE_SHIFT)
        and 0.8 < before.height / after.height < 1.25
    ]
    return [mark for mark in line if mark not in even]


def _spell_word(word: list[Mark], doubt: float, number_format: NumberFormat) -> list[Spelling]:
    word = _fitted(word, number_format)
    runs = [
        (is_letters, list(run))
        for is_letters, run in groupby(word, lambda mark: mark.label == LETTERS and mark.presence > 0.5)
    ]
    spellings = []
    for index, (is_letters, run) in enumerate(runs):
        run = _without_far_smudges(run)
        seen = [mark for mark in run if mark.presence > 0.5]
        places = [place for place, mark in enumerate(seen) if mark.label.isdigit()]
        if not places and len(runs) == 1 and (faint := [mark for mark in run if _is_faint_digit(mark)]):
            spellings.append(Spelling("", 0.0, faint, faint, (faint[0].along, faint[-1].along)))
        if is_letters or not places:
            continue
        digits = [seen[place] for place in places]
        before = "".join(mark.label for mark in seen[: places[0]])
        sign = next((len(sign) for sign in ("-.", "-,", "-", ".") if before.endswith(sign)), 0) * (
            index == 0 or before[-1:] == "-"
        )
        marks = seen[places[0] - sign : places[-1] + 1]
        text = "".join(mark.label for mark in marks)
        probability = doubt * math.prod(_certainty(mark, digits, number_format.wheels) for mark in run)
        # The letters beside a number must not be digits that the reader failed on.
        neighbours = [runs[index - 1][1][-1]] if index else []
        neighbours += runs[index + 1][1][:1] if index + 1 < len(runs) else []
        probability *= math.prod(mark.odds[LETTER] for mark in neighbours)
        in_word = len(runs) > 2 or (index > 0 and not before and len(text) <= LONGEST_CODE and text.isdigit())
        garbled = any(a in PUNCTUATION and b in PUNCTUATION for a, b in pairwise(text[1:]))
        # A point before a letter has lost its digit to that letter.
        lost = any(mark.label == SMUDGE for mark in seen) or (seen[-1].label == "." and index + 1 < len(runs))
        glyphs = [mark.along for mark in seen if mark.label not in PUNCTUATION]
        span = glyphs[0], glyphs[-1]
        spellings.append(
            Spelling(
                "" if in_word or garbled or lost or _has_hole(marks) else text,
                probability,
                digits,
                marks,
                span,
            )
        )
    return spellings


def _is_faint_digit(mark: Mark) -> bool:
    return mark.label.isdigit() and mark.presence > WORTH_A_LOOK


def _without_far_smudges(run: list[Mark]) -> list[Mark]:
    """Drop the smudges that are too far out to be the next digit: they are the edge of something else."""
    places = [mark.along for mark in run if mark.presence > 0.5 and mark.label.isdigit()]
    if len(places) < 2:
        return run
    reach = FAR_SMUDGE * max(after - before for before, after in pairwise(places))
    marked = [mark.along for mark in run if mark.presence > 0.5 and mark.label != SMUDGE]  # points too
    return [
        mark for mark in run if mark.label != SMUDGE or marked[0] - reach < mark.along < marked[-1] + reach
    ]


def _has_hole(marks: list[Mark]) -> bool:
    """Say whether evenly spaced digits leave room for one more, which then is hidden or unlit."""
    steps = sorted(
        (after.along - before.along) / (1 + ONE_SHIFT * (after.label == "1"))
        for before, after in pairwise(marks)
        if (before.label + after.label).isdigit()
    )
    return len(steps) > 2 and steps[-1] > HOLE * steps[-2] and steps[-2] < IN_STEP * steps[0]


def _certainty(mark: Mark, digits: list[Mark], wheels: bool) -> float:
    """Return the probability that a mark is what the text takes it for, or makes no difference to it."""
    after = mark.along > digits[-1].along
    if mark.label in PUNCTUATION and (after or (mark.along < digits[0].along and mark.label in ",:")):
        return 1
    if mark.presence <= 0.5:
        return 1 - mark.presence * (1 - mark.odds[LETTER] * after)
    if mark.label in ".,":
        return mark.presence * (mark.odds[POINT] + mark.odds[COMMA])
    if wheels and mark.label.isdigit():
        digit = int(mark.label)
        return mark.presence * (mark.odds[digit] + max(mark.odds[(digit + step) % 10] for step in (-1, 1)))
    return mark.presence * max(mark.odds)


def _fitted(word: list[Mark], number_format: NumberFormat) -> list[Mark]:
    """Settle doubtful marks in favour of a field's format. What is plain to see stays as it is."""
    if number_format.digits:
        ranked = sorted((mark for mark in word if mark.label.isdigit()), key=lambda mark: -mark.presence)
        kept, dropped = ranked[: number_format.digits], ranked[number_format.digits :]
        if (
            len(kept) == number_format.digits
            and kept[-1].presence > OVERRULED
            and all(mark.presence < min(1 - OVERRULED, kept[-1].presence / 2) for mark in dropped)
        ):
            word = [
                mark._replace(presence=1.0) if mark in kept else mark for mark in word if mark not in dropped
            ]
    if number_format.decimals is not None:
        # The field puts the point where it belongs, so only a clear one is worth reporting.
        word = [mark for mark in word if mark.label not in ".," or mark.presence > 1 - OVERRULED]
    return word
