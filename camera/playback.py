"""Files and the demo, played as a camera would give them."""

import math
import time
from collections.abc import Callable
from itertools import count

import cv2

from camera.demo import DemoScene
from camera.errors import SourceError
from camera.frames import Bookmark, Frame, Frames
from camera.settings import DEFAULT_FPS, CaptureSettings

DEMO_EXPOSURE_MS = 10  # the exposure at which the demo is lit as it is drawn


def file_frames(
    settings: CaptureSettings, after: Bookmark | None, on_bad: Callable[[SourceError], None]
) -> Frames:
    """Play a file or folder from its start, or from after a bookmark. Media time runs on through a loop."""
    from camera.files import Recording  # a camera has no use for the decoders' memory

    pace, played = _Pace(), 0.0
    end, start = None, after.place + 1 if after else 0
    while True:
        recording = Recording(settings.source or "", settings.fps, on_bad, start)
        speed = (settings.fps or recording.fps) / recording.fps
        # Pictures have no rate of their own to keep to.
        paced = recording.video or settings.fps or not settings.every_frame
        offset = None
        for _, frame in recording:
            period = frame.period or 1 / recording.fps
            if offset is None:
                offset = (end or (after.seconds + period if after else frame.seconds)) - frame.seconds
            end = frame.seconds + offset + period
            if paced:
                pace.wait_for(played)
            yield Frame(frame.picture, frame.seconds + offset, frame.place, period)
            # Photos that were taken an hour apart are not waited for.
            stay = (period if recording.video else 1 / recording.fps) / speed
            played += stay
            pace.rest(stay)
        if not settings.loop or (offset is None and start == 0):
            return
        start = 0


def demo_frames(settings: CaptureSettings, after: Bookmark | None) -> Frames:
    """Play the demo. Frame n shows the scene at n / fps seconds."""
    scene, pace, fps = DemoScene(), _Pace(), settings.fps or DEFAULT_FPS
    brightness = (settings.exposure or DEMO_EXPOSURE_MS) / DEMO_EXPOSURE_MS * (settings.gain or 1)
    for place in count(round(after.seconds * fps) + 1 if after else 0):
        picture = scene.picture(place / fps)
        if brightness != 1:
            picture = cv2.convertScaleAbs(picture, alpha=brightness)
        if settings.size and settings.size != picture.shape[1::-1]:
            picture = cv2.resize(picture, settings.size, interpolation=cv2.INTER_AREA)
        pace.wait_for(place / fps)
        yield Frame(picture, place / fps, place)
        pace.rest(1 / fps)


class _Pace:
    SLACK_SECONDS = 0.05  # small delays are made up for; after a longer one there is no rush to catch up
    REST_SECONDS = 0.015

    def __init__(self) -> None:
        self._origin = self._due = -math.inf

    def wait_for(self, seconds: float) -> None:
        now = time.monotonic()
        if now > self._origin + seconds + self.SLACK_SECONDS:
            self._origin = now - seconds
        self._due = self._origin + seconds
        time.sleep(max(self._due - now, 0))

    def rest(self, period: float) -> None:
        """Leave the CPU to the frame that was just sent, before making the next."""
        time.sleep(max(self._due + min(period / 2, self.REST_SECONDS) - time.monotonic(), 0))
