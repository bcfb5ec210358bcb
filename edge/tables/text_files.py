"""One text file a field, for programs that show a file, as OBS does."""

import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Self

from edge.atomic import write_atomically
from edge.errors import InputError
from edge.tables.whole_lines import unwritable


class TextFiles:
    """A file is replaced whole, so it is never read half written. All go blank when the `with` ends."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[str, str | None] = {}  # None: the last try failed
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(folder, error) from None

    def show(self, name: str, text: str) -> None:
        if self._written.get(name) == text:
            return
        safe = re.sub(r'[\\:*?"<>|%\0-\x1f]', lambda mark: f"%{ord(mark[0]):02X}", name).replace("/", "-")
        path = self._folder / f"{safe}.txt"
        try:
            write_atomically(path, text.encode())
            self._written[name] = text
        except InputError as error:  # the value is repeated, and with it this try
            if not self._written:
                raise
            if self._written.get(name, "") is not None:
                logging.error("%s", error)
            self._written[name] = None
            with suppress(OSError):  # this works on a full disk too, and an old value must not stand
                os.truncate(path, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in self._written:
            self.show(name, "")
