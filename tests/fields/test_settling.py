import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fields.rig import BEZEL, SKIN, Rig, seen


@pytest.mark.parametrize("fps", [15, 25, 30, 60])
@pytest.mark.parametrize("new", ["47.1", "18.9"])  # the second only adds segments
def test_a_change_is_published_within_a_quarter_second(fps, new):
    rig = Rig(fps).show("12.5", seconds=1)
    changed_at = rig.seconds
    rig.show(new, seconds=0.5)
    assert rig.story == ["12.5", new]
    assert rig.changes[-1].captured_ns / 1e9 - changed_at <= 0.25


def test_a_fade_gives_no_value_that_was_never_shown():
    rig = Rig().show("24.4", seconds=1).show("28.4", frames=6).show("26.1", seconds=1)
    assert rig.story == ["24.4", "26.1"]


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


def test_multiplexed_leds_give_the_whole_number_even_if_it_is_seldom_whole():
    rig = Rig()
    for _ in range(10):
        rig.show("1234").show("12  ", frames=2).show("1234").show("  34", frames=2)
    assert rig.story[-1] == "1234"
    assert set(rig.story) <= {"1234", "unreadable"}


@pytest.mark.parametrize("part", ["2.5", "125", "12.5"])
def test_a_lost_digit_point_or_sign_needs_longer(part):
    rig = Rig().show("-12.5", seconds=1).show(part, seconds=0.6).show("-12.5", seconds=1)
    assert part not in rig.story


def test_a_number_that_really_got_shorter_is_published():
    assert Rig().show("10.0", seconds=1).show("0.0", seconds=1).value.text == "0.0"


def test_a_hand_on_the_first_digit_gives_nothing_however_long_it_stays():
    rig = (
        Rig().show("12.5", seconds=1).show(seen("2.5", SKIN), seconds=30).show(seen("3.7", SKIN), seconds=30)
    )
    assert rig.story == ["12.5", "unreadable"]
    assert "covered" in rig.value.reason
    assert rig.show("13.7", seconds=0.25).value.text == "13.7"


def test_a_number_that_grows_up_to_the_bezel_is_no_suspect():
    rig = Rig().show("9.5", seconds=1).show(seen("10.2", BEZEL), seconds=0.25)
    assert rig.show(seen("13.4", BEZEL), seconds=0.25).story == ["9.5", "10.2", "13.4"]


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


def test_a_frame_that_was_not_read_again_is_no_evidence():
    rig = Rig().show("1", seconds=1).show("2").show("2", seconds=1, fresh=False)
    assert rig.story == ["1"]
    assert not rig.state.carryover(rig.seconds).looks


def test_only_a_settled_field_may_be_skipped():
    rig = Rig().show("1", frames=2)
    assert not rig.state.carryover(rig.seconds).looks
    assert "main" in rig.show("1", seconds=1).state.carryover(rig.seconds).looks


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
    for text in ("0", "10", "20", "30"):
        rig.show(text)
    assert rig.story == ["0", "unreadable", "20", "30"]


@pytest.mark.parametrize("smeared", ["167,0", "1670"])
def test_a_point_that_a_short_blur_spoils_gives_no_value(smeared):
    rig = Rig().show("163.2", seconds=1).show(smeared, seconds=0.35).show("167.0", seconds=1)
    assert [text for text in rig.story if text != "unreadable"] == ["163.2", "167.0"]


def test_a_glimpse_of_the_old_value_beside_a_hand_does_not_prolong_it():
    rig = Rig().show("161.6", seconds=1).show(seconds=0.25).show(seen("161.6", left=SKIN), frames=2)
    assert rig.show(seconds=0.15).story == ["161.6", "unreadable"]


def test_a_value_that_stays_in_view_beside_a_hand_stands():
    rig = Rig().show("161.6", seconds=1)
    for _ in range(5):
        rig.show(seconds=0.2).show(seen("161.6", left=SKIN), seconds=0.3)
    assert rig.story == ["161.6"]
