import time
from dataclasses import replace

import pytest
from msgspec import structs

from edge.cli.main import main
from edge.pipeline import last_good
from edge.pipeline.keeper import Keeper
from tests.fields.rig import Rig, seen


def start(folder, **rules):
    rig = Rig(**{"only_increases": True} | rules)
    return rig, Keeper(rig.state, folder / "meter.state")


def test_the_last_good_value_survives_a_power_cut(tmp_path):
    rig, keeper = start(tmp_path)
    rig.show("412", seconds=1)
    keeper.tick()
    rig, _ = start(tmp_path)
    assert rig.value.text is None
    assert rig.show("112", seconds=1).show("413", seconds=1).story == ["rejected", "413"]


def test_a_busy_meter_is_saved_a_few_times_an_hour_and_at_the_end(tmp_path, monkeypatch):
    writes, write = [], last_good.write_atomically
    monkeypatch.setattr(last_good, "write_atomically", lambda *args: writes.append(write(*args)))
    rig, keeper = start(tmp_path, fps=1)
    for count in range(1000, 4600):
        rig.show(str(count))
        keeper.tick()
    rig.show("4599")
    keeper.close()
    assert 10 <= len(writes) <= 16
    assert start(tmp_path)[0].show("4598", seconds=1).story == ["rejected"]


def test_a_field_without_such_rules_writes_nothing(tmp_path):
    rig, keeper = start(tmp_path, only_increases=False)
    rig.show("412", seconds=1)
    keeper.close()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("away", "story"), [(3600, ["170"]), (5, ["rejected"]), (-1e9, ["rejected"])])
def test_time_away_counts_for_max_rate_unless_the_clock_went_back(tmp_path, monkeypatch, away, story):
    rig, keeper = start(tmp_path, max_rate=1)
    rig.show("100", seconds=1)
    keeper.close()
    later = time.time() + away
    monkeypatch.setattr(time, "time", lambda: later)
    rig, _ = start(tmp_path, max_rate=1)
    assert rig.show("170", seconds=1).story == story
    assert rig.show("171", seconds=80).value.text == "171"


@pytest.mark.parametrize("jump", [-1e9, 1e9])
def test_a_jump_of_the_wall_clock_while_running_changes_no_rule(tmp_path, monkeypatch, jump):
    rig, keeper = start(tmp_path, max_rate=1)
    rig.show("100", seconds=2)
    later = time.time() + jump
    monkeypatch.setattr(time, "time", lambda: later)
    keeper.tick()
    assert rig.show("101", seconds=1).show("170", seconds=1).story == ["100", "101", "rejected"]


@pytest.mark.parametrize("running", [True, False])
def test_one_command_resets_a_field(tmp_path, running):
    config = tmp_path / "meter.toml"
    config.write_text("")
    rig, keeper = start(tmp_path)
    assert rig.show("412", seconds=1).show("000", seconds=1).value.state == "rejected"
    keeper.close()
    assert main(["reset", "mian", "--config", str(config)]) == 2
    assert main(["reset", "main", "--config", str(config)]) == 0
    if running:
        keeper.tick()
    else:
        rig, keeper = start(tmp_path)
    assert rig.show("000", seconds=1).value.text == "000"
    assert start(tmp_path)[0].show("001", seconds=1).story == ["001"]


def test_a_damaged_file_or_a_folder_that_cannot_be_written_only_warns(tmp_path, caplog):
    (tmp_path / "meter.state").write_text("not a folder")
    rig, keeper = start(tmp_path)
    for text in ("1", "2", "3"):
        rig.show(text, seconds=1)
        keeper.tick()
    assert rig.story == ["1", "2", "3"]
    assert caplog.text.count("will not survive") == 1
    (tmp_path / "meter.state").unlink()
    keeper.close()
    (tmp_path / "meter.state/cam0/last-good.json").write_text('{"format": 1, "fie')
    assert start(tmp_path)[0].show("1", seconds=1).story == ["1"]


def test_crops_are_bounded_across_restarts_and_spare_other_files(tmp_path):
    folder = tmp_path / "cam0"
    folder.mkdir()
    (folder / "holiday.jpg").write_bytes(bytes(100_000))
    for first in (10, 40):
        rig = Rig(max=58)
        rig.state.reconfigure(structs.replace(rig.state.settings, crops=tmp_path, crops_megabytes=0.05))
        keeper = Keeper(rig.state, None)
        for number in range(first, first + 20):
            rig.changes.clear()
            keeper.note(rig.show(replace(seen(str(number)), crop=bytes(12_000)), seconds=0.5).changes)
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
    assert not set(last_good.as_file_name(name)) & set("./\\:<> ")
