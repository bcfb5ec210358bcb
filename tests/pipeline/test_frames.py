"""The whole pipeline, with the real reader, over time."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from benchmarks.scenes import texture
from benchmarks.troubled_display import DISPLAY, LOGO, SensorNoise, device, moved
from benchmarks.values import Player
from edge import KeypointModel, ShapeModel
from edge.pipeline.camera_state import CameraState
from edge.pipeline.frame import Pipeline
from edge.settings import CameraSettings, FieldSettings, TargetSettings
from tests.digits.drawing import printed

noise = SensorNoise()


def player(*fields, target=None):
    return Player(Pipeline(CameraSettings(field=fields, target=(TargetSettings(target),) if target else ())))


def shown(player, picture, frames=30):
    player.play(noise(picture) for _ in range(frames))
    value = player.state.values()[0]
    return value.text or value.state


@pytest.fixture
def logo(tmp_path):
    ShapeModel.from_picture(device(""), LOGO).save(tmp_path / "logo.npz")
    return tmp_path / "logo.npz"


def test_an_anchored_field_is_read_at_its_angle_and_lost_without_it(logo):
    playing = player(FieldSettings(region=DISPLAY, anchor="logo"), target=logo)
    assert shown(playing, moved(device("806"), 20, -30, 180)) == "806"
    hidden = device("806")
    hidden[190:280, 80:170] = 207
    assert shown(playing, hidden) == "lost"


def test_keypoints_anchor_a_field_too(tmp_path):
    def labelled(text):
        picture = device(text)
        picture[:135, 150:450] = texture(300, 135)[..., None]
        return picture

    KeypointModel.from_picture(labelled(""), (150, 0, 300, 135), detector="surf").save(tmp_path / "label.npz")
    playing = player(FieldSettings(region=DISPLAY, anchor="label"), target=tmp_path / "label.npz")
    assert shown(playing, moved(labelled("58.2"), -20, 70, 14), 12) == "58.2"


def test_each_part_has_its_own_number_linked_to_its_match(logo):
    settings = CameraSettings(
        field=(FieldSettings(region=DISPLAY, anchor="logo"),), target=(TargetSettings(logo),)
    )
    outcome = Pipeline(settings).process(np.vstack((device("12.3")[130:370], device("45.6")[130:370])))
    assert [(one.text, round(outcome.matches[one.match].y / 100)) for one in outcome.readings] == [
        ("12.3", 1),
        ("45.6", 3),
    ]


def test_a_search_near_the_last_pose_hides_a_new_part_for_under_half_a_second(logo):
    settings = CameraSettings(numbers=False, target=(TargetSettings(logo),))
    pipeline, state, counts = Pipeline(settings), CameraState(settings), []
    for frame in range(40):
        picture = moved(device(""), frame, 0, 0)
        if frame >= 13:
            picture[380:460, 500:580] = device("")[195:275, 85:165]
        outcome = pipeline.process(noise(picture), state.carryover(frame / 30))
        state.take(outcome, frame / 30, 0)
        counts.append((len(outcome.matches), outcome.searched_all))
    assert {count for count, _ in counts[13 + 15 :]} == {2}
    assert sum(searched_all for _, searched_all in counts[:13]) <= 2


@pytest.mark.parametrize("region", [None, DISPLAY])
@pytest.mark.parametrize("changed", ["128.4", "1234", "123.9", "-123.4"])
def test_a_still_picture_is_not_read_again_and_the_least_change_is(region, changed):
    playing = player(FieldSettings(region=region))
    before = "129.4" if changed == "128.4" else "123.8" if changed == "123.9" else "123.4"
    assert shown(playing, device(before)) == before
    carryover = playing.state.carryover(0.99)  # after a second any picture is read again
    pipeline = Pipeline(playing.state.settings)
    assert not any(pipeline.process(noise(device(before)), carryover).looks for _ in range(10))
    assert shown(playing, device(changed)) == changed


def test_a_region_is_all_that_is_read():
    outcome = Pipeline(CameraSettings(field=(FieldSettings("weight", DISPLAY),))).process(device("7.5"))
    assert [(reading.field, reading.text) for reading in outcome.readings] == [("weight", "7.5")]


def test_the_unit_comes_from_the_indicator_that_is_lit(tmp_path):
    def meter(unit):
        picture = device("12.5")
        for letter, x in (("m", 200), ("V", 245)):
            if letter in unit:
                cv2.putText(picture, letter, (x, 335), (40, 40, 40), cv2.FontFace("sans"), 46)
        return picture

    units = {"mV": tmp_path / "mV.npz", "V": tmp_path / "V.npz"}
    ShapeModel.from_picture(meter("mV"), (195, 296, 88, 46)).save(units["mV"])
    ShapeModel.from_picture(meter("V"), (241, 296, 42, 46)).save(units["V"])
    playing = player(FieldSettings(region=DISPLAY, units=units))
    seen = [(shown(playing, meter(unit)), playing.state.values()[0].unit) for unit in ("mV", "V", "")]
    assert seen == [("12.5", "mV"), ("12.5", "V"), ("unreadable", None)]


def wheels(positions, red=0):
    """Return a counter. A position of 3.5 is half way from 3 to 4."""
    picture = np.full((200, 520, 3), 40, np.uint8)
    for place, position in enumerate(positions):
        drum = np.vstack([printed(str((int(position) + step) % 10), 44, (50, 58)) for step in (-1, 0, 1, 2)])
        top = round(50 + position % 1 * 58)
        wheel = cv2.cvtColor(drum[top : top + 74], cv2.COLOR_GRAY2BGR)
        if place >= len(positions) - red:
            wheel[..., 2] = 220
        picture[63:137, 50 + 58 * place : 100 + 58 * place] = wheel
    return picture


@pytest.mark.parametrize(
    ("positions", "red", "text"),
    [
        ((0, 4, 7, 2, 5, 8, 3), 3, "0472.583"),
        ((0, 4, 7, 2.5, 9), 0, "04729"),
        ((0, 4, 7, 2.5, 0), 0, "04730"),
    ],
)
def test_wheels(positions, red, text):
    assert (
        shown(
            player(FieldSettings(region=(30, 45, 460, 110), wheels=True, digits=len(positions))),
            wheels(positions, red),
        )
        == text
    )


WARM_UP = """
import gc
from numba.core.dispatcher import Dispatcher
from camera.demo import DemoScene
from edge.pipeline.frame import Pipeline
from edge.settings import CameraSettings

def loaded():
    return {(one.__name__, kinds) for one in gc.get_objects() if issubclass(type(one), Dispatcher)
            for kinds in one.signatures}

for method in ("auto", "edge"):
    pipeline = Pipeline(CameraSettings(method=method))
    pipeline.warm_up()
    before, frame = loaded(), DemoScene().picture(0)
    grey = frame[..., 1].copy()
    grey.flags.writeable = False
    for picture in (frame, frame[::2, ::3], grey, grey[80:220], grey[110:190, 200:260], grey * 0):
        pipeline.process(picture)
    assert loaded() == before != set(), loaded() - before
"""


def test_no_frame_waits_for_a_kernel_after_the_warm_up():
    subprocess.run([sys.executable, "-c", WARM_UP], check=True)


def test_a_number_that_gets_shorter_under_a_torch_is_not_taken_for_covered():
    columns = np.arange(640)[None, :, None]
    torch = 0.35 + np.exp(-(((columns - 400) / 70) ** 2))
    playing = player(FieldSettings(region=DISPLAY))
    for text in ("126.0", "2.5", "0.0", "19.4"):
        assert shown(playing, np.uint8(np.minimum(device(text) * torch, 255)), 12) == text
