"""`read`, `find` and `teach` of targets."""

import json
import subprocess
import sys

import cv2
import pytest

from benchmarks.running import ROOT
from benchmarks.scenes import Part, Pose, texture
from edge.cli.main import main
from tests.digits.drawing import printed


def run(capsys, *words):
    status = main([*map(str, words), "--json"])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def saved(path, picture):
    path.write_bytes(cv2.imencode(".png", picture)[1])
    return path


def test_one_bad_picture_is_named_and_the_others_are_read_in_order(tmp_path, capsys, caplog):
    for number in (10, 2):
        saved(tmp_path / f"größe{number}.PNG", printed(f"{number}.5"))
    (tmp_path / "größe5.png").write_text("junk")
    (tmp_path / "notes.txt").write_text("stray")
    status, rows = run(capsys, "read", tmp_path, "--overlay", tmp_path / "out", "--angles", "-45:45")
    assert (status, [row["readings"][0]["value"] for row in rows]) == (2, [2.5, 10.5])
    assert set(rows[0]) == {"path", "frame", "seconds", "ms", "readings", "matches"}
    assert set(rows[0]["readings"][0]) == {"text", "value", "confidence", "angle", "quad", "digits"}
    assert ["größe5.png" in message for message in caplog.messages] == [True]
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_threads_change_neither_order_nor_readings(tmp_path, capsys):
    for number in range(70):
        saved(tmp_path / f"{number}.png", printed(str(number + 200), 30, (160, 80)))
    rows = run(capsys, "read", tmp_path, "--threads", 2)[1]
    assert [[one["value"] for one in row["readings"]] for row in rows] == [
        [number + 200] for number in range(70)
    ]


@pytest.mark.parametrize(("kind", "kept"), [("shape", "edges"), ("keypoints", "keypoints")])
def test_a_taught_region_is_found_again(tmp_path, capsys, kind, kept):
    picture = Part().scene([Pose(200, 150)]) if kind == "shape" else texture(640, 480)
    scene, model = saved(tmp_path / "scene.png", picture), tmp_path / "part.npz"
    assert main(["teach", kind, str(scene), "--region", "130,80,141,141", "-o", str(model)]) == 0
    assert (tmp_path / f"part.{kept}.png").exists()
    capsys.readouterr()
    [match] = run(capsys, "find", model, saved(tmp_path / "turned.png", picture[::-1, ::-1]))[1][0]["matches"]
    assert (match["name"], match["x"], match["y"], abs(match["angle"])) == pytest.approx(
        ("part", 439, 329, 180), abs=0.5
    )


def test_a_reader_that_has_had_enough_is_no_error(tmp_path):
    words = [sys.executable, ROOT / "run.py", "read", saved(tmp_path / "a.png", printed("5"))]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
