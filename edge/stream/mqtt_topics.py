"""The MQTT topics of fields and targets, and how Home Assistant discovers them."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from edge.stream.messages import Message
from edge.stream.mqtt_classes import traits_of
from edge.stream.mqtt_names import as_identifier, as_level

Config = dict[str, Any]  # an entity's discovery message

ONLINE, OFFLINE = "online", "offline"
NO_VALUE = "None"  # Home Assistant shows this payload as unknown; it would ignore an empty one
PRECISION = "suggested_display_precision"
EXPIRY_SECONDS = 60  # for when the bridge hangs, or it and the broker die together and no will is sent
RATE_DECIMALS = 3
EVENT_TYPE = "passed"
ATTRIBUTES = ("state", "text", "unit", "reason")
UNHEARD = {"state": "lost", "reason": "the bridge does not hear it"}


class Sensor(NamedTuple):
    config_topic: str
    config: Config
    traits: Config  # the unit, classes and precision, as far as this one value shows them; none for a text
    state: str


@dataclass(frozen=True)
class Layout:
    prefix: str
    discovery_prefix: str
    bridge_topic: str  # the bridge's own availability

    def topic(self, *names: str) -> str:
        return "/".join((self.prefix, *map(as_level, names)))

    @property
    def config_filter(self) -> str:
        return f"{self.discovery_prefix}/+/edge-digits/+/config"

    def sensors(self, host: str, value: Message) -> list[Sensor]:
        """Return a field's sensor, and for a counter two more: its rate, and what the meter shows."""
        names = host, value["camera"], value["field"]

        def sensor(role: str, leaf: str, traits: Config, number: object, **more: str) -> Sensor:
            more["state_topic"] = self.topic(*names, leaf)
            topic, config = self._entity("sensor", names, role, self.topic(*names, "availability"))
            state = str(number) if value["state"] == "ok" and number is not None else NO_VALUE
            return Sensor(topic, config | more | {"expire_after": EXPIRY_SECONDS}, traits, state)

        attributes = {"json_attributes_topic": self.topic(*names, "attributes")}
        if value["state"] == "ok" and value["value"] is None:  # such as a clock's 12:30
            return [sensor("", "state", {}, value["text"], **attributes)]
        unit, device_class, state_class = value["unit"], value.get("device_class"), value.get("state_class")
        precision = {PRECISION: _decimals(value)} if value["state"] == "ok" else {}
        if "total" in value and state_class != "measurement":
            # `total_increasing` takes a correction for a new meter. `total` subtracts it.
            traits = traits_of(unit, device_class, "total") | precision
            shown = {key: trait for key, trait in traits.items() if key != "state_class"}
            sensors = [
                sensor("", "total", traits, value["total"], **attributes),
                sensor("reading", "state", shown, value["value"], entity_category="diagnostic"),
            ]
        else:
            traits = traits_of(unit, device_class, state_class) | precision
            sensors = [sensor("", "state", traits, value["value"], **attributes)]
        if "rate" in value:
            traits = traits_of(value["rate_unit"], None, "measurement") | {PRECISION: RATE_DECIMALS}
            sensors.append(sensor("rate", "rate", traits, value["rate"]))
        return sensors

    def event_entity(self, host: str, camera: str, target: str) -> tuple[str, Config]:
        topic = self.topic(host, camera, target, "event")
        config_topic, config = self._entity("event", (host, camera, target), "", f"{topic}/availability")
        return config_topic, config | {"state_topic": topic, "event_types": [EVENT_TYPE]}

    def _entity(
        self, kind: str, names: tuple[str, str, str], role: str, availability: str
    ) -> tuple[str, Config]:
        host, camera, name = names
        identifier = as_identifier(*names, role) if role else as_identifier(*names)
        return f"{self.discovery_prefix}/{kind}/edge-digits/{identifier}/config", {
            "name": f"{name} {role}" if role else name,
            "unique_id": f"edge-digits_{identifier}",
            "availability": [{"topic": self.bridge_topic}, {"topic": availability}],
            "availability_mode": "all",
            "device": {
                "identifiers": [f"edge-digits_{as_identifier(host, camera)}"],
                "name": f"{host} {camera}",
                "model": "edge-digits",
            },
        }


def availability_topic(config: Config) -> str:
    return str(config["availability"][1]["topic"])


def attributes_of(value: Message) -> str:
    return json.dumps({key: value.get(key) for key in ATTRIBUTES})


def event_payload(event: Message) -> str:
    keys = ("target", "run", "number", "track", "captured_ns", "values")
    return json.dumps({"event_type": EVENT_TYPE} | {key: event.get(key) for key in keys})


def unheard(config: Config) -> dict[str, str]:
    """Return all of an entity's retained topics, with what they say when its service is not heard."""
    payloads = {availability_topic(config): OFFLINE}
    if "event_types" not in config:
        payloads[config["state_topic"]] = NO_VALUE
    if "json_attributes_topic" in config:
        payloads[config["json_attributes_topic"]] = attributes_of(UNHEARD)
    return payloads


def _decimals(value: Message) -> int:
    """Count the decimals as shown, with trailing zeros, or those of the number if a conversion made more."""
    shown = value["text"].replace(",", ".").partition(".")[2]
    exact = -int(Decimal(str(value["value"])).normalize().as_tuple().exponent)
    return max(len(shown) if isinstance(value["value"], float) else 0, exact, 0)
