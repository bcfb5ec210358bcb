"""Names in topics and IDs, and a name for each machine that no other on the broker has."""

import hashlib
import os
import re
import socket
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from edge.stream.messages import DEFAULT_PORT

if TYPE_CHECKING:
    from edge.stream.mqtt_broker import Broker

# A Pi's serial number comes first, since copies of one SD card share their machine ID.
MACHINE_FILES = ("/sys/firmware/devicetree/base/serial-number", "/etc/machine-id")
RIVAL_SECONDS = 0.5  # for the claim of a machine that started at the same moment


def host_of(endpoint: str, this_machine: str) -> str:
    """Return the name of the service at an endpoint."""
    kind, _, address = endpoint.partition("://")
    host, _, port = address.rpartition(":") if kind == "tcp" else ("localhost", "", digest(address))
    if host in ("localhost", "[::1]", "0.0.0.0") or host.startswith("127."):
        host = this_machine
    return host if port == str(DEFAULT_PORT) else f"{host}-{port}"


def claim_name(broker: Broker, prefix: str) -> str:
    """Return the host name if this machine was the first to use it on the broker, or else a longer one."""
    name, mine = socket.gethostname(), machine_id()
    topic, longer = f"{prefix}/{as_level(name)}/machine", f"{name}-{mine}"
    # A broker may forget the claims, and two meters must not then swap their sensors.
    reminder = _state_folder() / f"named-{as_level(longer)}"
    if reminder.exists():
        return longer
    if not (owner := broker.retained([topic]).get(topic)):
        broker.send(topic, mine, retain=True)
        time.sleep(RIVAL_SECONDS)
        owner = broker.retained([topic]).get(topic, mine)
    if owner == mine:
        broker.set(topic, mine)
        return name
    with suppress(OSError):
        reminder.parent.mkdir(parents=True, exist_ok=True)
        reminder.touch()
    return longer


def machine_id() -> str:
    """Return what tells this machine from others, without giving its own IDs away."""
    for path in MACHINE_FILES:
        with suppress(OSError):
            if text := Path(path).read_text().strip("\0\n"):
                return digest(f"edge-digits {text}")
    return digest(f"edge-digits {uuid.getnode()}")


def as_level(name: str) -> str:
    """Return a name as one level of a topic, in which it cannot act as a wildcard."""
    return re.sub(r"[^\w .-]", lambda found: quote(found[0], safe=""), name)


def as_identifier(*names: str) -> str:
    """Return an ID of the few characters that discovery allows. The digest keeps similar names apart."""
    return f"{re.sub(r'[^a-zA-Z0-9]+', '_', '_'.join(names))[:80]}_{digest('/'.join(names))}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _state_folder() -> Path:
    users = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"))  # noqa: PTH111
    return Path(os.environ.get("STATE_DIRECTORY") or users / "edge-digits")
