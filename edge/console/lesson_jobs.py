"""Lessons, as the worker for jobs keeps them. Answers are plain, so the supervisor loads nothing for them."""

from pathlib import Path
from typing import Any

from edge.console.encoding import as_image, as_url
from edge.digits import lessons
from edge.pipeline.cutout import Cutout
from edge.results import Quad, Region
from edge.service.console_protocol import Pixels


def add(
    frame: Pixels,
    region: Region,
    quad: Quad | None,
    text: str,
    insist: bool,
    earlier: Path | None,
    path: Path,
) -> dict[str, Any]:
    """Teach on the very pixels that are read: the frame's region, or with an anchor its upright cut."""
    picture, place = (Cutout(frame.as_array(), quad).picture, None) if quad else (frame.as_array(), region)
    try:
        report = lessons.add_lesson(picture, text, path, earlier=earlier, region=place, insist=insist)
        return {"summary": report.summary}
    except lessons.DoubtfulLesson as doubt:
        return {"doubt": str(doubt)}


def forget(lesson: str, earlier: Path, path: Path) -> dict[str, Any]:
    report = lessons.forget_lesson(earlier, lesson, path)
    return {"summary": report.summary if report else "No lesson is left."}


def listed(model: Path) -> list[dict[str, Any]]:
    return [
        {"id": one.id, "text": one.text, "crop": as_url(as_image(Pixels.of(one.crop)))}
        for one in lessons.list_lessons(model)
    ]
