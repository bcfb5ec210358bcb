"""Shared memory for frames.

A slot is a file with no name, which child processes inherit, so none can be left behind. It holds
pixels and nothing else: who may use it is said through pipes, never by a lock or flag that a killed
process could leave set.
"""

import ctypes
import math
import mmap
import os
import sys
import tempfile
from typing import TYPE_CHECKING

from camera.errors import SourceError

if TYPE_CHECKING:
    import numpy as np

MFD_CLOEXEC = 1


def create_slot() -> int:
    """Return the descriptor of a new slot. It takes no memory until it is written."""
    if sys.platform != "linux":
        with tempfile.TemporaryFile() as file:
            return os.dup(file.fileno())
    # Portable builds of Python lack os.memfd_create, although the C library that they run on has it.
    slot: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"edge-digits-frame", MFD_CLOEXEC)
    if slot < 0:
        raise SourceError(f"no shared memory for frames: {os.strerror(ctypes.get_errno())}")
    return slot


class Slots:
    """One process's view of the slots that it has inherited, each known by its descriptor."""

    def __init__(self) -> None:
        self._views: dict[int, np.ndarray] = {}

    def write(self, slot: int, picture: np.ndarray) -> None:
        if not self._has_view(slot, picture.shape):
            # Growing by a write makes a full memory an error here, and not a bus error later.
            try:
                while (length := os.fstat(slot).st_size) < picture.nbytes:
                    os.pwrite(slot, bytes(picture.nbytes - length), length)
            except OSError as error:
                raise SourceError(f"no room for a frame: {error.strerror}; choose a smaller size") from None
        self.view(slot, picture.shape)[...] = picture

    def view(self, slot: int, shape: tuple[int, ...]) -> np.ndarray:
        """Return the slot's picture without copying it. It is good until the slot is handed back."""
        if not self._has_view(slot, shape):
            import numpy as np

            self._views[slot] = np.frombuffer(mmap.mmap(slot, math.prod(shape)), np.uint8).reshape(shape)
        return self._views[slot]

    def _has_view(self, slot: int, shape: tuple[int, ...]) -> bool:
        return slot in self._views and self._views[slot].shape == shape
