"""Every setting with its type, limits and default. `edge.config` fills them from a TOML file."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from edge.digits.text import MethodName
from edge.errors import InputError
from edge.matching.search import Search
from edge.results import Range, Region
from edge.units import can_convert

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5555"
MAIN_FIELD = "main"
MAX_NAME_LENGTH = 64
MAX_COORDINATE = 32_000  # the longest side of a picture

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
NotNegative = Annotated[float, Meta(ge=0)]
Unit = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Text = Annotated[str, Meta(min_length=1, max_length=200)]
Command = tuple[str, ...] | str  # always a tuple of words once the settings are made


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the file. Change one with `msgspec.structs.replace`, which checks it again."""


class StreamSettings(Section, frozen=True):
    bind: str = DEFAULT_ENDPOINT
    preview: bool = False
    preview_fps: Positive = 2.0
    secret_key: Path | None = None  # turns CURVE on
    client_keys: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.secret_key) != bool(self.client_keys):
            raise InputError("`secret_key` and `client_keys` go together; give both or neither")


class ConsoleSettings(Section, frozen=True):
    enabled: bool = False
    bind: str = "127.0.0.1:8080"
    require_token: bool = False  # on loopback too, for a proxy or a machine that others use
    mnist: Path | None = None


class ServiceSettings(Section, frozen=True):
    workers: Annotated[int, Meta(ge=1, le=64)] = 1
    state: Path | None = None  # the folder of last good values; `load_config` puts it beside the file


class TargetSettings(Section, frozen=True):
    model: Path
    name: str = ""  # the model file's, unless given
    min_score: float | None = None
    max_matches: int | None = None
    angles: Range = (-180.0, 180.0)
    scales: Range | None = None
    polarity: Literal["same", "either", "local"] = "same"
    region: Region | None = None
    events: bool = False  # one message for each part that passes

    def __post_init__(self) -> None:
        force_setattr(self, "name", self.name or self.model.stem)
        _check_name(self.name)
        self.search()

    def search(self) -> Search:
        return Search(self.min_score, self.max_matches, self.angles, self.scales, self.polarity, self.region)


class WhenSettings(Section, frozen=True):
    """The code or label that a cycling display shows while it is a field's turn."""

    region: Region
    text: Text

    def __post_init__(self) -> None:
        _check_region(self.region)
        if self.text.isspace():
            raise InputError("`text` is blank; give the code as the display shows it")


class DialSettings(Section, frozen=True):
    region: Region
    scale: Annotated[float, Meta(ge=1e-9, le=1e9)]  # what one of its ten divisions is worth
    clockwise: bool = True
    zero: Annotated[float, Meta(ge=-360, le=360)] | None = None  # None: as the wheels are tilted, or upright

    def __post_init__(self) -> None:
        _check_region(self.region)
        if not math.isclose(self.scale, 10.0 ** round(math.log10(self.scale))):
            raise InputError("`scale` must be a power of ten, such as 0.01; it is printed beside the dial")


class FieldSettings(Section, frozen=True):
    name: str = MAIN_FIELD
    region: Region | None = None  # without one, the field is the most prominent number in view
    anchor: str | None = None
    digits: Annotated[int, Meta(ge=1, le=18)] | None = None
    decimals: Annotated[int, Meta(ge=0, le=18)] | None = None
    wheels: bool | None = None  # None: told from red wheels, or from `only_increases` with `digits`
    unit: Unit | None = None
    units: tuple[Unit, ...] | dict[Unit, Path] | None = None  # read as text, or each by its shape model
    pattern: Text | None = None  # a regular expression that the whole text must match
    when: WhenSettings | None = None
    max_age: Positive | None = None  # seconds for which a value stays `ok` between its turns
    min: float | None = None
    max: float | None = None
    max_rate: Positive | None = None  # units a second
    only_increases: bool = False
    tolerance: NotNegative = 0.0
    settle: NotNegative | None = None  # seconds
    method: MethodName | None = None  # these three are the camera's, unless given
    angles: Range | None = None
    digits_model: Path | None = None
    device_class: str | None = None
    state_class: Literal["measurement", "total", "total_increasing"] | None = None
    dial: tuple[DialSettings, ...] = ()

    def __post_init__(self) -> None:
        _check_name(self.name)
        _check_region(self.region)
        _check_angles(self.angles)
        if self.region is None:
            for key in ("anchor", "units", "when", "method", "angles", "digits_model"):
                if getattr(self, key) and not (self.dial and key == "anchor"):
                    raise InputError(f"`{key}` needs a `region`; add region = [X, Y, W, H]")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError("`min` is above `max`; swap them")
        if self.digits and self.decimals and self.decimals > self.digits:
            raise InputError("`decimals` is more than `digits`; count the decimals in `digits` too")
        for unit in self.units or ():
            if self.unit and not can_convert(unit, self.unit):
                raise InputError(f"{unit!r} cannot be converted to {self.unit!r}; leave `unit` out")
        if self.max_age is not None and self.when is None:
            raise InputError("`max_age` is for a display that cycles; add `when`, or leave it out")
        powers = sorted(round(math.log10(dial.scale)) for dial in self.dial)
        if any(coarse - fine != 1 for fine, coarse in pairwise(powers)):
            raise InputError("the dials' `scale`s must follow each other, such as 0.1, 0.01 and 0.001")
        if powers and self.region and self.decimals not in (None, -powers[-1] - 1):
            raise InputError(
                f"with `decimals` = {self.decimals} the coarsest dial's `scale` is"
                f" {10.0 ** -(self.decimals or 0) / 10:g}; `decimals` counts the wheels alone"
            )
        try:
            re.compile(self.pattern or "")
        except (re.PatternError, OverflowError) as error:
            raise InputError(f"`pattern` is not a regular expression: {error}") from None

    @property
    def regions(self) -> list[Region]:
        """Its own, if it has one, and those of its dials."""
        return ([self.region] if self.region else []) + [dial.region for dial in self.dial]

    @property
    def roams(self) -> bool:
        """Whether the field has no place of its own, and is the most prominent number in view."""
        return not self.regions


class CameraSettings(Section, frozen=True):
    name: str = "cam0"
    source: str | int | None = None  # never an int once the settings are made; None is the first camera
    certificate: str | None = None  # the SHA-256 fingerprint of a network camera's own certificate
    size: tuple[Count, Count] | None = None
    fps: Positive | None = None
    rotate: Literal[0, 90, 180, 270] = 0
    mirror: bool = False  # flips left and right, before `rotate`
    loop: bool = False
    every_frame: bool = False
    exposure: Positive | None = None
    gain: NotNegative | None = None
    focus: NotNegative | None = None
    interval: Positive | None = None  # seconds between readings
    light_on: Command = ()
    light_off: Command = ()
    warmup_frames: Annotated[int, Meta(ge=0)] = 10
    method: MethodName = "auto"
    angles: Range = (-45.0, 45.0)
    digits_model: Path | None = None
    decimal_mark: Literal[".", ","] | None = None
    explain: bool = False
    numbers: bool = True  # false: look for the targets alone
    crops: Path | None = None
    crops_megabytes: Positive = 50.0
    target: tuple[TargetSettings, ...] = ()
    field: tuple[FieldSettings, ...] = ()

    def __post_init__(self) -> None:
        _check_name(self.name)
        _check_angles(self.angles)
        if isinstance(self.source, int):
            force_setattr(self, "source", str(self.source))
        for key in ("light_on", "light_off"):
            if isinstance(command := getattr(self, key), str):
                force_setattr(self, key, tuple(shlex.split(command)))
        _check_unique("targets", (target.name for target in self.target))
        _check_unique("fields", (field.name for field in self.field))
        if sum(field.roams for field in self.field) > 1:
            raise InputError("two fields have no `region`, and would be the same number; give them one")
        if self.field and not self.numbers:
            raise InputError("`numbers = false` leaves the fields nothing to read; remove it")
        targets = [target.name for target in self.target]
        for field in self.field:
            if field.anchor is not None and field.anchor not in targets:
                remedy = f"choose from {', '.join(targets)}" if targets else "add a [[camera.target]]"
                raise InputError(f"anchor {field.anchor!r} of field {field.name!r} is no target; {remedy}")

    @property
    def fields(self) -> tuple[FieldSettings, ...]:
        """The fields in force: those that are configured, or else `main`."""
        return self.field or ((FieldSettings(),) if self.numbers else ())


class Config(Section, frozen=True):
    stream: StreamSettings = StreamSettings()
    console: ConsoleSettings = ConsoleSettings()
    service: ServiceSettings = ServiceSettings()
    camera: Annotated[tuple[CameraSettings, ...], Meta(min_length=1)] = msgspec.field(
        default_factory=lambda: (CameraSettings(),)
    )

    def __post_init__(self) -> None:
        _check_unique("cameras", (camera.name for camera in self.camera))

    def camera_named(self, name: str | None) -> CameraSettings:
        """Return the camera of that name, or without a name the only one."""
        fitting = [camera for camera in self.camera if name in (None, camera.name)]
        if len(fitting) != 1:
            cause = f"there is no camera {name!r}" if name else "the configuration has several cameras"
            names = ", ".join(camera.name for camera in self.camera)
            raise InputError(f"{cause}; give --camera one of {names}")
        return fitting[0]


def _check_name(name: str) -> None:
    # A slash would end the name early in a topic.
    if not name.strip(". ") or len(name) > MAX_NAME_LENGTH or "/" in name or not name.isprintable():
        raise InputError(f"{name!r} cannot be a name; use 1 to {MAX_NAME_LENGTH} characters, without a slash")


def _check_unique(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {kind} are named {name!r}; give each its own `name`")


def _check_region(region: Region | None) -> None:
    if region and (min(region[2:]) < 1 or max(map(abs, region)) > MAX_COORDINATE):
        raise InputError(f"`region` is [X, Y, W, H] in pixels; keep W and H from 1 to {MAX_COORDINATE}")


def _check_angles(angles: Range | None) -> None:
    if angles and not 0 <= angles[1] - angles[0] <= 360:
        raise InputError("`angles` must run from low to high, 360 degrees at most")
