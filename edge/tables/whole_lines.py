"""Writes lines whole or not at all. A full disk would leave "12" of "12.5", which reads as a value."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from edge.errors import InputError


def append_whole(path: Path, lines: bytes) -> None:
    try:
        with path.open("ab", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            try:
                while lines:
                    lines = lines[file.write(lines) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(size)
                raise
    except OSError as error:
        raise unwritable(path, error) from None


def print_whole(lines: str) -> None:
    """Write to stdout, which may have been sent to a file."""
    size = None
    with suppress(OSError):  # it may have no descriptor
        status = os.fstat(sys.stdout.fileno())
        size = status.st_size if stat.S_ISREG(status.st_mode) else None
    try:
        # A file's name may be any bytes.
        print(lines.encode(errors="backslashreplace").decode(), end="", flush=True)
    except OSError as error:
        if size is not None:
            with suppress(OSError):
                os.ftruncate(sys.stdout.fileno(), size)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush again
        raise error if isinstance(error, BrokenPipeError) else unwritable("the output", error) from None


def unwritable(what: object, error: OSError) -> InputError:
    return InputError(f"cannot write {what}: {error.strerror}; choose a place that is writable and has room")
