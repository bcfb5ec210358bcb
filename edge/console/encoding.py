"""Pictures as the page takes them. Pillow does it, so that the console's process needs no OpenCV."""

import io
from base64 import b64encode

from PIL import Image

from edge.service.console_protocol import Pixels

LONGEST_SIDE = 1280  # px; the page scales boxes, so a larger frame is only sent smaller
QUALITY = 80


def as_image(pixels: Pixels) -> Image.Image:
    mode, order = ("RGB", "BGR") if len(pixels.shape) == 3 else ("L", "L")
    return Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), pixels.content, "raw", order)


def shrunk(image: Image.Image, longest_side: int) -> Image.Image:
    """Divide the size by a whole number, which is several times as fast as any other resizing."""
    step = -(-max(image.size) // longest_side)
    return image.reduce(step) if step > 1 else image


def as_url(image: Image.Image, kind: str = "jpeg") -> str:
    shrunk(image, LONGEST_SIDE).save(file := io.BytesIO(), kind, quality=QUALITY)
    return f"data:image/{kind};base64,{b64encode(file.getbuffer()).decode()}"
