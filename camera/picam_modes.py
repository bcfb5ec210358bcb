"""The Pi cameras that `rpicam-vid` lists, and which of a sensor's modes shows the whole view."""

import re
import shutil
import subprocess
from typing import NamedTuple

PROGRAM = "rpicam-vid"
WHOLE_VIEW = 0.95  # of the widest mode's area; binned modes leave out a few rows and columns
CAMERA = re.compile(r"^(\d+) : ", re.MULTILINE)
FORMAT = re.compile(r"'\D*(\d+)\w*' : ")  # such as 'SRGGB10_CSI2P', with its bits a pixel
MODE = re.compile(r"(\d+)x(\d+) \[([\d.]+) fps - \(\d+, \d+\)/(\d+)x(\d+) crop\]")


class Mode(NamedTuple):
    width: int
    height: int
    bits: int
    fps: float
    view: int  # the sensor's pixels that it covers


def has_program() -> bool:
    return shutil.which(PROGRAM) is not None


def list_picams() -> str:
    """Return the program's own list of cameras and modes, or nothing where there are none."""
    try:
        listing = subprocess.run(
            [PROGRAM, "--list-cameras"], capture_output=True, text=True, timeout=10
        ).stdout
    except OSError, subprocess.TimeoutExpired:
        return ""
    return listing.strip() if "Modes" in listing else ""


def full_view_mode(listing: str, camera: int, size: tuple[int, int], fps: float) -> Mode | None:
    """Return the uncropped mode with the fewest pixels that gives this size and, if it can, this rate.

    Left to itself, the program takes the mode nearest in size: for 640x480, often the middle of the view.
    """
    modes = _modes_of(listing, camera)
    widest = max((mode.view for mode in modes), default=0)

    def drawbacks(mode: Mode) -> tuple[float, ...]:
        lacking = max(size[0] - mode.width, size[1] - mode.height, 0)
        return lacking, max(fps - mode.fps, 0), mode.width * mode.height, -mode.bits

    return min((mode for mode in modes if mode.view >= WHOLE_VIEW * widest), key=drawbacks, default=None)


def _modes_of(listing: str, camera: int) -> list[Mode]:
    return [
        Mode(int(width), int(height), int(bits), float(fps), int(across) * int(down))
        for bits, lines in _sections(FORMAT, dict(_sections(CAMERA, listing)).get(str(camera), ""))
        for width, height, fps, across, down in MODE.findall(lines)
    ]


def _sections(heading: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    parts = heading.split(text)
    return list(zip(parts[1::2], parts[2::2], strict=True))
