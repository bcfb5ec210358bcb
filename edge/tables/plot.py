"""Draws a table's columns over time, each in a panel of its own."""

import io
import math
import os
import warnings
from array import array
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from edge.atomic import write_atomically
from edge.errors import InputError

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp")
TIME_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60))
LEAST_UNITS = 5  # a unit is used once the plot is this many long
MAX_DOTS = 300


def check_plot_path(path: Path) -> None:
    """Refuse now what would fail only after an hour of reading."""
    if not find_spec("matplotlib"):
        raise InputError('--plot needs an extra; run `pip install ".[plot]"` in the project\'s folder')
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot draw a plot as {path}; end its name in {', '.join(FORMATS)}")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}; choose a file in a folder that exists and is writable")


class Plot:
    def __init__(self, columns: Sequence[str]) -> None:
        self._seconds = array("d")
        self._numbers = {column: array("d") for column in columns}

    def add_row(self, seconds: float, cells: Mapping[str, str]) -> None:
        self._seconds.append(seconds)
        for column, numbers in self._numbers.items():
            try:
                numbers.append(float(cells.get(column, "")))
            except ValueError:  # empty, or a code
                numbers.append(math.nan)

    def save(self, path: Path, end: float, as_steps: bool) -> None:
        """With `as_steps`, each row holds until the next, and the last until `end`. Else they are samples."""
        import numpy as np
        from matplotlib.figure import Figure

        seconds = np.append(self._seconds, end)
        name, unit = next((one for one in TIME_UNITS if end >= LEAST_UNITS * one[1]), ("seconds", 1))
        count = max(len(self._numbers), 1)
        figure = Figure((10, 1.5 + 2.5 * count), layout="constrained")
        panels = figure.subplots(count, sharex=True, squeeze=False)[:, 0]
        for panel, (column, numbers) in zip(panels, self._numbers.items(), strict=False):
            if as_steps:
                panel.step(seconds / unit, np.append(numbers, numbers[-1:] or math.nan), where="post")
            else:
                panel.plot(seconds[:-1] / unit, numbers, marker=".", ms=6 if len(numbers) < MAX_DOTS else 2)
            panel.set_ylabel(column, parse_math=False)
            panel.ticklabel_format(useOffset=False)
            panel.grid(alpha=0.3)
        panels[-1].set_xlabel(name)
        drawing = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
            figure.savefig(drawing, format=path.suffix[1:].lower(), dpi=120)
        write_atomically(path, drawing.getvalue())
