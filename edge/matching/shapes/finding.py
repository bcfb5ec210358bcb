"""Runs the search's kernel."""

from itertools import batched

from edge.errors import InputError
from edge.matching.pyramid import Pyramid
from edge.matching.search import Search
from edge.matching.shapes.locate import MATCH_COLUMNS, locate
from edge.matching.shapes.plan import plan_search
from edge.matching.shapes.template import Template
from edge.pixels import MAX_PIXELS


def find_rows(
    template: Template, size: tuple[int, int], pyramid: Pyramid, search: Search, left: int, top: int
) -> list[tuple[float, ...]]:
    """Return a row of MATCH_COLUMNS for each instance of a template of this size, best first."""
    plan = plan_search(template, size, search)
    if pyramid.grey.size > MAX_PIXELS * (template.top.step * (search.scales or (1,))[0]) ** 2:
        raise InputError("the picture is too large for so small a shape; raise the scales or give a region")
    rows = locate(pyramid.grey.ravel(), pyramid.store, pyramid.levels, plan, left, top)
    return list(batched(rows.tolist(), MATCH_COLUMNS, strict=True))
