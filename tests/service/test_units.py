import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("name", ["edge-digits.service", "edge-digits-bridge.service"])
def test_the_unit_is_valid_and_hardened(tmp_path, name):
    text = files("edge.configs").joinpath(name).read_text()
    (unit := tmp_path / name).write_text(
        text.replace("/opt/edge-digits/bin", str(Path(sys.executable).parent))
    )
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verdict.returncode, [line for line in verdict.stderr.splitlines() if name in line]) == (0, [])
    # Exposure runs from 0 to 100, and a unit with no hardening has 96.
    security = ["systemd-analyze", "security", "--offline=true", "--threshold=25", unit]
    assert subprocess.run(security, capture_output=True).returncode == 0
