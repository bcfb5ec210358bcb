"""The configuration file as the console edits it: comments and all else that people wrote stay."""

import asyncio
import secrets
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from edge.atomic import write_atomically
from edge.config import parse_config, read_config_text
from edge.errors import InputError
from edge.service.console_client import Channel

Table = MutableMapping[str, Any]

NEW_FILE = "# Written by the edge-digits console, which keeps your comments. Use it with --config.\n"


class Document:
    def __init__(self, channel: Channel) -> None:
        self._channel, self._turn = channel, asyncio.Lock()
        self.path = channel.config_path or _own_path(channel.config_text)

    async def edit(self, camera: str, change: Callable[[Table], None]) -> None:
        """Change a camera's table, put the result in force and save it, or else leave all as it was."""
        async with self._turn:
            before = self._channel.config_text
            # The file, and not what is in force: it may have been edited by hand since.
            text = read_config_text(self.path) if self.path.exists() else before or NEW_FILE
            names = [one.name for one in parse_config(text, self.path).camera]
            if camera not in names:
                raise InputError(f"{self.path.name} has no camera {camera!r}; restart the service")
            document = tomlkit.parse(text)
            if "camera" not in document:
                add_table(document, "camera", {"name": camera})
            cameras: Any = document["camera"]
            change(cameras[names.index(camera)])
            text = tomlkit.dumps(document)
            await self._channel.reload(text)
            try:
                write_atomically(self.path, text.encode())
            except InputError:
                await self._channel.reload(before)
                raise

    @contextmanager
    def new_model(self, kind: str) -> Iterator[tuple[Path, str]]:
        """Give a model's path, and how the file names it. No text of the user's is in it."""
        name = f"{self.path.stem}.models/{kind}-{secrets.token_hex(4)}.npz"
        path = self.path.absolute().parent / name
        try:
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {path.parent}: {error.strerror}; check its permissions") from None
        try:
            yield path, name
        except InputError:
            path.unlink(missing_ok=True)
            raise


def _own_path(text_in_force: str) -> Path:
    """Return where to save for a service that was started without a file. No other file is overwritten."""
    paths = (Path(f"edge-digits{f'-{number}' if number > 1 else ''}.toml") for number in count(1))
    return next(
        path
        for path in paths
        if not path.exists() or (text_in_force and path.read_bytes() == text_in_force.encode())
    )


def update(table: Table, items: Mapping[str, Any]) -> None:
    """Set the keys that differ, and remove those that are None."""
    for key, item in items.items():
        if item is None:
            table.pop(key, None)
        elif table.get(key) != (item := list(item) if isinstance(item, tuple) else item):
            table[key] = item


def add_table(parent: Table, key: str, items: Mapping[str, Any]) -> None:
    tables = parent.get(key)
    table = tomlkit.inline_table() if isinstance(tables, Array) else tomlkit.table()
    update(table, items)
    if tables is None:
        parent[key] = tomlkit.aot()
    parent[key].append(table)


def place_of(camera: Table, key: str, name: str) -> int:
    """Return which of a camera's fields or targets has a name, be it one that is left to its default."""
    names = [
        table.get("name") or (Path(table["model"]).stem if key == "target" else "main")
        for table in camera.get(key, ())
    ]
    if name not in names:
        raise InputError(f"the file has no {key} {name!r}; load the page again")
    return names.index(name)
