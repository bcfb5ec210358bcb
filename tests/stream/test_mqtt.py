import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from edge.cli.main import main
from edge.settings import StreamSettings
from edge.stream.mqtt_topics import Layout, host_of
from edge.stream.publisher import Publisher
from tests.stream.mosquitto import MOSQUITTO, PASSWORD, USER, Mosquitto, wait_until

RUN = Path(__file__).parents[2] / "run.py"


def value(text="12.5", **changes):
    number = float(text) if text and ":" not in text else None
    plain = {"camera": "cam0", "field": "weight", "change": 1, "state": "ok", "unit": "kg", "reason": None}
    return plain | {"text": text, "value": number} | changes


class Pi:
    def __init__(self):
        self.publisher = Publisher(StreamSettings(bind="tcp://127.0.0.1:*"))
        self.endpoint, self.value = self.publisher.endpoint, value()

    def repeat(self):
        if self.value:
            self.publisher.publish("value", "cam0", self.value)


class Home:
    """A broker, two services, and the bridges between them."""

    def __init__(self, folder):
        self.broker, self.pis, self.bridges = Mosquitto(folder), [Pi(), Pi()], []

    def bridge(self, *options, url=None, password=PASSWORD):
        url = url or f"mqtt://{USER}@127.0.0.1:{self.broker.port}"
        words = [sys.executable, RUN, "bridge", "mqtt", url, *(pi.endpoint for pi in self.pis), *options]
        environment = os.environ | {"MQTT_PASSWORD": password}
        self.bridges.append(subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True))
        return self.bridges[-1]

    def expect(self, latest, *states):
        """Wait until Home Assistant would show these states for the two services."""

        def shown():
            for pi in self.pis:
                pi.repeat()
            return tuple(self.state(latest, pi) for pi in self.pis) == states

        wait_until(shown)

    def sensor(self, latest, pi):
        sensors = [json.loads(text) for topic, text in list(latest.items()) if topic.endswith("/config")]
        return next((one for one in sensors if f"/{host_of(pi.endpoint)}/" in one["state_topic"]), None)

    def state(self, latest, pi):
        if sensor := self.sensor(latest, pi):
            said = {latest.get(entry["topic"]) for entry in sensor["availability"]}
            return latest.get(sensor["state_topic"]) if said == {"online"} else "unavailable"
        return None


@pytest.fixture
def home(tmp_path):
    if not MOSQUITTO:
        pytest.skip("Mosquitto is not installed")
    home = Home(tmp_path)
    yield home
    for bridge in home.bridges:
        bridge.kill()
        bridge.communicate()
    home.broker.stop()
    for pi in home.pis:
        pi.publisher.close(0)


def test_two_pis_with_the_same_names_become_two_sensors_that_follow_their_fields(home):
    home.broker.start()
    latest, heard = home.broker.listen()
    bridge, (first, second) = home.bridge(), home.pis
    second.value = value("00412.339", unit="m³", state_class="total_increasing")
    home.expect(latest, "12.5", "412.339")
    scale, meter = (home.sensor(latest, pi) for pi in home.pis)
    assert scale["unique_id"] != meter["unique_id"]
    assert (scale["device_class"], scale["state_class"]) == ("weight", "measurement")
    assert (meter["device_class"], meter["state_class"]) == ("water", "total_increasing")
    home.expect(home.broker.listen()[0], "12.5", "412.339")  # all of it is retained

    first.value = value(None, state="rejected", reason="read 900, but it is above `max`")
    second.value = None  # the service is gone
    home.expect(latest, "None", "unavailable")
    assert "900" in json.loads(latest[scale["json_attributes_topic"]])["reason"]
    assert [text for topic, text, _ in heard if topic == scale["state_topic"]].count("12.5") == 1

    bridge.terminate()
    assert bridge.wait(20) == 0
    home.expect(latest, "unavailable", "unavailable")


def test_it_waits_for_the_broker_and_restores_the_latest_after_losing_it(home):
    bridge = home.bridge()
    assert "cannot reach the broker" in bridge.stderr.readline()
    home.broker.start()
    home.expect(home.broker.listen()[0], "12.5", "12.5")
    home.broker.stop()
    home.pis[0].value = value("13.5")
    home.broker.start()
    home.expect(home.broker.listen()[0], "13.5", "12.5")


def test_a_killed_bridge_leaves_no_old_value_standing_even_when_it_comes_back(home):
    home.broker.start()
    latest, _ = home.broker.listen()
    bridge = home.bridge()
    home.expect(latest, "12.5", "12.5")
    bridge.kill()
    home.expect(latest, "unavailable", "unavailable")
    home.pis[0].value = None
    home.bridge()
    home.expect(latest, "unavailable", "12.5")


def test_tls_checks_the_certificate_and_its_name(home):
    home.broker.start()
    trust = ("--ca-file", home.broker.certificate)
    for host, options in (("localhost", ()), ("127.0.0.1", trust)):
        bridge = home.bridge(*options, url=f"mqtts://{USER}@{host}:{home.broker.tls_port}")
        assert bridge.wait(30) == 2
        assert "cannot trust" in bridge.stderr.read()
    url = f"mqtts://{USER}:{quote(PASSWORD, safe='')}@localhost:{home.broker.tls_port}"
    bridge = home.bridge(*trust, url=url, password="")
    home.expect(home.broker.listen()[0], "12.5", "12.5")
    bridge.terminate()
    assert "s3cr3t" not in bridge.stderr.read()


def test_a_wrong_password_ends_it_with_one_line(home):
    home.broker.start()
    bridge = home.bridge(password="wr0ng")
    assert bridge.wait(30) == 2
    (line,) = bridge.stderr.readlines()
    assert "MQTT_PASSWORD" in line
    assert "wr0ng" not in line


@pytest.mark.parametrize(
    "words",
    [
        "mqtt mqtt://me:hunter2/x@127.0.0.1 NOWHERE",
        "mqtt http://me:hunter2@127.0.0.1:1 NOWHERE",
        "mqtt://me:hunter2@127.0.0.1 NOWHERE",
        "mqtt NOWHERE mqtt://me:hunter2@127.0.0.1",
        "mqtt mqtt://me@127.0.0.1 NOWHERE --password hunter2",
    ],
)
def test_a_mistake_on_the_command_line_never_repeats_the_password(words, caplog, tmp_path):
    assert main(["bridge", *words.replace("NOWHERE", f"ipc://{tmp_path}/s").split()]) == 2
    assert "hunter2" not in caplog.text
    assert len(caplog.records) == 1


def test_names_stay_one_level_each_and_distinct():
    layout = Layout("edge-digits", "homeassistant", "edge-digits/bridge/pi")
    names = ["a+", "a#", "a_", "a ", "水", "電"]
    topics = {layout.field_topic("pi.local", "cam0", name) for name in names}
    configs = {layout.discovery_topic("pi.local", value(field=name)) for name in names}
    assert len(topics) == len(configs) == len(names)
    assert not set("".join(topics)) & set("+#")
    assert all(re.fullmatch(r"homeassistant/sensor/[\w-]+/[\w-]+/config", one, re.ASCII) for one in configs)


@pytest.mark.parametrize(
    ("message", "classes"),
    [
        (value(unit="kWh"), ("kWh", "energy", "total")),
        (
            value(unit="m3", device_class="gas", state_class="total_increasing"),
            ("m³", "gas", "total_increasing"),
        ),
        (value(unit="L"), ("L", None, "measurement")),
        (value("12:30", unit=None), (None, None, None)),
    ],
)
def test_classes_are_ones_that_home_assistant_accepts(message, classes):
    sensor = json.loads(Layout("a", "b", "c").discovery("pi", message))
    assert tuple(map(sensor.get, ("unit_of_measurement", "device_class", "state_class"))) == classes
