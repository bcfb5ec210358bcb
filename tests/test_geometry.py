import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.digits.lines.levels import cut, halvings
from edge.digits.lines.patches import GAP, packed
from edge.geometry import Box

places, sizes = st.floats(-500, 500), st.floats(1, 300)
boxes = st.builds(Box, places, places, sizes, sizes, st.floats(-3.1, 3.1))


@given(boxes, places, places)
def test_a_box_comes_back_from_its_quad_and_a_point_from_its_offset(box, along, down):
    assert Box.of(box.quad()) == pytest.approx(box, abs=1e-6)
    assert box.offset(*box.point(along, down)) == pytest.approx((along, down), abs=1e-6)


def test_angles_turn_counter_clockwise_on_screen():
    assert Box(0, 0, 2, 1, math.pi / 2).point(1) == pytest.approx((0, -1))


@pytest.mark.parametrize("side", [16, 64, 256])
def test_a_cut_is_in_the_same_place_from_any_halving(side):
    ramp = np.tile((np.arange(512) // 2).astype(np.uint8), (512, 1))
    picture = cut(halvings(ramp), Box(300.5, 256, side, side), (16, 16))
    assert picture.mean() == pytest.approx(150, abs=1.1)  # each halving rounds up
    assert np.ptp(picture) == pytest.approx(side / 2 * 15 / 16, abs=1.5)


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=1, max_size=12))
def test_packed_patches_keep_apart_and_inside_their_canvas(shapes):
    places, (height, width) = packed(shapes)
    canvas = np.zeros((height + GAP, width + GAP), int)
    for (row, column), (rows, columns) in zip(places, shapes, strict=True):
        canvas[row : row + rows + GAP, column : column + columns + GAP] += 1
    assert canvas.sum() == sum((rows + GAP) * (columns + GAP) for rows, columns in shapes)
    assert canvas.max() == 1
