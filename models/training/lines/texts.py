"""What the generated lines say."""

import string

from models.training.lines.dice import Dice

UNITS = "kg g lb V mV A mA W kW kWh m3 Hz % °C °F ml L mm cm km psi bar rpm ppm h s kr mmHg".replace(
    "m3", "m"
).split()
LABELS = [
    "kWh",
    "LITRES",
    "TOTAL",
    "SALE",
    "MAX",
    "MIN",
    "HOLD",
    "AUTO",
    "DC",
    "AC",
    "SYS",
    "DIA",
    "PULSE",
    "TEMP",
    "SET",
    "NET",
    "TARE",
    "ZERO",
    "AM",
    "PM",
    "No",
]
SEGMENT_WORDS = [
    "LOSS",
    "Err",
    "OFF",
    "On",
    "Lo",
    "HI",
    "HELLO",
    "COLd",
    "HOt",
    "SEt",
    "FULL",
    "StOP",
    "OPEn",
    "CAL",
    "End",
    "PASS",
    "LO",
    "OL",
    "boIL",
    "run",
    "AUtO",
]
# Words whose letters each pass for a digit.
LOOK_ALIKES = [
    "LOSS",
    "BOSS",
    "SOS",
    "SOLO",
    "OIL",
    "ISO",
    "BIOS",
    "ZOO",
    "GOOD",
    "IS",
    "SO",
    "lol",
    "Ill",
    "log",
    "go",
    "Oslo",
    "OZ",
    "SIZE",
    "BIG",
    "ISSUE",
]


def digits(dice: Dice, count: int) -> str:
    text = "".join(dice.choices("01234567891", k=count))
    run = dice.randint(1, max(count - 1, 1))
    if count > 1 and dice.chance(0.25):
        return "0" * run + text[run:] if dice.chance(0.5) else text[:-run] + "0" * run
    return text


def number(dice: Dice, lone: float = 0.12) -> str:
    if dice.chance(lone):
        return digits(dice, 1)
    count = dice.choices(range(2, 11), [16, 21, 22, 14, 10, 7, 4, 2, 1])[0]
    text = digits(dice, count)
    form = dice.pick(plain=36, decimal=50, clock=8, grouped=5, bare_point=1, date=1)
    if form == "decimal":
        places = min(dice.choice([1, 1, 2, 2, 3]), count - 1)
        text = text[:-places] + dice.choice(".....,") + text[-places:]
    elif form == "clock":
        return ":".join(
            [digits(dice, dice.choice([1, 2, 2])), *(digits(dice, 2) for _ in range(dice.randint(1, 2)))]
        )
    elif form == "grouped":
        group, mark = dice.sample(".,", 2)
        text = text[:3] + group + digits(dice, 3) + dice.choice(["", "", mark + digits(dice, 2)])
    elif form == "bare_point":
        text = dice.choice(["." + text[:3], text + "."])
    elif form == "date":
        return dice.choice("-.").join(digits(dice, 2) for _ in range(3))
    return "-" + text if dice.chance(0.1) else text


def word(dice: Dice, words: list[str]) -> str:
    form = dice.pick(word=70, label=12, look_alike=10, letter=8)
    if form == "letter":
        return dice.choice([letter for letter in string.ascii_letters if letter not in "OoIlSsZzgqbBGDijJ"])
    text = dice.choice({"word": words, "label": LABELS, "look_alike": LOOK_ALIKES}[form])[:9]
    return dice.choice([text, text.upper(), text.upper(), text.capitalize()])
