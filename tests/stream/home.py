"""A broker, services that repeat what they are told to, and real bridges between them."""

import os
import subprocess
import sys
from pathlib import Path

from edge.settings import StreamSettings
from edge.stream.publisher import Publisher
from tests.stream.mosquitto import PASSWORD, USER, Mosquitto

ROOT = Path(__file__).parents[2]
# `bridge`, as it runs on a machine with the given host name and ID.
LAUNCHER = """
import socket, sys
from edge.cli.main import main
from edge.stream import mqtt_names
socket.gethostname, mqtt_names.MACHINE_FILES = lambda: "raspberrypi", [sys.argv[1]]
sys.exit(main(["bridge", "mqtt", *sys.argv[2:]]))
"""


def value(text="12.5", **changes):
    number = float(text) if text and ":" not in text else None
    plain = {"camera": "cam0", "field": "weight", "change": 1, "state": "ok", "unit": "kg", "reason": None}
    return plain | {"text": text, "value": number} | changes


def counter(text, total=None, **changes):
    keys = {
        "field": "water",
        "unit": "m³",
        "state_class": "total_increasing",
        "rate": None,
        "rate_unit": "m³/h",
    }
    return value(text, total=total or float(text), **keys | changes)


class Pi:
    def __init__(self):
        self.publisher = Publisher(StreamSettings(bind="tcp://127.0.0.1:*"))
        self.endpoint, self.values, self.targets = self.publisher.endpoint, [value()], []
        self.host = f"raspberrypi-{self.endpoint.rpartition(':')[2]}"

    def repeat(self):
        for one in self.values:
            self.publisher.publish("value", one["camera"], one)
        if self.values:
            self.publisher.publish(
                "status", "cam0", {"state": "running", "events": dict.fromkeys(self.targets, 0)}
            )

    def pass_part(self, number, **values):
        event = {
            "target": self.targets[0],
            "number": number,
            "track": number,
            "captured_ns": 1,
            "values": values,
        }
        self.publisher.publish("event", "cam0", event)


class Home:
    def __init__(self, folder, python=sys.executable):
        self.broker, self.pis, self.bridges = Mosquitto(folder), [Pi(), Pi()], []
        self._folder, self._python = folder, python

    def bridge(self, *options, url=None, password=PASSWORD, endpoints=None, machine="one"):
        url = url or f"mqtt://{USER}@127.0.0.1:{self.broker.port}"
        (machine_file := self._folder / machine).write_text(machine)
        endpoints = endpoints or [pi.endpoint for pi in self.pis]
        words = [self._python, "-c", LAUNCHER, machine_file, url, *endpoints, *options]
        environment = os.environ | {"MQTT_PASSWORD": password, "XDG_STATE_HOME": f"{machine_file}.state"}
        self.bridges.append(
            subprocess.Popen(words, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True)
        )
        return self.bridges[-1]

    def repeat(self):
        for pi in self.pis:
            pi.repeat()

    def close(self):
        for bridge in self.bridges:
            bridge.kill()
            bridge.communicate()
        self.broker.stop()
        for pi in self.pis:
            pi.publisher.close(0)
