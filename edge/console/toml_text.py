"""Edits TOML a statement at a time, so that every other byte of the text stays as it was written.

tomlkit alone takes a comment for part of the table before it, and gathers tables that lie apart.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

Address = tuple[str | int, ...]  # such as ("camera", 0, "field", 2, "min")


@dataclass(frozen=True)
class Statement:
    """A header, a key with its value, a comment or an empty line."""

    text: str
    table: Address
    address: Address | None = None  # None for a comment or an empty line

    @property
    def is_header(self) -> bool:
        return self.address == self.table

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")


class TomlText:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._statements = list(_statements(text if text.endswith("\n") else text + self._newline))

    def __str__(self) -> str:
        return "".join(statement.text for statement in self._statements)

    def update(self, table: Address, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
        """Write the keys of `after` that differ from `before`, and remove those that are None."""
        for key, item in after.items():
            address, old = (*table, key), before.get(key)
            if item == old:
                continue
            if item is None:
                self.remove(address)
            elif isinstance(item, dict) and old:
                self.update(address, old, dict.fromkeys(old) | item)
            elif _is_tables(item):
                self._update_tables(address, old or [], item)
            else:
                self._set(address, item)

    def append(self, array: Address, items: Mapping[str, Any]) -> Address:
        """Add a table to an array of them, and return its address."""
        if not (count := len(self.item(array) or ())):
            self.remove(array)  # it may stand there as `field = []`
        if (holder := self._holder(array)) is not None:
            self._edit_inline(holder, *(((*array, count), {}) if count else (array, [{}])))
        else:
            end = self._end_of(array if count else array[:-1])
            after_comments = self._past_comments(end, 1)
            if not (after_comments < len(self._statements) and self._statements[after_comments].address):
                end = after_comments  # they close this table, and do not head the next
            title = ".".join(part for part in array if isinstance(part, str))
            self._splice(end, end, f"{self._newline}[[{title}]]{self._newline}")
        self.update((*array, count), {}, items)
        return *array, count

    def remove(self, address: Address) -> None:
        if self.item(address) is None:
            return
        if isinstance(address[-1], int) and len(self.item(address[:-1])) == 1:
            address = address[:-1]  # an empty list would forbid a table that is added by hand
        holder = self._holder(address)
        if holder is not None and self._statements[holder].address != address:
            return self._edit_inline(holder, address, None)
        doomed = {place for place, one in enumerate(self._statements) if _is_in(one.address, address)}
        for header in [place for place in doomed if self._statements[place].is_header]:
            heading = self._past_comments(header - 1, -1)
            start = heading if heading >= 0 and self._statements[heading].text.isspace() else header
            end = self._end_of(self._statements[header].table, nested=False)
            is_glued = end < len(self._statements) and not self._statements[end].text.isspace()
            doomed.update(range(start + (is_glued and start < header), end))
        kept = (one.text for place, one in enumerate(self._statements) if place not in doomed)
        self._statements = list(_statements("".join(kept)))

    def _update_tables(self, array: Address, before: list[Any], after: list[Any]) -> None:
        stale = [place for place, table in enumerate(before) if table not in after]
        for table in (table for table in after if table not in before):
            if stale:
                place = stale.pop(0)
                self.update((*array, place), before[place], dict.fromkeys(before[place]) | table)
            else:
                self.append(array, table)
        for place in reversed(stale):
            self.remove((*array, place))

    def _set(self, address: Address, item: Any) -> None:
        if (holder := self._holder(address)) is not None:
            return self._edit_inline(holder, address, item)
        self.remove(address)  # it may have been a table
        inside = (place for place, one in enumerate(self._statements) if _is_in(address[:-1], one.table))
        last = max(place for place in inside if _is_in(self._statements[place].address, address[:-1]))
        before = self._statements[last]
        indent = before.text[: len(before.text) - len(before.text.lstrip())]
        key = ".".join(map(str, address[len(before.table) :]))
        self._splice(last + 1, last + 1, f"{indent}{key} = {_inline(item).as_string()}{self._newline}")

    def _edit_inline(self, place: int, address: Address, item: Any) -> None:
        """Set, append or with None remove something within the value of one statement."""
        statement = self._statements[place]
        document: Any = tomlkit.parse(statement.text)
        *route, last = address[len(statement.table) :]
        parent: Any = reduce(getitem, route, document)
        if item is None:
            del parent[last]
        elif last == len(parent):
            parent.append(_inline(item))
        else:
            parent[last] = _inline(item)
        self._splice(place, place + 1, re.sub(r"\r?\n", self._newline, tomlkit.dumps(document)))

    def item(self, address: Address) -> Any:
        try:
            return reduce(getitem, address, tomllib.loads(str(self)))  # type: ignore[arg-type]
        except LookupError:
            return None

    def _holder(self, address: Address) -> int | None:
        """Return the place of the key whose value is, or holds, that address."""
        keys = (
            (place, one) for place, one in enumerate(self._statements) if one.address and not one.is_header
        )
        return next((place for place, one in keys if one.address and _is_in(address, one.address)), None)

    def _end_of(self, table: Address, nested: bool = True) -> int:
        places = (
            place + 1
            for place, one in enumerate(self._statements)
            if _is_in(one.address, table) and (nested or one.table == table)
        )
        return max(places, default=len(self._statements))

    def _past_comments(self, place: int, step: int) -> int:
        while 0 <= place < len(self._statements) and self._statements[place].is_comment:
            place += step
        return place

    def _splice(self, start: int, end: int, text: str) -> None:
        texts = [statement.text for statement in self._statements]
        self._statements = list(_statements("".join([*texts[:start], text, *texts[end:]])))


def _statements(text: str) -> Iterator[Statement]:
    table: Address = ()
    lengths: Counter[Address] = Counter()  # of the arrays of tables so far
    pending = ""
    for line in re.findall(r".*\n", text):
        try:
            parsed = tomllib.loads(pending := pending + line)
        except tomllib.TOMLDecodeError:  # the value goes on in the next line
            continue
        keys = _keys(pending, parsed)
        if pending.lstrip().startswith("["):
            table = ()
            for count, key in enumerate(keys, 1):
                table = *table, key
                lengths[table] += count == len(keys) and pending.lstrip().startswith("[[")
                table = (*table, lengths[table] - 1) if lengths[table] else table
            yield Statement(pending, table, table)
        else:
            yield Statement(pending, table, (*table, *keys) if keys else None)
        pending = ""


def _keys(statement: str, parsed: Any) -> list[str]:
    """Return the parts of a header's name, or of a dotted key."""
    if parsed and not statement.lstrip().startswith("["):
        parsed = tomllib.loads(re.sub(r"""((?:"(?:\\.|[^"])*"|'[^']*'|[^=])*)=(?s:.*)""", r"\1=0", statement))
    keys = []
    while parsed and isinstance(parsed, dict):
        [(key, parsed)] = parsed.items()
        keys.append(key)
    return keys


def _is_in(address: Address | None, outer: Address) -> bool:
    return address is not None and address[: len(outer)] == outer


def _is_tables(item: Any) -> bool:
    return isinstance(item, list) and bool(item) and isinstance(item[0], dict)


def _inline(item: Any) -> Any:
    if _is_tables(item):
        array = tomlkit.array()
        array.extend(map(_inline, item))
        return array
    if not isinstance(item, dict):
        return tomlkit.item(item)
    table = tomlkit.inline_table()
    table.update(item)
    return table
