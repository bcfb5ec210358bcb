"""Forwards the values of any number of services to an MQTT broker."""

import socket
from collections.abc import Sequence
from pathlib import Path

from edge.errors import InputError
from edge.stream.messages import Message, full_endpoint
from edge.stream.mqtt_broker import Address, Broker
from edge.stream.mqtt_topics import NO_VALUE, Layout, as_identifier, as_level, host_of, payloads

GONE = {"state": "lost", "text": None, "value": None, "unit": None, "reason": "the bridge does not hear it"}


class Bridge:
    def __init__(
        self, url: str, endpoints: Sequence[str], prefix: str, discovery_prefix: str, ca_file: Path | None
    ) -> None:
        for topic in (prefix, discovery_prefix):
            if not topic.isprintable() or "" in topic.split("/") or set(topic) & set("+#"):
                raise InputError(
                    f"{topic!r} cannot begin a topic; give a prefix without + or # or an end slash"
                )
        self._hosts = {endpoint: host_of(endpoint) for endpoint in map(full_endpoint, endpoints)}
        name = f"{socket.gethostname()}_{as_identifier(prefix, *sorted(self._hosts))[-8:]}"
        self._layout = Layout(prefix, discovery_prefix, f"{prefix}/bridge/{as_level(name)}")
        self._fields: set[str] = set()
        # A bridge that was killed has left its fields online, with values that may be long out of date.
        watched = [f"{prefix}/{as_level(host)}/+/+/availability" for host in self._hosts.values()]
        self.broker = Broker(
            Address.parse(url),
            f"edge-digits_{name}",
            self._layout.bridge_topic,
            ca_file,
            watched,
            lambda topic: _gone(topic.rpartition("/")[0]),
        )

    def forward(self, value: Message) -> None:
        host = self._hosts[value["endpoint"]]
        topic = self._layout.field_topic(host, value["camera"], value["field"])
        self._fields.add(topic)
        discovery_topic = self._layout.discovery_topic(host, value)
        known = self.broker.get(discovery_topic)
        # Only a value says whether the field is a number, and which indicator is lit.
        if known is None or value["state"] == "ok":
            discovery = self._layout.discovery(host, value)
            if discovery != known:
                self.broker.set(
                    f"{topic}/state", NO_VALUE
                )  # or the old number would stand under the new unit
                self.broker.set(discovery_topic, discovery)
        for leaf, payload in payloads(value).items():
            self.broker.set(f"{topic}/{leaf}", payload)

    def close(self) -> None:
        for field in self._fields:
            for topic, payload in _gone(field).items():
                self.broker.set(topic, payload)
        self.broker.close()


def _gone(field_topic: str) -> dict[str, str]:
    return {f"{field_topic}/{leaf}": payload for leaf, payload in payloads(GONE).items()}
