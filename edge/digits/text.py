"""What a number's text means, and what a caller may know of it beforehand."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

MethodName = Literal[
    "auto", "edge", "pixel", "pixel-sad", "pixel-ssd", "pixel-ncc", "pixel-two-stage", "pca", "cnn"
]


@dataclass(frozen=True)
class NumberFormat:
    """What a field knows of its number. Methods use it to decode; the field's rules do the rejecting."""

    digits: int | None = None  # how many there are, decimals included
    decimals: int | None = None
    wheels: bool = False  # a digit may be half way to the next, which the field resolves from its scores


@lru_cache
def parse_value(text: str, decimal_mark: str | None = None) -> int | float | None:
    """Return the number that the text shows, or None when it is not one or is ambiguous.

    "1,000" is ambiguous until `decimal_mark` is named. A lone point is a decimal point unless the mark
    is a comma, since that is what displays mean by it.
    """
    if decimal_mark is None:
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
            return None
        marks = re.findall(r"[.,]", text)
        grouped = len(marks) > 1 and len(set(marks)) == 1
        last = marks[-1] if marks else "."
        decimal_mark = {".": ",", ",": "."}[last] if grouped else last
    group = "," if decimal_mark == "." else "."
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+"
    if not re.fullmatch(rf"-?(?:{whole})(?:[{decimal_mark}]\d*)?", text) or not re.search(r"\d", text):
        return None
    plain = text.replace(group, "").replace(decimal_mark, ".")
    # msgpack's integers end at 64 bits, and adding 0 takes the sign off -0.0.
    return float(plain) + 0.0 if "." in plain or len(plain) > 18 else int(plain)
