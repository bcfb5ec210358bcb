"""The user's commands that switch a light."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from camera.errors import SourceError
from camera.settings import CaptureSettings

COMMAND_SECONDS = 10


@contextmanager
def lit(settings: CaptureSettings) -> Iterator[None]:
    """Switch the light on, and off again whatever happens."""
    try:
        _run("light_on", settings.light_on)
        yield
    finally:
        switch_off(settings)


def switch_off(settings: CaptureSettings) -> None:
    _run("light_off", settings.light_off)


def _run(key: str, command: tuple[str, ...]) -> None:
    # The errors leave the command's words out, as a smart plug's address often holds a token.
    if not command:
        return
    try:
        status = subprocess.run(command, stdout=subprocess.DEVNULL, timeout=COMMAND_SECONDS).returncode
    except OSError as error:
        raise SourceError(f"cannot run {key}: {error.strerror}; check the program's path") from None
    except subprocess.TimeoutExpired:
        raise SourceError(
            f"{key} ran for over {COMMAND_SECONDS} s; it must switch the light and end"
        ) from None
    if status:
        raise SourceError(f"{key} failed with status {status}; try the command by hand, as the same user")
