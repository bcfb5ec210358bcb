"""All that the service keeps on disk for a camera. A thread of its own waits for the disk."""

import logging
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from edge.fields.history import History
from edge.pipeline.camera_state import CameraState
from edge.results import Value
from edge.storage.crops import CropFolder
from edge.storage.folders import as_file_name
from edge.storage.last_good import LastGoodFile
from edge.storage.resets import Reset, take_resets

# To spare an SD card, a changing value is written once in SAVE_EVERY seconds, after a first few at once.
SAVE_EVERY, SAVES_IN_HAND = 300.0, 3
REFRESH_EVERY = 3600.0  # a constant value, so that after a power cut its age and its weight are known
MOST_CROPS_WAITING = 100  # beyond these, a stalled disk costs crops and not memory


class CameraFiles:
    """Make it before the first frame. A disk that fails is logged, and never stops the values."""

    def __init__(self, state: CameraState, state_folder: Path | None) -> None:
        self._state = state
        self._disk = ThreadPoolExecutor(1, thread_name_prefix="disk")
        self._crop_folder = lru_cache(1)(CropFolder)  # called on the disk's thread, since it lists the folder
        self._crops: deque[Future[None]] = deque()
        self._frame_at = time.monotonic()  # when the source's time last moved on
        self._saves_in_hand, self._ticked, self._saved_at = float(SAVES_IN_HAND), state.seconds, state.seconds
        self._saving: Future[bool] | None = None
        self._resets: Future[list[Reset]] | None = None
        self._folder = state_folder / as_file_name(state.settings.name) if state_folder else None
        self._file = LastGoodFile(self._folder) if self._folder else None
        if self._file:
            self._file.restore(self._histories(), state.seconds)
        self._saved = self._news()
        if self._folder:
            self._apply(take_resets(self._folder))

    def note(self, changed: Iterable[Value]) -> None:
        """Take the values that a frame changed, if any, once they are published."""
        self._frame_at, camera = time.monotonic(), self._state.settings
        if not camera.crops:
            return
        while self._crops and self._crops[0].done():
            self._crops.popleft()
        place = camera.crops / as_file_name(camera.name), camera.crops_megabytes
        for value in changed:
            field = self._state.fields.get(value.field)
            seen = field.sighting if field else None
            if seen and seen.crop and seen.reading and len(self._crops) < MOST_CROPS_WAITING:
                self._crops.append(
                    self._disk.submit(self._add_crop, place, value, seen.reading.text, seen.crop)
                )

    def tick(self) -> None:
        """Call this about once a second."""
        if not (self._file and self._folder):
            return
        self._file.follow_wall_clock()
        if self._resets is None or self._resets.done():
            self._apply(self._resets.result() if self._resets else [])
            self._resets = self._disk.submit(take_resets, self._folder) if self._histories() else None
        seconds = self._state.seconds
        earned = (seconds - self._ticked) / SAVE_EVERY
        self._saves_in_hand, self._ticked = min(SAVES_IN_HAND, self._saves_in_hand + earned), seconds
        if self._saves_in_hand < 1 or (self._saving and not self._saving.done()):
            return
        failed = self._saving and not self._saving.result()
        if (
            failed
            or self._news() != self._saved
            or (self._saved and seconds - self._saved_at >= REFRESH_EVERY)
        ):
            self._saves_in_hand -= 1
            self._save()

    def wait(self) -> None:
        """Return when the disk has done all that it was given."""
        self._disk.submit(lambda: None).result()

    def close(self) -> None:
        if self._resets:
            self._apply(self._resets.result())
        if self._saved or self._news():
            self._save()
        self._disk.shutdown()

    def _histories(self) -> dict[str, History]:
        return {name: field.history for name, field in self._state.fields.items() if field.history}

    def _news(self) -> list[object]:
        """Return what is worth a write when it changes."""
        return [
            (name, one.display, one.past.trusted, one.past.good.last.text, len(one.past.rivals))
            for name, one in self._histories().items()
            if one.past.good
        ]

    def _save(self) -> None:
        if self._file:
            seconds, unix_time = self._state.seconds, time.time() - (time.monotonic() - self._frame_at)
            content = self._file.encode(self._histories(), seconds, unix_time)
            self._saved, self._saved_at = self._news(), seconds
            self._saving = self._disk.submit(self._file.write, content)

    def _apply(self, resets: list[Reset]) -> None:
        histories = self._histories()
        for reset in resets:
            if history := histories.get(reset.field):
                logging.info("%s: field %s is reset", self._state.settings.name, reset.field)
                history.reset(reset.value, self._state.seconds, with_total=bool(reset.total))
                self._save()

    def _add_crop(self, place: tuple[Path, float], value: Value, text: str, jpeg: bytes) -> None:
        self._crop_folder(*place).add(value, text, jpeg)
