import cv2
import numpy as np
import pytest

from edge.pipeline.appearance import Ink
from edge.pipeline.cutout import quad_of
from edge.results import Digit, Reading


@pytest.mark.parametrize("glows", [True, False])
def test_a_lone_bold_eight_is_told_from_its_ground(glows):
    picture = np.full((200, 400), 20, np.uint8)
    cv2.rectangle(picture, (186, 70, 30, 60), 240, cv2.FILLED)
    picture[79:95, 195:207] = picture[105:121, 195:207] = 20
    eight = Reading("8", 8, 1.0, 0.0, quad_of((186, 70, 30, 60)), (Digit(8, 1.0, 201, 100),))
    look = Ink(picture if glows else 255 - picture, eight, None).appearance()
    assert bool(look.glow) == glows
