import sys
import time
from contextlib import closing

import numpy as np
import pytest

from camera import capture as capture_module
from camera.capture import capture
from camera.demo import DemoScene
from camera.errors import SourceError
from camera.frames import Bookmark, Frame
from camera.settings import CaptureSettings
from tests.camera import fake_rpicam
from tests.camera.recordings import numbered, write_folder, write_video
from tests.camera.taking import take


def numbers(frames):
    return [round((frame.picture.mean() + 2) / 10) for frame in frames]


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "v.mp4", [numbered(number) for number in range(20)])


def test_a_video_keeps_its_media_time_at_any_speed_and_through_a_loop(video):
    frames = take(45, video, fps=5000, loop=True)
    assert numbers(frames) == [number % 20 for number in range(45)]
    assert [frame.seconds for frame in frames] == pytest.approx([number / 25 for number in range(45)])


def test_a_video_plays_no_faster_than_its_frame_rate(video):
    start = time.monotonic()
    assert len(take(99, video)) == 20
    assert time.monotonic() - start >= 19 / 25


@pytest.mark.parametrize(("place", "expected"), [(6, [7, 8]), (19, [0, 1])])
def test_a_video_goes_on_after_a_bookmark(video, place, expected):
    frames = take(2, video, Bookmark(place, 100.0), fps=5000, loop=True)
    assert numbers(frames) == expected
    assert [frame.seconds for frame in frames] == pytest.approx([100.04, 100.08])


def test_a_video_may_have_a_name_that_means_something_to_ffmpeg(video):
    assert len(take(99, video.rename(video.with_name("Zähler 50%d.MP4")), fps=5000)) == 20


def test_an_interval_takes_a_file_by_its_media_time(video):
    assert numbers(take(99, video, fps=5000, interval=0.2)) == [0, 5, 10, 15]


def test_a_bad_picture_is_reported_and_the_rest_are_played(tmp_path):
    (write_folder(tmp_path, 12) / "frame3.png").write_text("no")
    errors = []
    assert numbers(take(99, tmp_path, on_bad=errors.append, every_frame=True)) == [0, 1, 2, *range(4, 12)]
    assert ["frame3.png" in str(error) for error in errors] == [True]


def test_a_loop_over_nothing_readable_ends(tmp_path):
    (tmp_path / "a.png").touch()
    assert take(1, tmp_path, on_bad=[].append, loop=True) == []


def test_rotate_turns_counter_clockwise():
    assert np.array_equal(take(1, "demo", rotate=90)[0].picture, np.rot90(DemoScene().picture(0)))


def test_the_demo_is_repeatable_and_its_truth_says_where_the_numbers_are():
    scene = DemoScene(seed=3)
    assert np.array_equal(scene.picture(1.5), DemoScene(seed=3).picture(1.5))
    assert len({scene.truth(seconds)[0].text for seconds in (0, 1.9, 2, 3.9, 4)}) == 3
    for seconds in range(0, 20, 3):
        picture, led = scene.picture(seconds).astype(int), scene.truth(seconds)[1]
        rows, columns = np.nonzero(picture[..., 2] - picture[..., 1] > 80)
        assert np.hypot(columns.mean() - led.x, rows.mean() - led.y) < 20


def test_the_first_camera_may_be_a_pi_camera_and_is_never_the_demo(tmp_path, monkeypatch):
    monkeypatch.setattr(capture_module.v4l2, "list_webcams", list)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SourceError, match="no camera found"):
        next(capture(CaptureSettings(), None, pytest.fail))
    fake_rpicam.install(tmp_path, monkeypatch)
    with closing(capture(CaptureSettings(), None, pytest.fail)) as frames:
        assert next(frames).picture[0, 0, 0] == 100


@pytest.mark.parametrize(("rest_from", "starts"), [(0, 2), (10, 1)])
def test_each_reading_is_taken_under_the_light_and_after_warming_up(tmp_path, monkeypatch, rest_from, starts):
    scene = fake_rpicam.install(tmp_path, monkeypatch, scene="5")
    monkeypatch.setattr(capture_module, "REST_FROM_SECONDS", rest_from)
    on, off = (("sh", "-c", f'echo {level} > "$0"', str(scene)) for level in (200, 5))
    frames = take(2, "picam", interval=1, light_on=on, light_off=off, warmup_frames=4)
    assert [frame.picture[0, 0, 0] for frame in frames] == [200, 200]
    assert scene.read_text() == "5\n"
    assert len((tmp_path / "starts").read_text().splitlines()) == starts


def test_a_failing_light_gives_no_dark_frame_and_is_switched_off(tmp_path):
    failing = (sys.executable, "-c", "exit(3)", "token=hunter2")
    with pytest.raises(SourceError, match="light_on failed with status 3") as error:
        take(1, "demo", light_on=failing, light_off=("touch", str(tmp_path / "off")))
    assert "hunter2" not in str(error.value)
    assert (tmp_path / "off").exists()


def test_a_light_that_was_left_on_goes_off_even_if_the_camera_is_gone(tmp_path):
    (lamp := tmp_path / "lamp").touch()
    with pytest.raises(SourceError, match="no camera at"):
        take(1, "/dev/video999", interval=5, light_on=("touch", str(lamp)), light_off=("rm", "-f", str(lamp)))
    assert not lamp.exists()


def test_a_mirror_is_undone_before_the_turn():
    picture = take(1, "demo", rotate=90, mirror=True)[0].picture
    assert np.array_equal(picture, np.rot90(np.fliplr(DemoScene().picture(0))))


def test_a_camera_that_repeats_one_picture_is_frozen_until_a_pixel_changes(monkeypatch):
    still = np.zeros((8, 8), np.uint8)
    (changed := still.copy())[0, 0] = 1
    shown = {0: still, 1: still, 9: still, 10: still, 11: changed, 60: changed, 120: changed}
    frames = (Frame(picture.copy(), seconds) for seconds, picture in shown.items())
    monkeypatch.setattr("camera.webcam.webcam_frames", lambda _: frames)
    assert [frame.seconds for frame in take(9, "0") if frame.frozen] == [10, 120]
