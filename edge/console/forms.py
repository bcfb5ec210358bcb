"""The keys that the console may change. A command, a source or a path is none of them."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from edge.errors import InputError
from edge.results import Region

Number = int | float
Items = dict[str, Any]  # as in JSON and TOML


class Strict(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Controls(Strict):
    exposure: Number | UnsetType | None = UNSET
    gain: Number | UnsetType | None = UNSET
    focus: Number | UnsetType | None = UNSET
    rotate: Literal[90, 180, 270] | UnsetType | None = UNSET
    mirror: bool | UnsetType | None = UNSET


class When(Strict):
    region: Region
    text: str


class Dial(Strict):
    region: Region
    scale: Number
    clockwise: bool = True
    zero: Number | None = None


class Field(Strict):
    """A key that is left out stays as it is, and one that is None goes back to its default."""

    name: str | UnsetType = UNSET
    region: Region | UnsetType | None = UNSET
    anchor: str | UnsetType | None = UNSET
    digits: int | UnsetType | None = UNSET
    decimals: int | UnsetType | None = UNSET
    wheels: bool | UnsetType | None = UNSET
    unit: str | UnsetType | None = UNSET
    units: list[str] | UnsetType | None = UNSET
    pattern: str | UnsetType | None = UNSET
    when: When | UnsetType | None = UNSET
    max_age: Number | UnsetType | None = UNSET
    min: Number | UnsetType | None = UNSET
    max: Number | UnsetType | None = UNSET
    max_rate: Number | UnsetType | None = UNSET
    tolerance: Number | UnsetType | None = UNSET
    only_increases: bool | UnsetType | None = UNSET
    dial: list[Dial] | UnsetType | None = UNSET


class Conflict(InputError):
    """Keys that the page would change are no longer what it showed. `now` has their present values."""

    def __init__(self, now: Items) -> None:
        changes = (f"`{key}`{_became(item)}" for key, item in now.items())
        super().__init__(f"changed elsewhere meanwhile: {', '.join(changes)}; save again to keep yours")
        self.now = now


def as_items(form: Strict) -> Items:
    return msgspec.json.decode(msgspec.json.encode(form))


def described(settings: Struct, form: type[Strict]) -> Items:
    """Return the keys of a form that the settings do not leave at their defaults, and the name."""
    items = {}
    for key in msgspec.structs.fields(settings):
        item = getattr(settings, key.name)
        if key.name not in form.__struct_fields__ or (
            item == key.default and (form, key.name) != (Field, "name")
        ):
            continue
        if key.name == "when":
            item = described(item, When)
        elif key.name == "dial":
            item = [described(dial, Dial) for dial in item]
        elif isinstance(item, tuple | dict):  # of units with shape models, only the names
            item = list(item)
        items[key.name] = item
    return items


def check_unchanged(now: Mapping[str, Any], before: Items, after: Items) -> None:
    """Raise a Conflict if a key is neither what the page showed nor what it asks for."""
    changed = {
        key: now.get(key) for key, old in before.items() if now.get(key) not in (old, after.get(key, old))
    }
    if changed:
        raise Conflict(changed)


def _became(item: Any) -> str:
    if isinstance(item, list | dict | bool):
        return ""
    return (
        " is now empty" if item is None else f" is now {f'{item:.15g}' if isinstance(item, float) else item}"
    )
