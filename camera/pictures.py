"""Picture files as people have them, decoded to upright uint8 grey or BGR."""

import io
import re
import warnings
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from camera.errors import SourceError
from camera.frames import TOO_LARGE, check_size

FORMATS = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "BMP": (".bmp",),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "GIF": (".gif",),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm"),
    "AVIF": (".avif",),
}
SUFFIXES = frozenset(suffix for suffixes in FORMATS.values() for suffix in suffixes)
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError)  # all are Pillow's ways to say so
TIME_TAGS = (
    ExifTags.Base.DateTimeOriginal,
    ExifTags.Base.SubsecTimeOriginal,
    ExifTags.Base.OffsetTimeOriginal,
)
SENSOR_DEPTHS = (8, 10, 12, 16)  # industrial cameras leave the top bits of a 16-bit file empty


def load_picture(path: str | Path) -> np.ndarray:
    """Return the picture in a file as (h, w) grey or (h, w, 3) BGR uint8, turned as its EXIF says."""
    try:
        with Path(path).open("rb") as file:
            return _decode(file, str(path))
    except OSError as error:
        raise SourceError(f"cannot open {path}: {error.strerror}; check the path") from None


def decode_picture(data: bytes, name: str = "the picture") -> np.ndarray:
    """Do as `load_picture` does, with a file's bytes. Errors call it `name`."""
    return _decode(io.BytesIO(data), name)


def taken_at(path: str | Path) -> datetime | None:
    """Return when a photo was taken, by its EXIF. It has a time zone only where the camera wrote one."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=list(FORMATS)) as image:
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
        time, fraction, zone = (str(tags.get(tag, "")).strip("\0 :") for tag in TIME_TAGS)
        return datetime.fromisoformat(f"{time.replace(':', '-', 2)}.{fraction or 0}{zone}")
    except (*DAMAGE, Image.DecompressionBombError):
        return None


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def list_pictures(folder: str | Path) -> list[Path]:
    """Return a folder's pictures, frame2 before frame10, without hidden and stray files."""
    try:
        paths = [path for path in Path(folder).iterdir() if is_picture(path) and path.is_file()]
    except OSError as error:
        raise SourceError(f"cannot list {folder}: {error.strerror}; check the path") from None
    return sorted((path for path in paths if not path.name.startswith(".")), key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def _decode(file: BinaryIO, name: str) -> np.ndarray:
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd EXIF, and sizes that are checked here
            image = Image.open(file, formats=list(FORMATS))  # reads the header alone
            check_size(*image.size, name)
            ImageOps.exif_transpose(image, in_place=True)
            return _as_array(image)
    except Image.DecompressionBombError:
        raise SourceError(f"{name} is {TOO_LARGE}") from None
    except UnidentifiedImageError:
        raise SourceError(f"{name} is not a picture that can be read; save it as JPEG or PNG") from None
    except DAMAGE as error:
        raise SourceError(f"{name} is damaged: {error}; copy or save it again") from None


def _as_array(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        return _as_eight_bits(np.asarray(image))
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        image = _on_contrasting_ground(image.convert("RGBA"))
    if grey:
        return np.array(image.convert("L"))
    colour = image if image.mode == "RGB" else image.convert("RGB")
    pixels = bytearray(colour.tobytes("raw", "BGR"))
    return np.frombuffer(pixels, np.uint8).reshape(image.height, image.width, 3)


def _as_eight_bits(deep: np.ndarray) -> np.ndarray:
    deep = np.nan_to_num(deep.astype(np.float32))
    top = float(deep.max())
    white = next((2**bits - 1 for bits in (1, *SENSOR_DEPTHS) if top < 2**bits), top)
    return np.rint(deep * (255 / white)).clip(0, 255).astype(np.uint8)


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    """Lay dark ink on white and light ink on black, so that neither vanishes."""
    counts = image.convert("L").histogram(mask=image.getchannel("A"))
    ground = "black" if sum(counts[128:]) > sum(counts[:128]) else "white"
    return Image.alpha_composite(Image.new("RGBA", image.size, ground), image)
