"""Labelled pictures, and how a reader's texts are scored against them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path


def labelled(folder: Path) -> Iterator[tuple[Path, dict]]:
    """Yield each picture of a set, with its row of labels.jsonl."""
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        yield folder / label["image"], label


def vouched(texts: Sequence[str], kind: str | None) -> Counter[str]:
    """Return the part of each text that a label of this kind vouches for."""
    texts = [text.replace(",", ".") for text in texts]
    if kind == "glyphs":
        return Counter(re.findall(r"\d", "".join(texts)))
    return Counter(
        text.split(".")[0] if kind == "integer" else re.sub(r"\D", "", text) if kind else text
        for text in texts
    )


def score(label: dict, texts: Sequence[str]) -> tuple[int, int, float]:
    """Return how many numbers are labelled, how many were read, and the wrong ones reported."""
    kind = label.get("match")
    truth, seen = vouched(label["readings"], kind), vouched(texts, kind)
    surplus = seen - truth
    # Where there are unlabelled numbers, only a near miss is known to be wrong.
    near_misses = sum(bool(get_close_matches(missed, surplus)) for missed in truth - seen)
    wrong = surplus.total() if label["complete"] else near_misses
    return truth.total(), (truth & seen).total(), wrong / (truth.total() if kind == "glyphs" else 1)
