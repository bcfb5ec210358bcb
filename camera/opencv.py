"""What the cameras that are opened through OpenCV share."""

import os

import cv2


def silence_opencv() -> None:
    """Stop OpenCV and FFmpeg from printing: their lines repeat our errors, and may hold a password."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def size_of(capture: cv2.VideoCapture) -> tuple[int, int]:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
