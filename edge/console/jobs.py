"""The console's slow work. The supervisor runs it in a worker of its own, so that results never wait."""

import json
from pathlib import Path
from typing import Any

from edge.matching.shapes.model import ShapeModel
from edge.matching.targets import load_target
from edge.meters.kinds import KINDS
from edge.meters.teach import teach_either_way
from edge.results import Region
from edge.service.console_protocol import Pixels

OUTLINE_POINTS = 600


def outline_of(model: Path) -> dict[str, Any]:
    """Return where a target was taught, and its points in that picture."""
    target = load_target(model)
    points = target.points[:: len(target.points) // OUTLINE_POINTS + 1] + target.taught_region[:2]
    return {"region": target.taught_region, "points": points.round(1).tolist()}


def teach_anchor(picture: Pixels, region: Region, path: Path) -> str | None:
    """Save an anchor's model, and return what the user should know of it."""
    model = ShapeModel.from_picture(picture.as_array(), region)
    model.save(path)
    return model.advice()


def find_meter(picture: Pixels, value: str, kind: str | None, anchor_path: Path) -> dict[str, Any]:
    """Return the keys of a meter's field and of its target, whose model is saved if there is one."""
    taught, is_mirrored = teach_either_way(picture.as_array(), value)
    if taught.anchor:
        taught.anchor.save(anchor_path)
    found = {
        "field": KINDS.get(kind or "", {}) | taught.field,
        "target": taught.target if taught.anchor else None,
        "is_mirrored": is_mirrored,
        "text": taught.text,
        "notes": taught.notes,
    }
    return json.loads(json.dumps(found))  # with lists, as the file has them
