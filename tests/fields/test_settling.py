import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.fields.sighting import showing
from edge.settings import WhenSettings
from tests.fields.rig import Rig, seen


@pytest.mark.parametrize("fps", [15, 25, 30, 60])
def test_a_change_is_published_within_a_quarter_second(fps):
    rig = Rig(fps).show("12.5", seconds=1)
    changed_at = rig.seconds
    rig.show("47.1", seconds=0.5)
    assert rig.story == ["12.5", "47.1"]
    assert rig.changes[-1].captured_ns / 1e9 - changed_at <= 0.25


def test_a_short_gap_keeps_the_value_and_a_long_one_ends_it():
    rig = Rig().show("5.5", seconds=1).show(seconds=0.3).show("5.5", seconds=0.2)
    assert rig.story == ["5.5"]
    rig.show(seconds=0.5)
    assert (rig.value.state, rig.value.text, rig.value.value) == ("unreadable", None, None)
    assert [value.change for value in rig.changes] == [1, 2]


def test_readings_that_never_agree_end_the_old_value():
    rig = Rig().show("10", seconds=1)
    for number in range(20, 50):
        rig.show(str(number), frames=2)
    assert rig.story == ["10", "unreadable"]


def test_a_doubtful_reading_is_never_a_value():
    rig = Rig().show(seen("88", confidence=0.6), seconds=20)
    assert rig.story == ["unreadable"]
    assert "88" in rig.value.reason


def test_tolerance_holds_a_flickering_last_digit_and_lets_a_drift_through():
    rig = Rig(tolerance=0.1)
    for _ in range(20):
        rig.show("12.5", frames=2).show("12.6", frames=2)
    first = rig.story
    rig.show("12.5", seconds=1).show("12.6", seconds=1).show("12.9", seconds=1)
    assert len(first) == 1
    assert rig.story == [*first, "12.9"]


def test_one_picture_a_minute_follows_a_number_that_changes_in_each():
    rig = Rig(1 / 60)
    texts = ["21.4", "21.5", "21.6", "22.0", "19.7"]
    for text in texts:
        rig.show(text)
    assert rig.story == texts


@pytest.mark.parametrize("suspect", [seen("23.4"), seen("128.4"), seen("457.1", confidence=0.8)])
def test_a_suspect_still_needs_a_second_one(suspect):
    rig = Rig(1 / 60).show("123.4").show(suspect)
    assert rig.story == ["123.4", "unreadable"]
    assert rig.show(suspect).value.text == suspect.reading.text


def test_one_frame_after_a_stall_is_not_taken_for_a_still():
    rig = Rig().show("12.5", seconds=1)
    rig.seconds += 5
    assert "47.1" not in rig.show("47.1").story


def test_settle_sets_the_wait():
    rig = Rig(settle=1.0).show("1", seconds=2).show("2", seconds=0.9)
    assert rig.story == ["1"]
    assert rig.show("2", seconds=0.2).story == ["1", "2"]
    assert Rig(settle=0).show("1").show("2").story == ["1", "2"]


@given(st.lists(st.tuples(st.sampled_from(["1.5", "7.5", "11.5", "42", None]), st.integers(1, 20))))
def test_a_value_was_always_read_in_several_frames_and_lately(runs):
    rig, history = Rig(), []
    for text, frames in runs:
        for _ in range(frames):
            history.append(text)
            rig.show(*filter(None, [text]))
            if rig.value.state == "ok":
                assert history.count(rig.value.text) >= 5
                assert rig.value.text in history[-14:]
    assert [value.change for value in rig.changes] == list(range(1, len(rig.changes) + 1))


def test_stills_that_each_resemble_an_old_value_do_not_stay_unreadable():
    rig = Rig(fps=1 / 60)
    for text in ("10", "20", "30", "40"):
        rig.show(text)
    assert rig.story == ["10", "unreadable", "30", "40"]


@pytest.mark.parametrize("fps", [20, 25, 30, 60])
def test_a_picture_at_rest_gives_its_value_in_two_frames(fps):
    rig, texts = Rig(fps), ["1:01", "1:00", "59.9", "1:00", "59", "59.8", "10.0", "9.9", "-0.1", "0.1"]
    for text in texts:
        rig.show(text, frames=2, at_rest=True)
    assert rig.story == texts


@pytest.mark.parametrize("sighting", [seen("28.4", confidence=0.85), seen("28.4", looks={"half_lit": 0.05})])
def test_rest_alone_is_not_enough(sighting):
    assert Rig().show("24.4", seconds=1).show(sighting, frames=4, at_rest=True).story == ["24.4"]


def test_one_read_that_is_not_certain_is_not_enough_however_often_it_is_repeated():
    two = seen("2", confidence=0.95)
    rig = Rig().show("1", seconds=1).show(two).show(two, seconds=0.3, fresh=False, at_rest=True)
    assert rig.story == ["1"]


def test_a_look_is_repeated_after_two_sure_reads_and_for_a_second_at_most():
    def is_reusable(later=0):
        return rig.state.carryover(rig.seconds + later).earlier["main"].is_reusable

    rig = Rig().show(seen("1", confidence=0.95))
    assert not is_reusable()
    rig.show(seen("1", confidence=0.95))
    assert is_reusable()
    assert not is_reusable(later=1)


def test_a_game_clock_is_followed_without_a_gap_at_one_frame_a_tenth():
    rig, tenths = Rig(10).show("1:00", seconds=1), [f"{step / 10:.1f}" for step in range(599, 0, -1)]
    for text in tenths:
        rig.show(text)
    assert rig.story == ["1:00", *tenths[3:]]


def test_a_shown_text_does_not_flap():
    rig = Rig().show(showing("OL"), seconds=1).show(showing("0L")).show().show(showing("OL"), seconds=1)
    assert [value.shown or value.text for value in rig.show("5.12", seconds=1).changes] == ["OL", "5.12"]


def test_minus_zero_is_zero():
    value = Rig().show("-0.0", seconds=1).value
    assert (value.text, str(value.value)) == ("-0.0", "0.0")


def test_what_stands_in_place_of_a_number_is_shown():
    rig = Rig().show("5.12", seconds=1).show(showing("OL"), seconds=1).show(showing("Err"), seconds=1)
    assert [(value.state, value.shown) for value in rig.show(seconds=1).changes] == [
        ("ok", None),
        ("unreadable", "OL"),
        ("unreadable", "Err"),
        ("unreadable", None),
    ]


TURN = {"when": WhenSettings((0, 0, 9, 9), "1.8.0")}


def test_a_value_stays_between_its_turns_with_the_time_it_was_last_seen():
    rig = Rig(10, max_age=20, **TURN).show("4711", seconds=2).show(seconds=19)
    assert (rig.value.text, rig.value.captured_ns) == ("4711", pytest.approx(1.9e9))
    assert rig.show(seconds=2).story == ["4711", "unreadable"]


def test_a_number_that_is_beside_the_code_only_in_the_change_over_is_no_value():
    rig = Rig(**TURN)
    for _ in range(3):
        rig.show("4711", seconds=2).show("12345", seconds=0.4, at_rest=True).show(seconds=4)
        rig.show("12345", seconds=0.4, at_rest=True)
    assert rig.story == ["4711"]


def test_a_fault_in_its_own_turn_ends_a_value():
    assert Rig(**TURN).show("4711", seconds=2).show(showing("Err"), seconds=1).value.shown == "Err"


VOLTS = {"units": ("mV", "V"), "unit": "V"}


def test_values_are_converted_to_the_unit_before_the_rules():
    rig = Rig(max=5, tolerance=0.001, **VOLTS)
    for text, unit in (("123.4", "mV"), ("124.0", "mV"), ("-45.6", "mV"), ("1.234", "V"), ("5.120", "V")):
        rig.show(seen(text, unit), seconds=1)
    assert [step for step in rig.story if step != "unreadable"] == ["0.1234", "-0.0456", "1.234", "rejected"]
    assert {value.unit for value in rig.changes} == {"V"}


@given(st.integers(0, 10), st.booleans(), st.booleans())
def test_a_unit_that_changes_before_or_after_its_number_gives_no_wrong_value(lag, rises, unit_first):
    ranges = [("998.7", "mV"), ("1.002", "V")]
    old, new = ranges if rises else ranges[::-1]
    mixed = (old[0], new[1]) if unit_first else (new[0], old[1])
    rig = Rig(**VOLTS).show(seen(*old), seconds=1).show(seen(*mixed), frames=lag, at_rest=True)
    assert {value.value for value in rig.show(seen(*new), seconds=1).changes} - {None} == {0.9987, 1.002}
