import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.digits.lines.alphabet import ALPHABET
from edge.digits.lines.grammar import fitted, numbers, text_of, written
from edge.digits.lines.line_reader import Mark
from edge.digits.text import NumberFormat


def line(text, space=0.5, segments=0.0, hand=0.0, small=""):
    """Return sure marks of height 1.6 at a pitch of 1. A gap is `space` wide."""
    marks, along = [], 0.0
    for label in text:
        width = {" ": space, ".": 0.3, ",": 0.3, ":": 0.3}.get(label, 1)
        height = 0.7 if label in small else 1.6
        marks.append(Mark(label, 1, 1, 1, along + width / 2, 0, height, segments, hand, 0, np.empty(0)))
        along += width
    return marks


def read(marks):
    return [number.text for number in numbers(written(marks)) if number.text]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("45%", ["45"]),
        ("10/24", ["10", "24"]),
        ("£19.99", ["19.99"]),
        ("-3.5°C 61%", ["-3.5", "61"]),
        ("00530 m³", ["00530"]),
        ("(11+83)/10=9.4", ["11", "83", "10", "9.4"]),
        ("98-1", ["98", "1"]),
        ("5x7", ["5", "7"]),
        ("T=-4", ["-4"]),
        ("No.12", ["12"]),
        (".5", [".5"]),
        ("12.-", ["12"]),
        ("2024-05-17 1:02.3", ["2024-05-17", "1:02.3"]),
        ("AB-12345", ["12345"]),
        ("¤7¤2¤", ["7", "2"]),
        *((fault, []) for fault in ("E04", "E-04", "Err 3", "Er.12", "OL", "----", "24?38", "?.5", "1..5")),
    ],
)
def test_numbers_are_taken_from_a_line(text, wanted):
    assert read(line(text)) == wanted


def test_a_small_label_does_not_make_a_code_of_a_number():
    assert read(line("T25", small="T")) == ["25"]


def test_a_segment_letter_makes_a_code_across_a_gap():
    assert read(line("F 28", segments=1)) == []
    assert read(line("F 28")) == ["28"]


def test_a_space_joins_thousands_but_a_wide_gap_does_not():
    assert read(line("1 234 567")) == ["1234567"]
    assert read(line("120 180", space=1.5)) == ["120", "180"]
    assert read(line("2024 567")) == ["2024", "567"]
    assert read(line("12 34")) == ["12", "34"]


def test_evenly_spaced_handwriting_is_one_number():
    assert read(line("5 4 1 8 2 9", space=1.5, hand=1)) == ["541829"]
    assert read(line("54 18 29", space=1.5, hand=1)) == ["54", "18", "29"]


def test_only_a_display_has_its_sign_cells_away():
    assert read(line("- 3.4", space=2, segments=1)) == ["-3.4"]
    assert read(line("- 3.4", space=2)) == ["3.4"]


def test_a_format_settles_a_doubtful_digit_but_not_a_clear_one():
    first, *rest = line("1234")
    assert read(fitted([first._replace(presence=0.3), *rest], NumberFormat(digits=4))) == ["1234"]
    assert read(fitted([first._replace(presence=0.05), *rest], NumberFormat(digits=4))) == ["234"]
    assert read(fitted([first, *rest], NumberFormat(digits=3))) == ["1234"]


@given(st.text(ALPHABET + "0123456789 .-" * 5, max_size=20))
def test_a_number_is_a_whole_run_of_the_line(text):
    marks = written(line(text))
    for number in numbers(marks):
        assert text_of(number.before + number.marks + number.after) == text_of(marks)
        assert number.text in ("", text_of(number.marks))
        assert not any(mark.label.isdecimal() for mark in number.before[-1:] + number.after[:1])
