import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import datetime
from itertools import pairwise

import pytest

from benchmarks.running import ROOT, wait_for
from tests.stream.publishing import await_subscriber, publishing, value


@pytest.fixture
def publisher():
    with publishing() as publisher:
        yield publisher


@contextmanager
def listening(publisher, *words, topic="value/"):
    command = [sys.executable, *map(str, words), publisher.endpoint]
    with subprocess.Popen(
        command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            await_subscriber(publisher, topic)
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


def test_units_never_share_a_column(publisher, tmp_path):
    values = [value("900", unit="mV"), value("1.1", unit="V")]
    watched(publisher, values, "--csv", "--count", 2, "--output", tmp_path / "log.csv")
    rows = [row[1:] for row in csv.reader((tmp_path / "log.csv").read_text().splitlines())]
    assert rows == [["cam0/main (mV)", "cam0/main (V)"], ["900.0", ""], ["", "1.1"]]


@pytest.mark.parametrize("pace", [(), ("--every", 60)])
def test_each_event_is_a_row_and_a_missed_one_is_told(publisher, pace):
    words = "run.py", "watch", "--csv", "--topic", "event/", "--count", 3, *pace
    with listening(publisher, *words, topic="event/") as watch:
        for number, serial in ((1, "007"), (2, "007"), (5, None)):
            publisher.publish("event", "cam0", {"target": "part", "number": number, "values": {"s": serial}})
        output, errors = watch.communicate(timeout=60)
    rows = [row[1:] for row in csv.reader(output.splitlines())]
    assert rows == [["cam0/part", "cam0/part/s"], ["1", "007"], ["2", "007"], ["5", ""]]
    assert "missed 2 " in errors


@pytest.mark.parametrize("pace", [(), ("--every", 0.5)])
def test_a_paused_logger_writes_its_backlog_with_the_true_times(publisher, tmp_path, pace):
    log, sent = tmp_path / "log.csv", []

    def count_on():
        sent.append(publisher.publish("value", "cam0", value(str(len(sent))))["published_ns"] / 1e9)
        time.sleep(0.25)

    def rows():
        return list(csv.reader(log.read_text().splitlines()))[1:]

    with listening(publisher, "run.py", "watch", "--csv", "--output", log, *pace) as watch:
        wait_for(lambda: count_on() or rows())
        watch.send_signal(signal.SIGSTOP)
        for _ in range(15):
            count_on()
        watch.send_signal(signal.SIGCONT)
        paused_until = len(sent)
        wait_for(lambda: count_on() or float(rows()[-1][1] or 0) >= paused_until)
    logged = [(datetime.fromisoformat(when).timestamp(), int(float(cell))) for when, cell in rows()]
    assert all(-0.1 < when - sent[number] < 1.5 for when, number in logged)
    assert all(later[0] - earlier[0] < 1.5 for earlier, later in pairwise(logged))


def test_a_text_file_is_blank_whenever_its_value_is_and_when_watch_ends(publisher, tmp_path):
    file = tmp_path / "obs" / "cam0-game%3Aclock.txt"
    with listening(publisher, "run.py", "watch", "--text-files", file.parent) as watch:
        for text in ("12:30", None, "059"):
            publisher.publish("value", "cam0", value(text, "game:clock"))
            wait_for(lambda text=text: file.exists() and file.read_text() == (text or ""))
        watch.terminate()
        assert (watch.wait(60), file.read_text(), list(file.parent.iterdir())) == (0, "", [file])


def test_a_full_disk_is_one_line(publisher):
    with listening(publisher, "run.py", "watch", "--output", "/dev/full") as watch:
        publisher.publish("value", "cam0", value("1"))
        errors = watch.communicate(timeout=60)[1]
    assert (watch.returncode, errors.count("\n"), "No space left" in errors) == (2, 1, True)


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
