"""The keys that each kind of meter gives its field, unless its face says otherwise."""

KINDS = {
    "water": {"unit": "m³"},
    "gas": {"unit": "m³", "device_class": "gas"},
    "electricity": {"unit": "kWh"},
}
