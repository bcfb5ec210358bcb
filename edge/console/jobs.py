"""The console's slow work. The supervisor runs it in a worker of its own, so that results never wait."""

from pathlib import Path
from typing import Any

from edge.digits.glyphs.labelling import labelled_inks
from edge.digits.glyphs.teaching import save_taught_digits
from edge.matching.shapes.model import ShapeModel
from edge.matching.targets import load_target
from edge.pipeline.cutout import Cutout
from edge.results import Quad, Region
from edge.service.console_protocol import Pixels

OUTLINE_POINTS = 600


def outline_of(model: Path) -> dict[str, Any]:
    """Return where a target was taught, and its points in that picture."""
    target = load_target(model)
    points = target.points[:: len(target.points) // OUTLINE_POINTS + 1] + target.taught_region[:2]
    return {"region": target.taught_region, "points": points.round(1).tolist()}


def teach_anchor(picture: Pixels, region: Region, path: Path) -> None:
    ShapeModel.from_picture(picture.as_array(), region).save(path)


def teach_digits(picture: Pixels, text: str, quad: Quad, path: Path, earlier: Path | None) -> None:
    save_taught_digits(labelled_inks(Cutout(picture.as_array(), quad).picture, text, None), path, earlier)
