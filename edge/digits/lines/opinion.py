"""The rotated edge templates' second opinion on the line reader's digits."""

import math
from statistics import median

import numpy as np

from edge.digits.glyphs.classifier import Verdict
from edge.digits.glyphs.edge_templates import EdgeTemplates
from edge.digits.glyphs.isolate import glyph_of
from edge.digits.lines.boxes import Box, is_lone
from edge.digits.lines.line_reader import Mark
from edge.digits.lines.pyramid import Pyramid
from edge.results import Range

HEIGHT, ROWS = 28, 40  # px, of a digit and of the cut around it
WIDEST = 0.62  # digit heights to either side of a digit's middle
DOUBTFUL = (0.2, 0.95)  # the reader's probabilities between which the templates are asked
LEAN = (-30.0, 30.0)
MOST_LONE = 5  # digits whose angle is sought, unless it could be any
ONE_PAGE = 0.15  # radians by which the digits of one page differ
CLEAR_FIT = 0.92  # a template that fits less has been shown clutter or part of a digit, and has no say
# How many times likelier a digit becomes when a shipped template, or a taught one, names it.
SHIPPED_SAY, TAUGHT_SAY = 4.0, 3000.0


class SecondOpinion:
    def __init__(self, templates: EdgeTemplates, angles: Range) -> None:
        self._templates, self._angles = templates, (float(angles[0]), float(angles[1]))
        self._is_taught = "taught" in templates.family_of

    def upright(self, pyramid: Pyramid, boxes: list[Box]) -> list[Box]:
        """Return the boxes with better angles for the lone digits, which have no line to take one from."""
        lone = sorted(filter(is_lone, boxes), key=lambda box: -box.score * box.height)
        asked = lone if self._angles[1] - self._angles[0] > 90 else lone[:MOST_LONE]
        if not asked:
            return boxes
        cuts = [
            pyramid.cut(box._replace(angle=0.0), (HEIGHT / box.height,) * 2, (ROWS, ROWS)) for box in asked
        ]
        verdicts = self._verdicts(cuts, self._angles)
        angles = {box: math.radians(one.angle) for box, one in zip(asked, verdicts, strict=True) if one}
        known = [*angles.values(), *(box.angle for box in boxes if not is_lone(box))]
        if len(lone) > len(asked) and len(known) > 2:  # the many others are on the same page
            page = median(known)
            if median(abs(angle - page) for angle in known) < ONE_PAGE:
                angles = {box: page for box in lone if abs(box.angle - page) < 4 * ONE_PAGE} | angles
        return [box._replace(angle=angles.get(box, box.angle)) for box in boxes]

    def revised(self, pyramid: Pyramid, box: Box, line: list[Mark]) -> list[Mark]:
        """Return the marks with the templates' say in doubtful digits. Taught ones have a say in all."""
        digits = [
            place for place, mark in enumerate(line) if mark.label.isdigit() and mark.presence > DOUBTFUL[0]
        ]
        asked = [
            place
            for place in digits
            if self._is_taught or line[place].presence * max(line[place].odds) < DOUBTFUL[1]
        ]
        if not asked:
            return line
        line = list(line)
        firm = [line[place] for place in digits if line[place].presence > 0.5]
        verdicts = self._verdicts([_cut(pyramid, box, line[place], firm) for place in asked], LEAN)
        for place, verdict in zip(asked, verdicts, strict=True):
            if verdict:
                say = TAUGHT_SAY if (verdict.template or "").startswith("taught") else SHIPPED_SAY
                line[place] = _with_say(line[place], verdict.digit, say**verdict.confidence)
        return line

    def _verdicts(self, cuts: list[np.ndarray], angles: Range) -> list[Verdict | None]:
        """Return the templates' verdict on each picture of a digit, where one of them fits clearly."""
        glyphs = np.array([glyph_of(cut) for cut in cuts])
        return [
            verdict if max(verdict.scores) >= CLEAR_FIT and not verdict.refused else None
            for verdict in self._templates.classify(glyphs, angles)
        ]


def _cut(pyramid: Pyramid, box: Box, mark: Mark, neighbours: list[Mark]) -> np.ndarray:
    pitch = min(
        (abs(other.along - mark.along) for other in neighbours if other is not mark), default=math.inf
    )
    zoom = HEIGHT / mark.height
    columns = max(round(2 * min(0.62 * pitch, WIDEST * mark.height) * zoom), HEIGHT // 2)
    x, y = box.point(mark.along, mark.down)
    return pyramid.cut(box._replace(x=x, y=y), (zoom, zoom), (columns, ROWS))


def _with_say(mark: Mark, digit: int, factor: float) -> Mark:
    weights = [mark.presence * odd * (factor if label == digit else 1) for label, odd in enumerate(mark.odds)]
    total = sum(weights)
    label = str(digit) if weights[digit] == max(weights) else mark.label
    # Only the choice of digit is theirs: a template fits the edge of a bezel as well as a 1.
    return mark._replace(label=label, odds=[weight / total for weight in weights])
