"""Network cameras. JPEGs over HTTP are fetched here, and video comes through OpenCV's FFmpeg."""

import os
import time

import cv2

from camera import tls
from camera.errors import SourceError
from camera.frames import Frame, Frames, check_size
from camera.http_camera import HttpCamera
from camera.opencv import silence_opencv, size_of
from camera.settings import CaptureSettings
from camera.urls import usable_url

OPEN_SECONDS = 10  # FFmpeg waits for a key frame, and some cameras send one only every few seconds
OPTIONS_VARIABLE = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
USERS_OPTIONS = os.environ.get(OPTIONS_VARIABLE, "rtsp_flags;prefer_tcp")  # by default, OpenCV's own


def network_frames(settings: CaptureSettings) -> Frames:
    url = usable_url(settings.source or "")
    if url.startswith("http"):
        yield from HttpCamera(url, settings).frames()
    with tls.ffmpeg_options(url, settings) as trust:
        os.environ[OPTIONS_VARIABLE] = "|".join([USERS_OPTIONS, *map(";".join, trust.items())])
        yield from _video_frames(url, settings)


def _video_frames(url: str, settings: CaptureSettings) -> Frames:
    silence_opencv()
    options = [
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_SECONDS * 1000),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(settings.stall_seconds * 1000)),
        *(cv2.CAP_PROP_N_THREADS, 1),  # each further decoding thread holds a frame back
    ]
    # With no back end named, OpenCV prints a failing address, password and all.
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, options)
    try:
        if not capture.isOpened():
            raise SourceError(f"cannot open {settings.label}; check its address, password and network")
        check_size(*size_of(capture), settings.label)
        while (picture := capture.read()[1]) is not None:
            yield Frame(picture, time.monotonic())
        raise SourceError(f"{settings.label} stopped sending; check the camera and the network")
    finally:
        capture.release()
