"""Reads the TOML configuration into `edge.settings`, or says in one line what is wrong with it."""

import math
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from edge.errors import InputError
from edge.notation import parse_range, parse_region
from edge.settings import (
    CameraSettings,
    Config,
    ConsoleSettings,
    DialSettings,
    FieldSettings,
    Section,
    ServiceSettings,
    StreamSettings,
    TargetSettings,
    WhenSettings,
)

MAX_BYTES = 1_000_000  # a camera with a hundred fields takes 20 kB

TABLES: dict[str, type[Section]] = {
    "stream": StreamSettings,
    "console": ConsoleSettings,
    "service": ServiceSettings,
    "camera": CameraSettings,
    "camera.target": TargetSettings,
    "camera.field": FieldSettings,
    "camera.field.when": WhenSettings,
    "camera.field.dial": DialSettings,
}
REPEATED_TABLES = ("camera", "camera.target", "camera.field", "camera.field.dial")
NOTATIONS = {"angles": parse_range, "scales": parse_range, "region": parse_region}
NOT_A_PATH = re.compile(r"demo|picam(:\d+)?|\d+|[a-zA-Z][\w+.-]*://.*")
TYPE_WORDS = {
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text in quotes",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    "`int | str`": "text in quotes or a whole number",
    "`str | array`": "text in quotes or a list",
    "`object | array`": "a list or a table",
    "`array | object`": "a list or a table",
}


def load_config(path: str | Path | None) -> Config:
    """Return the settings in a file, or the defaults when there is no file."""
    return Config() if path is None else parse_config(read_config_text(path), path)


def read_config_text(path: str | Path) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def parse_config(text: str, path: str | Path = "edge-digits.toml") -> Config:
    """Return the settings in TOML text that stands, or will stand, at `path`."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB; is it a configuration?")
    file = Path(path).absolute()

    def located(kind: type, name: object) -> Path:
        if not isinstance(name, str) or not name or "\0" in name:
            raise ValueError("expected a path in quotes")
        return file.parent / name

    try:
        tables = tomllib.loads(text)
        _prepare(tables, Config, "")
        tables.setdefault("service", {}).setdefault("state", f"{file.stem}.state")
        for camera in tables.get("camera", ()):
            if isinstance(source := camera.get("source"), str) and not NOT_A_PATH.fullmatch(source):
                camera["source"] = str(file.parent / source)
        return msgspec.convert(tables, Config, dec_hook=located)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}; correct that line") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_in_plain_words(str(error), tables)}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _prepare(table: dict[str, Any], section: type[Section], title: str) -> None:
    """Check the keys and the nesting of a table, and parse its ranges and regions in place."""
    for key, item in table.items():
        if key not in section.__struct_fields__:
            place = f"in {_header(title)}" if title else "at the top"
            raise InputError(f"unknown key {key!r} {place}; {_nearest(key, section)}")
        inner = f"{title}.{key}".lstrip(".")
        members = item if isinstance(item, list) else [item]
        if inner in TABLES:
            repeated = inner in REPEATED_TABLES
            if isinstance(item, list) != repeated or not all(isinstance(one, dict) for one in members):
                raise InputError(f"`{key}` is written wrongly; start it with the line {_header(inner)}")
            for member in members:
                _prepare(member, TABLES[inner], inner)
        elif isinstance(item, str) and key in NOTATIONS:
            table[key] = NOTATIONS[key](item)
        elif any(isinstance(member, float) and not math.isfinite(member) for member in members):
            raise InputError(f"`{key}` in {_header(title)} is not finite; give a number, or leave it out")


def _header(title: str) -> str:
    return f"[[{title}]]" if title in REPEATED_TABLES else f"[{title}]"


def _nearest(key: str, section: type[Section]) -> str:
    homes = [_header(title) for title, other in TABLES.items() if key in other.__struct_fields__]
    nearest = get_close_matches(key.lower(), section.__struct_fields__, n=1, cutoff=0)[0]
    return f"the nearest known key is {nearest!r}" + (f", and {key!r} belongs in {homes[0]}" if homes else "")


def _in_plain_words(message: str, tables: dict[str, Any]) -> str:
    """Turn msgspec's "Expected `int` - at `$.camera[0].fps`" into the file's own terms."""
    cause, _, route = message.partition(" - at `")
    steps: list[str] = []
    node: Any = tables
    section: type[Section] = Config
    title = ""
    for key, index in re.findall(r"\.(\w+)(?:\[(\d+)\])?", route):
        title = f"{title}.{key}".lstrip(".")
        if title not in TABLES:
            steps.append(f"`{key}`")
            if cause.startswith("Invalid enum value"):
                cause = f"{cause.replace('Invalid enum value', 'cannot be')}; choose {_choices(section, key)}"
            break
        node, section = node[key][int(index)] if index else node[key], TABLES[title]
        steps.append(f"{key} {node.get('name', int(index) + 1)!r}" if index else f"[{key}]")
    cause = cause.replace(" | null", "").replace("Object missing required field", "add the key")
    for term, words in TYPE_WORDS.items():
        cause = cause.replace(term, words)
    return ": ".join(filter(None, (", ".join(steps), cause.replace("Expected", "expected"))))


def _choices(section: type[Section], key: str) -> str:
    kind: Any = msgspec.inspect.type_info(section.__annotations__[key])
    choices = getattr(kind, "types", (kind,))[0].values
    return "one of " + ", ".join(map(repr, choices))
