"""What a display writes beside its number: the unit, and the code of a register."""

import re
from collections.abc import Sequence

from edge.digits.view import HIDDEN, ICON, Line
from edge.geometry import Box
from edge.results import Reading
from edge.units import PREFIXES, respelt

LEAST_CONFIDENCE = 0.5  # of each letter, whatever its case
DOUBTFUL = "þ"  # stands for a letter that is not sure, and is in no unit
# Most letters differ from their capitals only in size, which a small sign does not tell.
SPELLINGS = {"m": "m", "M": "M", "µ": "[µu]", "u": "[µu]"}
SEGMENT_TWINS = str.maketrans("oisz", "0152")


def unit_beside(reading: Reading, lines: Sequence[Line], units: Sequence[str]) -> str | None:
    """Return the one of the units that is written in the lines, or None if there is any doubt."""
    box = Box.of(reading.quad)
    # A meter's "m" and "V" are separate signs, which may be read as separate lines.
    in_order = sorted(lines, key=lambda line: box.offset(*line.quad[0])[0])
    writing = respelt(" ".join(map(_sure_text, in_order)))
    found = set()
    for unit in sorted(units, key=len, reverse=True):
        letters = " ?".join(SPELLINGS.get(one, f"(?i:{re.escape(one)})") for one in respelt(unit))
        writing, count = re.subn(_word(f"{letters}(?:AC|DC)?"), " ", writing)
        found |= {unit} if count else set()
    has_stray_prefix = re.search(_word(f"[{''.join(PREFIXES)}uK{DOUBTFUL}]"), writing)
    return found.pop() if len(found) == 1 and not has_stray_prefix else None


def shows_code(lines: Sequence[Line], code: str) -> bool:
    """Say whether the lines, or one of them, are a code. Its points may be too small to see."""
    texts = [line.text for line in lines if line.confidence >= LEAST_CONFIDENCE]
    return any(_bare(text) == _bare(code) for text in (*texts, "".join(texts)))


def _word(expression: str) -> str:
    return rf"(?<![^\W\d]){expression}(?![^\W\d])"


def _bare(text: str) -> str:
    return (re.sub(rf"[\s.,:{ICON}]", "", text) or text.strip()).casefold().translate(SEGMENT_TWINS)


def _sure_text(line: Line) -> str:
    """Return a line's text, in which an icon is a letter too: it may be a prefix that was not made out."""
    labels = []
    for one in line.characters:
        chance = sum(share for label, share in one.rivals.items() if label.casefold() == one.label.casefold())
        is_doubtful = one.label == HIDDEN or (one.label.isalpha() and chance < LEAST_CONFIDENCE)
        labels.append(DOUBTFUL if is_doubtful else one.label.replace(ICON, "x"))
    return "".join(labels)
