"""Read digits and find shapes in pictures, and subscribe to a running service."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edge.digits.reader import Reader
    from edge.errors import InputError
    from edge.matching.keypoints.model import KeypointModel
    from edge.matching.shapes.model import ShapeModel
    from edge.results import Match, Reading
    from edge.stream.subscriber import subscribe

__all__ = ["InputError", "KeypointModel", "Match", "Reader", "Reading", "ShapeModel", "subscribe"]

# Imported on first use, so that a program that only subscribes loads neither OpenCV nor numba.
_HOMES = {
    "InputError": "edge.errors",
    "KeypointModel": "edge.matching.keypoints.model",
    "Match": "edge.results",
    "Reader": "edge.digits.reader",
    "Reading": "edge.results",
    "ShapeModel": "edge.matching.shapes.model",
    "subscribe": "edge.stream.subscriber",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
