"""Pictures that would give a stale or a wrong value, through the whole pipeline."""

import cv2
import numpy as np
import pytest

from benchmarks.troubled_display import DISPLAY, SensorNoise, device, moved, multiplexed
from benchmarks.values import Player
from edge.pipeline.frame import Pipeline
from edge.settings import CameraSettings, FieldSettings

noise = SensorNoise()


def player(region=DISPLAY):
    return Player(Pipeline(CameraSettings(field=(FieldSettings(region=region),))))


def texts(playing, pictures):
    return [value.text for value in playing.play(pictures)]


def held(picture, frames=8):
    return (noise(picture) for _ in range(frames))


def test_ten_values_a_second_are_all_published():
    shown = ["10.2", "10.1", "10.0", "9.9", "9.8", "9.9", "10.0"]
    assert texts(player(), (frame for text in shown for frame in held(device(text), 3))) == shown


@pytest.mark.parametrize("frames", [4, 15])
def test_a_fade_gives_no_value_that_was_never_shown(frames):
    old, new = device("24.4"), device("26.1")
    fade = [noise(cv2.addWeighted(old, 1 - share, new, share, 0)) for share in np.linspace(0, 1, frames)]
    assert texts(player(), [*held(old), *fade, *held(new)]) == ["24.4", "26.1"]


def test_a_change_in_a_dim_picture_is_seen_at_once():
    quiet = SensorNoise(0.5)
    pictures = [quiet(device(text) // 10) for text in ("123.8", "123.9") for _ in range(10)]
    assert texts(player(), pictures) == ["123.8", "123.9"]


def test_a_bezel_close_to_the_digits_is_no_hand():
    def framed(text):
        return cv2.rectangle(device(text), (316, 172), (524, 288), (58, 56, 54), 24)

    shown = ["12.5", "47.3", "86.9", "1.1"]
    assert texts(player(), (frame for text in shown for frame in held(framed(text)))) == shown


@pytest.mark.parametrize("look", ["LCD", "LED"])
def test_a_finger_on_the_first_digit_gives_nothing_however_long_it_stays(look):
    playing, covered = player(), device("147.3", look)
    cv2.ellipse(covered, (295, 340), (50, 200), 0, 0, 360, (70, 95, 135), cv2.FILLED)
    assert texts(playing, [*held(device("112.5", look)), *held(covered, 100)]) == ["112.5"]
    assert "covered" in playing.state.values()[0].reason
    assert texts(playing, held(device("147.3", look))) == ["147.3"]


def test_a_knock_is_no_hand():
    pictures = [*held(device("12.5")), *held(moved(device("12.5"), -25, 0, 0), 3)]
    assert texts(player(), [*pictures, *held(moved(device("47.3"), -25, 0, 0))]) == ["12.5", "47.3"]


@pytest.mark.parametrize("region", [(368, 175, 165, 110), (185, 206, 350, 79), (185, 175, 290, 110)])
def test_a_digit_that_the_region_cuts_is_read_whole(region):
    assert texts(player(region), held(device("7.52"))) == ["7.52"]


def test_a_region_that_cuts_a_digit_and_leaves_more_out_says_so():
    playing = player((378, 175, 155, 110))
    assert texts(playing, held(device("288.52"), 15)) == []
    assert "cuts through a digit" in playing.state.values()[0].reason


def test_regions_follow_another_size_of_the_same_view():
    playing = player()
    larger = cv2.resize(device("47.3"), (1280, 960))
    assert texts(playing, [*held(device("12.5")), *held(larger)]) == ["12.5", "47.3"]
    outcome = Pipeline(playing.state.settings).process(larger, playing.state.carryover(1))
    assert outcome.size == (1280, 960)
    assert outcome.readings[0].digits[-1].x == pytest.approx(2 * 473, abs=25)


@pytest.mark.parametrize("rows, columns", [(slice(60, 420), slice(0, 640)), (slice(24, 456), slice(32, 608))])
def test_regions_are_lost_in_another_view_until_the_old_one_is_back(rows, columns):
    playing = player()
    other = cv2.resize(device("12.5")[rows, columns], None, fx=2, fy=2)
    assert texts(playing, [*held(device("12.5")), *held(other, 15)]) == ["12.5"]
    value = playing.state.values()[0]
    assert (value.state, "640x480" in value.reason) == ("lost", True)
    assert texts(playing, held(device("47.3"))) == ["47.3"]


@pytest.mark.parametrize(
    ("region", "step", "rolls"),
    [(DISPLAY, 0.29, 0), (DISPLAY, 0.03, 0), (DISPLAY, 0.29, 0.5), (None, 0.29, 0)],
)
def test_the_frames_of_a_multiplexed_display_are_combined(region, step, rolls):
    shown = ["2473", "2586", "2596"]  # the last only loses a segment
    frames = (
        multiplexed(text, frame * step, rolls) for text in shown for frame in range(round(30 + 2.5 / step))
    )
    assert texts(player(region), map(noise, frames)) == shown


def test_a_digit_that_changes_in_every_frame_is_not_combined_into_an_eight():
    assert texts(player(), (noise(device(f"12.{5 * frame % 8}", "LED")) for frame in range(60))) == []


def test_a_camera_that_is_bumped_between_two_stills_loses_no_value():
    playing = Player(Pipeline(CameraSettings(field=(FieldSettings(region=DISPLAY),))), 1 / 300)
    stills = [device("112.5"), moved(device("147.3"), -30, 0, 0), moved(device("6.1"), -30, 0, 0)]
    assert texts(playing, stills) == ["112.5", "147.3", "6.1"]


def test_a_pattern_gives_a_clock_its_dark_colon_and_rejects_what_does_not_fit():
    field = FieldSettings(region=DISPLAY, pattern=r"[012]\d:[0-5]\d")
    playing = Player(Pipeline(CameraSettings(field=(field,))))
    assert texts(playing, [*held(device("2109")), *held(device("2189"), 15)]) == ["21:09"]
    assert playing.state.values()[0].state == "rejected"
