"""`make bench`: the figures of docs/speed.md. Names on the command line choose some of the parts."""

import os
import sys
from importlib import import_module

PARTS = (
    "reading",
    "shapes",
    "keypoints",
    "glyphs",
    "taught",
    "values",
    "counters",
    "dials",
    "service",
    "stream",
    "console",
    "first_start",
    "tables",
    "commands",
)

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy is imported
for part in sys.argv[1:] or PARTS:
    import_module(f"benchmarks.{part}").main()
