"""Imports point one way, and the light commands stay light."""

import ast
import os
import subprocess
import sys

import pytest

from benchmarks.running import ROOT

MAY_IMPORT = {
    "camera": set(),
    "matching": set(),
    "digits": {"matching"},
    "meters": {"fields", "digits", "matching"},
    "tracking": {"fields"},
    "fields": {"digits"},
    "pipeline": {"fields", "tracking", "meters", "digits", "matching"},
    "storage": {"pipeline", "fields"},
    "stream": set(),
    "service": {"storage", "pipeline", "stream", "camera"},
    "console": {"service", "storage", "meters", "pipeline", "stream", "camera", "digits", "matching"},
}


def imported_by(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    names = list(imported_by(ROOT / "camera" if package == "camera" else ROOT / "edge" / package))
    packages = {name.removeprefix("edge.").split(".")[0] for name in names} & {*MAY_IMPORT, "cli"}
    assert packages - {package} <= MAY_IMPORT[package]
    if package == "camera":
        assert not any(name.startswith("edge") for name in names)
    if package in ("matching", "digits"):
        assert not any(
            name.startswith(("edge.config", "edge.settings", "zmq", "subprocess")) for name in names
        )


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("from edge import subscribe", {"cv2", "numba", "numpy", "camera"}),
        ("from edge.cli.main import main; main(['--help'])", {"cv2", "numba", "numpy", "zmq"}),
        ("from edge import KeypointModel, Reader, ShapeModel; Reader()", {"camera", "zmq"}),
    ],
)
def test_only_what_is_needed_is_loaded(program, unwanted):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    loaded = subprocess.run(
        [sys.executable, "-c", f"{listing}; {program}"], capture_output=True, text=True, check=True
    )
    assert set(loaded.stderr.split()) & (unwanted | {"edge"}) == {"edge"}


def test_the_networks_runtime_keeps_no_identifier_and_starts_no_uploader(tmp_path):
    environment = {name: text for name, text in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    program = "from edge.digits.network import Network; Network('reader')"
    subprocess.run([sys.executable, "-c", program], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
