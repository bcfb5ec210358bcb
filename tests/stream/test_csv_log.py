import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InputError
from edge.stream.csv_log import CsvLog
from tests.stream.publishing import value


def write(log, *values, camera="cam0"):
    for body in values:
        log.note(body | {"topic": f"value/{camera}/{body['field']}/", "endpoint": "tcp://pi:5555"})
    log.write_row(0)


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[1:] for row in csv.reader(file)]


def test_a_second_run_keeps_the_columns_and_adds_a_new_field(tmp_path):
    path = tmp_path / "log.csv"
    write(CsvLog(path, False), value("1.5", "b"), value("12:30", "c"))
    write(log := CsvLog(path, False), value("-2", "b"), value("3", "a"))
    write(log, value(None, "b"))
    assert table(path) == [
        ["cam0/b", "cam0/c", "cam0/a"],
        ["1.5", "12:30", ""],
        ["-2.0", "", "3.0"],
        ["", "", "3.0"],
    ]


def test_units_never_share_a_column(tmp_path):
    write(log := CsvLog(tmp_path / "log.csv", False), value("900", unit="mV"))
    write(log, value("1.1", unit="V"))
    assert table(tmp_path / "log.csv") == [["cam0/main (mV)", "cam0/main (V)"], ["900.0", ""], ["", "1.1"]]


def test_a_log_that_a_spreadsheet_saved_is_continued(tmp_path):
    (path := tmp_path / "log.csv").write_bytes(b'\xef\xbb\xbf"time","cam0/main"\r\nthen,1')
    write(CsvLog(path, False), value("2"))
    assert table(path) == [["cam0/main"], ["1"], ["2.0"]]


def test_the_log_goes_on_after_its_folder_was_away(tmp_path, caplog):
    (folder := tmp_path / "usb").mkdir()
    write(log := CsvLog(folder / "log.csv", False), value("1"))
    folder.rename(tmp_path / "old")
    write(log, value("2"))
    write(log, value("3"))
    folder.mkdir()
    write(log, value("4"))
    assert (table(folder / "log.csv"), len(caplog.records)) == ([["cam0/main"], ["4.0"]], 1)


def test_another_file_is_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="choose another file"):
        CsvLog(path, False)
    assert path.read_text() == "mine"


@given(name=st.text('=+-@ ,;"aü1', min_size=1, max_size=6))
def test_a_name_stays_one_column_of_text(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("log") / "log.csv"
    for text in "12":
        write(CsvLog(path, False), value(text), camera=name)
    (column,), *rows = table(path)
    assert (column.removeprefix("'"), rows) == (f"{name}/main", [["1.0"], ["2.0"]])
    assert not column.lstrip().startswith(tuple("=+-@"))
