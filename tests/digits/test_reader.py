from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.scenes import texture
from camera.demo import DemoScene
from edge import InputError, Reader
from edge.digits.reader import METHODS
from edge.digits.text import parse_value
from edge.results import wrap_angle
from tests.digits.drawing import noisy, printed, segments

reader = cache(Reader)
BOTH = pytest.mark.parametrize("method", ["auto", "edge"])


def texts(picture, method="auto", angles=(-45, 45), **options):
    return [reading.text for reading in reader(method, angles=angles).read(picture, **options)]


@BOTH
@pytest.mark.parametrize("text", ["7", "2048", "-12.5", "3,5", "12:30", "007", "0.096"])
def test_print_is_read_as_shown_on_either_ground(method, text):
    assert texts(noisy(printed(text)), method) == texts(printed(text, ink=230, paper=20), method) == [text]


@BOTH
@pytest.mark.parametrize("text", ["8", "-47.3", "1110", "906.25"])
def test_segments_are_read_on_an_lcd_and_in_red_on_black(method, text):
    assert (
        texts(noisy(segments(text)), method)
        == texts(segments(text, 60, (0, 0, 230), (8, 8, 8)), method)
        == [text]
    )


@pytest.mark.parametrize(("method", "height"), [("auto", 12), ("edge", 16), ("auto", 330), ("edge", 330)])
def test_digits_may_be_tiny_or_fill_the_frame(method, height):
    assert texts(printed("25" if height > 99 else "2538", height), method) == [
        "25" if height > 99 else "2538"
    ]


@BOTH  # a row of ones alone is too little proof for `edge`
@given(number=st.integers(200, 99999), angle=st.floats(-42, 42), height=st.integers(24, 70))
def test_a_turned_number_comes_with_its_angle_and_place(method, number, angle, height):
    [reading] = reader(method).read(printed(str(number), height, angle=angle))
    assert (reading.value, reading.angle) == (number, pytest.approx(angle, abs=7))
    assert np.mean(reading.quad, axis=0) == pytest.approx((320, 240), abs=height / 3)
    assert [digit.digit for digit in reading.digits] == [int(figure) for figure in str(number)]


@BOTH
@pytest.mark.parametrize("angle", [-170, -100, 60, 90, 135, 180])
@pytest.mark.parametrize("text", ["4", "2473"])
def test_any_angle_when_asked(method, angle, text):
    [reading] = reader(method, angles=(-180, 180)).read(printed(text, angle=angle))
    assert reading.text == text
    assert abs(wrap_angle(reading.angle - angle)) < 10


@pytest.mark.parametrize(
    ("text", "numbers"), [("LOSS", []), ("Hello there", []), ("12.5kg", ["12.5"]), ("Room 204", ["204"])]
)
def test_words_are_not_numbers(text, numbers):
    assert texts(noisy(printed(text))) == numbers


@BOTH
def test_a_number_with_a_blot_on_a_digit_is_left_out_whole(method):
    picture = printed("24738")
    middle = reader(method).read(picture)[0].digits[2]
    picture[205:275, round(middle.x) - 19 : round(middle.x) + 19] = 60
    assert texts(picture, method) == []


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reads_the_demo_in_order_and_explains(method):
    scene = DemoScene()
    readings = Reader(method, explain=True).read(scene.picture(1))
    assert [reading.text for reading in readings] == [shown.text for shown in scene.truth(1)]
    digit = readings[0].digits[0]
    assert (len(digit.scores), np.argmax(digit.scores)) == (10, digit.digit)
    assert (digit.template is None) == (method in ("auto", "cnn"))


@BOTH
def test_a_region_gives_places_in_the_frame_and_single_gives_one_number(method):
    picture = np.minimum(printed("38", at=(150, 100)), printed("5207", 70, at=(400, 350)))
    assert texts(picture, method) == ["38", "5207"]
    assert texts(picture, method, single=True) == ["5207"]
    [reading] = reader(method).read(picture, region=(95, 68, 110, 64), single=True)
    assert (reading.text, *np.mean(reading.quad, axis=0)) == (
        "38",
        pytest.approx(150, abs=8),
        pytest.approx(100, abs=8),
    )


@BOTH
def test_the_largest_frames_work(method):
    picture = np.minimum(printed("4096", 20, (4096, 3072), at=(300, 200)), printed("3072", 900, (4096, 3072)))
    assert texts(picture, method) == ["4096", "3072"]


@BOTH
@given(width=st.integers(1, 200), height=st.integers(1, 200), stride=st.integers(1, 2))
def test_a_texture_of_any_size_and_stride_has_no_number(method, width, height, stride):
    assert texts(texture(400, 400)[: height * stride : stride, : width * stride : stride], method) == []


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (None, "did it load"),
        (np.zeros((9, 9)), "uint8"),
        (np.zeros((9, 9, 4), np.uint8), "grey or BGR"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), "limit"),
    ],
)
def test_what_is_no_picture_is_refused(picture, cause):
    with pytest.raises(InputError, match=cause):
        reader().read(picture)


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("-012.50", None, -12.5),
        ("3,5", None, 3.5),
        ("12:30", None, None),
        ("1,000", None, None),
        ("1,000", ".", 1000),
        ("1,000", ",", 1.0),
        ("1.234,5", None, 1234.5),
        ("1.2.3", None, None),
    ],
)
def test_values(text, mark, value):
    assert parse_value(text, mark) == value
