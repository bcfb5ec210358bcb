"""Keeps a field's regions on their digits when the camera's picture is turned or mirrored."""

from collections.abc import Sequence

from edge.console.document import Draft
from edge.console.forms import Field, Items, described


def flipped(controls: Items) -> Items:
    """Return the controls that give the present picture flipped left to right."""
    return {"mirror": not controls.get("mirror") or None, "rotate": -controls.get("rotate", 0) % 360 or None}


def move_fields(draft: Draft, size: Sequence[int], before: Items, after: Items) -> None:
    """Carry the regions from a frame of this size, under the controls `before`, to one under `after`."""
    for place, field in enumerate(draft.settings.field):
        items = described(field, Field)
        draft.text.update((*draft.table, "field", place), items, _moved_regions(items, size, before, after))


def _moved_regions(field: Items, size: Sequence[int], before: Items, after: Items) -> Items:
    if field.get("anchor"):  # its regions are in the anchor's own picture
        return {}

    def moved(table: Items) -> Items:
        place = [*table["region"], *size]
        place = _turned(place, -(before.get("rotate") or 0))
        if bool(before.get("mirror")) != bool(after.get("mirror")):
            place[0] = place[4] - place[0] - place[2]
        return table | {"region": _turned(place, after.get("rotate") or 0)[:4]}

    return {
        "region": field.get("region") and moved(field)["region"],
        "when": field.get("when") and moved(field["when"]),
        "dial": field.get("dial") and [moved(dial) for dial in field["dial"]],
    }


def _turned(place: list[int], degrees: int) -> list[int]:
    """Turn a region and the size of its frame counter-clockwise."""
    for _ in range(degrees // 90 % 4):
        x, y, width, height, across, down = place
        place = [y, across - x - width, height, width, down, across]
    return place
