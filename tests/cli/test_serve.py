"""The service with the real pipeline."""

import json
import subprocess
import sys

import pytest

from benchmarks.running import ROOT, Service
from camera import v4l2
from camera.demo import DemoScene
from camera.picam_modes import has_program
from edge import ShapeModel, subscribe
from tests.camera import fake_rpicam
from tests.camera.recordings import write_video
from tests.service.watching import until
from tests.stream.publishing import publishing

FREE_PORT = "--bind", "tcp://127.0.0.1:*"


def command(*words, **options):
    words = [sys.executable, ROOT / "run.py", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, timeout=600, **options)


def assert_one_line(outcome, *parts):
    assert (outcome.returncode, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1), outcome.stderr
    assert all(part in outcome.stderr for part in parts), outcome.stderr


def readings_of(results):
    """A kernel that has just been compiled may sum in another order than it does from the cache."""
    plain = json.dumps([(one["frame"], one["readings"]) for one in results])
    return json.loads(plain, parse_float=lambda text: round(float(text), 5))


def test_every_frame_gives_the_readings_and_values_that_read_gives(tmp_path):
    scene = DemoScene(seed=5)
    video = write_video(tmp_path / "v.mp4", [scene.picture(1.5 + frame / 25) for frame in range(25)])
    (config := tmp_path / "c.toml").touch()
    lines = [
        json.loads(line) for line in command("read", video, "--json", "--config", config).stdout.splitlines()
    ]
    with Service(video, "--every-frame", "--wait-for-subscriber") as service:
        heard = list(service.messages())
    results = [message for message in heard if message["topic"] == "result/cam0/"]
    assert readings_of(results) == readings_of(lines)
    served = {one["change"]: one["text"] for one in heard if one.get("change")}
    assert served == {one["change"]: one["text"] for line in lines for one in line["values"]}
    assert list(filter(None, served.values())) == [scene.truth(seconds)[0].text for seconds in (1.5, 2.4)]


def test_the_demo_prints_what_its_scale_shows_and_stops(tmp_path):
    outcome = command("demo", "--seconds", 4, "--fps", 10, *FREE_PORT, cwd=tmp_path)
    printed = [line.split()[2] for line in outcome.stdout.splitlines() if line.split()[2][0].isdigit()]
    assert outcome.returncode == 0
    assert printed
    assert set(printed) <= {DemoScene().truth(seconds)[0].text for seconds in (0, 2, 4, 6)}


def test_a_target_is_found_in_the_stream(tmp_path):
    ShapeModel.from_picture(DemoScene().picture(0), region=(105, 105, 80, 80)).save(tmp_path / "arrow.npz")
    with Service("demo", "--fps", 5, "--target", tmp_path / "arrow.npz", "--wait-for-subscriber") as service:
        match = until(service.messages("result/"), "result/", frame=0)["matches"][0]
    assert (match["name"], match["x"], match["y"]) == pytest.approx(("arrow", 144.5, 144.5), abs=0.3)


@pytest.mark.skipif(bool(v4l2.list_webcams()) or has_program(), reason="this machine may have a camera")
def test_without_a_camera_it_says_so_and_runs_no_demo(tmp_path):
    assert_one_line(command(*FREE_PORT, cwd=tmp_path), "no camera", "plug")


def test_a_port_in_use_is_one_line():
    with publishing() as other:
        assert_one_line(command("serve", "demo", "--bind", other.endpoint), "in use", "--bind")


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        (["demo", "/dev/video99"], ["no camera at /dev/video99", "plug"]),
        (["serve", "missing.mp4"], ["missing.mp4", "check the path"]),
        (["serve", "junk.mp4"], ["junk.mp4", "MP4"]),
        (["serve", "junk.png"], ["junk.png", "JPEG or PNG"]),
        (["serve", "empty"], ["holds no pictures"]),
        (["serve", "demo", "--target", "junk.npz"], ["junk.npz"]),
        (["serve", "demo", "--config", "bad.toml"], ["'sorce'", "'source'"]),
        (["serve", "demo", "--workers", "500"], ["limit"]),
        (["serve", "rtps://me:hunter2@127.0.0.1/a"], ["rtps://127.0.0.1;", "rtsp or http"]),
    ],
)
def test_bad_input_is_one_line_with_cause_and_remedy(tmp_path, words, parts):
    (tmp_path / "empty").mkdir()
    (tmp_path / "bad.toml").write_text("[[camera]]\nsorce = 0")
    for suffix in ("mp4", "png", "npz"):
        (tmp_path / f"junk.{suffix}").write_text("junk")
    assert_one_line(command(*words, *FREE_PORT, cwd=tmp_path), *parts)


def test_kernels_are_compiled_once_with_a_notice_and_not_once_a_worker(tmp_path):
    (tmp_path / "compiling.py").write_text(COMPILING_STAGE)
    for expected in (1, 0):
        options = {"PYTHONPATH": tmp_path, "NUMBA_CACHE_DIR": tmp_path / "cache"}
        with Service("demo", "--fps", 1, "--workers", 3, pipeline="compiling:Stage", **options) as service:
            service.logged(r"(?s)(warm, .*){3}")
            service.logged("publishing")
            assert (service.log.count("only the first start"), service.log.count("compiled 1")) == (
                expected,
                expected,
            )


def test_the_status_says_why_a_first_start_waits_and_the_compiling_worker_is_replaced(tmp_path):
    (tmp_path / "compiling.py").write_text(COMPILING_STAGE)
    endpoint, options = (
        f"ipc://{tmp_path}/stream",
        {"PYTHONPATH": tmp_path, "NUMBA_CACHE_DIR": tmp_path / "cache"},
    )
    words = "demo", "--fps", 5, "--bind", endpoint
    with (
        Service(*words, pipeline="compiling:Stage", **options, GO=tmp_path / "go") as service,
        subscribe(endpoint, "status/", timeout=120) as statuses,
    ):
        waiting = next(one for one in statuses if "compiling" in (one["error"] or ""))
        [compiler] = service.children("worker")
        (tmp_path / "go").touch()
        running = next(one for one in statuses if one["state"] == "running" and not compiler.is_running())
        until(service.messages("result/"), "result/")
        assert (waiting["state"], running["error"], running["restarts"]) == ("starting", None, 0)


def test_doctor_lists_compiles_and_measures(tmp_path, monkeypatch):
    fake_rpicam.install(tmp_path, monkeypatch)
    outcome = command("doctor")
    assert outcome.returncode == 0
    assert all(part in outcome.stdout for part in ("imx219", "ready in", "auto: ", "edge: ", " fps"))


COMPILING_STAGE = """
import os, sys, time
from benchmarks.stages import FixedDelay
from edge.kernels import in_haste, kernel

@kernel
def double(number):
    return 2 * number

class Stage(FixedDelay):
    def warm_up(self):
        double(1)
        while not os.path.exists(os.environ.get("GO", "/")):
            time.sleep(0.05)
        if in_haste.get():
            return
        print("warm, compiled", sum(double.stats.cache_misses.values()), file=sys.stderr)
"""
