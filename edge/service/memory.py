"""Lets go of the memory that only starting needed. A Pi Zero 2 W has 512 MB for everything."""

import ctypes
import gc
import mmap
import re
import sys
from pathlib import Path

# A private mapping of a file that cannot be written, and in which no page has been changed.
UNCHANGED_CODE = re.compile(
    r"^([0-9a-f]+)-([0-9a-f]+) r-[x-]p \S+ \S+ \d+ +/.*\n"
    r"(?:\w+:.*\n)*?Anonymous: +0 kB\n(?:\w+:.*\n)*?Swap: +0 kB$",
    re.MULTILINE,
)


def shed_start_up() -> None:
    """Call it when a process has loaded all that it needs."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()  # what lives now lives for good, and searching it would hold up a frame
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):  # musl has none
        libc.malloc_trim(0)
    # Most library code, LLVM's above all, runs once. Pages that are needed again come back by themselves.
    for start, end in UNCHANGED_CODE.findall(Path("/proc/self/smaps").read_text(errors="replace")):
        size = int(end, 16) - int(start, 16)
        libc.madvise(ctypes.c_void_p(int(start, 16)), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
