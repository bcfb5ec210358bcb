"""The `auto` method on a taught device."""

from pathlib import Path

import numpy as np

from edge.digits.glyphs.method import GlyphMethod
from edge.digits.lines.finder import Find
from edge.digits.lines.levels import halvings
from edge.digits.lines.method import AutoMethod
from edge.digits.taught.cells import CellReader
from edge.digits.taught.layout import Layout
from edge.digits.taught.merging import is_beyond_doubt, with_matches, with_rotated
from edge.digits.taught.model import NO_LESSON, TaughtModel
from edge.digits.taught.network import TaughtReader
from edge.digits.text import NumberFormat
from edge.digits.view import View
from edge.geometry import Box
from edge.results import Range

KNOWN_ROW = 0.95, 0.95, 1.0  # the rest of a `Find`, where the lessons or their templates put a number


class TaughtAuto(AutoMethod):
    def __init__(self, angles: Range, digits: str | Path, explain: bool) -> None:
        model = TaughtModel.load(digits)
        reader = TaughtReader(model) if model.lessons else None
        super().__init__(angles, explain, reader)
        self._lessons, self._layout = model.lessons, Layout(model.lessons)
        self._cells = CellReader(model.lessons, angles, explain)
        self._is_known = not (reader and reader.adaptation.is_foreign)
        needs_rotated = NO_LESSON in model.templates or (model.templates and not self._is_known)
        self._rotated = GlyphMethod("edge", angles, digits, explain) if needs_rotated else None

    def look(self, picture: np.ndarray, single: bool, number_format: NumberFormat, with_lines: bool) -> View:
        levels = halvings(picture)
        matches = self._cells.read(levels)
        if single and len(matches) == 1 and is_beyond_doubt(matches[0]):
            finds = [Find(Box.of(matches[0].reading.quad), *KNOWN_ROW)]  # read for its unit
        else:
            finds = self._finder.find(levels)
            if not (matches or single):
                matches = self._cells.read_rows(levels, [find.box for find in finds])
            finds += self._unfound(picture, finds)
        survey, candidates, table = self._weigh_finds(levels, finds, single, number_format)
        self._chooser.judge(candidates, table)
        for candidate in candidates:
            candidate.confidence = self._layout.confidence(candidate.best, candidate.confidence)
        view = self._view(survey, candidates, single, with_lines)
        if self._rotated and not any(map(is_beyond_doubt, matches)):
            view = with_rotated(view, self._rotated.read_with_fit(picture, single))
        return with_matches(view, matches, self._is_known)

    def _unfound(self, picture: np.ndarray, finds: list[Find]) -> list[Find]:
        """Return the place of a lesson from this camera, unless the finder has a number there."""
        size = picture.shape[1], picture.shape[0]
        places = [box for lesson in self._lessons if (box := lesson.box_in(size))]
        found = [find.box for find in finds if find.score > 0.6 and find.digits > 0.3]
        if any(box.shares_a_line(other) and box.is_as_tall(other, 1.6) for box in places for other in found):
            return []
        return [Find(box, *KNOWN_ROW) for box in places[-1:]]
