"""USB cameras: V4L2 on Linux, and OpenCV's default back end elsewhere."""

import logging
import math
import os
import sys
import time
from functools import cache

import cv2

from camera import v4l2
from camera.errors import SourceError
from camera.frames import Frame, Frames
from camera.opencv import silence_opencv, size_of
from camera.settings import DEFAULT_SIZE, CaptureSettings

EXPOSURE_MANUAL, EXPOSURE_AUTOMATIC = 1, 3  # V4L2's "manual" and "aperture priority"
EXPOSURE_STEPS_PER_MS = 10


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


def _open(settings: CaptureSettings) -> cv2.VideoCapture:
    source = settings.source or "0"
    if sys.platform == "linux":
        path = f"/dev/video{int(source)}" if source.isdecimal() else source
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
    if settings.size and (given := size_of(capture)) != settings.size:
        # Regions drawn for one size would read the wrong place in another.
        raise SourceError(
            f"camera {settings.label} gives {given[0]}x{given[1]}, not {width}x{height};"
            " choose a size that `edge-digits doctor` lists"
        )


def _set_controls(capture: cv2.VideoCapture, settings: CaptureSettings) -> None:
    # A camera remembers its controls, so "automatic" has to be set too.
    if sys.platform == "linux":
        capture.set(
            cv2.CAP_PROP_AUTO_EXPOSURE, EXPOSURE_AUTOMATIC if settings.exposure is None else EXPOSURE_MANUAL
        )
    capture.set(cv2.CAP_PROP_AUTOFOCUS, int(settings.focus is None))
    for name, control, level, steps in (
        ("exposure", cv2.CAP_PROP_EXPOSURE, settings.exposure, EXPOSURE_STEPS_PER_MS),
        ("gain", cv2.CAP_PROP_GAIN, settings.gain, 1),
        ("focus", cv2.CAP_PROP_FOCUS, settings.focus, 1),
    ):
        if level is not None and not capture.set(control, level * steps):
            _warn_once(
                f"camera {settings.label} refuses {name} = {level:g}; `v4l2-ctl -l` lists what it takes"
            )


@cache
def _warn_once(warning: str) -> None:
    logging.warning("%s", warning)
