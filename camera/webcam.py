"""USB cameras: V4L2 on Linux, and OpenCV's default back end elsewhere."""

import logging
import math
import os
import sys
import time
from functools import cache
from typing import NamedTuple

import cv2

from camera import v4l2
from camera.errors import SourceError
from camera.frames import Frame, Frames
from camera.opencv import silence_opencv, size_of
from camera.settings import DEFAULT_SIZE, CaptureSettings


class Control(NamedTuple):
    """A setting's V4L2 control, and the one that makes it automatic. From linux/v4l2-controls.h."""

    level: int
    automatic: int
    off: int
    on: tuple[int, ...]  # the first that the camera has is taken
    steps: int  # of the driver, in one unit of the setting
    elsewhere: int  # OpenCV's property, for other systems


CONTROLS = {
    # Most webcams have only "aperture priority" (3) for an automatic exposure.
    "exposure": Control(0x9A0902, 0x9A0901, 1, (3, 0), 10, cv2.CAP_PROP_EXPOSURE),
    "gain": Control(0x980913, 0x980912, 0, (1,), 1, cv2.CAP_PROP_GAIN),
    "focus": Control(0x9A090A, 0x9A090C, 0, (1,), 1, cv2.CAP_PROP_FOCUS),
}


def webcam_frames(settings: CaptureSettings) -> Frames:
    silence_opencv()
    capture = _open(settings)
    try:
        _set_mode(capture, settings)
        # Many cameras reset their controls when streaming starts, so those follow the first frame.
        if capture.grab():
            _set_controls(capture, settings)
            while (picture := capture.read()[1]) is not None:
                yield Frame(picture, time.monotonic())
        raise SourceError(f"camera {settings.label} gives no frames; check its cable and its power")
    finally:
        capture.release()


def _path_of(settings: CaptureSettings) -> str:
    source = settings.source or "0"
    return f"/dev/video{int(source)}" if source.isdecimal() else source


def _open(settings: CaptureSettings) -> cv2.VideoCapture:
    source = settings.source or "0"
    if sys.platform == "linux":
        path = _path_of(settings)
        v4l2.camera_name(path)
        v4l2.check_free(path)
        os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = str(math.ceil(settings.stall_seconds))
        capture = cv2.VideoCapture(path, cv2.CAP_V4L2)
    else:
        capture = cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source)
    if not capture.isOpened():
        raise SourceError(f"cannot open camera {source}; plug it in, and close other programs that use it")
    return capture


def _set_mode(capture: cv2.VideoCapture, settings: CaptureSettings) -> None:
    width, height = settings.size or DEFAULT_SIZE
    if width * height > math.prod(DEFAULT_SIZE):  # USB 2 cannot carry larger frames raw at 30 fps
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
    if settings.fps:
        capture.set(cv2.CAP_PROP_FPS, math.ceil(settings.fps))
        if 0 < (fps := capture.get(cv2.CAP_PROP_FPS)) < 0.99 * settings.fps:  # 29.97 passes for 30
            _warn_once(
                f"camera {settings.label} gives {fps:g} fps, not {settings.fps:g}; see `edge-digits doctor`"
            )
    if settings.size and (given := size_of(capture)) != settings.size:
        # Regions drawn for one size would read the wrong place in another.
        raise SourceError(
            f"camera {settings.label} gives {given[0]}x{given[1]}, not {width}x{height};"
            " choose a size that `edge-digits doctor` lists"
        )


def _set_controls(capture: cv2.VideoCapture, settings: CaptureSettings) -> None:
    for name, control in CONTROLS.items():
        level = getattr(settings, name)
        steps = None if level is None else round(level * control.steps)
        if sys.platform == "linux":
            taken = _set_control(_path_of(settings), control, steps)
        else:
            taken = steps if steps is not None and capture.set(control.elsewhere, steps) else None
        if taken != steps:
            what = "has no such control" if taken is None else f"takes {taken / control.steps:g} in its place"
            _warn_once(f"{name} = {level:g}: camera {settings.label} {what}; `v4l2-ctl -l` lists its own")


def _set_control(path: str, control: Control, steps: int | None) -> int | None:
    if steps is None:  # a camera remembers its controls, so "automatic" has to be set too
        any(v4l2.set_control(path, control.automatic, on) is not None for on in control.on)
        return None
    v4l2.set_control(path, control.automatic, control.off)
    return v4l2.set_control(path, control.level, steps)


@cache
def _warn_once(warning: str) -> None:
    logging.warning("%s", warning)
