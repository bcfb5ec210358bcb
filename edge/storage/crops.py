"""A bounded folder of the crops behind changed and rejected values."""

import logging
import re
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

from edge.results import Value
from edge.storage.folders import as_file_name

OUR_NAME = re.compile(r"(\d{9})_\d{8}T\d{6}Z_.+_(?:ok|rejected)_.*\.jpg")
BLOCK = 4096  # a file takes whole blocks of the disk


class CropFolder:
    """Deletes its oldest crops to stay within its size, and leaves all other files alone."""

    def __init__(self, folder: Path, megabytes: float) -> None:
        self._folder, self._limit = folder, megabytes * 1e6
        self._failing = False
        self._files: deque[tuple[Path, int]] = deque()
        self._bytes = self._count = 0
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for path in sorted(folder.iterdir()):
                if ours := OUR_NAME.fullmatch(path.name):
                    self._count = int(ours[1])
                    self._note(path, path.stat().st_size)
        except OSError as error:
            self._warn(error)

    def add(self, value: Value, text: str, jpeg: bytes) -> None:
        """Save a crop. Names begin with a count, which keeps their order when the wall clock jumps."""
        self._count += 1
        moment = datetime.fromtimestamp(value.captured_ns / 1e9, UTC)
        shown = text[:24].replace(":", "-")
        field = as_file_name(value.field)[:48]
        path = self._folder / f"{self._count:09d}_{moment:%Y%m%dT%H%M%SZ}_{field}_{value.state}_{shown}.jpg"
        self._note(path, len(jpeg))
        try:
            while self._bytes > self._limit and len(self._files) > 1:
                oldest, size = self._files.popleft()
                self._bytes -= size
                oldest.unlink(missing_ok=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(jpeg)
        except OSError as error:
            self._warn(error)
        else:
            self._failing = False

    def _note(self, path: Path, size: int) -> None:
        size += -size % BLOCK
        self._files.append((path, size))
        self._bytes += size

    def _warn(self, error: OSError) -> None:
        if not self._failing:
            logging.warning("cannot keep crops in %s: %s; change `crops`", self._folder, error.strerror)
        self._failing = True
