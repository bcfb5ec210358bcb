"""The configuration in force, and how another takes its place without a restart."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from edge.config import load_config, parse_config
from edge.errors import InputError
from edge.settings import Config

FIXED_CAMERA_KEYS = ("name", "source", "light_on", "light_off", "loop", "every_frame")


class Configuration:
    """`overlay` lays the command line's options over what the file says."""

    def __init__(
        self, path: Path | None, overlay: Callable[[Config], Config] = lambda config: config
    ) -> None:
        self.path, self._overlay = path, overlay
        self.text = self.read_file()
        self.config = overlay(parse_config(self.text, path) if path else Config())

    def read_file(self) -> str:
        load_config(self.path)
        return self.path.read_text("utf-8-sig") if self.path else ""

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
        return replace(new, service=old.service, console=old.console)
