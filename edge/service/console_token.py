"""The secret in the console's address. It is kept, so that the address outlives a restart."""

import logging
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from edge.atomic import write_atomically
from edge.errors import InputError


def token_path() -> Path:
    """Return a place that is the same with and without a configuration file, which the console may make."""
    if of_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(of_systemd.split(":")[0], "console-token")
    of_user = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(of_user, "edge-digits/console-token")


def lasting_token() -> str:
    path = token_path()
    with suppress(OSError, UnicodeDecodeError):
        if re.fullmatch(r"[\w-]{16,}", token := path.read_text("ascii").strip()):
            return token
    token = secrets.token_urlsafe(18)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # or its permissions would stay
        write_atomically(path, f"{token}\n".encode(), 0o600)
    except (OSError, InputError) as error:
        logging.warning("the console's address will change at the next start: %s", error)
    return token
