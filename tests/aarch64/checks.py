"""What `tests/aarch64/run` checks under emulation, beside the vision tests."""

import json
import os
import platform
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from benchmarks.running import Service
from camera.demo import DemoScene
from tests.aarch64.results import readings_by, results
from tests.camera.recordings import write_video

TRAINED = Path("build/training")
# Arithmetic on whole vector registers, which plain copying does not have.
NEON = re.compile(
    r"\b(?:f?add|f?sub|f?mul|f?mla|[us](?:mlal|mull|addl|addw|adalp|abd)2?|[us]max)\s+v\d+\.(?:16b|8h|4s)"
)
HOT_LOOPS = {
    "edge.matching.shrinking": "box_halved gaussian_halved resampled",
    "edge.matching.shapes.scan": "unit_gradients fill_planes add_planes",
    "edge.matching.shapes.refine": "place_points find_edges fit_pose",
    "edge.digits.lines.inputs": "_subtract _stretch _strip_blocks",
    "edge.digits.lines.patches": "_bends",
    "edge.digits.glyphs.directions": "describe",
    "edge.digits.glyphs.edge_templates": "_coarse_scores project",
    "edge.digits.glyphs.pixel_templates": "_product _difference",
    "edge.digits.glyphs.pca": "_nearest",
}


def test_results_agree_with_x86():
    theirs, ours = json.loads(Path(os.environ["X86_RESULTS"]).read_text()), results()
    assert platform.machine() == "aarch64"
    assert ours["texts"] == theirs["texts"] != []
    assert ours["confidences"] == pytest.approx(theirs["confidences"], abs=0.03)
    assert ours["poses"] == pytest.approx(theirs["poses"], abs=0.01)


@pytest.mark.skipif(not (TRAINED / "reader.onnx").exists(), reason="needs what `make models` leaves")
def test_eight_bits_read_as_the_trained_networks_do(monkeypatch):
    texts = [reading.text for reading in readings_by("auto")]
    monkeypatch.setattr("edge.digits.network.files", lambda _: TRAINED)
    assert [reading.text for reading in readings_by("auto")] == texts != []


@pytest.mark.parametrize(
    "name", [f"{module}:{name}" for module, names in HOT_LOOPS.items() for name in names.split()]
)
def test_a_hot_loop_compiles_to_neon(name):
    """The first test has compiled them."""
    kernel = resolve_name(name)
    assert NEON.search(kernel.inspect_asm(kernel.signatures[0]))


def test_the_service_streams_what_the_frames_show(tmp_path):
    scene = DemoScene()
    video = write_video(tmp_path / "demo.mp4", [scene.picture(frame / 25) for frame in range(10)])
    with Service(video, "--every-frame", "--wait-for-subscriber") as service:
        heard = list(service.messages())
    assert [one["frame"] for one in heard if "frame" in one] == list(range(10))
    assert {one.get("text") for one in heard} == {None, scene.truth(0)[0].text}
