"""What the driver of tests/vivid cannot show: a USB camera's controls, and a Pi's video devices."""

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
EXPOSURE_MODE, EXPOSURE, FOCUS, AUTOFOCUS = 0x9A0901, 0x9A0902, 0x9A090A, 0x9A090C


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
        self.properties = {}
        self.controls = {EXPOSURE_MODE: 3, EXPOSURE: 156, AUTOFOCUS: 1, FOCUS: 0}

    def ioctl(self, _, request, data):
        index = struct.unpack_from("I", data)[0]
        if request == 0x80685600:
            return struct.pack("16s32s32sIII12x", b"uvcvideo", b"Webcam", b"usb", 0, 0, self.abilities)
        if request == 0xC0145608 and self.busy:
            raise OSError(errno.EBUSY, "busy")
        if request == 0xC008561C:
            return self.set_control(*struct.unpack("Ii", data))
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

    def set_control(self, control, level):
        if control not in self.controls or (control == EXPOSURE_MODE and level not in (1, 3)):
            raise OSError(errno.EINVAL, "no such control or choice")
        if {EXPOSURE: self.controls[EXPOSURE_MODE] != 1, FOCUS: self.controls[AUTOFOCUS]}.get(control):
            raise OSError(errno.EACCES, "it is automatic")
        self.controls[control] = min(level, 2047)
        return struct.pack("Ii", control, self.controls[control])

    def isOpened(self):
        return True

    def set(self, key, level):
        UNOPENED.set(key, level)  # refuses the types that OpenCV refuses
        self.properties[key] = level
        return True

    def get(self, key):
        if key == cv2.CAP_PROP_FPS:
            return 30
        large = self.properties[cv2.CAP_PROP_FRAME_WIDTH] > 640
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
    assert device.controls == {EXPOSURE_MODE: 1, EXPOSURE: 200, AUTOFOCUS: 0, FOCUS: 30}
    assert next(iter(device.properties)) == cv2.CAP_PROP_FOURCC
    first_frame(device.path)
    assert (device.controls[EXPOSURE_MODE], device.controls[AUTOFOCUS]) == (3, 1)


def test_what_the_camera_lacks_or_limits_is_a_warning(device, caplog):
    first_frame(device.path, exposure=500, gain=3, fps=60)
    assert len(caplog.messages) == 3
    for words in ("takes 204.7 in its place", "has no such control", "gives 30 fps, not 60"):
        assert words in caplog.text


def test_an_unplugged_camera_is_released(device):
    with pytest.raises(SourceError, match="cable"):
        list(webcam.webcam_frames(CaptureSettings(device.path)))
    assert device.released


def test_modes_are_listed(device):
    assert (v4l2.camera_name(device.path), v4l2.list_modes(device.path)) == (
        "Webcam",
        ["MJPG 1280x720 at 30 fps"],
    )
