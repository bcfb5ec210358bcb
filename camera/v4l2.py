"""What OpenCV does not tell of a Linux video device: its kind, modes and controls, and why it is refused."""

import errno
import fcntl
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from camera.errors import SourceError

# From linux/videodev2.h: each request's number, and the layout of its structure.
QUERYCAP = (0x80685600, "16x32s32x4x4xI12x")
ENUM_FMT = (0xC0405602, "II36x4s16x")
REQBUFS = (0xC0145608, "III8x")
ENUM_FRAMESIZES = (0xC02C564A, "I4sIII24x")
ENUM_FRAMEINTERVALS = (0xC034564B, "I4sIIIII24x")
S_CTRL = (0xC008561C, "Ii")
CAP_VIDEO_CAPTURE, CAP_VIDEO_CAPTURE_MPLANE, CAP_IO_MC = 0x1, 0x1000, 0x20000000
BUFFER_CAPTURE = MEMORY_MMAP = DISCRETE = 1
# A Pi's ribbon cameras and image processors are video devices too, but only libcamera can drive them.
PI_PARTS = ("unicam", "rp1-cfe", "bcm2835-isp", "pispbe")


def list_webcams() -> list[str]:
    """Return the devices that are cameras, and those that this user may not look at."""
    found = []
    for path in sorted(Path("/dev").glob("video[0-9]*"), key=lambda path: (len(path.name), path.name)):
        with suppress(SourceError):
            if os.access(path, os.R_OK | os.W_OK):
                camera_name(str(path))
            found.append(str(path))
    return found


def camera_name(path: str) -> str:
    """Return the name of the camera at a path, or say why there is none."""
    with _opened(path) as device:
        try:
            card, abilities = _ask(device, QUERYCAP, b"", 0)
        except OSError:
            card, abilities = b"", 0
    name = card.partition(b"\0")[0].decode(errors="replace")
    if abilities & CAP_IO_MC or name.startswith(PI_PARTS):
        raise SourceError(f"{path} needs libcamera; for a Pi camera, give `picam` as the source")
    if not abilities & (CAP_VIDEO_CAPTURE | CAP_VIDEO_CAPTURE_MPLANE):
        raise SourceError(f"{path} is not a camera; `edge-digits doctor` lists the cameras")
    return name


def lasting_names(path: str) -> list[str]:
    """Return the names that stay with the camera, or with its port, when the numbers change."""
    return sorted(str(link) for link in Path("/dev/v4l").glob("by-*/*") if link.resolve() == Path(path))


def check_free(path: str) -> None:
    with _opened(path) as device:
        try:
            _ask(device, REQBUFS, 0, BUFFER_CAPTURE, MEMORY_MMAP)  # refused while another holds buffers
        except OSError as error:
            if error.errno == errno.EBUSY:
                raise SourceError(
                    f"camera {path} is busy; stop the program that `fuser -v {path}` names"
                ) from None


def set_control(path: str, control: int, level: int) -> int | None:
    """Return the level that the driver took, which is the nearest that it has, or None if it refuses."""
    with _opened(path) as device, suppress(OSError, struct.error):
        return int(_ask(device, S_CTRL, control, level)[1])
    return None


def list_modes(path: str) -> list[str]:
    """Return a line for each format and size, such as "MJPG 1280x720 at 30, 15 fps"."""
    modes = []
    with _opened(path) as device:
        for *_, code in _enumerate(device, ENUM_FMT, BUFFER_CAPTURE, b""):
            for *_, kind, width, height in _enumerate(device, ENUM_FRAMESIZES, code, 0, 0, 0):
                if kind != DISCRETE:  # then the two numbers are the least and the greatest width
                    modes.append(f"{code.decode(errors='replace')} {width} to {height} px wide")
                    continue
                intervals = _enumerate(device, ENUM_FRAMEINTERVALS, code, width, height, 0, 0, 0)
                rates = ", ".join(f"{per / seconds:g}" for *_, seconds, per in intervals if seconds)
                modes.append(f"{code.decode(errors='replace')} {width}x{height} at {rates} fps")
    return modes


@contextmanager
def _opened(path: str) -> Iterator[int]:
    try:
        device = os.open(path, os.O_RDWR | os.O_NONBLOCK)
    except PermissionError:
        raise SourceError(f"no permission to use {path}; add this user to the group `video`") from None
    except OSError:
        raise SourceError(f"there is no camera at {path}; plug it in, or see `edge-digits doctor`") from None
    try:
        yield device
    finally:
        os.close(device)


def _ask(device: int, request: tuple[int, str], *fields: int | bytes) -> tuple:
    number, layout = request
    return struct.unpack(layout, fcntl.ioctl(device, number, struct.pack(layout, *fields)))


def _enumerate(device: int, request: tuple[int, str], *fields: int | bytes) -> Iterator[tuple]:
    with suppress(OSError):  # an error is how a list ends
        for index in count():
            yield _ask(device, request, index, *fields)
