import cv2
import numpy as np
import pytest
from msgspec import structs

from benchmarks.drawn_meter import DrawnMeter
from edge.errors import InputError
from edge.pipeline.frame import Pipeline
from edge.settings import CameraSettings, DialSettings, FieldSettings


def sighting(field, picture):
    return Pipeline(CameraSettings(field=(field,))).process(picture).sightings["main"][0]


@pytest.mark.parametrize(
    ("meter", "value", "within"),
    [
        (DrawnMeter(), 530.0707, 0.00004),
        (DrawnMeter(tilt=-30), 1289.96481, 0.00004),
        (DrawnMeter(tilt=20, creeps=True), 77.52137, 0.00004),
        (DrawnMeter(wheels=7, decimals=2, dials=2), 4711.08523, 0.00004),
        (DrawnMeter(wheels=8, decimals=3, dials=0), 434.1236, 0.001),
        (DrawnMeter(wheels=0, top_power=3, alternating=True, tilt=100), 2918.4, 0.4),
    ],
)
def test_a_meter_gives_the_one_total_of_its_wheels_and_dials(meter, value, within):
    seen = sighting(meter.field(), meter.picture(value))
    assert seen.reading, seen.reason
    assert seen.reading.value == pytest.approx(value, abs=within)
    assert seen.reading.confidence > 0.8


def test_each_wheel_has_its_position_to_a_fraction():
    meter = DrawnMeter(dials=0, creeps=True)
    digits = sighting(meter.field(), meter.picture(2864.35)).reading.digits
    assert [(digit.position + 0.5) % 10 - 0.5 for digit in digits] == pytest.approx(
        [0, 2, 8, 6, 4.35], abs=0.12
    )


def test_dials_are_read_in_grey_and_under_glare():
    meter = DrawnMeter(wheels=0, top_power=-1)
    picture = cv2.cvtColor(meter.picture(0.31416), cv2.COLOR_BGR2GRAY)
    glare = cv2.GaussianBlur(cv2.circle(np.zeros_like(picture), (300, 330), 70, 110, -1), (0, 0), 25)
    assert sighting(meter.field(), cv2.add(picture, glare)).reading.value == pytest.approx(
        0.31416, abs=0.00004
    )


def test_a_covered_dial_gives_no_total_and_is_named():
    meter = DrawnMeter()
    picture = cv2.circle(meter.picture(530.0707), (380, 345), 55, (150, 170, 210), -1)
    seen = sighting(meter.field(), picture)
    assert seen.reading is None
    assert "dial of 0.01" in seen.reason


def test_dials_that_contradict_each_other_give_no_total():
    meter = DrawnMeter(wheels=0, top_power=-1, dials=2)
    coarse, fine = meter.field().dial
    field = FieldSettings(dial=(coarse, structs.replace(fine, clockwise=False)))
    assert "do not agree" in sighting(field, meter.picture(0.425)).reason


@pytest.mark.parametrize(
    ("scales", "decimals", "named"),
    [((0.1, 0.001), None, "follow"), ((0.1, 0.1), None, "follow"), ((0.1,), 3, "0.0001")],
)
def test_dials_must_go_on_from_the_wheels_and_from_each_other(scales, decimals, named):
    dials = tuple(DialSettings((0, 0, 50, 50), scale) for scale in scales)
    with pytest.raises(InputError, match=named):
        FieldSettings(region=(0, 0, 9, 9), decimals=decimals, dial=dials)
