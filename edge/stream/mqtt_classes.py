"""What kind of sensor a value is, in terms that Home Assistant accepts.

It drops a sensor whose unit does not fit its device class. `make test-home-assistant` checks these tables
against its own.
"""

import logging
from functools import cache

MICRO = "\u03bc"  # it wants the Greek letter, not the micro sign
SPELLINGS = {"m3": "m³", "ft3": "ft³", "l": "L", "ml": "mL", "l/min": "L/min", "l/h": "L/h", "m3/h": "m³/h"}
SPELLINGS |= {"VAr": "var", "kVAr": "kvar", "mVAr": "mvar", "VArh": "varh", "kVArh": "kvarh"}

_DUST = f"{MICRO}g/m³"
_ENERGY = "mWh Wh kWh MWh GWh TWh J kJ MJ GJ cal kcal Mcal Gcal thm"
_PRESSURE = "mPa Pa hPa kPa mbar cbar bar atm psi mmHg inHg inH₂O"
_SPEED = "mm/s m/s m/min km/h in/s ft/s mph kn Beaufort"
_RAIN = "mm/h mm/d in/h in/d"
_VOLUME = "mL,L,m³,ft³,gal,fl. oz.,CCF,MCF"
# The units of each device class, under the state classes that it allows, of which the first is the default.
_TABLE = {
    ("measurement",): {
        "absolute_humidity": "g/m³ mg/m³",
        "apparent_power": "mVA VA kVA",
        "aqi": "",
        "atmospheric_pressure": _PRESSURE,
        "battery": "%",
        "blood_glucose_concentration": "mg/dL mmol/L",
        "carbon_dioxide": "ppm",
        "carbon_monoxide": f"ppm ppb mg/m³ {_DUST}",
        "conductivity": f"S/cm mS/cm {MICRO}S/cm",
        "current": f"{MICRO}A mA A",
        "data_rate": "bit/s kbit/s Mbit/s Gbit/s B/s kB/s MB/s GB/s KiB/s MiB/s GiB/s",
        "energy_distance": "Wh/km kWh/100km km/kWh mi/kWh",
        "energy_storage": _ENERGY,
        "frequency": "mHz Hz kHz MHz GHz",
        "humidity": "%",
        "illuminance": "lx",
        "irradiance": "W/m² BTU/(h⋅ft²)",
        "moisture": "%",
        "nitrogen_dioxide": f"ppm ppb {_DUST}",
        "nitrogen_monoxide": f"ppb {_DUST}",
        "ozone": f"ppm ppb {_DUST}",
        "ph": "",
        **dict.fromkeys(("nitrous_oxide", "pm1", "pm4", "pm10", "pm25"), _DUST),
        "power": "mW W kW MW GW TW",
        "power_factor": ",%",
        "precipitation_intensity": _RAIN,
        "pressure": _PRESSURE,
        "radon": "Bq/m³ pCi/L",
        "reactive_power": "mvar var kvar",
        "signal_strength": "dB dBm",
        "sound_pressure": "dB dBA",
        "speed": f"{_SPEED} {_RAIN}",
        "sulphur_dioxide": f"ppb {_DUST}",
        **dict.fromkeys(("temperature", "temperature_delta"), "°C °F K"),
        "volatile_organic_compounds": f"mg/m³ {_DUST}",
        "volatile_organic_compounds_parts": "ppm ppb",
        "voltage": f"{MICRO}V mV V kV MV",
        "volume_flow_rate": "mL/s L/s L/min L/h m³/s m³/min m³/h ft³/min gal/min gal/h gal/d",
        "volume_storage": _VOLUME,
        "wind_speed": _SPEED,
    },
    ("measurement", "total", "total_increasing"): {
        "area": "mm² cm² m² km² in² ft² yd² mi² ac ha",
        "data_size": "bit kbit Mbit Gbit B kB MB GB TB PB EB ZB YB KiB MiB GiB TiB PiB EiB ZiB YiB",
        "distance": "mm cm m km in ft yd mi nmi",
        "duration": f"{MICRO}s ms s min h d",
        "precipitation": "mm cm in",
        "weight": f"{MICRO}g mg g kg oz lb st",
    },
    ("total", "total_increasing"): {
        "energy": _ENERGY,
        "gas": "L m³ ft³ CCF MCF",
        "reactive_energy": "varh kvarh",
        "volume": _VOLUME,
        "water": "L m³ ft³ gal CCF MCF",
    },
    ("measurement_angle",): {"wind_direction": "°"},
}
UNITS_OF = {
    name: units.split("," if "," in units else " ")
    for group in _TABLE.values()
    for name, units in group.items()
}
STATE_CLASSES_OF = {name: allowed for allowed, group in _TABLE.items() for name in group}
STATE_CLASSES_OF["monetary"] = ("total",)  # in any currency
# The classes that a unit alone makes certain. A counter of volume is of water, unless its field says gas.
CERTAIN = "temperature weight voltage current power energy frequency pressure volume_flow_rate".split()  # noqa: SIM905
TRAITS = ("unit_of_measurement", "device_class", "state_class")


@cache  # so that each misfit is told once
def traits_of(unit: str | None, device_class: str | None, state_class: str | None) -> dict[str, str]:
    """Return a number's TRAITS. A class that does not fit is replaced, with a warning."""
    unit = SPELLINGS.get(unit or "", unit or "").replace("µ", MICRO).strip()
    if device_class and (misfit := _misfit(device_class, unit)):
        logging.warning("device_class = %r is left out: %s", device_class, misfit)
        device_class = None
    if device_class is None:
        guesses = [*CERTAIN, "water"] if state_class in ("total", "total_increasing") else CERTAIN
        fitting = (name for name in guesses if unit in UNITS_OF[name])
        device_class = next((name for name in fitting if state_class in (None, *STATE_CLASSES_OF[name])), "")
    allowed = STATE_CLASSES_OF.get(device_class, (state_class or "measurement",))
    if state_class not in (None, *allowed):
        logging.warning(
            "%s cannot have the state class %s, so it has %s", device_class, state_class, allowed[0]
        )
    traits = unit, device_class, state_class if state_class in allowed else allowed[0]
    return {key: trait for key, trait in zip(TRAITS, traits, strict=True) if trait}


def _misfit(device_class: str, unit: str) -> str | None:
    if device_class not in STATE_CLASSES_OF:
        return "Home Assistant has no such class for a number"
    if unit in (units := UNITS_OF.get(device_class, [unit])):
        return None
    return (
        f"Home Assistant takes it with {', '.join(one or 'no unit' for one in units)}, not {unit or 'none'}"
    )
