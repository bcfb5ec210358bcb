import json
import threading
import time

import pytest
from msgspec import structs

from edge.cli.main import main
from edge.storage import folders
from edge.storage.camera_files import CameraFiles
from tests.fields.rig import Rig, seen

ELSEWHERE = (0, 300, 400, 200)


def start(folder, **rules):
    rig = Rig(**{"only_increases": True} | rules)
    return rig, CameraFiles(rig.state, folder / "meter.state")


def tick(files, times=1):
    for _ in range(times):
        files.tick()
        files.wait()


def set_clock(monkeypatch, ahead):
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 + ahead)


def configured(folder):
    (folder / "meter.toml").write_text("[[camera]]\n[[camera.field]]\nonly_increases = true\nmin = 0")
    return ["--config", str(folder / "meter.toml")]


def test_the_last_good_value_survives_a_power_cut(tmp_path):
    rig, files = start(tmp_path)
    rig.show("412", seconds=1)
    tick(files)
    rig, _ = start(tmp_path)
    assert rig.value.text is None
    assert rig.show("112", seconds=1).show("413", seconds=1).story == ["rejected", "413"]


def test_a_busy_meter_is_saved_a_few_times_an_hour_and_at_the_end(tmp_path, monkeypatch):
    writes, write = [], folders.write_atomically
    monkeypatch.setattr(folders, "write_atomically", lambda *args: writes.append(write(*args)))
    rig, files = start(tmp_path, fps=1)
    for count in range(1000, 4600):
        rig.show(str(count))
        tick(files)
    rig.show("4599")
    files.close()
    assert 10 <= len(writes) <= 16
    assert start(tmp_path)[0].show("4598", seconds=1).story == ["rejected"]


def test_a_field_without_such_rules_writes_nothing(tmp_path):
    rig, files = start(tmp_path, only_increases=False)
    rig.show("412", seconds=1)
    files.close()
    assert not list(tmp_path.iterdir())


def test_a_stalled_disk_holds_up_no_value(tmp_path, monkeypatch):
    disk, was_released = threading.Event(), []
    monkeypatch.setattr(folders, "write_atomically", lambda *_: was_released.append(disk.wait(20)))
    rig, files = start(tmp_path)
    for text in ("412", "413", "414"):
        files.note(rig.show(text, seconds=1).changes)
        files.tick()
    disk.set()
    files.close()
    assert rig.story == ["412", "413", "414"]
    assert was_released == [True, True]


def test_the_files_of_the_first_release_are_taken(tmp_path):
    folder = tmp_path / "meter.state/cam0"
    folder.mkdir(parents=True)
    stored = {"text": "0412,5", "value": 412.5, "unit": "m³", "unix_time": time.time() - 100}
    (folder / "last-good.json").write_text(
        json.dumps({"format": 1, "fields": {"main": stored, "gone": stored}})
    )
    rig, _ = start(tmp_path, unit="m³", max_rate=0.1)
    for text in ("0412,4", "0439,1", "0419,7"):
        rig.show(text, seconds=1)
    assert rig.story == ["rejected", "rejected", "0419,7"]
    (folder / "0123456789abcdef.reset").write_text("main")
    assert start(tmp_path, unit="m³")[0].show("0001,0", seconds=1).story == ["0001,0"]


@pytest.mark.parametrize(("away", "story"), [(3600, ["273"]), (5, ["rejected"]), (-1e9, ["rejected"])])
def test_time_away_counts_for_max_rate_through_several_restarts(tmp_path, monkeypatch, away, story):
    rig, files = start(tmp_path, max_rate=1)
    rig.show("100", seconds=1)
    files.close()
    set_clock(monkeypatch, away)
    start(tmp_path, max_rate=1)[1].close()
    rig, _ = start(tmp_path, max_rate=1)
    assert rig.show("273", seconds=1).story == story
    assert rig.show("274", seconds=65).value.text == "274"


def test_time_without_pictures_before_a_stop_counts_too(tmp_path, monkeypatch):
    rig, files = start(tmp_path, max_rate=1)
    files.note(rig.show("100", seconds=1).changes)
    set_clock(monkeypatch, 3600)
    monkeypatch.setattr(time, "monotonic", lambda: time.monotonic_ns() / 1e9 + 3600)
    files.close()
    assert start(tmp_path, max_rate=1)[0].show("273", seconds=1).story == ["273"]


def test_a_pi_that_gets_the_time_late_judges_again(tmp_path, monkeypatch):
    rig, files = start(tmp_path, max_rate=1)
    rig.show("100", seconds=1)
    files.close()
    rig, files = start(tmp_path, max_rate=1)
    rig.show("273", seconds=1)
    set_clock(monkeypatch, 3600)
    tick(files)
    assert rig.show("273", seconds=1).story == ["rejected", "273"]


@pytest.mark.parametrize("jump", [-1e9, 1e9])
def test_a_jump_of_the_wall_clock_while_running_changes_no_rule(tmp_path, monkeypatch, jump):
    rig, files = start(tmp_path, max_rate=1)
    rig.show("100", seconds=2)
    set_clock(monkeypatch, jump)
    tick(files)
    assert rig.show("101", seconds=1).show("170", seconds=1).story == ["100", "101", "rejected"]


def test_a_restart_does_not_make_a_lasting_misread_new(tmp_path):
    rig, files = start(tmp_path, max_rate=1, fps=1)
    rig.show("1020", seconds=600).show("1820", seconds=900)
    files.close()
    assert start(tmp_path, max_rate=1)[0].show("1820", seconds=1).story == ["rejected"]


@pytest.mark.parametrize(
    ("change", "story"),
    [({"name": "gas"}, ["rejected"]), ({"region": ELSEWHERE}, ["11.2"]), ({"decimals": 1}, ["11.2"])],
)
def test_a_stored_value_belongs_to_a_display_and_a_format(tmp_path, change, story):
    rig, files = start(tmp_path)
    rig.show("412", seconds=1)
    files.close()
    rig, _ = start(tmp_path, **change)
    assert rig.show("11.2", seconds=1).story == story


@pytest.mark.parametrize("running", [True, False])
def test_one_command_resets_a_field_and_its_total_goes_on(tmp_path, running):
    rig, files = start(tmp_path)
    assert rig.show("412", seconds=1).show("000", seconds=1).value.state == "rejected"
    if not running:
        files.close()
    assert main(["reset", "mian", *configured(tmp_path)]) == 2
    assert main(["reset", "main", *configured(tmp_path)]) == 0
    if not running:
        rig, files = start(tmp_path)
    tick(files, 2)
    assert rig.show("000", seconds=1).value.text == "000"
    files.close()
    value = start(tmp_path)[0].show("001", seconds=1).value
    assert (value.text, value.total) == ("001", 413)


@pytest.mark.parametrize(("options", "total"), [([], 712.6), (["--total"], 112.7)])
def test_reset_sets_a_known_value(tmp_path, options, total):
    rig, files = start(tmp_path, max_rate=0.01)
    rig.show("712.5", seconds=1)
    assert main(["reset", "--set", "112.6", *options, *configured(tmp_path)]) == 0
    tick(files, 2)
    rig.show("712.6", seconds=1).show("112.4", seconds=1).show("112.7", seconds=1)
    assert rig.story == ["712.5", "rejected", "rejected", "112.7"]
    assert rig.value.total == total


@pytest.mark.parametrize("value", ["", "12,5", "1e3", "nan", "-1", "12 m³", "٣"])
def test_reset_refuses_what_is_no_value_of_the_field(tmp_path, value):
    assert main(["reset", f"--set={value}", *configured(tmp_path)]) == 2
    assert not (tmp_path / "meter.state").exists()


def test_a_damaged_file_or_a_folder_that_cannot_be_written_only_warns(tmp_path, caplog):
    (tmp_path / "meter.state").write_text("not a folder")
    rig, files = start(tmp_path)
    for text in ("1", "2", "3"):
        rig.show(text, seconds=1)
        tick(files)
    assert rig.story == ["1", "2", "3"]
    assert caplog.text.count("will not survive") == 1
    (tmp_path / "meter.state").unlink()
    files.close()
    (tmp_path / "meter.state/cam0/last-good.json").write_text('{"format": 1, "fie')
    assert start(tmp_path)[0].show("1", seconds=1).story == ["1"]


def test_crops_are_bounded_across_restarts_and_spare_other_files(tmp_path):
    folder = tmp_path / "cam0"
    folder.mkdir()
    (folder / "holiday.jpg").write_bytes(bytes(100_000))
    for first in (10, 40):
        rig = Rig(max=58)
        rig.state.reconfigure(structs.replace(rig.state.settings, crops=tmp_path, crops_megabytes=0.05))
        files = CameraFiles(rig.state, None)
        for number in range(first, first + 20):
            rig.changes.clear()
            files.note(rig.show(seen(str(number))._replace(crop=bytes(12_000)), seconds=0.5).changes)
        files.close()
    ends = [path.name.split("Z_")[-1] for path in sorted(folder.iterdir())]
    assert ends == [
        "main_ok_56.jpg",
        "main_ok_57.jpg",
        "main_ok_58.jpg",
        "main_rejected_59.jpg",
        "holiday.jpg",
    ]


@pytest.mark.parametrize("name", ["..a", "a\\b", "C:", "水 <b>"])
def test_a_name_cannot_become_a_path(name):
    assert not set(folders.as_file_name(name)) & set("./\\:<> ")
