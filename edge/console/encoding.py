"""Pictures as the page takes them."""

from base64 import b64encode

import cv2
import numpy as np

LONGEST_SIDE = 1280  # px; the page scales boxes, so a larger frame is only sent smaller
QUALITY = 80


def shrunk(picture: np.ndarray, longest_side: int) -> np.ndarray:
    if (shrink := longest_side / max(picture.shape)) >= 1:
        return picture
    size = [max(round(side * shrink), 1) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def as_jpeg_url(picture: np.ndarray) -> str:
    picture = shrunk(picture, LONGEST_SIDE)
    return _as_url("jpeg", cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1])


def as_png_url(picture: np.ndarray) -> str:
    return _as_url("png", cv2.imencode(".png", picture)[1])


def _as_url(kind: str, encoded: np.ndarray) -> str:
    return f"data:image/{kind};base64,{b64encode(encoded.tobytes()).decode()}"
