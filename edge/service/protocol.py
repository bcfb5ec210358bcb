"""What the supervisor and its children say to each other.

A slot has one writer or some readers, never both:

1. The supervisor hands an empty slot to the capture process, in a `Grant`.
2. That writes a frame and hands the slot back, in a `Captured`.
3. The supervisor lends it to a worker, in a `Task`, and perhaps to the console.
4. When all have answered or are dead, it is granted again.
"""

from typing import Any, NamedTuple

from edge.pipeline.outcome import Carryover
from edge.settings import CameraSettings


class Grant(NamedTuple):
    slot: int


class Ready(NamedTuple):
    """The source gives frames, or the worker has loaded and compiled everything."""


class Captured(NamedTuple):
    slot: int
    shape: tuple[int, ...]
    number: int  # counts the frames on offer, so a gap is a dropped one
    place: int
    period: float | None
    seconds: float
    captured_ns: int
    monotonic: float  # the same moment, on a clock that does not jump
    frozen: bool  # a live camera has given this very picture for a while


class Skipped(NamedTuple):
    """One picture of a folder cannot be read."""

    error: str


class Ended(NamedTuple):
    """The file has been played."""


class Failed(NamedTuple):
    error: str


class Compiling(NamedTuple):
    """The kernels are not in the cache."""


class Configure(NamedTuple):
    cameras: tuple[CameraSettings, ...]


class Task(NamedTuple):
    camera: str
    slot: int
    shape: tuple[int, ...]
    carryover: Carryover
    wants_preview: bool


class Job(NamedTuple):
    entry: str  # "module:function"
    arguments: tuple[Any, ...]


class Done(NamedTuple):
    outcome: Any
    preview: bytes | None = None
