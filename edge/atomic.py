"""Writes a file so that a crash or a power cut leaves either the old content or the new."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from edge.errors import InputError


def write_atomically(path: str | Path, content: bytes, mode: int = 0o666) -> None:
    """Replace a file's content. It keeps its permissions, or gets `mode` less the umask if it is new."""
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a plain file; give a file name")
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror}; choose a folder that exists, is writable and has room"
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    with suppress(OSError):  # not every system can sync a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
