"""`read` of a recording as a table."""

import csv
import json
import logging

import cv2
import numpy as np
import pytest

from camera.demo_props import draw_segments
from edge.cli.main import main
from tests.camera.recordings import write_photo, write_video

TEXTS = ["12.5", "13.8", None, "-4.2", "-4.2", "27.0"]  # a second each
CONFIG = "[[camera]]\n[[camera.field]]\nname = 'mass'\nunit = 'g'\nregion = [20, 20, 280, 90]"


def panel(upper, lower=None):
    picture = np.full((240, 320, 3), (160, 186, 172), np.uint8)
    for text, middle in ((upper, (160, 65)), (lower, (160, 180))):
        if text:
            draw_segments(picture, text, middle, 54, (38, 44, 40))
    return picture


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laboratory")
    pictures = [panel(text, "305" if second < 4 else "296") for second, text in enumerate(TEXTS)]
    write_video(folder / "v.mp4", [picture for picture in pictures for _ in range(25)], g="20")
    (folder / "c.toml").write_text(CONFIG)
    return folder


@pytest.fixture
def read(folder, monkeypatch, capsys, caplog):
    monkeypatch.chdir(folder)
    caplog.set_level(logging.INFO)

    def read(words, status=0):
        assert main(["read", *words.split()]) == status
        lines = capsys.readouterr().out.splitlines()
        return [json.loads(line) for line in lines] if "--json" in words else list(csv.reader(lines))

    return read


def test_each_change_is_a_row_at_its_first_frame(read, caplog):
    assert read("v.mp4 --csv --config c.toml") == [
        ["seconds", "mass (g)"],
        ["0.000", "12.5"],
        ["1.000", "13.8"],
        ["2.000", ""],
        ["3.000", "-4.2"],
        ["5.000", "27.0"],
    ]
    assert caplog.messages == ["mass was readable 83.3% of the time"]


@pytest.mark.parametrize(("start", "every"), [(0, 1), (0.96, 1), (0.1, 2.5), (0, 0.25), (2.96, 10)])
def test_a_row_at_a_steady_pace_has_what_was_on_show_then(read, start, every):
    ticks = np.arange(start, len(TEXTS), every)
    rows = read(f"v.mp4 --csv --config c.toml --start {start} --every {every}")
    assert rows[1:] == [[f"{tick:.3f}", TEXTS[int(tick)] or ""] for tick in ticks]


def test_start_and_end_bound_the_rows(read):
    rows = read("v.mp4 --csv --config c.toml --start 0:01.5 --end 3")
    assert rows[1:] == [["1.500", "13.8"], ["2.000", ""], ["3.000", "-4.2"]]
    lines = read("v.mp4 --json --start 1 --end 1.1")
    assert [(line["frame"], line["seconds"]) for line in lines] == [(25, 1), (26, 1.04), (27, 1.08)]


def test_json_at_a_pace_has_a_line_a_tick_with_its_values(read):
    lines = read("v.mp4 --json --config c.toml --every 3")
    assert [(line["seconds"], line["values"][-1]["text"], line["events"]) for line in lines] == [
        (0, "12.5", []),
        (3, "-4.2", []),
    ]


def test_without_fields_each_number_in_its_place_is_a_column(read):
    rows = read("v.mp4 --csv --every 1")
    assert rows[0] == ["seconds", "number1", "number2"]
    assert [row[1:] for row in rows[1:]] == [
        [text or "", "305" if second < 4 else "296"] for second, text in enumerate(TEXTS)
    ]


def test_a_number_that_passes_by_gets_no_column(read, tmp_path):
    pictures = [np.hstack([panel("12.5"), panel(None)]) for _ in range(30)]
    for step, picture in enumerate(pictures):
        draw_segments(picture, "73", (70 + 16 * step, 180), 54, (38, 44, 40))
    assert read(f"{write_video(tmp_path / 'v.mp4', pictures)} --csv") == [
        ["seconds", "main"],
        ["0.000", "12.5"],
    ]


def test_a_value_that_is_one_long_frame_is_kept(read, tmp_path):
    times = [0, *np.arange(2, 3, 0.04)]
    video = write_video(tmp_path / "v.mp4", [panel("12.5"), *[panel("13.8")] * 25], times=times)
    assert read(f"{video} --csv --config c.toml")[1:] == [["0.000", "12.5"], ["2.000", "13.8"]]


def test_photos_have_their_exif_times(read, tmp_path):
    shown = {"12:00:00": "12.5", "12:01:00": "23.8", "12:02:30": "47.0"}
    paths = [
        write_photo(tmp_path / f"{text}.jpg", panel(text), f"2026:03:01 {t}") for t, text in shown.items()
    ]
    for source in (tmp_path, " ".join(map(str, paths))):
        rows = read(f"{source} --csv --config c.toml")
        assert rows[1:] == [["0.000", "12.5"], ["60.000", "23.8"], ["150.000", "47.0"]]


def test_the_plot_is_a_picture_with_a_line_in_it(read, tmp_path):
    read(f"v.mp4 --config c.toml --every 1 --plot {tmp_path}/mass.png")
    picture = cv2.imread(str(tmp_path / "mass.png")).astype(int)
    assert (picture[..., 0] - picture[..., 2] > 80).sum() > 500


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--start 5 --end 4", "before --start"),
        ("--start 9", "past the end, at 6.000"),
        ("--start soon", "not a time"),
        ("--every 0", "too short"),
        ("--json", "exclude"),
        ("--plot a.docx", ".png"),
        ("--plot missing/a.png", "cannot write"),
    ],
)
def test_bad_usage_is_named(read, caplog, words, cause):
    read(f"v.mp4 --csv {words}", status=2)
    assert cause in caplog.messages[-1]
