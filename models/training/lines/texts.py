"""What the generated lines say."""

import string

from models.training.lines.dice import Dice

UNITS = str.split(
    "kg kg g g g lb oz V V V mV mV mV kV A A mA mA µA W mW kW kWh kWh Wh mAh m³ m³ Hz kHz MHz % % % % °C"
    " °C °C °F ° C F ml L l mm cm m km km/h mph psi bar kPa hPa rpm ppm h s min kr € mmHg Ω kΩ MΩ nF µF dB"
    " lx N %RH mg/dL pcs"
)
LABELS = str.split(
    "kWh LITRES TOTAL SALE MAX MIN HOLD AUTO DC AC SYS DIA PULSE TEMP SET NET TARE ZERO AM PM No ODO TRIP"
    " IN OUT HOME GUEST PV SV CH1 T1 T2 L1 CO2 SpO2 MEM RH Temp Time"
)
SEGMENT_WORDS = str.split(
    "Err Err Err Er OL OL O.L .OL OL. O.L OFF On Lo HI HELLO COLd HOt SEt FULL StOP OPEn CAL End PASS LO"
    " boIL run AUtO LOSS ---- --- -- --.- --:-- EEEE HHH LLL bAt FAIL nULL -OL- Error dEF"
)
# Words whose letters each pass for a digit.
LOOK_ALIKES = str.split(
    "LOSS BOSS SOS SOLO OIL ISO BIOS ZOO GOOD IS SO lol Ill log go Oslo OZ SIZE BIG ISSUE"
)


def digits(dice: Dice, count: int) -> str:
    text = "".join(dice.choices("01234567891", k=count))
    run = dice.randint(1, max(count - 1, 1))
    if count > 1 and dice.chance(0.25):
        return "0" * run + text[run:] if dice.chance(0.5) else text[:-run] + "0" * run
    return text


def number(dice: Dice, lone: float = 0.12) -> str:
    if dice.chance(lone):
        return digits(dice, 1)
    count = dice.choices(range(2, 11), [20, 25, 22, 12, 9, 6, 3.5, 1.5, 1])[0]
    text = digits(dice, count)
    form = dice.pick(plain=36, decimal=50, clock=10, grouped=5, bare_point=1, date=1)
    if form == "decimal":
        places = min(dice.choice([1, 1, 2, 2, 3]), count - 1)
        text = text[:-places] + dice.choice(".....,") + text[-places:]
    elif form == "clock":
        rest = dice.choice(["", "", "", ":" + digits(dice, 2), "." + digits(dice, dice.randint(1, 2))])
        return f"{digits(dice, dice.choice([1, 2, 2]))}:{digits(dice, 2)}{rest}"
    elif form == "grouped":
        group, mark = dice.sample(".,", 2)
        text = text[:3] + group + digits(dice, 3) + dice.choice(["", "", mark + digits(dice, 2)])
    elif form == "bare_point":
        text = dice.choice(["." + text[:3], text + "."])
    elif form == "date":
        return dice.choice("-.").join(digits(dice, dice.choice([1, 2, 2])) for _ in range(3))
    return "-" + text if dice.chance(0.1) else text


def measure(dice: Dice) -> str:
    """What a thermometer, a scale or a pressure cuff shows."""
    return dice.choice(["", "", "1"]) + digits(dice, 2) + dice.choice(["", "." + digits(dice, 1)])


def amount(dice: Dice) -> str:
    """A sum of money, which is often round."""
    figures = dice.choice("1123456789") + digits(dice, dice.randint(1, 5))
    zeros = dice.choice([0, 0, 1, 2, 3])
    figures = figures[: max(len(figures) - zeros, 1)].ljust(len(figures), "0")
    if len(figures) > 3 and dice.chance(0.6):
        figures = f"{figures[:-3]}.{figures[-3:]}"
    return figures + dice.choices(["", ".", ",00", "," + digits(dice, 2)], [12, 3, 2, 1])[0]


def word(dice: Dice, words: list[str]) -> str:
    form = dice.pick(word=70, label=12, look_alike=10, letter=8)
    if form == "letter":
        return dice.choice([letter for letter in string.ascii_letters if letter not in "OoIlSsZzgqbBGDijJ"])
    text = dice.choice({"word": words, "label": LABELS, "look_alike": LOOK_ALIKES}[form])[
        : dice.randint(4, 7)
    ]
    return dice.choice([text, text.upper(), text.upper(), text.capitalize()])


def code(dice: Dice) -> str:
    """A serial or model number."""
    letters = "".join(dice.choices(string.ascii_uppercase, k=dice.randint(1, 3)))
    tail = dice.choice(["", "", "", dice.choice("ABCDEFHKMNPRTUVWXY")])
    return letters + dice.choice(["", "-"]) + digits(dice, dice.randint(2, 6)) + tail


def fault(dice: Dice) -> str:
    """What a segment display spells in place of a number."""
    if dice.chance(0.65):
        return dice.choice(SEGMENT_WORDS)
    head = dice.choice(["E", "E", "E", "Er", "Err", "F", "P", "H", "C", "A", "L", "U", "E-", "d"])
    return head + digits(dice, dice.randint(1, 2))
