"""What a field believes of a display that does not look as it usually does."""

import pytest

from tests.fields.rig import Rig, seen

BLURRED, HALF_LIT = {"sharpness": (0.4, 0.9)}, {"half_lit": 0.3}
TOUCHED = {"has_news": True, "is_touched": True}
COVERED = TOUCHED | {"has_hidden_cell": True}


def values(rig):
    return [step for step in rig.story if step != "unreadable"]


@pytest.mark.parametrize(("looks", "seconds"), [(BLURRED, 0.6), (HALF_LIT, 0.6), (TOUCHED, 2), (COVERED, 60)])
def test_what_is_read_in_passing_trouble_is_no_value(looks, seconds):
    rig = Rig().show("24.4", seconds=1).show(seen("28.4", looks=looks), seconds=seconds)
    assert rig.value.state == "unreadable"
    assert "28.4" in rig.value.reason
    assert values(rig.show("26.1", seconds=0.2)) == ["24.4", "26.1"]


@pytest.mark.parametrize("looks", [BLURRED, HALF_LIT])
def test_a_display_that_has_changed_for_good_is_learned_anew_while_it_counts(looks):
    rig = Rig().show("10.0", seconds=1)
    for number in range(20, 30):
        rig.show(seen(f"{number}.5", looks=looks), seconds=0.3)
    assert values(rig)[-6:] == [f"{number}.5" for number in range(24, 30)]


def test_something_that_stays_beside_the_number_stops_it_only_for_a_while():
    assert Rig().show("12.5", seconds=1).show(seen("47.1", looks=TOUCHED), seconds=3).value.text == "47.1"


def test_a_value_lives_through_a_blur_but_not_under_a_hand():
    rig = Rig().show("161.6", seconds=1).show(seen("161.6", looks=BLURRED), seconds=2)
    assert rig.story == ["161.6"]
    assert rig.show(seen("161.6", looks=TOUCHED), seconds=0.5).story == ["161.6", "unreadable"]


@pytest.mark.parametrize("smeared", ["167,0", "1670"])
def test_a_point_that_is_spoilt_for_a_moment_gives_no_value(smeared):
    rig = Rig().show("163.2", seconds=1).show(smeared, seconds=0.5, at_rest=True).show("167.0", seconds=1)
    assert values(rig) == ["163.2", "167.0"]


def test_a_format_that_the_display_has_had_is_believed_at_once():
    rig = Rig().show("99.9", seconds=1).show("100", seconds=1)
    assert rig.show("99.8", seconds=0.2).show("101", seconds=0.2).story[-3:] == ["100", "99.8", "101"]


def test_a_blinking_colon_is_no_change_even_if_the_time_changes_in_the_dark():
    rig = Rig()
    for text in ("23:58", "2358", "23:59", "2359", "000", "0:00"):
        rig.show(text, seconds=1)
    assert rig.story == ["23:58", "23:59", "0:00"]


def test_a_year_after_a_time_gets_no_colon():
    assert values(Rig().show("21:09", seconds=1).show("2025", seconds=1)) == ["21:09", "2025"]


def test_digits_that_wax_and_wane_are_not_taken_for_the_whole_number():
    rig = Rig()
    for step in range(6):
        rig.show(seen("247", looks={"glow": (1 - step / 14, 1.0, 0.6 + step / 14)}))
    rig.show(seen("47", looks={"glow": (1.0, 1.0)}), seconds=1, at_rest=True)
    assert rig.story == ["unreadable"]
    assert "flicker" in rig.value.reason
