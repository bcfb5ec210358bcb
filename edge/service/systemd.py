"""Readiness and the watchdog, for a unit of Type=notify."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    """Tell systemd, if it started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.setblocking(False)
            systemd.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
