"""Raspberry Pi cameras, as raw YUV frames from `rpicam-vid`."""

import math
import os
import re
import select
import subprocess
import time

import cv2
import numpy as np

from camera.errors import SourceError
from camera.frames import Frame, Frames
from camera.orphans import die_with_parent
from camera.picam_modes import PROGRAM, full_view_mode, list_picams
from camera.settings import DEFAULT_FPS, DEFAULT_SIZE, CaptureSettings

ROW_ALIGNMENT = 128  # rows are padded to 64 px on a Pi 4 and 128 on a Pi 5; such a width needs no guess
START_SECONDS = 3.0  # libcamera loads its tuning and sets the sensor up before the first frame
SLOWEST_FPS = 5.0  # automatic exposure settles over frames; the capture loop thins them out further
# The program's own errors and libcamera's, which calls a busy camera mere information.
ERROR_LINE = re.compile(
    r"(?:ERROR:|(?:ERROR|INFO(?=.* in use )) +\w+ [\w.]+:\d+) [* ]*(.*?)[* ]*$", re.MULTILINE
)


def picam_frames(settings: CaptureSettings) -> Frames:
    width, height = settings.size or DEFAULT_SIZE
    # A wider frame of the same proportions keeps the field of view; it is scaled back below.
    wide = -(-width // ROW_ALIGNMENT) * ROW_ALIGNMENT
    tall = max(round(height * wide / width / 2), 1) * 2
    planes = np.empty((tall * 3 // 2, wide), np.uint8)
    with _Program(_command(settings, wide, tall), settings.label) as program:
        program.fill(planes, START_SECONDS + settings.stall_seconds)
        while True:
            seconds, picture = time.monotonic(), _as_bgr(planes)
            if (wide, tall) != (width, height):
                picture = cv2.resize(picture, (width, height))
            yield Frame(picture, seconds)
            program.fill(planes, settings.stall_seconds)


def _command(settings: CaptureSettings, width: int, height: int) -> list[str]:
    number = (settings.source or "").partition(":")[2] or "0"
    if not number.isdecimal():
        raise SourceError(f"{settings.source} is no Pi camera; give `picam`, or `picam:1` for the second")
    fps = max(settings.fps or DEFAULT_FPS, SLOWEST_FPS)
    options: dict[str, object] = {"camera": number, "width": width, "height": height}
    if settings.exposure is not None:
        options["shutter"] = round(settings.exposure * 1000)
        fps = min(fps, 1000 / settings.exposure)  # else the frame rate would cut the exposure short
    if settings.gain is not None:
        options["gain"] = settings.gain
    if settings.focus is not None:
        options |= {"autofocus-mode": "manual", "lens-position": settings.focus}
    if mode := full_view_mode(list_picams(), int(number), (width, height), fps):
        options["mode"] = f"{mode.width}:{mode.height}:{mode.bits}"
        fps = min(fps, math.floor(mode.fps))  # or the program would take a faster, cropped mode after all
    options |= {"framerate": f"{fps:g}", "codec": "yuv420", "timeout": 0, "output": "-"}
    words = [word for name, setting in options.items() for word in (f"--{name}", str(setting))]
    return [PROGRAM, "--nopreview", "--flush", *words]


def _as_bgr(planes: np.ndarray) -> np.ndarray:
    """Convert full-range planar YUV 4:2:0. OpenCV's own conversion would clip it as limited range."""
    height, width = planes.shape[0] * 2 // 3, planes.shape[1]
    blue, red = planes[height:].reshape(2, height // 2, width // 2)
    chroma = [cv2.resize(plane, (width, height)) for plane in (red, blue)]
    return cv2.cvtColor(cv2.merge([planes[:height], *chroma]), cv2.COLOR_YCrCb2BGR)


class _Program:
    """The running program. It retries a dead camera for ever, so every read has a deadline."""

    def __init__(self, command: list[str], label: str) -> None:
        self._label, self._said = label, b""
        pipe, plain = subprocess.PIPE, os.environ | {"LIBCAMERA_LOG_NO_COLOR": "1"}
        try:
            self._process = subprocess.Popen(
                command, 0, stdout=pipe, stderr=pipe, env=plain, preexec_fn=die_with_parent
            )
        except OSError as error:
            raise SourceError(
                f"cannot run {PROGRAM}: {error.strerror}; install rpicam-apps with apt"
            ) from None

    def __enter__(self) -> _Program:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    def fill(self, planes: np.ndarray, seconds: float) -> None:
        output, errors = self._process.stdout, self._process.stderr
        assert output and errors
        unfilled, deadline = planes.data.cast("B"), time.monotonic() + seconds
        while unfilled:
            ready = select.select([output, errors], [], [], max(deadline - time.monotonic(), 0))[0]
            if errors in ready:
                self._said = (self._said + os.read(errors.fileno(), 65536))[-4000:]
            if output in ready:
                if not (length := os.readv(output.fileno(), [unfilled])):
                    raise self._failure("ended")
                unfilled = unfilled[length:]
            elif time.monotonic() >= deadline:
                raise self._failure("hangs")

    def _failure(self, what: str) -> SourceError:
        errors = list(dict.fromkeys(ERROR_LINE.findall(self._said.decode(errors="replace"))))
        last_words = "; ".join(errors[-3:])
        return SourceError(
            f"{PROGRAM} {what} on {self._label}{f' ({last_words})' if last_words else ''};"
            " check the ribbon cable, and that no other program uses the camera"
        )
