"""What was found in a frame, and its line of JSON or text."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from edge.cli.shots import Shot
from edge.results import Event, Match, Quad, Reading, Value
from edge.stream.lines import event_summary

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Findings:
    readings: Sequence[Reading] = ()
    matches: Sequence[Match] = ()
    values: Sequence[Value] | None = None  # None without a configuration, which `events` need too
    events: Sequence[Event] = ()
    regions: Sequence[tuple[str, Quad]] = ()  # for the overlay, as is `outline`
    outline: Callable[[Match], np.ndarray] | None = None
    ms: float = 0.0


def as_json(shot: Shot, found: Findings) -> str:
    row = {
        "path": str(shot.path),
        "frame": shot.frame,
        "seconds": round(shot.seconds, 6),
        "ms": round(found.ms, 3),
        "readings": [reading.as_dict() for reading in found.readings],
        "matches": [match.as_dict() for match in found.matches],
    }
    if found.values is not None:
        row["values"] = [value.as_dict() for value in found.values]
        row["events"] = [event.as_dict() for event in found.events]
    return json.dumps(row)


def as_text(shot: Shot, found: Findings) -> str:
    place = f"{shot.path} frame {shot.frame}" if shot.in_video else str(shot.path)
    numbers = [f"{one.field}={one.text}" if one.field else one.text for one in found.readings]
    lines = [f"{place}: {'  '.join(numbers)}" if numbers or found.matches else f"{place}: nothing found"]
    for reading in found.readings:
        for digit in (digit for digit in reading.digits if digit.scores):
            scores = " ".join(f"{figure}:{score:.2f}" for figure, score in enumerate(digit.scores or ()))
            template = f"  nearest: {digit.template}" if digit.template else ""
            lines.append(f"  {digit.digit} at {digit.x:.0f},{digit.y:.0f}  {scores}{template}")
    for match in found.matches:
        lines.append(
            f"  {match.name} at {match.x:.2f},{match.y:.2f}  angle {match.angle:.2f}"
            f"{' (ambiguous)' if match.ambiguous else ''}"
            f"  scale {match.scale:.3f}  score {match.score:.3f}"
        )
    for value in found.values or ():
        shown = (
            f"{value.text} {value.unit or ''}" if value.state == "ok" else f"{value.state}: {value.reason}"
        )
        lines.append(f"  {value.field} is now {shown}")
    lines += [f"  {event.target} {event_summary(event.as_dict())}" for event in found.events]
    return "\n".join(line.rstrip() for line in lines)
