"""What to capture from, and how. Imports no OpenCV, so that the supervisor can use it."""

from dataclasses import dataclass
from typing import Literal

from camera.urls import public_name

Kind = Literal["first", "demo", "webcam", "picam", "network", "file"]

DEFAULT_SIZE = (640, 480)
DEFAULT_FPS = 30.0


@dataclass(frozen=True)
class CaptureSettings:
    source: str | None = None  # None: the first camera that gives frames
    size: tuple[int, int] | None = None
    fps: float | None = None
    rotate: int = 0
    mirror: bool = False
    exposure: float | None = None  # ms; None is automatic, as it is for gain and focus
    gain: float | None = None
    focus: float | None = None
    interval: float | None = None
    light_on: tuple[str, ...] = ()
    light_off: tuple[str, ...] = ()
    warmup_frames: int = 0
    certificate: str | None = None  # the SHA-256 fingerprint of the one to trust
    loop: bool = False
    every_frame: bool = False

    @property
    def kind(self) -> Kind:
        return kind_of(self.source)

    @property
    def label(self) -> str:
        """The source as it may be shown: without a password."""
        if self.source is None:
            return "the first camera"
        return public_name(self.source) if self.kind == "network" else self.source

    @property
    def stall_seconds(self) -> float:
        """How long an open camera may give nothing: a few frames, and time for a slow first one."""
        return 2.5 + 3 * max(1 / (self.fps or DEFAULT_FPS), (self.exposure or 0) / 1000)


def kind_of(source: str | None) -> Kind:
    if source is None:
        return "first"
    if source == "demo":
        return "demo"
    if "://" in source:
        return "network"
    if source == "picam" or source.startswith("picam:"):
        return "picam"
    if source.isdecimal() or (source.startswith("/dev/") and not source.startswith("/dev/shm/")):
        return "webcam"
    return "file"
