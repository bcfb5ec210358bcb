"""The retained MQTT topics of a field, with its Home Assistant discovery."""

import hashlib
import json
import re
import socket
from dataclasses import dataclass
from urllib.parse import quote

from edge.stream.messages import DEFAULT_PORT, Message

ONLINE, OFFLINE = "online", "offline"
NO_VALUE = "None"  # Home Assistant shows this payload as unknown; it would ignore an empty one

# Units as Home Assistant spells them, for each device class that a unit alone makes certain.
UNITS_OF = {
    "temperature": ("°C", "°F", "K"),
    "weight": ("mg", "g", "kg", "oz", "lb"),
    "voltage": ("mV", "V", "kV"),
    "current": ("mA", "A"),
    "power": ("mW", "W", "kW", "MW"),
    "energy": ("Wh", "kWh", "MWh"),
    "frequency": ("Hz", "kHz", "MHz"),
    "pressure": ("Pa", "hPa", "kPa", "mbar", "bar", "psi", "mmHg"),
}
WATER_UNITS = ("L", "m³", "ft³", "gal")  # of a counter; a gas meter names its `device_class`
SPELLINGS = {"m3": "m³", "ft3": "ft³", "l": "L"}
TOTALS = ("energy", "gas", "water", "volume", "monetary")  # Home Assistant refuses `measurement` for these


def host_of(endpoint: str) -> str:
    """Return the name of the service at an endpoint, which differs between all Pis on one broker."""
    kind, _, address = endpoint.partition("://")
    host, _, port = address.rpartition(":") if kind == "tcp" else ("localhost", "", _digest(address))
    if host in ("localhost", "[::1]", "0.0.0.0") or host.startswith("127."):
        host = socket.gethostname()
    return host if port == str(DEFAULT_PORT) else f"{host}-{port}"


def as_level(name: str) -> str:
    """Return a name as one level of a topic, in which it cannot act as a wildcard."""
    return re.sub(r"[^\w .-]", lambda found: quote(found[0], safe=""), name)


def as_identifier(*names: str) -> str:
    """Return an ID of the few characters that discovery allows. The digest keeps similar names apart."""
    return f"{re.sub(r'[^a-zA-Z0-9]+', '_', '_'.join(names))[:80]}_{_digest('/'.join(names))}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True)
class Layout:
    prefix: str
    discovery_prefix: str
    bridge_topic: str  # the bridge's own availability

    def field_topic(self, host: str, camera: str, field: str) -> str:
        return "/".join((self.prefix, *map(as_level, (host, camera, field))))

    def discovery_topic(self, host: str, value: Message) -> str:
        name = as_identifier(host, value["camera"], value["field"])
        return f"{self.discovery_prefix}/sensor/edge-digits/{name}/config"

    def discovery(self, host: str, value: Message) -> str:
        camera, field = value["camera"], value["field"]
        topic = self.field_topic(host, camera, field)
        sensor = {
            "name": field,
            "unique_id": f"edge-digits_{as_identifier(host, camera, field)}",
            "state_topic": f"{topic}/state",
            "json_attributes_topic": f"{topic}/attributes",
            "availability": [{"topic": self.bridge_topic}, {"topic": f"{topic}/availability"}],
            "availability_mode": "all",
            "device": {
                "identifiers": [f"edge-digits_{as_identifier(host, camera)}"],
                "name": f"{host} {camera}",
                "model": "edge-digits",
            },
        }
        is_text = value["state"] == "ok" and value["value"] is None  # such as a clock's 12:30
        return json.dumps(sensor if is_text else sensor | _classes(value))


def payloads(value: Message) -> dict[str, str]:
    """Return the payloads under a field's topic, in the order in which to publish them."""
    state = value["text"] if value["value"] is None else str(value["value"])
    return {
        "attributes": json.dumps({key: value[key] for key in ("state", "text", "unit", "reason")}),
        "state": state if value["state"] == "ok" else NO_VALUE,
        "availability": OFFLINE if value["state"] == "lost" else ONLINE,
    }


def _classes(value: Message) -> dict[str, str]:
    unit = SPELLINGS.get(value["unit"], value["unit"])
    device_class, state_class = value.get("device_class"), value.get("state_class")
    if device_class is None:
        device_class = next((name for name, units in UNITS_OF.items() if unit in units), None)
        if unit in WATER_UNITS and state_class in ("total", "total_increasing"):
            device_class = "water"
    classes = {
        "unit_of_measurement": unit,
        "device_class": device_class,
        "state_class": state_class or ("total" if device_class in TOTALS else "measurement"),
    }
    return {key: item for key, item in classes.items() if item}
