"""Decides what a part's field holds, from all the frames in which it was seen."""

from collections import Counter
from typing import Self

# A text must outweigh each other one this many times. What hides a character leaves a shorter text, so
# that is a weak rival, and a longer one is a strong sign that the winner is not whole.
LEAD, LEAD_OVER_SHORTER, LEAD_OVER_LONGER = 3.0, 1.5, 8.0
LEAST_CONFIDENCE = 0.7  # as for a settled value
LONE_CONFIDENCE = 0.9  # of a text that only one frame gave
LEAST_SHARE = 0.25  # of the views, for a text that few gave: a scratch can look like a 1 now and then
ENOUGH_VIEWS = 5.0
MOST_TEXTS = 64  # a field that shows more is a running display, and has no one value


class Ballot:
    """The votes for one field. A frame weighs 1 if it is a new view, and ever less while the part stands."""

    def __init__(self) -> None:
        self._views = 0.0
        self._weights: dict[str, float] = {}
        self._confidences: dict[str, float] = {}  # weighted sums
        self._repeats: Counter[str | None] = Counter()  # since the part last moved

    def add(self, text: str | None, confidence: float, has_moved: bool) -> None:
        """Count a frame that showed the field's region. `text` is None if nothing valid was read there."""
        if has_moved:
            self._repeats.clear()
        if text is not None and text not in self._weights and len(self._weights) > MOST_TEXTS:
            return
        # Frames of a standing part repeat each other's mistakes: together they weigh two views at most.
        weight = 0.5 ** self._repeats[text]
        self._repeats[text] += 1
        self._views += weight
        if text is not None:
            self._weights[text] = self._weights.get(text, 0.0) + weight
            self._confidences[text] = self._confidences.get(text, 0.0) + weight * confidence

    def absorb(self, other: Self) -> None:
        self._views += other._views
        for text, weight in other._weights.items():
            if text in self._weights or len(self._weights) <= MOST_TEXTS:
                self._weights[text] = self._weights.get(text, 0.0) + weight
                self._confidences[text] = self._confidences.get(text, 0.0) + other._confidences[text]

    def winner(self) -> str | None:
        if not 0 < len(self._weights) <= MOST_TEXTS:
            return None
        text, votes = max(self._confidences.items(), key=lambda item: item[1])
        weight = self._weights[text]
        if votes < weight * (LEAST_CONFIDENCE if weight > 1 else LONE_CONFIDENCE):
            return None
        if weight < min(ENOUGH_VIEWS, LEAST_SHARE * self._views):
            return None
        for rival, against in self._confidences.items():
            lead = LEAD_OVER_SHORTER if is_within(rival, text) else LEAD
            if rival != text and votes < against * (LEAD_OVER_LONGER if is_within(text, rival) else lead):
                return None
        return text


def is_within(short: str, long: str) -> bool:
    """Say whether one text is the other, or the other with characters missing."""
    characters = iter(long)
    return all(character in characters for character in short)
