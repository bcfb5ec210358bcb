"""The project as users install it: outside the checkout, with no extra."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from benchmarks.running import ROOT
from camera.demo import DemoScene

VERSION = (ROOT / ".python-version").read_text().strip()
PROGRAM = """
import numpy, camera
from edge import Reader, ShapeModel, subscribe
square = numpy.pad(numpy.full((30, 40), 200, numpy.uint8), 9)
print(camera.MINE, Reader().read(square * 0), len(ShapeModel.from_picture(square).find(square)))
"""


def run(*words, **options):
    outcome = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=900, **options)
    assert outcome.returncode == 0, outcome.stderr
    return outcome


def required_by(name):
    for needed in map(Requirement, distribution(name).requires or ()):
        if needed.marker is None or needed.marker.evaluate({"extra": ""}):
            yield distribution(needed.name)
            yield from required_by(needed.name)


@pytest.fixture(scope="module")
def folder():
    """A git repository of the working tree, and a folder of a user's with their own `camera` and `models`."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        for path in run(
            "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
        ).stdout.split():
            if (ROOT / path).exists():
                (folder / "source" / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / path, folder / "source" / path)
        for words in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
            run("git", *words.split(), cwd=folder / "source")
        (folder / "mine" / "models").mkdir(parents=True)
        (folder / "mine" / "models" / "__init__.py").write_text("raise ImportError")
        (folder / "mine" / "camera.py").write_text("MINE = 'mine'")
        yield folder


def installed(folder, name, what):
    """Return a new environment's programs. It borrows the core dependencies, and no others, from this one."""
    run(sys.executable, "-m", "venv", "--without-pip", environment := folder / name)
    run(sys.executable, "-m", "pip", "--python", environment / "bin" / "python", "install", "--no-deps", what)
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for needed in required_by("edge-digits"):
        for top in {path.parts[0] for path in needed.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                Path(needed.locate_file(top)).copy(packages / top)
    return environment / "bin"


def assert_the_demo_runs(command, folder, **options):
    outcome = run(
        *command,
        "demo",
        "--seconds",
        3,
        "--fps",
        10,
        "--bind",
        "tcp://127.0.0.1:*",
        cwd=folder / "mine",
        **options,
    )
    assert {DemoScene().truth(seconds)[0].text for seconds in (0, 2)} & set(outcome.stdout.split())
    assert "console at" not in outcome.stderr


def test_from_a_wheel_beside_the_users_own_modules(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    programs = installed(folder, "wheel", next(folder.glob("*.whl")))
    assert_the_demo_runs([programs / "edge-digits"], folder)
    assert run(programs / "python", "-c", PROGRAM, cwd=folder / "mine").stdout == "mine [] 1\n"
    assert sum(path.stat().st_size for path in programs.parent.glob("lib/*/*/edge/models/*")) < 5e6


def test_from_a_git_url_read_only_and_without_privileges_or_a_home(folder):
    programs = installed(folder, "git", f"git+file://{folder}/source")
    (folder / "tmp").mkdir()
    # Root may write anywhere, unless it gives its capabilities up.
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    run("chmod", "-R", "a-w", programs.parent)
    assert_the_demo_runs(
        [*powerless, programs / "edge-digits"],
        folder,
        env={"HOME": "/dev/null", "TMPDIR": str(folder / "tmp")},
    )
    assert not list(programs.parent.rglob("*.nbi"))
    assert list((folder / "tmp").rglob("*.nbi"))


def make_environment(folder, programs):
    """Ask make for the environment, with only these programs beside its own tools, and a wrong `python3`."""
    (path := folder / "bin").mkdir()
    for name, program in {"cat": shutil.which("cat"), "python3": shutil.which("false"), **programs}.items():
        (path / name).symlink_to(program)
    for name in ("Makefile", ".python-version"):
        shutil.copy(ROOT / name, folder)
    words = [shutil.which("make"), f".venv/bin/pip{VERSION}"]
    return subprocess.run(words, cwd=folder, env={"PATH": str(path)}, capture_output=True, text=True)


def test_make_takes_the_named_python_and_replaces_an_environment_of_another(tmp_path):
    (old := tmp_path / ".venv/lib/python3.11").mkdir(parents=True)
    assert make_environment(tmp_path, {f"python{VERSION}": Path(sys.executable).resolve()}).returncode == 0
    assert run(tmp_path / ".venv/bin/python", "--version").stdout.startswith(f"Python {VERSION}.")
    assert not old.exists()


def test_without_that_python_make_says_how_to_get_it(tmp_path):
    outcome = make_environment(tmp_path, {})
    assert outcome.returncode != 0
    assert outcome.stderr.startswith(f"This needs Python {VERSION}: install it, or install uv")
