"""Requests to forget or replace a last good value. Each is a file, so any process can leave one."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.fields.rules import needs_history
from edge.settings import FieldSettings
from edge.storage.folders import as_file_name, write_state

NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")


class Reset(NamedTuple):
    """In its file, one to a line."""

    field: str
    value: str = ""  # none: forget
    total: str = ""  # if there is any text, the total starts again from the value


def request_reset(
    state_folder: Path, camera: str, field: FieldSettings, value: str | None = None, total: bool = False
) -> None:
    """Leave a request, which a running service takes within two seconds and any other when it starts."""
    text = "" if value is None else _checked(field, value)
    name = f"{time.time_ns():020d}-{secrets.token_hex(4)}.reset"
    lines = Reset(field.name, text, "total" if total else "")
    write_state(state_folder / as_file_name(camera) / name, "\n".join(lines).encode())


def take_resets(camera_folder: Path) -> list[Reset]:
    resets = []
    with suppress(OSError):
        for request in sorted(camera_folder.glob("*.reset")):
            reset = Reset(*request.read_text("utf-8", "replace").split("\n")[: len(Reset._fields)])
            request.unlink()  # first, or one that cannot be removed would reset the field for ever
            if not reset.value or NUMBER.fullmatch(reset.value):
                resets.append(reset)
    return resets


def _checked(field: FieldSettings, value: str) -> str:
    if not needs_history(field):
        raise InputError(
            f"field {field.name!r} keeps no last good value; give it `only_increases` or `max_rate`"
        )
    text = value.strip()
    if not NUMBER.fullmatch(text):
        raise InputError(f"{value!r} is not a number; write it as 1234.5, with a point and no unit")
    if (field.min is not None and float(text) < field.min) or (
        field.max is not None and float(text) > field.max
    ):
        raise InputError(f"{text} is outside `min` and `max` of field {field.name!r}")
    return text
