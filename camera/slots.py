"""Shared memory for frames.

A slot is a file with no name, which child processes inherit, so none can be left behind. It holds
pixels and nothing else: who may use it is said through pipes, never by a lock or flag that a killed
process could leave set.
"""

from __future__ import annotations

import math
import mmap
import os
import tempfile
from typing import TYPE_CHECKING

from camera.errors import SourceError

if TYPE_CHECKING:
    import numpy as np


def create_slot() -> int:
    """Return the descriptor of a new slot. It takes no memory until it is written."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("edge-digits-frame")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class Slots:
    """One process's view of the slots that it has inherited, each known by its descriptor."""

    def __init__(self) -> None:
        self._maps: dict[int, mmap.mmap] = {}

    def write(self, slot: int, picture: np.ndarray) -> None:
        if len(self._maps.get(slot, b"")) < picture.nbytes:
            # Growing by a write makes a full memory an error here, and not a bus error later.
            try:
                while (length := os.fstat(slot).st_size) < picture.nbytes:
                    os.pwrite(slot, bytes(picture.nbytes - length), length)
            except OSError as error:
                raise SourceError(f"no room for a frame: {error.strerror}; choose a smaller size") from None
        self.view(slot, picture.shape)[...] = picture

    def view(self, slot: int, shape: tuple[int, ...]) -> np.ndarray:
        """Return the slot's picture without copying it. It is good until the slot is handed back."""
        import numpy as np

        length = math.prod(shape)
        if len(self._maps.get(slot, b"")) < length:
            self._maps[slot] = mmap.mmap(slot, length)
        return np.frombuffer(self._maps[slot], np.uint8, length).reshape(shape)
