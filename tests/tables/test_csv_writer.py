import csv
import resource
import signal
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InputError
from edge.tables.csv_writer import CsvWriter


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[1:] for row in csv.reader(file)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.csv"


@contextmanager
def room_for(size):
    """The kernel writes up to this size and then refuses, as it does on a full disk."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_second_run_keeps_the_columns_and_adds_a_new_field(path):
    CsvWriter("time", path).write_row("t", {"b": "1.5", "c": "12:30"})
    CsvWriter("time", path).write_row("t", {"a": "3", "b": "-2"})
    assert table(path) == [["b", "c", "a"], ["1.5", "12:30", ""], ["-2", "", "3"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"time,a,b\nt,1,2\n", b"time,a,b\nt,1,2\nu,7,8\n"),
        (b'\xef\xbb\xbf"time","a",b\r\nt,1,2', b'\xef\xbb\xbf"time","a",b\r\nt,1,2\r\nu,7,8\r\n'),
        (b"time,a,b", b"time,a,b\nu,7,8\n"),
        (b"time,a,b\nt,1,2\n" + bytes(3_000_000), b"time,a,b\nt,1,2\nu,7,8\n"),
        (b"time,a,b\nt,1,12\0\0\0", b"time,a,b\nt,1,\nu,7,8\n"),
        (b"time,a,b\nt,1,12", b"time,a,b\nt,1,\nu,7,8\n"),
        (b"time,a,b\nt,1", b"time,a,b\nu,7,8\n"),
        (b"time,a,b\nt,\xb5,2\n", b"time,a,b\nt,\xb5,2\nu,7,8\n"),
    ],
    ids=[
        "whole",
        "spreadsheet",
        "header",
        "nuls",
        "nuls in a row",
        "half a cell",
        "half a row",
        "cp1252 note",
    ],
)
def test_a_log_is_continued_with_no_half_value_in_it(path, before, after):
    path.write_bytes(before)
    CsvWriter("time", path).write_row("u", {"a": "7", "b": "8"})
    assert path.read_bytes() == after


def test_a_log_of_nothing_but_nuls_starts_again(path):
    path.write_bytes(bytes(100))
    CsvWriter("time", path).write_row("u", {"a": "7"})
    assert path.read_bytes() == b"time,a\nu,7\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"mine", "choose another file"),
        (b"\0\0binary", "choose another file"),
        (b"time;a\r\nt;1,5\r\n", "commas"),
        ("time,a (°C)\r\n".encode("cp1252"), "UTF-8"),
        ("time,a\r\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_another_kind_of_file_is_refused_and_left_alone(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        CsvWriter("time", path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("room", range(3, 30, 4))
def test_a_full_disk_leaves_whole_rows_and_loses_none(path, room, monkeypatch):
    monkeypatch.setattr("logging.error", lambda *said: errors.append(said))
    writer, errors = CsvWriter("time", path), []
    with room_for(room):
        for _ in range(5):
            writer.write_row("t", {"a": "12.5"})
    assert (table(path)[1:], len(errors)) == ([["12.5"]] * max(room // 7 - 1, 0), 1)
    writer.write_row("t", {"a": "1"})
    assert table(path) == [["a"], *[["12.5"]] * 5, ["1"]]


def test_rows_wait_while_the_folder_is_away(tmp_path):
    (folder := tmp_path / "usb").mkdir()
    (writer := CsvWriter("time", folder / "log.csv")).write_row("t", {"a": "1"})
    folder.rename(tmp_path / "old")
    writer.write_row("t", {"a": "2"})
    folder.mkdir()
    writer.write_row("t", {"b": "3"})
    assert table(folder / "log.csv") == [["a", "b"], ["2", ""], ["", "3"]]


@given(name=st.text('=+-@ ,;"aü1', min_size=1, max_size=6))
def test_a_name_stays_one_column_of_text(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("log") / "log.csv"
    for text in "12":
        CsvWriter("time", path).write_row("t", {f"{name}/main": text})
    (column,), *rows = table(path)
    assert (column.removeprefix("'"), rows) == (f"{name}/main", [["1"], ["2"]])
    assert not column.lstrip().startswith(tuple("=+-@"))
