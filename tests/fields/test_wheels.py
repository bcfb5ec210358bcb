from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.fields.sighting import Sighting
from edge.fields.wheels import resolved
from edge.meters.dials import with_pointers
from edge.results import Digit
from edge.settings import DialSettings
from tests.fields.rig import REGION, Rig, reading


def wheels(*positions):
    plain = reading("".join(str(round(position) % 10) for position in positions))
    digits = (replace(digit, position=at % 10) for digit, at in zip(plain.digits, positions, strict=True))
    return replace(plain, digits=tuple(digits))


def with_dials(wheel_positions, positions, finest):
    pointers = [Digit(int(at % 10), 1.0, 0, 0, position=at % 10) for at in positions]
    return with_pointers(wheels(*wheel_positions), pointers, finest, ".")


def geared(count, turn, places):
    """Each wheel turns while all to its right go from 9 to 0."""
    return [count // 10**at % 10 + turn * (count % 10**at == 10**at - 1) for at in reversed(range(places))]


@pytest.mark.parametrize(
    ("positions", "text"),
    [
        ((1, 3.6, 9), "139"),
        ((1, 3.4, 0), "140"),
        ((1.7, 9.7, 9, 2), "1992"),
        ((1.4, 9.4, 0, 1), "2001"),
        ((4, 2, 3.7), "423"),
        ((4, 4.65, 6, 5), "4465"),
        ((4, 4.9, 6, 5), "4565"),
        ((9.8, 9.8, 9.8), "000"),
    ],
)
def test_a_wheel_between_two_digits_follows_the_finer_ones(positions, text):
    total = resolved(wheels(*positions))
    assert (total.text, total.value) == (text, int(text))


@given(st.integers(0, 9998), st.floats(0, 0.99), st.lists(st.floats(-0.1, 0.1), min_size=4, max_size=4))
def test_a_geared_counter_reads_within_one_step_anywhere_in_a_carry(count, turn, errors):
    positions = [at + error for at, error in zip(geared(count, turn, 4), errors, strict=True)]
    assert resolved(wheels(*positions)).value in (count, count + 1)


@given(st.integers(10_000, 99_980_000), st.lists(st.floats(-0.4, 0.4), min_size=3, max_size=3))
def test_each_dial_is_resolved_from_the_next_and_the_wheels_from_them(count, errors):
    value = count / 1e5
    positions = [value * 10**place + error for place, error in enumerate([*errors, 0], 1)]
    turning = geared(int(value), max(0, value % 1 * 10 - 9), 3)
    assert with_dials(turning, positions, 0.0001).value == pytest.approx(value, abs=1e-7)


@pytest.mark.parametrize(("finest", "text"), [(1000, "38200"), (1, "38.2"), (0.001, "0.0382")])
def test_dials_alone_have_any_scale(finest, text):
    nothing = replace(reading("0"), digits=())
    pointers = [Digit(3, 1.0, 0, 0, position=3.95), Digit(8, 1.0, 0, 0, position=8.2)]
    assert with_pointers(nothing, pointers, finest, ".").text == text


@pytest.mark.parametrize("has_dial", [False, True])
@pytest.mark.parametrize(
    "turn",
    [lambda part: part, lambda part: min(1, max(0, 3 * part - 1.5)), lambda part: 0],
    ids=["creeps", "is early", "jumps"],
)
def test_a_counter_learns_the_habit_of_each_wheel(turn, has_dial):
    dial = (DialSettings(REGION, 0.1),) * has_dial
    rig = Rig(1 / 300, wheels=True, only_increases=True, dial=dial)
    counts = [43412, 43440, 43465, 43485, 43496, 43502, 43511]
    for count in counts:
        whole = [4, 3, count // 100 % 10 + turn(count % 100 / 100)]
        if has_dial:
            shown = with_dials(whole, [count % 100 / 10], 0.1)
        else:
            shown = resolved(wheels(*whole, count // 10 % 10, count % 10))
        rig.show(Sighting(shown), frames=2)
    assert [int(text.replace(".", "")) for text in rig.story] == counts


def test_a_running_meter_on_video_has_a_value_though_no_two_frames_agree():
    rig = Rig(wheels=True, only_increases=True)
    for count in range(1000, 1060):
        rig.show(str(count))
    assert rig.story[-50:] == [str(count) for count in range(1010, 1060)]
