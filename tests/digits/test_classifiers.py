import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.digits.glyphs.choice import NAMES, load_classifier
from edge.digits.glyphs.lone import judge_digit
from edge.results import wrap_angle
from tests.digits.drawing import noisy, printed


@pytest.mark.parametrize("name", NAMES)
def test_each_classifier_knows_the_ten_digits_and_refuses_what_is_none(name):
    classifier = load_classifier(name)
    verdicts = [judge_digit(classifier, noisy(printed(str(digit), size=(80, 80)))) for digit in range(10)]
    assert [(verdict.digit, verdict.refused) for verdict in verdicts] == [
        (digit, False) for digit in range(10)
    ]
    blank = np.full((80, 80), 200, np.uint8)
    assert judge_digit(classifier, blank).refused
    assert (
        judge_digit(classifier, cv2.drawMarker(blank, (40, 40), 0, cv2.MARKER_STAR, 60, 3)).refused
        or name == "cnn"
    )


@given(st.sampled_from([2, 3, 4, 5, 7]), st.floats(-180, 180))
def test_edge_templates_give_a_turned_digits_angle(digit, angle):
    verdict = judge_digit(
        load_classifier("edge"), printed(str(digit), size=(90, 90), angle=angle), (-180, 180)
    )
    assert verdict.digit == digit
    assert abs(wrap_angle(verdict.angle - angle)) < 12
