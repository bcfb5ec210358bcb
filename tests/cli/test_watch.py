import csv
import json
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime

import pytest

from benchmarks.running import ROOT
from tests.stream.publishing import await_subscriber, publishing, value


@pytest.fixture
def publisher():
    with publishing() as publisher:
        yield publisher


@contextmanager
def listening(publisher, *words):
    command = [sys.executable, *map(str, words), publisher.endpoint]
    with subprocess.Popen(
        command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            await_subscriber(publisher, "value/")
            yield process
        finally:
            process.kill()


def watched(publisher, values, *words):
    with listening(publisher, "run.py", "watch", *words) as watch:
        for body in values:
            publisher.publish("value", "cam0", body)
        output, errors = watch.communicate(timeout=60)
    assert (watch.returncode, errors) == (0, "")
    return output.splitlines()


def test_changes_are_shown_once_and_silence_is_lost(publisher):
    values = [value("1.5", unit="kg"), value("1.5", unit="kg"), value(None)]
    lines = [line.split("  ", 1)[1] for line in watched(publisher, values, "--count", 3)]
    assert lines == ["cam0/main  1.5 kg", "cam0/main  unreadable", "cam0/main  lost: the service is silent"]


def test_json_gives_every_message(publisher):
    lines = watched(publisher, [value("1")] * 2, "--json", "--count", 2)
    assert [json.loads(line)["seq"] for line in lines] == [0, 1]


def test_csv_has_every_field_in_its_header_and_a_row_for_each_change(publisher):
    values = [value("1", "a"), value("2", "a"), value("2", "a"), value("5", "b"), value("3", "a")]
    rows = [row[1:] for row in csv.reader(watched(publisher, values, "--csv", "--count", 3))]
    assert rows == [["cam0/a", "cam0/b"], ["1.0", "5.0"], ["2.0", "5.0"], ["3.0", "5.0"]]


def test_a_timed_log_leaves_cells_empty_once_the_service_is_gone(publisher, tmp_path):
    words = "--csv", "--every", 1, "--count", 4, "--output", tmp_path / "log.csv"
    assert watched(publisher, [value("7")], *words) == []
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text().splitlines()))
    assert (len(rows), rows[0]["cam0/main"], rows[-1]["cam0/main"]) == (4, "7.0", "")
    assert datetime.fromisoformat(rows[0]["time"]).tzinfo


def test_hearing_nothing_it_says_what_to_check_without_loading_opencv_or_numba(publisher):
    with listening(publisher, "-X", "importtime", "run.py", "watch") as watch:
        imports = ""
        while "--bind" not in (line := watch.stderr.readline()):
            assert line
            imports += line
    assert "zmq" in imports
    assert not any(name in imports for name in ("cv2", "numba", "numpy"))


def test_the_python_example_prints_values(publisher):
    with listening(publisher, "examples/subscriber.py") as example:
        publisher.publish("value", "cam0", value("12.5"))
        assert example.stdout.readline() == "value/cam0/main/ ok 12.5\n"
