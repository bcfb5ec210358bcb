"""Taught models on disk: NumPy's .npz without pickle, tagged with a kind and a format version."""

import io
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from edge.atomic import write_atomically
from edge.errors import InputError

MAX_MODEL_BYTES = 64_000_000  # unpacked; ten times the largest model that `teach` makes

Arrays = dict[str, np.ndarray]
Model = TypeVar("Model")


def save_model(path: str | Path, kind: str, version: int, arrays: Mapping[str, Any]) -> None:
    """Write arrays, numbers and strings atomically, under exactly this file name."""
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, kind=kind, version=version, **arrays)
    _check_size(path, packed)
    write_atomically(path, packed.getvalue())


def model_kind(path: str | Path) -> str:
    return str(_read(path, only="kind")["kind"])


def load_model[Model](path: str | Path, kind: str, version: int, build: Callable[[Arrays], Model]) -> Model:
    """Return `build(arrays)`. It reports a damaged file by a KeyError, ValueError or the like."""
    arrays = _read(path)
    found_kind, found_version = str(arrays.pop("kind")), str(arrays.pop("version"))
    if found_kind != kind:
        raise InputError(f"{path} is a {found_kind!r} model; a {kind!r} model is needed here")
    if found_version != str(version):
        raise InputError(
            f"{path} has model format {found_version!r} and this release reads {version}; teach it again"
        )
    try:
        return build(arrays)
    except (LookupError, TypeError, ValueError) as error:
        raise _damaged(path) from error


def expect(array: np.ndarray, dtype: type, *shape: int | None) -> np.ndarray:
    """Return a stored array if it is finite and of this type and shape, where None is any length."""
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    if not fits or array.dtype != dtype or not np.isfinite(array).all():
        raise ValueError(f"expected {dtype.__name__} {shape}, found {array.dtype} {array.shape}")
    return np.require(array, requirements="C")


def _read(path: str | Path, only: str | None = None) -> Arrays:
    try:
        with Path(path).open("rb") as file:
            _check_size(path, file)
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                names = [only] if only else {"kind", "version", *stored.files}
                return {name: np.asarray(stored[name]) for name in names}
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(
            f"cannot open the model {path}: {error.strerror}; check the path, or make one with `teach`"
        ) from error
    except Exception as error:  # zipfile, zlib and NumPy raise a dozen kinds between them
        raise _damaged(path) from error


def _check_size(path: str | Path, file: Any) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise InputError(
                f"the model {path} is past the limit of {MAX_MODEL_BYTES // 10**6} MB; teach a smaller one"
            )


def _damaged(path: str | Path) -> InputError:
    return InputError(f"{path} is damaged or is not a model; make it again with `edge-digits teach`")
