"""Home Assistant's entities on the broker over time: announced, changed, kept alive and removed."""

import json
import logging
import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from edge.stream.mqtt_broker import Broker
from edge.stream.mqtt_classes import TRAITS
from edge.stream.mqtt_topics import (
    EXPIRY_SECONDS,
    NO_VALUE,
    OFFLINE,
    ONLINE,
    PRECISION,
    Config,
    Sensor,
    availability_topic,
    unheard,
)

REFRESH_SECONDS = EXPIRY_SECONDS / 4
# Home Assistant takes up a new description some time after the states that follow it, and then holds the
# sensor unavailable until the next state. So a number waits for its new unit, and is repeated for a while.
HOLD_SECONDS = 0.9
ECHO_SECONDS = 4.0


@dataclass
class Entity:
    config: Config
    is_shown: bool = False  # by this bridge, and not only left by an earlier one
    run: str | None = None  # of the service whose values have given the traits
    announced: float = -math.inf
    held_until: float = -math.inf
    refreshed: float = -math.inf


class Entities:
    """Each is known by the topic of its description."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._all: dict[str, Entity] = {}

    @property
    def known(self) -> set[str]:
        return set(self._all)

    @property
    def shown(self) -> set[str]:
        return {topic for topic, entity in self._all.items() if entity.is_shown}

    def inherit(self, retained: dict[str, str], own_topics: tuple[str, ...]) -> None:
        """Take over the descriptions on the broker whose topics begin with any of `own_topics`."""
        for topic, payload in retained.items():
            with suppress(ValueError, LookupError, TypeError, AttributeError):  # then no bridge wrote it
                config = json.loads(payload)
                if all(one.startswith(own_topics) for one in unheard(config)):
                    self._all.setdefault(topic, Entity(config))
        for entity in self._all.values():
            entity.announced = time.monotonic()

    def show_sensor(self, sensor: Sensor, is_ok: bool, run: str) -> None:
        now, traits = time.monotonic(), sensor.traits
        entity = self._all.setdefault(sensor.config_topic, Entity(sensor.config | traits))
        before = {key: entity.config[key] for key in (*TRAITS, PRECISION) if key in entity.config}
        if not is_ok:  # only a value says whether the field is a number, and in which unit
            traits = before
        elif entity.run == run:
            traits = _steadied(traits, before)
        if is_ok:
            entity.run = run
        if any(traits.get(key) != before.get(key) for key in TRAITS):
            entity.held_until = now + HOLD_SECONDS
        state_topic = sensor.config["state_topic"]
        if now < entity.held_until:
            self._broker.set(state_topic, NO_VALUE)
        self._announce(sensor.config_topic, entity, sensor.config | traits)
        if is_due := now < entity.announced + ECHO_SECONDS or now > entity.refreshed + REFRESH_SECONDS:
            entity.refreshed = now
        self._broker.set(state_topic, NO_VALUE if now < entity.held_until else sensor.state, again=is_due)

    def show_event(self, config_topic: str, config: Config, is_available: bool) -> None:
        self._announce(config_topic, self._all.setdefault(config_topic, Entity(config)), config)
        self._broker.set(availability_topic(config), ONLINE if is_available else OFFLINE)

    def call_unheard(self, config_topics: Iterable[str]) -> None:
        spoken_for = self._topics_of(self.shown - set(config_topics))
        for config_topic in config_topics:
            for topic, payload in unheard(self._all[config_topic].config).items():
                if topic not in spoken_for:
                    self._broker.set(topic, payload)

    def keep_only(self, present: set[str], host_topic: str) -> None:
        """Remove a host's other entities from Home Assistant, and their topics from the broker."""
        for config_topic in self.known - present:
            config = self._all[config_topic].config
            if config["state_topic"].startswith(host_topic):
                logging.info("removing %s, which the service no longer has", config.get("name"))
                del self._all[config_topic]
                for topic in (config_topic, *unheard(config).keys() - self._topics_of(self._all)):
                    self._broker.set(topic, "")

    def _announce(self, config_topic: str, entity: Entity, config: Config) -> None:
        if config != entity.config or not entity.is_shown:
            entity.config, entity.is_shown, entity.announced = config, True, time.monotonic()
            self._broker.set(config_topic, json.dumps(config))

    def _topics_of(self, config_topics: Iterable[str]) -> set[str]:
        return {topic for one in config_topics for topic in unheard(self._all[one].config)}


def _steadied(traits: Config, before: Config) -> Config:
    """Keep a sensor from changing back and forth, as with a clock that goes from 1:00 to 59.9."""
    unit = "unit_of_measurement"
    if traits.get(unit) != before.get(unit) or not traits:
        return traits
    return traits | {PRECISION: max(traits[PRECISION], before.get(PRECISION, 0))} if before else {}
