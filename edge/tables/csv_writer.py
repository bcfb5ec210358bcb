"""The one CSV writer: a row a moment, a column a field."""

import csv
import io
import logging
import os
import re
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from edge.atomic import write_atomically
from edge.errors import InputError
from edge.tables.whole_lines import append_whole, print_whole, unwritable

MAX_LINE_BYTES = 1_000_000
MAX_WAITING_ROWS = 100_000  # a day's, at one a second

Cells = Mapping[str, str]


def value_column(name: str, unit: str | None) -> str:
    """With the unit in the column's name, an autoranging meter's mV and V never share a column."""
    return f"{name} ({unit})" if unit else name


def value_cell(value: Mapping[str, Any]) -> str:
    """Return the cell of a value message, which is empty unless that is `ok`."""
    if value["state"] != "ok":
        return ""
    return str(value["text"] if value["value"] is None else value["value"])


class CsvWriter:
    """Writes to a file, or to stdout without one. A new column is added behind the known ones.

    The file is opened for each row, so that it can be moved away at any time. While it cannot be written,
    rows wait in memory.
    """

    def __init__(self, time_column: str, path: Path | None = None) -> None:
        self._time_column, self._path = time_column, path
        self._printed_columns: list[str] = []
        self._waiting: deque[Cells] = deque(maxlen=MAX_WAITING_ROWS)
        if path:
            self._prepare(path)

    def print_header(self, columns: Iterable[str]) -> None:
        """Print a header, unless the last one had all of these columns."""
        widened = _widened(self._printed_columns, [self._time_column, *map(_inert, columns)])
        if widened != self._printed_columns:
            self._printed_columns = widened
            print_whole(_lines([widened]))

    def write_row(self, time: str, cells: Cells) -> None:
        row = {self._time_column: time} | {_inert(column): _inert(cell) for column, cell in cells.items()}
        if self._path is None:
            self.print_header(cells)
            return print_whole(_lines([[row.get(column, "") for column in self._printed_columns]]))
        self._waiting.append(row)
        try:
            self.flush()
        except InputError as error:  # a full disk or a locked file must not end a week's log
            if len(self._waiting) == 1:
                logging.error("%s. Up to %d rows wait in memory until then", error, MAX_WAITING_ROWS)

    def flush(self) -> None:
        """Write the rows that wait, or raise InputError."""
        if not (self._path and self._waiting):
            return
        known, ending = self._prepare(self._path)
        # One row first: while the disk is full, the cost of a try must not grow with their number.
        for rows in ([self._waiting[0]], self._waiting):
            columns = _widened(known, (column for row in rows for column in row))
            if columns != known:
                self._widen(self._path, columns, ending)
            table = [[row.get(column, "") for column in columns] for row in rows]
            append_whole(self._path, _lines(table, ending).encode(errors="backslashreplace"))
            for _ in table:
                self._waiting.popleft()
            if not self._waiting:
                return
            known = columns

    def _prepare(self, path: Path) -> tuple[list[str], str]:
        """Make the file fit to be continued, and return its columns and its line ending."""
        try:
            with path.open("a+b") as file:
                file.seek(0)
                header = file.readline(MAX_LINE_BYTES)
                columns = self._columns_of(header.rstrip(b"\0"), path)
                ending = "\r\n" if header.endswith(b"\r\n") else "\n"
                _mend_end(file, path, len(columns), ending)
                return columns if file.seek(0, os.SEEK_END) else [], ending
        except OSError as error:
            raise unwritable(path, error) from None

    def _columns_of(self, header: bytes, path: Path) -> list[str]:
        try:
            columns = next(csv.reader(header.decode("utf-8-sig").splitlines()), [])
        except UnicodeDecodeError, csv.Error:
            raise InputError(f"{path} is not UTF-8 CSV; save it as that, or choose another file") from None
        if header and columns[:1] != [self._time_column]:
            raise InputError(
                f"{path} does not begin with `{self._time_column},` as a log does;"
                " save it with commas and its header first, or choose another file"
            )
        return columns

    @staticmethod
    def _widen(path: Path, columns: list[str], ending: str) -> None:
        try:
            with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as old:
                rows = [row + [""] * (len(columns) - len(row)) for row in csv.reader(old)]
        except OSError as error:
            raise unwritable(path, error) from None
        except csv.Error as error:
            raise InputError(f"{path} is damaged: {error}; choose another file") from None
        write_atomically(path, _lines([columns, *rows[1:]], ending).encode(errors="surrogateescape"))


def _mend_end(file: BinaryIO, path: Path, width: int, ending: str) -> None:
    """Take away what a power cut leaves: NUL bytes, and a last cell that may be only the start of one."""
    size = end = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    if file.read(1) in (b"", b"\n"):
        return
    tail = b""
    while end and not tail:
        start = file.seek(max(end - MAX_LINE_BYTES, 0))
        tail = file.read(end - start).rstrip(b"\0")
        end = start + len(tail)
    line = tail.rpartition(b"\n")[2]
    if end == size and (ending == "\r\n" or len(line) == end):  # an editor saved it so; we write no CRLF
        file.write(ending.encode())
        return
    file.truncate(end - len(line))
    if line:
        text = line.decode(errors="surrogateescape")
        logging.warning("%s ended in half a row, %r, whose last cell is now empty", path, text)
        cells = next(csv.reader([text.replace("\r", "")]))[:-1]
        if len(cells) > 1 and len(line) < end:
            file.write(_lines([cells + [""] * (width - len(cells))], ending).encode(errors="surrogateescape"))


def _widened(columns: list[str], wanted: Iterable[str]) -> list[str]:
    return columns + [column for column in dict.fromkeys(wanted) if column not in columns]


def _inert(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula."""
    is_number = re.fullmatch(r"-[\d.,:e+-]+", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number else text


def _lines(rows: list[list[str]], ending: str = "\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=ending).writerows(rows)
    return text.getvalue()
