from decimal import Decimal

import pytest

from edge.units import can_convert, convert


@pytest.mark.parametrize(
    ("shown", "source", "target", "text"),
    [
        ("123.4", "mV", "V", "0.1234"),
        ("-45.60", "mV", "V", "-0.04560"),
        ("1.234", "V", "mV", "1234"),
        ("1.2", "Mohm", "Ω", "1200000"),
        ("470", "uF", "mF", "0.470"),
        ("470", "\u03bcF", "µF", "470"),
        ("154.2", "lb", "kg", "69.94"),
        ("98.6", "°F", "°C", "37.00"),
        ("1013", "hPa", "bar", "1.013"),
    ],
)
def test_conversion_keeps_every_step_of_the_last_digit(shown, source, target, text):
    assert f"{convert(Decimal(shown), source, target):f}" == text


def test_only_units_of_one_quantity_convert():
    assert can_convert("ppm", "ppm")
    assert not any(can_convert(*pair) for pair in [("mV", "A"), ("°F", "F"), ("ppm", "%")])
