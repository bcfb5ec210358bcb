"""No camera is plugged in here, so the driver's answers and OpenCV's capture are stood in for."""

import errno
import struct
import sys

import cv2
import numpy as np
import pytest

from camera import v4l2, webcam
from camera.errors import SourceError
from camera.settings import CaptureSettings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="V4L2 is Linux's")
UNOPENED = cv2.VideoCapture()


class Device:
    """A UVC camera that gives 640x480 and 1280x720, and is unplugged after three frames."""

    def __init__(self, path):
        self.path, self.abilities, self.busy, self.left, self.released = (
            str(path),
            0x04200001,
            False,
            3,
            False,
        )
        self.controls = {}

    def ioctl(self, _, request, data):
        index = struct.unpack_from("I", data)[0]
        if request == 0x80685600:
            return struct.pack("16s32s32sIII12x", b"uvcvideo", b"Webcam", b"usb", 0, 0, self.abilities)
        if request == 0xC0145608 and self.busy:
            raise OSError(errno.EBUSY, "busy")
        answers = {
            0xC0145608: data,
            0xC0405602: struct.pack("III32s4s16x", 0, 1, 1, b"Motion-JPEG", b"MJPG"),
            0xC02C564A: struct.pack("I4sIII24x", 0, b"MJPG", 1, 1280, 720),
            0xC034564B: struct.pack("I4sIIIII24x", 0, b"MJPG", 1280, 720, 1, 1, 30),
        }
        assert len(data) == request >> 16 & 0x3FFF
        if index:
            raise OSError(errno.EINVAL, "no more")
        return answers[request]

    def isOpened(self):
        return True

    def set(self, key, level):
        UNOPENED.set(key, level)  # refuses the types that OpenCV refuses
        self.controls[key] = level
        return True

    def get(self, key):
        large = self.controls[cv2.CAP_PROP_FRAME_WIDTH] > 640
        return [[480, 640], [720, 1280]][large][key == cv2.CAP_PROP_FRAME_WIDTH]

    def grab(self):
        return True

    def read(self):
        self.left -= 1
        return (True, np.zeros((4, 4, 3), np.uint8)) if self.left >= 0 else (False, None)

    def release(self):
        self.released = True


@pytest.fixture
def device(tmp_path, monkeypatch):
    (tmp_path / "video0").touch()
    device = Device(tmp_path / "video0")
    monkeypatch.setattr(v4l2.fcntl, "ioctl", device.ioctl)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: device)
    return device


def first_frame(path, **settings):
    return next(webcam.webcam_frames(CaptureSettings(path, **settings)))


def test_a_missing_camera_and_a_plain_file_are_told_apart(tmp_path):
    with pytest.raises(SourceError, match=r"no camera at .*plug it in"):
        first_frame(str(tmp_path / "video7"))
    with pytest.raises(SourceError, match="is not a camera"):
        first_frame("/dev/null")


def test_a_busy_camera_says_how_to_find_who_has_it(device):
    device.busy = True
    with pytest.raises(SourceError, match=r"is busy.*fuser"):
        first_frame(device.path)


def test_a_ribbon_camera_points_to_picam(device):
    device.abilities |= 0x20000000
    with pytest.raises(SourceError, match="`picam`"):
        first_frame(device.path)


def test_a_size_that_the_camera_lacks_is_refused(device):
    with pytest.raises(SourceError, match="gives 1280x720, not 1920x1080"):
        first_frame(device.path, size=(1920, 1080))


def test_exposure_and_focus_turn_their_automatics_off(device):
    first_frame(device.path, size=(1280, 720), exposure=20, focus=30)
    keys = (cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_FOCUS)
    assert [device.controls[key] for key in keys] == [1, 200, 0, 30]
    assert next(iter(device.controls)) == cv2.CAP_PROP_FOURCC


def test_an_unplugged_camera_is_released(device):
    with pytest.raises(SourceError, match="cable"):
        list(webcam.webcam_frames(CaptureSettings(device.path)))
    assert device.released


def test_modes_are_listed(device):
    assert (v4l2.camera_name(device.path), v4l2.list_modes(device.path)) == (
        "Webcam",
        ["MJPG 1280x720 at 30 fps"],
    )
