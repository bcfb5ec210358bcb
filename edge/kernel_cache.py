"""numba's cache of compiled code, made to survive a power cut, a full disk and two writers at once.

numba trusts its files: a cut-off one raises at every start, and zeros inside one would be run as code.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys


def keep_on_disk(compiled: Any) -> None:
    """Do as `compiled.enable_caching()` does. What is not found whole is compiled again."""
    compiled._cache = _Cache(compiled.py_func)


class _Cache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # numba's own first imports all that it can compile, 7 MB. Finished code needs only the runtime.
        rtsys.initialize(target_context)
        return self._load_overload(signature, target_context)


class _CheckedFiles(IndexDataCacheFile):
    """Each file ends in its checksum, which numba's own reading passes over."""

    def save(self, key: Any, data: Any) -> None:
        # The index is written first, so it may point to the code of an older source or another signature.
        with suppress(OSError):
            super().save(key, ((self._source_stamp, key), data))

    def load(self, key: Any) -> Any:
        made_for, data = super().load(key) or (None, None)
        return data if made_for == (self._source_stamp, key) else None

    def _load_index(self) -> Any:
        return super()._load_index() if _is_whole(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[BytesIO]:
        yield (content := BytesIO())
        with super()._open_for_write(filepath) as file:
            file.write(content.getvalue() + _checksum(content.getvalue()))


def _is_whole(path: str) -> bool:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    return content[-4:] == _checksum(content[:-4])


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)  # begun at 0, four zero bytes would pass
