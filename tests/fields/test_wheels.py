from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.fields.wheels import with_wheels_resolved
from tests.fields.rig import reading


def wheels(*positions):
    """Wheels that stand at such positions as 3.4, each sharing its score between two digits."""
    plain = reading("".join(str(round(position) % 10) for position in positions), confidence=0.3)
    digits = []
    for digit, position in zip(plain.digits, positions, strict=True):
        scores = [0.0] * 10
        scores[int(position)], scores[(int(position) + 1) % 10] = 1 - position % 1, position % 1
        digits.append(replace(digit, scores=tuple(scores), confidence=max(scores)))
    return replace(plain, digits=tuple(digits))


@pytest.mark.parametrize(
    ("positions", "text"),
    [
        ((1, 3.6, 9), "139"),
        ((1, 3.4, 0), "140"),
        ((1.7, 9.7, 9, 2), "1992"),
        ((1.3, 9.3, 0, 1), "2001"),
        ((4, 2, 3.7), "423"),
    ],
)
def test_a_wheel_between_two_digits_follows_its_right_hand_neighbour(positions, text):
    resolved = with_wheels_resolved(wheels(*positions), None)
    assert (resolved.text, resolved.value) == (text, int(text))
    assert resolved.confidence == pytest.approx(1)


@given(st.integers(0, 9998), st.floats(0, 0.99))
def test_a_geared_counter_reads_within_one_step_anywhere_in_a_carry(count, turn):
    positions = [
        count // 10**place % 10 + turn * (count % 10**place == 10**place - 1) for place in (3, 2, 1, 0)
    ]
    assert with_wheels_resolved(wheels(*positions), None).value in (count, count + 1)
