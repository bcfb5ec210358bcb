"""The console's slow work. The supervisor runs it in a worker of its own, so that results never wait."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from camera.pictures import decode_picture
from edge.console.encoding import as_jpeg_url, as_png_url
from edge.digits.glyphs.labelling import labelled_inks
from edge.digits.glyphs.lone import compare_methods
from edge.digits.glyphs.teaching import save_taught_digits
from edge.matching.shapes.model import ShapeModel
from edge.matching.targets import load_target
from edge.pipeline.cutout import Cutout
from edge.pipeline.frame import Pipeline
from edge.results import Region
from edge.settings import CameraSettings

OUTLINE_POINTS = 600


def outline_of(model: Path) -> dict[str, Any]:
    """Return where a target was taught, and its points in that picture."""
    target = load_target(model)
    points = target.points[:: len(target.points) // OUTLINE_POINTS + 1] + target.taught_region[:2]
    return {"region": target.taught_region, "points": points.round(1).tolist()}


def teach_anchor(picture: np.ndarray, region: Region, path: Path) -> None:
    ShapeModel.from_picture(picture, region).save(path)


def teach_digits(picture: np.ndarray, text: str, region: Region, path: Path, earlier: Path | None) -> None:
    save_taught_digits(labelled_inks(picture, text, region), path, earlier)


def judge(upload: bytes) -> dict[str, Any]:
    """Return what `auto` reads in a picture, and what each classifier makes of one digit of it."""
    picture = decode_picture(upload, "the upload")
    readings = _pipeline().read(picture)
    digit = picture
    if sum(len(reading.digits) for reading in readings) > 1:
        largest = max(readings, key=lambda reading: np.linalg.norm(np.subtract(*reading.quad[::3])))
        down = np.subtract(largest.quad[3], largest.quad[0]) * 0.7
        along, first = np.array([down[1], -down[0]]) * 0.7, largest.digits[0]
        corners = np.add((first.x, first.y), [-along - down, along - down, along + down, down - along])
        digit = Cutout(picture, tuple(map(tuple, corners))).picture  # type: ignore[arg-type]
    glyph, verdicts = compare_methods(digit)
    return {
        "picture": as_jpeg_url(picture),
        "size": picture.shape[1::-1],
        "readings": [reading.as_dict() for reading in readings],
        "glyph": as_png_url(glyph),
        "verdicts": {
            name: verdict._asdict() | {"refused": verdict.refused} for name, verdict in verdicts.items()
        },
    }


@cache
def _pipeline() -> Pipeline:
    return Pipeline(CameraSettings(explain=True))
