import json
import re
import signal
from urllib.parse import quote

import pytest

from edge.cli.main import main
from edge.stream.mqtt_classes import TRAITS
from edge.stream.mqtt_topics import PRECISION, Layout
from tests.stream import home as homes
from tests.stream.home import counter, value
from tests.stream.mosquitto import MOSQUITTO, PASSWORD, USER, wait_until
from tests.stream.publishing import await_subscriber

LAYOUT = Layout("edge-digits", "homeassistant", "edge-digits/bridge/pi")


class Home(homes.Home):
    """Reads the broker as Home Assistant would. tests/home_assistant asks the real one."""

    def until(self, condition):
        return wait_until(lambda: self.repeat() or condition())

    def expect(self, latest, *states):
        self.until(lambda: tuple(self.state(latest, self.sensor(latest, pi)) for pi in self.pis) == states)

    def entities(self, latest):
        return [
            json.loads(text) for topic, text in list(latest.items()) if text and topic.endswith("/config")
        ]

    def sensor(self, latest, pi):
        sensors = (one for one in self.entities(latest) if "json_attributes_topic" in one)
        return next((one for one in sensors if f"/{pi.host}/" in one["state_topic"]), None)

    def state(self, latest, sensor):
        if sensor:
            said = {latest.get(entry["topic"]) for entry in sensor["availability"]}
            return latest.get(sensor["state_topic"]) if said == {"online"} else "unavailable"
        return None


@pytest.fixture
def home(tmp_path):
    if not MOSQUITTO:
        pytest.skip("Mosquitto is not installed")
    yield (home := Home(tmp_path))
    home.close()


def test_two_pis_with_the_same_names_become_two_sensors_that_follow_their_fields(home):
    home.broker.start()
    latest, _ = home.broker.listen()
    bridge, (first, second) = home.bridge(), home.pis
    second.values = [value("00412.339", field="water", unit="m³", state_class="total_increasing")]
    home.expect(latest, "12.5", "412.339")
    scale, meter = (home.sensor(latest, pi) for pi in home.pis)
    assert scale["unique_id"] != meter["unique_id"]
    assert (scale["device_class"], scale["state_class"]) == ("weight", "measurement")
    assert (meter["device_class"], meter["state_class"]) == ("water", "total_increasing")
    home.expect(home.broker.listen()[0], "12.5", "412.339")  # all of it is retained

    first.values = [value(None, state="rejected", reason="read 900, but it is above `max`")]
    second.values = []  # the service is gone
    home.expect(latest, "None", "unavailable")
    assert "900" in json.loads(latest[scale["json_attributes_topic"]])["reason"]
    assert home.sensor(latest, first) == scale

    bridge.terminate()
    assert bridge.wait(20) == 0
    home.expect(latest, "unavailable", "unavailable")


def test_it_waits_for_the_broker_and_restores_the_latest_after_losing_it(home):
    bridge = home.bridge()
    assert "cannot reach the broker" in bridge.stderr.readline()
    home.broker.start()
    home.expect(home.broker.listen()[0], "12.5", "12.5")
    home.broker.stop()
    home.pis[0].values = [value("13.5")]
    home.broker.start()
    home.expect(home.broker.listen()[0], "13.5", "12.5")


def test_a_killed_bridge_leaves_no_old_value_standing_even_when_it_comes_back(home):
    home.broker.start()
    latest, _ = home.broker.listen()
    bridge = home.bridge()
    home.expect(latest, "12.5", "12.5")
    bridge.kill()
    home.expect(latest, "unavailable", "unavailable")
    home.pis[0].values = []
    latest, heard = home.broker.listen()
    home.bridge()
    home.expect(latest, "unavailable", "12.5")
    replay = {}
    for topic, payload, _ in heard:
        replay[topic] = payload
        assert home.state(replay, home.sensor(replay, home.pis[0])) in (None, "unavailable")


def test_a_field_renamed_while_the_bridge_was_away_is_removed_and_a_silent_pis_are_kept(home):
    home.broker.start()
    latest, _ = home.broker.listen()
    first, second = home.pis
    first.values, first.targets = [counter("1.5")], ["part"]
    bridge = home.bridge()
    home.expect(latest, "1.5", "12.5")
    bridge.kill()
    first.values, first.targets, second.values = [value("1.6", field="garden")], [], []
    home.bridge()
    home.until(lambda: sorted(one["name"] for one in home.entities(latest)) == ["garden", "weight"])
    home.until(
        lambda: not [topic for topic, text in list(latest.items()) if text and re.search("water|part", topic)]
    )


def test_two_pis_with_one_host_name_keep_their_own_sensors_even_if_the_broker_forgets(home):
    def sensors():
        entities = home.entities(latest)
        return {
            home.state(latest, one): one["state_topic"].split("/")[1].rpartition("-")[0] for one in entities
        }

    def start(place):
        bridge = home.bridge(endpoints=[home.pis[place].endpoint], machine=f"pi{place}")
        home.until(lambda: home.pis[place].values[0]["text"] in sensors())
        return bridge

    home.pis[1].values = [value("99.5")]
    names = []
    for order in ((0, 1), (1, 0)):
        home.broker.start()
        latest, _ = home.broker.listen()
        for bridge in [start(place) for place in order]:
            names.append(sensors())
            bridge.kill()
        home.broker.stop()
    assert names[0] == names[2]
    assert names[0]["12.5"] == "raspberrypi" != names[0]["99.5"]


@pytest.mark.parametrize("machine", ["one", "two"])
def test_two_bridges_for_the_same_services_leave_each_other_be(home, machine):
    home.broker.start()
    latest, heard = home.broker.listen()
    home.bridge("--name", "raspberrypi")
    home.expect(latest, "12.5", "12.5")
    second = home.bridge("--name", "raspberrypi", machine=machine)
    home.until(lambda: sum("/bridge/" in topic for topic, *_ in heard) == 2)
    assert "offline" not in [payload for _, payload, _ in heard]
    second.terminate()
    home.until(
        lambda: second.poll() == 0 and any("/bridge/" in one and said == "offline" for one, said, _ in heard)
    )
    home.expect(latest, "12.5", "12.5")


def test_every_event_arrives_once_and_is_not_retained_even_if_it_came_before_the_broker(home):
    def events():
        return [json.loads(payload) for topic, payload, _ in heard if topic.endswith("/part/event")]

    (pi := home.pis[0]).targets = ["part"]
    bridge = home.bridge()
    await_subscriber(pi.publisher, "event/")
    assert "cannot reach the broker" in bridge.stderr.readline()
    pi.pass_part(1, serial="AB-1")
    bridge.send_signal(signal.SIGSTOP)
    home.broker.start()
    latest, heard = home.broker.listen()
    bridge.send_signal(signal.SIGCONT)
    home.until(events)
    pi.pass_part(2, serial="AB-1")
    home.until(lambda: len(events()) == 2)
    assert [(one["number"], one["values"]) for one in events()] == [
        (1, {"serial": "AB-1"}),
        (2, {"serial": "AB-1"}),
    ]
    latest, heard = home.broker.listen()
    home.expect(latest, "12.5", "12.5")
    assert not events()


def test_a_sensor_keeps_its_most_decimals_and_a_clock_stays_a_text(home):
    home.broker.start()
    latest, _ = home.broker.listen()
    home.bridge()
    for texts in (("12.55", "1:00"), ("112.5", "59.9")):
        home.pis[0].values, home.pis[1].values = [value(texts[0])], [value(texts[1], unit=None)]
        home.expect(latest, *texts)
    assert [home.sensor(latest, pi).get(PRECISION) for pi in home.pis] == [2, None]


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
    names = ["a+", "a#", "a_", "a ", "水", "電"]
    topics = {LAYOUT.topic("pi.local", "cam0", name) for name in names}
    configs = {LAYOUT.sensors("pi.local", value(field=name))[0].config_topic for name in names}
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
        (value(unit="µA"), ("\u03bcA", "current", "measurement")),
        (value(unit="kg", device_class="water"), ("kg", "weight", "measurement")),
        (value(unit="gal", device_class="gas"), ("gal", None, "measurement")),
        (value(unit="V", device_class="volts"), ("V", "voltage", "measurement")),
        (value(unit="kWh", device_class="energy", state_class="measurement"), ("kWh", "energy", "total")),
        (counter("1.5"), ("m³", "water", "total")),
    ],
)
def test_classes_are_ones_that_home_assistant_accepts(message, classes):
    assert tuple(map(LAYOUT.sensors("pi", message)[0].traits.get, TRAITS)) == classes


@pytest.mark.parametrize(
    ("text", "number", "decimals"),
    [("00530.0700", 530.07, 4), ("3,50", 3.5, 2), ("1200", 1200, 0), ("1,000", 1000, 0), ("12.5", 0.0125, 4)],
)
def test_the_precision_is_the_displays(text, number, decimals):
    assert LAYOUT.sensors("pi", value() | {"text": text, "value": number})[0].traits[PRECISION] == decimals


def test_a_counter_has_its_total_its_reading_and_its_rate():
    sensors = LAYOUT.sensors("pi", counter("0000.1", total=10000.1, rate=0.25))
    assert [(one.config["state_topic"].rpartition("/")[2], one.state) for one in sensors] == [
        ("total", "10000.1"),
        ("state", "0.1"),
        ("rate", "0.25"),
    ]
