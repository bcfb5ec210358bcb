"""Keeps the last good values of a camera across restarts, and takes requests to forget them."""

import logging
import math
import secrets
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from edge.atomic import write_atomically
from edge.errors import InputError
from edge.fields.rules import LastGood, needs_history
from edge.pipeline.camera_state import CameraState

FORMAT = 1
# To spare an SD card, a changing value is written once in SAVE_EVERY seconds, after a first few at once.
SAVE_EVERY, SAVES_IN_HAND = 300.0, 3
REFRESH_EVERY = 3600.0  # a constant value, so that `max_rate` knows after a power cut how old it is


class Stored(msgspec.Struct):
    text: str
    value: int | float
    unit: str | None
    unix_time: float


class StateFile(msgspec.Struct):
    format: int
    fields: dict[str, Stored]


def as_file_name(name: str) -> str:
    """Return a camera's or a field's name in a form that is one harmless part of a path."""
    return "".join(one if one.isalnum() else quote(one, safe="") for one in name).replace(".", "%2E")


class Store:
    """A camera's folder: `last-good.json`, and a file for each request to reset a field."""

    def __init__(self, folder: Path, camera: str) -> None:
        self._folder = folder / as_file_name(camera)
        self._file = self._folder / "last-good.json"

    def load(self) -> dict[str, Stored]:
        try:
            stored = msgspec.json.decode(self._file.read_bytes(), type=StateFile)
        except FileNotFoundError:
            return {}
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"cannot read {self._file}: {error}; the fields start afresh") from None
        if stored.format != FORMAT:
            raise InputError(f"{self._file} is of another version; the fields start afresh")
        return stored.fields

    def save(self, fields: dict[str, Stored]) -> None:
        self._write(self._file, msgspec.json.encode(StateFile(FORMAT, fields)))

    def request_reset(self, field: str) -> None:
        """Leave a request, which a running service takes within a second and any other when it starts."""
        self._write(self._folder / f"{secrets.token_hex(8)}.reset", field.encode())

    def take_resets(self) -> set[str]:
        fields = set()
        with suppress(OSError):
            for request in list(self._folder.glob("*.reset")):
                field = request.read_text("utf-8", "replace")
                request.unlink()  # first, or one that cannot be removed would reset the field for ever
                fields.add(field)
        return fields

    def _write(self, path: Path, content: bytes) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"cannot make {self._folder}: {error.strerror}; set `state` in [service] to a writable folder"
            ) from None
        write_atomically(path, content)


class LastGoodKeeper:
    """Restores a camera's last good values when it is made, and saves them sparingly."""

    def __init__(self, state: CameraState, folder: Path) -> None:
        self._state, self._store = state, Store(folder, state.settings.name)
        self._saves_in_hand, self._ticked, self._saved_at = float(SAVES_IN_HAND), state.seconds, state.seconds
        self._saved: dict[str, str] = {}
        self._failing = False
        self._restore()
        self.tick()

    def tick(self) -> None:
        """Call this about once a second."""
        resets = self._store.take_resets() & self._state.fields.keys()
        for name in resets:
            logging.info("%s: field %s is reset", self._state.settings.name, name)
            self._state.fields[name].reset()
        seconds = self._state.seconds
        earned = (seconds - self._ticked) / SAVE_EVERY
        self._saves_in_hand, self._ticked = min(SAVES_IN_HAND, self._saves_in_hand + earned), seconds
        texts = {name: last.text for name, last in self._last_good().items()}
        due = texts != self._saved or seconds - self._saved_at >= REFRESH_EVERY
        if resets or (due and self._saves_in_hand >= 1):
            self._saves_in_hand -= not resets
            self.save()

    def save(self) -> None:
        last_good = self._last_good()
        self._saved_at, zero = self._state.seconds, time.time() - self._state.seconds
        if not last_good and not self._saved:
            return
        try:
            self._store.save(
                {
                    name: Stored(one.text, one.value, one.unit, zero + one.seen)
                    for name, one in last_good.items()
                }
            )
        except InputError as error:
            if not self._failing:
                logging.warning("the last good values will not survive a restart: %s", error)
            self._failing = True
        else:
            self._saved, self._failing = {name: one.text for name, one in last_good.items()}, False

    def _last_good(self) -> dict[str, LastGood]:
        fields = self._state.fields.items()
        return {name: one.last_good for name, one in fields if one.last_good and needs_history(one.settings)}

    def _restore(self) -> None:
        try:
            stored = self._store.load()
        except InputError as error:
            logging.warning("%s", error)
            return
        for name, one in stored.items():
            if field := self._state.fields.get(name):
                # The wall clock is asked this once. If it is behind, no time has passed.
                seen = self._state.seconds - max(0.0, time.time() - one.unix_time)
                field.last_good = LastGood(one.text, one.value, one.unit, -math.inf, seen)
                self._saved[name] = one.text
