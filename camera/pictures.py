"""Picture files as people have them, decoded to upright uint8 grey or BGR."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from camera.errors import SourceError
from camera.frames import TOO_LARGE, check_size
from camera.jpeg import decode_jpeg

FORMATS = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "BMP": (".bmp",),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "GIF": (".gif",),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm"),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
}
UNREAD_SUFFIXES = frozenset((".arw", ".cr2", ".cr3", ".dng", ".jp2", ".jxl", ".nef", ".orf", ".raf", ".rw2"))
SUFFIXES = frozenset(suffix for suffixes in FORMATS.values() for suffix in suffixes)
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, RuntimeError)  # the decoders' ways to say so
TIME_TAGS = (
    ExifTags.Base.DateTimeOriginal,
    ExifTags.Base.SubsecTimeOriginal,
    ExifTags.Base.OffsetTimeOriginal,
)
BAND_ROWS = 128
SENSOR_DEPTHS = (8, 10, 12, 16)  # industrial cameras leave the top bits of a 16-bit file empty


def load_picture(path: str | Path) -> np.ndarray:
    """Return the picture in a file as (h, w) grey or (h, w, 3) BGR uint8, turned as its EXIF says."""
    with _file(path) as file:
        return _decode(file, str(path))


def load_cutout(path: str | Path) -> np.ndarray:
    """Do as `load_picture` does, but give (h, w, 4) BGRA if any pixel lets the ground through."""
    with _file(path) as file:
        return _decode(file, str(path), keep_alpha=True)


def decode_picture(data: bytes, name: str = "the picture") -> np.ndarray:
    """Do as `load_picture` does, with a file's bytes. Errors call it `name`."""
    return _decode(io.BytesIO(data), name)


def taken_at(path: str | Path) -> datetime | None:
    """Return when a photo was taken, by its EXIF. It has a time zone only where the camera wrote one."""
    try:
        with _file(path) as file, _image(file, str(path)) as image:
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
        time, fraction, zone = (str(tags.get(tag, "")).strip("\0 :") for tag in TIME_TAGS)
        return datetime.fromisoformat(f"{time.replace(':', '-', 2)}.{fraction or 0}{zone}")
    except SourceError, ValueError:
        return None


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def list_pictures(folder: str | Path) -> list[Path]:
    """Return a folder's pictures, frame2 before frame10, without hidden and stray files."""
    try:
        files = [path for path in Path(folder).iterdir() if not path.name.startswith(".") and path.is_file()]
    except OSError as error:
        raise SourceError(f"cannot list {folder}: {error.strerror}; check the path") from None
    pictures = sorted(filter(is_picture, files), key=_natural_order)
    stems = {path.stem for path in pictures}  # cameras save a JPEG beside each raw file
    if unread := [
        path for path in files if path.suffix.lower() in UNREAD_SUFFIXES and path.stem not in stems
    ]:
        logging.warning("left out %d such as %s; save them as JPEG or PNG", len(unread), min(unread))
    return pictures


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


@contextmanager
def _file(path: str | Path) -> Iterator[BinaryIO]:
    try:
        with Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise SourceError(f"cannot open {path}: {error.strerror}; check the path") from None


@contextmanager
def _image(file: BinaryIO, name: str) -> Iterator[Image.Image]:
    """Read the header alone, and turn whatever goes wrong with the image into a SourceError."""
    formats = [kind for kind in FORMATS if kind != "HEIF"]
    try:
        if file.read(8).endswith(b"ftyp"):  # its library takes memory that other pictures can spare
            from pillow_heif import register_heif_opener

            register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
            formats.append("HEIF")
        with warnings.catch_warnings(action="ignore"):  # about odd EXIF, and sizes that are checked here
            image = Image.open(file, formats=formats)
            check_size(*image.size, name)
            yield image
    except Image.DecompressionBombError:
        raise SourceError(f"{name} is {TOO_LARGE}") from None
    except MemoryError:
        raise SourceError(f"there is not enough memory for {name}; scale it down") from None
    except UnidentifiedImageError:
        raise SourceError(f"{name} is not a picture that can be read; save it as JPEG or PNG") from None
    except DAMAGE as error:
        cause = " ".join(str(error).split())
        raise SourceError(f"{name} is damaged: {cause}; copy or save it again") from None


def _decode(file: BinaryIO, name: str, keep_alpha: bool = False) -> np.ndarray:
    with _image(file, name) as image:
        if image.format in ("JPEG", "MPO") and image.mode == "RGB":  # phones' HDR photos are MPO
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            file.seek(0)
            if (picture := decode_jpeg(file.read(), orientation)) is not None:
                return picture
        ImageOps.exif_transpose(image, in_place=True)
        if keep_alpha and image.has_transparency_data:
            cutout = _as_bgr(image.convert("RGBA"))
            if cutout[..., 3].min() < 255:
                return cutout
        return _as_array(image)


def _as_array(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        return _as_eight_bits(np.asarray(image))
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        image = _on_contrasting_ground(image.convert("RGBA"))
    if grey:
        return np.array(image.convert("L"))
    return _as_bgr(image if image.mode == "RGB" else image.convert("RGB"))


def _as_bgr(image: Image.Image) -> np.ndarray:
    """Convert RGB or RGBA in bands, since Pillow would make two whole copies on the way."""
    order = image.mode.replace("RGB", "BGR")
    picture = np.empty((image.height, image.width, len(order)), np.uint8)
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        picture[top : top + BAND_ROWS].reshape(-1)[:] = np.frombuffer(band.tobytes("raw", order), np.uint8)
    return picture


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
