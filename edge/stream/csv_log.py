"""Values as a table: a row a moment, a column a field."""

import csv
import io
import logging
import os
import re
from datetime import datetime
from pathlib import Path

from edge.atomic import write_atomically
from edge.errors import InputError
from edge.stream.lines import name_of
from edge.stream.messages import Message

TIME_COLUMN = "time"
MAX_HEADER_BYTES = 1_000_000


class CsvLog:
    """Writes to a file, or to stdout without one. A cell is empty unless its field is `ok`."""

    def __init__(self, path: Path | None, with_host: bool) -> None:
        self._path, self._with_host = path, with_host
        self._latest: dict[str, tuple[str, str]] = {}  # each field's column and cell
        self._printed_columns: list[str] = []
        self._failing = False
        if path:
            try:
                self._columns_in(path)
            except OSError as error:
                raise InputError(f"cannot write {path}: {error.strerror}; choose another file") from None

    def note(self, value: Message) -> None:
        name = name_of(value, self._with_host)
        # With the unit in the column's name, an autoranging meter's mV and V never share a column.
        column = _inert(f"{name} ({value['unit']})" if value["unit"] else name)
        shown = value["text"] if value["value"] is None else value["value"]
        self._latest[name] = column, _inert(str(shown)) if value["state"] == "ok" else ""

    def write_row(self, unix_time: float) -> None:
        now = datetime.fromtimestamp(unix_time).astimezone().isoformat(timespec="milliseconds")
        cells = {TIME_COLUMN: now} | dict(sorted(self._latest.values()))
        if self._path is None:
            if (columns := _widened(self._printed_columns, cells)) != self._printed_columns:
                self._printed_columns = columns
                print(_lines([columns]), end="")
            print(_lines([[cells.get(column, "") for column in columns]]), end="", flush=True)
            return
        try:
            self._append(self._path, cells)
            self._failing = False
        except (OSError, InputError) as error:  # a full disk or a locked file must not end a week's log
            if not self._failing:
                logging.error("rows are being lost until this is put right: %s", error)
            self._failing = True

    def _append(self, path: Path, cells: dict[str, str]) -> None:
        """The file is opened for each row, so that it can be moved away or deleted at any time."""
        known = self._columns_in(path)
        columns = _widened(known, cells)
        if columns != known:
            with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as old:
                rows = [row + [""] * (len(columns) - len(row)) for row in csv.reader(old)]
            write_atomically(path, _lines([columns, *rows[1:]]).encode(errors="surrogateescape"))
        with path.open("a+b") as file:
            file.seek(-1, os.SEEK_END)
            start = b"" if file.read(1) == b"\n" else b"\n"
            file.write(start + _lines([[cells.get(column, "") for column in columns]]).encode())

    @staticmethod
    def _columns_in(path: Path) -> list[str]:
        with path.open("a+b") as file:
            file.seek(0)
            header = file.readline(MAX_HEADER_BYTES).decode("utf-8-sig", "replace")
        columns = next(csv.reader(header.splitlines()), [])
        if header and columns[:1] != [TIME_COLUMN]:
            raise InputError(f"{path} is not a log that `watch --csv` wrote; choose another file")
        return columns


def _widened(columns: list[str], cells: dict[str, str]) -> list[str]:
    return columns + [column for column in cells if column not in columns]


def _inert(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula."""
    is_number = re.fullmatch(r"-[\d.,:e+-]+", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number else text


def _lines(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
