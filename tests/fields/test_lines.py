"""Units, codes and patterns, taken from lines of text."""

import pytest

from edge.digits.view import Character, Line
from edge.fields.legends import shows_code, unit_beside
from edge.fields.patterns import fitting
from tests.fields.rig import reading

SERIAL = "[A-Z]{2}-[0-9]+"


def line(text, left=0, rivals=None):
    """`rivals` has the probabilities at some places. All other characters are sure."""
    chances = [(rivals or {}).get(place, {label: 1.0}) for place, label in enumerate(text)]
    characters = tuple(
        Character(label, chance[label], left + 30 * place, 100, 50, chance)
        for place, (label, chance) in enumerate(zip(text, chances, strict=True))
    )
    right = left + 30 * len(text)
    return Line(text, 0.99, ((left, 75), (right, 75), (right, 125), (left, 125)), characters)


@pytest.mark.parametrize(
    ("texts", "unit"),
    [
        (["12.5 mV"], "mV"),
        (["12.5V"], "V"),
        (["DC", "12.5", "v"], "V"),
        (["12.5", "m", "V"], "mV"),
        (["12.5 mVDC"], "mV"),
        (["12.5 uV"], "µV"),
        (["12.5"], None),
        (["12.5 kV"], None),
        (["12.5 k V"], None),
        (["12.5 MV"], None),
        (["12.5 ¤V"], None),
        (["12.5 ? V"], None),
        (["12.5 mV", "V"], None),
        (["OVER 12.5"], None),
    ],
)
def test_a_unit_is_taken_only_when_it_cannot_be_another(texts, unit):
    lines = [line(text, 300 * place) for place, text in enumerate(texts)]
    assert unit_beside(reading("12.5"), lines[::-1], ("µV", "mV", "V")) == unit


def test_a_doubtful_prefix_is_not_passed_over():
    doubtful = line("12.5 x V", rivals={5: {"x": 0.4, "m": 0.3}})
    assert unit_beside(reading("12.5"), [doubtful], ("mV", "V")) is None


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ("1.8.0", True),
        ("18.0", True),
        ("1.8. O", True),
        ("2.8.0", False),
        ("8.8.8", False),
        ("1.8.0.1", False),
    ],
)
def test_a_code_is_known_without_its_points(text, is_code):
    assert shows_code([line(text)], "1.8.0") == is_code


@pytest.mark.parametrize(
    ("pattern", "read", "text"),
    [
        (SERIAL, "AB-12345", "AB-12345"),
        (SERIAL, "0B-1O3O5", "OB-10305"),
        (SERIAL, "SN AB - 12345", "AB-12345"),
        (SERIAL, "AB-12 345", "AB-12345"),
        (SERIAL, "AB-12X45", None),
        (SERIAL, "ABC-12345", None),
        ("[0-9]{3}", "123 456", None),
        (r"\d\d:\d\d", "2I:09 PM", "21:09"),
    ],
)
def test_a_pattern_parts_twins_and_takes_no_piece_of_a_word(pattern, read, text):
    found = fitting(pattern, [line(read)], None)
    assert (found and found.text) == text


def test_twins_are_sure_only_where_the_pattern_rules_one_out():
    torn = line("AB-10", rivals={4: {"0": 0.55, "O": 0.45}})
    assert fitting(SERIAL, [torn], None).confidence == pytest.approx(1)
    assert fitting("[A-Z0-9-]+", [torn], None).confidence == pytest.approx(0.55)


def test_a_rival_that_fits_keeps_its_low_probability():
    found = fitting(SERIAL, [line("AB-1A", rivals={4: {"A": 0.8, "4": 0.2}})], None)
    assert (found.text, found.confidence) == ("AB-14", 0.2)
