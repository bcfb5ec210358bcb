"""Forwards the values and events of any number of services to an MQTT broker."""

import json
import logging
import math
import socket
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from edge.errors import InputError
from edge.stream.messages import REPEAT_SECONDS, Message, full_endpoint, key_of
from edge.stream.mqtt_broker import Address, Broker
from edge.stream.mqtt_entities import Entities
from edge.stream.mqtt_names import as_level, claim_name, digest, host_of, machine_id
from edge.stream.mqtt_topics import OFFLINE, ONLINE, Layout, attributes_of, event_payload

TOPICS = ["value/", "event/", "status/"]
FIRST_LISTEN_SECONDS = 1.5 * REPEAT_SECONDS  # to know which services live, before any is called gone
ROLL_CALL_SECONDS = 6 * REPEAT_SECONDS  # a service that speaks this long without a field no longer has it
SILENCE_SECONDS = 2.5 * REPEAT_SECONDS
MAX_WAITING_EVENTS = 100_000


@dataclass
class RollCall:
    """The entities that one run of a service has spoken for, over a time without a silence."""

    run: str | None = None
    began: float = -math.inf
    last: float = -math.inf
    present: set[str] = field(default_factory=set)


class Bridge:
    def __init__(
        self,
        url: str,
        endpoints: Sequence[str],
        prefix: str,
        discovery_prefix: str,
        ca_file: Path | None,
        name: str | None,
    ) -> None:
        for topic in (prefix, discovery_prefix):
            if not topic.isprintable() or "" in topic.split("/") or set(topic) & set("+#"):
                raise InputError(
                    f"{topic!r} cannot begin a topic; give a prefix without + or # or an end slash"
                )
        self._endpoints, self._name = sorted(map(full_endpoint, endpoints)), name
        own = f"{socket.gethostname()}_{digest(json.dumps([machine_id(), name, self._endpoints]))}"
        self._layout = Layout(prefix, discovery_prefix, f"{prefix}/bridge/{as_level(own)}")
        self._broker = Broker(Address.parse(url), self._layout.bridge_topic, ca_file)
        self._entities = Entities(self._broker)
        self._hosts: dict[str, str] = {}  # of each endpoint, once the broker has settled this machine's name
        self._early: dict[tuple[str, str], Message] = {}  # the latest of each topic until then
        self._events: deque[Message] = deque(maxlen=MAX_WAITING_EVENTS)
        self._roll_calls = {endpoint: RollCall() for endpoint in self._endpoints}
        self._started = time.monotonic()

    def forward(self, message: Message) -> None:
        if message["topic"].startswith("event/"):
            self._events.append(message)
        elif not self._hosts:
            self._early[key_of(message)] = message
        else:
            host = self._hosts[message["endpoint"]]
            show = self._show_value if message["topic"].startswith("value/") else self._show_targets
            self._call_the_roll(message, show(host, message))

    def tick(self) -> None:
        """Call this often. It raises InputError when retrying the broker cannot help."""
        if self._broker.failure:
            raise self._broker.failure
        if self._broker.is_owed_everything and time.monotonic() > self._started + FIRST_LISTEN_SECONDS:
            with suppress(ConnectionError):
                self._take_over()
        while self._events and self._broker.is_serving:
            event = self._events.popleft()
            topic = self._layout.topic(
                self._hosts[event["endpoint"]], event["camera"], event["target"], "event"
            )
            self._broker.send(topic, event_payload(event))

    def close(self) -> None:
        self._entities.call_unheard(self._entities.shown)
        self._broker.close()
        if self._events:
            logging.warning("%d events never reached the broker", len(self._events))

    def _take_over(self) -> None:
        """Put right what the broker has kept from an earlier bridge, and only then go online."""
        if not self._hosts:
            is_needed = any(host_of(one, "a") != host_of(one, "b") for one in self._endpoints)
            name = self._name or (claim_name(self._broker, self._layout.prefix) if is_needed else "")
            self._hosts = {endpoint: host_of(endpoint, name) for endpoint in self._endpoints}
        own_topics = tuple(self._layout.topic(host, "") for host in self._hosts.values())
        self._entities.inherit(self._broker.retained([self._layout.config_filter]), own_topics)
        while self._early:
            self.forward(self._early.pop(next(iter(self._early))))
        self._entities.call_unheard(self._entities.known - self._entities.shown)
        self._broker.serve()

    def _show_value(self, host: str, value: Message) -> list[str]:
        names, sensors = (host, value["camera"], value["field"]), self._layout.sensors(host, value)
        self._broker.set(self._layout.topic(*names, "attributes"), attributes_of(value))
        for sensor in sensors:
            self._entities.show_sensor(sensor, value["state"] == "ok", value["run"])
        self._broker.set(
            self._layout.topic(*names, "availability"), OFFLINE if value["state"] == "lost" else ONLINE
        )
        return [sensor.config_topic for sensor in sensors]

    def _show_targets(self, host: str, status: Message) -> list[str]:
        """An event entity must be there before its first event, which Home Assistant would miss."""
        entities = [
            self._layout.event_entity(host, status["camera"], one) for one in status.get("events", ())
        ]
        for config_topic, config in entities:
            self._entities.show_event(config_topic, config, status["state"] in ("starting", "running"))
        return [config_topic for config_topic, _ in entities]

    def _call_the_roll(self, message: Message, present: list[str]) -> None:
        if message["seq"] is None:  # the subscription's own word for a silence
            return
        endpoint, now = message["endpoint"], time.monotonic()
        call = self._roll_calls[endpoint]
        if message["run"] != call.run or now - call.last > SILENCE_SECONDS or not self._broker.is_serving:
            call = RollCall(message["run"], now)
        elif now - call.began > ROLL_CALL_SECONDS:
            self._entities.keep_only(
                call.present | set(present), self._layout.topic(self._hosts[endpoint], "")
            )
            call = RollCall(message["run"], now)
        call.last = now
        call.present.update(present)
        self._roll_calls[endpoint] = call
