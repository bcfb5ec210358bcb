import pytest

from edge.fields.formats import with_decimals
from tests.fields.rig import Rig, reading, seen


@pytest.mark.parametrize(
    ("rules", "text", "named"),
    [
        ({"min": 0}, "-1.5", "`min`"),
        ({"max": 180}, "180.1", "`max`"),
        ({"digits": 4}, "12.5", "`digits`"),
        ({"decimals": 1}, "1.25", "`decimals`"),
        ({"min": 0}, "12:30", "not a number"),
    ],
)
def test_a_broken_rule_is_rejected_with_what_was_read_and_why(rules, text, named):
    value = Rig(**rules).show(text, seconds=1).value
    assert (value.state, value.text, value.value) == ("rejected", None, None)
    assert text in value.reason
    assert named in value.reason


def test_limits_are_inclusive_and_a_clock_needs_no_number():
    assert Rig(min=0, max=180).show("180", seconds=1).show("0.0", seconds=1).story == ["180", "0.0"]
    value = Rig().show("12:30", seconds=1).value
    assert (value.state, value.text, value.value) == ("ok", "12:30", None)


def test_the_allowance_of_max_rate_grows_with_time_unseen():
    rig = Rig(max_rate=2).show("100", seconds=60).show(seconds=2).show("147", seconds=1)
    assert rig.value.state == "rejected"
    assert rig.show(seconds=21).show("147", seconds=1).value.text == "147"


def test_the_allowance_grows_while_a_still_picture_is_skipped():
    rig = Rig(max_rate=2).show("100", seconds=1).show("117", seconds=1).show("117", seconds=8, fresh=False)
    assert rig.story == ["100", "rejected", "117"]


def test_one_step_of_the_last_digit_fits_a_slow_rate_once_it_has_had_the_time():
    rig = Rig(max_rate=0.1).show("20", seconds=11).show("21", seconds=1).show("22", seconds=1)
    assert rig.story == ["20", "21", "rejected"]


def test_a_counter_does_not_go_down_even_within_tolerance():
    rig = (
        Rig(only_increases=True, tolerance=0.1)
        .show("12.5", seconds=1)
        .show(seconds=1)
        .show("12.4", seconds=1)
    )
    assert rig.story == ["12.5", "unreadable", "12.5"]


def test_a_source_that_starts_its_time_again_breaks_no_rate():
    rig = Rig(max_rate=1).show("100", seconds=5)
    rig.seconds = 0
    assert rig.show("101", seconds=1).show("170", seconds=1).story == ["100", "101", "rejected"]


def test_rates_are_not_compared_across_units():
    rig = Rig(max_rate=1).show(seen("998", unit="mV"), seconds=1).show(seen("1.02", unit="V"), seconds=1)
    assert [(value.text, value.unit) for value in rig.changes] == [("998", "mV"), ("1.02", "V")]


@pytest.mark.parametrize(
    ("text", "decimals", "mark", "shown", "value"),
    [
        ("125", 1, None, "12.5", 12.5),
        ("-0125", 2, ",", "-01,25", -1.25),
        ("12.5", 1, None, "12.5", 12.5),
        ("1.25", 1, None, "1.25", 1.25),
        ("1,000", 3, None, "1,000", 1.0),
        ("1,000", 0, None, "1,000", 1000),
        ("5", 2, None, "5", 5),
        ("12:30", 2, None, "12:30", None),
    ],
)
def test_decimals_place_a_point_that_was_not_seen(text, decimals, mark, shown, value):
    placed = with_decimals(reading(text), decimals, mark)
    assert (placed.text, placed.value) == (shown, value)
