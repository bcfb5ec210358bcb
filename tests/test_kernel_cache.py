import sys
from importlib import import_module

import numba
import pytest

SOURCE = """
from edge.kernels import kernel

@kernel
def doubled(number):
    return 2 * number
"""
DAMAGE = {
    "empty": lambda content: b"",
    "cut off": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "a hole": lambda content: content[:200] + bytes(100) + content[300:],
}

pytestmark = pytest.mark.skipif(numba.config.BOUNDSCHECK, reason="checked kernels are not cached")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Return a call that loads the kernel anew, runs it, and says whether it had to be compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "cached_kernel.py").write_text(SOURCE)

    def start(number=21):
        sys.modules.pop("cached_kernel", None)
        doubled = import_module("cached_kernel").doubled
        assert doubled(number) == 2 * number
        return not doubled.stats.cache_hits

    return start


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_compiled_again_and_mended(tmp_path, start, suffix, damage):
    start()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [start(), start()] == [True, False]


def test_code_for_another_signature_is_not_run(tmp_path, start):
    start(21)
    start(0.25)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert start(0.25)


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path, start):
    start()
    (path,) = tmp_path.rglob("*.nbc")
    path.unlink()
    path.mkdir()
    assert [start(), start()] == [True, True]
