from contextlib import closing
from itertools import islice

import pytest

from camera.capture import capture
from camera.settings import CaptureSettings


def take(count, source, after=None, on_bad=pytest.fail, **settings):
    with closing(capture(CaptureSettings(str(source), **settings), after, on_bad)) as frames:
        return list(islice(frames, count))
