"""The configuration in force, and how another takes its place without a restart."""

from collections.abc import Callable, Hashable, Iterator
from pathlib import Path

from msgspec.structs import replace

from edge.config import parse_config, read_config_text
from edge.errors import InputError
from edge.settings import Config

FIXED_CAMERA_KEYS = ("name", "source", "light_on", "light_off", "loop", "every_frame")


class Configuration:
    """`overlay` lays the command line's options over what the file says."""

    def __init__(
        self, path: Path | None, overlay: Callable[[Config], Config] = lambda config: config
    ) -> None:
        self.path, self._overlay = path, overlay
        text = self.read_file()
        self.adopt(overlay(parse_config(text, path) if path else Config()), text)

    def read_file(self) -> str:
        return read_config_text(self.path) if self.path else ""

    def adopt(self, config: Config, text: str) -> None:
        self.config, self.text, self._loaded = config, text, set(_needs(config))

    def loads_anything_new(self, config: Config) -> bool:
        """Say whether these settings need a model or a kernel that those in force do not."""
        return not self._loaded.issuperset(_needs(config))

    def successor(self, text: str) -> Config:
        """Return the settings in TOML text, or say why a running service cannot take them."""
        old, new = self.config, self._overlay(parse_config(text, self.path or "edge-digits.toml"))
        changes = {
            "[stream]": new.stream != old.stream,
            "`workers`": new.service.workers != old.service.workers,
            "the number of cameras": len(new.camera) != len(old.camera),
        }
        for key in FIXED_CAMERA_KEYS:
            pairs = zip(new.camera, old.camera, strict=False)
            changes[f"`{key}`"] = any(getattr(after, key) != getattr(before, key) for after, before in pairs)
        for what, has_changed in changes.items():
            if has_changed:
                raise InputError(f"{what} cannot change while the service runs; edit the file and restart it")
        service = replace(old.service, state=old.service.state or new.service.state)
        return replace(new, service=service, console=old.console)


def _needs(config: Config) -> Iterator[Hashable]:
    for camera in config.camera:
        for target in camera.target:
            yield target, _version(target.model)
        for field in camera.fields:
            digits = field.digits_model or camera.digits_model
            yield field.method or camera.method, field.angles or camera.angles, digits and _version(digits)
            yield from (key for key in ("anchor", "dial", "when") if getattr(field, key))
            if isinstance(field.units, dict):
                yield field.region, *map(_version, field.units.values())


def _version(path: Path) -> Hashable:
    try:
        status = path.stat()
    except OSError:
        return object()  # equal to nothing, so that the trial names the cause
    return path, status.st_ino, status.st_size, status.st_mtime_ns
