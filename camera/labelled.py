"""Pictures of single digits with their labels: MNIST's files, or a folder with one sub-folder a digit."""

import gzip
import math
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from camera.errors import SourceError
from camera.pictures import list_pictures, load_picture

MAX_IDX_BYTES = 500_000_000  # ten times MNIST's training set
UNSIGNED_BYTES = b"\0\0\x08"


class Labelled(NamedTuple):
    pictures: Sequence[np.ndarray]
    labels: np.ndarray
    failures: list[SourceError]  # of the pictures that were left out


def load_labelled(folder: Path, part: Literal["train", "t10k"]) -> Labelled:
    """Return a folder's digits. Of MNIST, `part` chooses the training set or the test set."""
    if not folder.is_dir():
        raise SourceError(f"{folder} is not a folder; name one of MNIST files, or with a sub-folder a digit")
    images, labels = (sorted(folder.glob(f"*{part}-{kind}?idx*")) for kind in ("images", "labels"))
    if images and labels:
        return _mnist(images[0], labels[0])
    pictures, digits, failures = [], [], []
    for digit in (digit for digit in range(10) if (folder / str(digit)).is_dir()):
        for path in list_pictures(folder / str(digit)):
            try:
                pictures.append(load_picture(path))
                digits.append(digit)
            except SourceError as error:
                failures.append(error)
    if not pictures:
        raise SourceError(
            f"{folder} has neither {part}-images-idx3-ubyte with its labels nor pictures in folders 0 to 9"
        )
    return Labelled(pictures, np.array(digits), failures)


def _mnist(images_path: Path, labels_path: Path) -> Labelled:
    images, labels = _idx(images_path, 3), _idx(labels_path, 1)
    if len(images) != len(labels) or labels.max() > 9:
        raise SourceError(f"{labels_path} does not have one digit for each picture; download both again")
    return Labelled(list(images), labels.astype(int), [])


def _idx(path: Path, dimensions: int) -> np.ndarray:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            magic, *shape = struct.unpack(f">4s{dimensions}I", file.read(4 + 4 * dimensions))
            if magic != UNSIGNED_BYTES + bytes([dimensions]) or not 0 < math.prod(shape) <= MAX_IDX_BYTES:
                raise ValueError("it is no IDX file of up to 500 MB")
            return np.frombuffer(file.read(math.prod(shape)), np.uint8).reshape(shape)
    except (OSError, EOFError, ValueError, struct.error, zlib.error) as error:
        raise SourceError(f"cannot read {path}: {error}; download it again") from None
