"""Where a camera's files go."""

from pathlib import Path
from urllib.parse import quote

from edge.atomic import write_atomically
from edge.errors import InputError


def as_file_name(name: str) -> str:
    """Return a camera's or a field's name in a form that is one harmless part of a path."""
    return "".join(one if one.isalnum() else quote(one, safe="") for one in name).replace(".", "%2E")


def write_state(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make {path.parent}: {error.strerror}; set `state` in [service] to a writable folder"
        ) from None
    write_atomically(path, content)
