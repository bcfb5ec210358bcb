import json

import numpy as np
import pytest

from camera.errors import SourceError
from camera.picam_modes import full_view_mode
from tests.camera import fake_rpicam
from tests.camera.taking import take

TWO_CAMERAS = f"""{fake_rpicam.LISTING}
1 : imx708 [4608x2592 10-bit RGGB] (/base/axi/pcie@120000/rp1/i2c@80000/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
                             4608x2592 [14.35 fps - (0, 0)/4608x2592 crop]"""


@pytest.mark.parametrize("size", [(640, 480), (800, 600), (320, 240)])
def test_a_pi_camera_gives_full_range_colour_at_any_width(tmp_path, monkeypatch, size):
    fake_rpicam.install(tmp_path, monkeypatch, scene="8")
    picture = take(3, "picam", size=size)[-1].picture
    assert picture.shape == (*size[::-1], 3)
    assert np.abs(picture[:, : size[0] // 2 - 4].astype(int) - 8).max() <= 1
    assert np.abs(picture[:, size[0] // 2 + 4 :].astype(int) - (0, 0, 255)).max() <= 2


def test_a_pi_camera_gets_its_exposure_gain_and_focus(tmp_path, monkeypatch):
    fake_rpicam.install(tmp_path, monkeypatch)
    take(1, "picam", exposure=50, gain=2, focus=4.5)
    flags = json.loads((tmp_path / "starts").read_text())
    assert [flags[key] for key in ("shutter", "gain", "lens_position", "framerate")] == [50_000, 2, 4.5, 20]


def test_a_missing_pi_camera_is_explained_in_the_programs_own_words(tmp_path, monkeypatch):
    fake_rpicam.install(tmp_path, monkeypatch)
    with pytest.raises(SourceError, match=r"selected camera is not available.*ribbon cable"):
        take(1, "picam:1")


def test_a_busy_pi_camera_is_explained_in_libcameras_words(tmp_path, monkeypatch):
    fake_rpicam.install(tmp_path, monkeypatch, scene="busy")
    with pytest.raises(SourceError, match=r"\(Pipeline handler in use by another process; failed to acquire"):
        take(1, "picam")


@pytest.mark.parametrize(("size", "fps"), [(None, None), ((1920, 1080), None), ((640, 480), 90)])
def test_a_pi_camera_shows_its_whole_view_at_any_size_and_rate(tmp_path, monkeypatch, size, fps):
    fake_rpicam.install(tmp_path, monkeypatch)
    take(1, "picam", size=size, fps=fps)
    assert json.loads((tmp_path / "starts").read_text())["crop"] == "(0, 0)/3280x2464"


@pytest.mark.parametrize(
    ("camera", "size", "mode"),
    [
        (0, (640, 480), (1640, 1232, 10)),
        (1, (640, 480), (2304, 1296, 10)),
        (1, (5000, 3000), (4608, 2592, 10)),
    ],
)
def test_the_smallest_whole_mode_that_is_large_enough_is_taken(camera, size, mode):
    assert full_view_mode(TWO_CAMERAS, camera, size, 30)[:3] == mode
