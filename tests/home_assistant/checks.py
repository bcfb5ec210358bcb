"""The bridge, through Mosquitto, into Home Assistant's own MQTT integration, recorder and energy dashboard.

These run in Home Assistant's environment, by `make test-home-assistant`, and the bridge in the project's.
"""

import asyncio
import logging
import signal
import subprocess
import time
from datetime import timedelta

import pytest
from homeassistant.components import sensor
from homeassistant.components.energy import async_get_manager, validate
from homeassistant.components.recorder.statistics import statistics_during_period
from homeassistant.helpers import entity_registry
from homeassistant.setup import async_setup_component
from homeassistant.util import dt
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_time_changed
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
    do_adhoc_statistics,
    get_start_time,
)

from edge.stream.mqtt_classes import STATE_CLASSES_OF, UNITS_OF
from edge.stream.mqtt_topics import EXPIRY_SECONDS
from tests.stream import home as homes
from tests.stream.home import ROOT, counter, value
from tests.stream.mosquitto import PASSWORD, USER, free_port

PYTHON = ROOT / ".venv/bin/python"
for talkative in ("", "sqlalchemy.engine"):
    logging.getLogger(talkative).setLevel(logging.WARNING)


class Home(homes.Home):
    def __init__(self, hass, folder):
        super().__init__(folder, PYTHON)
        self.hass, self.pi, self.pis[1].values = hass, self.pis[0], []

    async def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, self.hass.states.async_all()
            self.repeat()
            await asyncio.sleep(0.2)
        return result

    def entity(self, name):
        entries = entity_registry.async_get(self.hass).entities.values()
        return next((entry for entry in entries if entry.original_name == name), None)

    def state(self, name):
        return (entry := self.entity(name)) and self.hass.states.get(entry.entity_id)

    async def expect(self, name, shown):
        await self.until(lambda: (state := self.state(name)) and state.state == shown)
        return self.state(name)


@pytest.fixture
def expected_lingering_timers():
    return True  # the MQTT client's own


@pytest.fixture
async def home(recorder_mock, hass, socket_enabled, tmp_path, caplog):
    home = Home(hass, tmp_path)
    home.broker.start()
    hass.config.config_dir = str(tmp_path)
    (tmp_path / "configuration.yaml").touch()
    login = {"broker": "127.0.0.1", "port": home.broker.port, "username": USER, "password": PASSWORD}
    entry = MockConfigEntry(domain="mqtt", data=login | {"protocol": "5"})
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    assert await async_setup_component(hass, "energy", {})
    yield home
    await hass.config_entries.async_unload(entry.entry_id)
    home.close()
    complaints = [one for one in caplog.get_records("call") if one.levelname in ("WARNING", "ERROR")]
    assert [one.getMessage() for one in complaints if one.name.startswith("homeassistant.")] == []


def test_the_tables_of_classes_are_home_assistants():
    theirs = {
        str(name): {str(unit or "") for unit in units} for name, units in sensor.DEVICE_CLASS_UNITS.items()
    }
    assert {name: set(units) for name, units in UNITS_OF.items()} == theirs
    for name, allowed in STATE_CLASSES_OF.items():
        assert set(allowed) <= sensor.DEVICE_CLASS_STATE_CLASSES[name]


async def test_a_real_service_becomes_a_sensor(home, tmp_path):
    (config := tmp_path / "scale.toml").write_text(
        '[[camera]]\nfps = 5\n[[camera.field]]\nname = "scale"\nunit = "kg"'
    )
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    with subprocess.Popen(
        [PYTHON, ROOT / "run.py", "serve", "demo", "--config", config, "--bind", endpoint]
    ) as run:
        try:
            home.bridge(endpoints=[endpoint])
            state = await home.until(
                lambda: (
                    (one := home.state("scale"))
                    and one.state[0].isdigit()
                    and one.attributes.get("text")
                    and one
                ),
                600,
            )
            assert state.attributes["device_class"] == "weight"
        finally:
            run.terminate()
    await home.expect("scale", "unavailable")


async def test_meters_have_their_value_unit_and_precision_and_suit_the_dashboards(home, hass):
    home.pi.values = [
        counter("00530.0700", rate=0.25),
        counter("01234.567", field="gas", unit="m3", device_class="gas"),
        counter("004711.5", field="grid", unit="kWh", rate=1.5, rate_unit="kW"),
    ]
    home.bridge()
    for name, shown, unit, kind, decimals in [
        ("water", "530.07", "m³", "water", 4),
        ("water reading", "530.07", "m³", "water", 4),
        ("water rate", "0.25", "m³/h", "volume_flow_rate", 3),
        ("gas", "1234.567", "m³", "gas", 3),
        ("grid", "4711.5", "kWh", "energy", 1),
        ("grid rate", "1.5", "kW", "power", 3),
    ]:
        attributes = (await home.expect(name, shown)).attributes
        assert (attributes["unit_of_measurement"], attributes["device_class"]) == (unit, kind)
        assert home.entity(name).options["sensor"]["suggested_display_precision"] == decimals
    await home.expect("gas rate", "unknown")

    await summed(home, "water")
    sources = [{"type": kind, "stat_energy_from": home.entity(kind).entity_id} for kind in ("water", "gas")]
    sources.append({"type": "grid", "stat_energy_from": home.entity("grid").entity_id})
    sources[0]["stat_rate"] = home.entity("water rate").entity_id
    sources[2]["stat_rate"] = home.entity("grid rate").entity_id
    await (await async_get_manager(hass)).async_update({"energy_sources": sources})
    assert (await validate.async_validate(hass)).as_dict()["energy_sources"] == [[], [], []]


async def summed(home, name):
    """Compile the statistics of the present five minutes, and return a sensor's consumption in them."""
    await async_wait_recording_done(home.hass)
    do_adhoc_statistics(home.hass, start=(start := get_start_time(dt.utcnow())))
    await async_wait_recording_done(home.hass)
    sensor_id = home.entity(name).entity_id
    query = home.hass, start, None, {sensor_id}, "5minute", None, {"sum"}
    return (await home.hass.async_add_executor_job(statistics_during_period, *query))[sensor_id][0]["sum"]


async def test_a_correction_and_a_rollover_leave_the_consumption_right(home):
    home.pi.values = []
    home.bridge()
    await home.until(lambda: time.time() % 300 < 240, 70)  # it must all fall in one period of statistics
    for text, total in [("7999.0", 7999.0), ("9999.1", 9999.1), ("7999.2", 7999.2), ("0000.5", 10000.5)]:
        home.pi.values = [counter(text, total)]
        await home.expect("water", str(total))
    await home.expect("water reading", "0.5")
    assert await summed(home, "water") == pytest.approx(10000.5 - 7999.0)


async def test_a_sensor_goes_unavailable_and_comes_back(home, hass):
    bridge = home.bridge()
    await home.expect("weight", "12.5")
    for values, shown in [
        ([value(None, state="unreadable")], "unknown"),
        ([], "unavailable"),
        ([value()], "12.5"),
    ]:
        home.pi.values = values
        await home.expect("weight", shown)

    bridge.send_signal(signal.SIGSTOP)  # still connected, so the broker says nothing
    await asyncio.sleep(1)
    async_fire_time_changed(hass, dt.utcnow() + timedelta(seconds=EXPIRY_SECONDS + 1))
    await home.expect("weight", "unavailable")
    bridge.send_signal(signal.SIGCONT)
    await home.expect("weight", "12.5")

    bridge.kill()
    await home.expect("weight", "unavailable")
    states = []
    hass.bus.async_listen("state_changed", lambda event: states.append(event.data["new_state"]))
    home.pi.values, home.pis[1].values = [], [value(field="other")]  # the Pi dies while the bridge is away
    home.bridge()
    await home.expect("other", "12.5")
    assert {one.state for one in states if one.entity_id == home.entity("weight").entity_id} <= {
        "unavailable"
    }


async def test_a_misfit_class_a_new_unit_and_a_text_all_give_a_sensor(home, hass):
    home.pi.values = [
        value("12.5", unit="mV", device_class="water"),
        value(None, field="clock", state="unreadable", unit=None),
    ]
    bridge = home.bridge()
    assert (await home.expect("weight", "12.5")).attributes["device_class"] == "voltage"
    home.pi.values = [value("1.25", unit="V"), value("12:30", field="clock", unit=None)]
    await home.expect("clock", "12:30")
    # Home Assistant may keep a sensor in its first unit, and convert.
    right = [("1.25", "V"), ("1250.0", "mV")]
    await home.until(
        lambda: ((one := home.state("weight")).state, one.attributes["unit_of_measurement"]) in right
    )
    bridge.terminate()
    assert "device_class = 'water' is left out" in bridge.stderr.read()


async def test_a_renamed_field_leaves_no_entity_behind(home):
    home.pi.values = [counter("1.5")]
    home.bridge()
    await home.expect("water reading", "1.5")
    home.pi.values = [counter("1.5", field="garden")]
    await home.expect("garden", "1.5")
    await home.until(lambda: not any(map(home.entity, ("water", "water reading", "water rate"))))
    await home.expect("garden", "1.5")


async def test_each_part_is_an_event(home):
    home.pi.targets = ["part"]
    home.bridge()
    await home.expect("part", "unknown")
    await home.expect("weight", "12.5")
    for number in (1, 2):
        home.pi.pass_part(number, serial="AB-12345")
        await home.until(lambda number=number: home.state("part").attributes.get("number") == number)
        assert home.state("part").attributes["values"] == {"serial": "AB-12345"}
