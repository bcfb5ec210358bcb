"""Pictures of digits whose text is known."""

import gzip
import struct

import cv2
import numpy as np

from camera.demo_props import draw_segments


def printed(text, height=48, size=(640, 480), angle=0.0, ink=30, paper=220, at=None):
    """Return grey text whose digits are about this tall, turned about its middle."""
    # The weight is given, since OpenCV otherwise keeps the last one.
    font, points = cv2.FontFace("sans"), round(height / 0.72)
    width = cv2.getTextSize((9999, 999), text, (0, points), font, points, 400)[2]
    picture = np.full(size[::-1], paper, np.uint8)
    x, y = at or (size[0] // 2, size[1] // 2)
    cv2.putText(picture, text, (x - width // 2, y + height // 2), ink, font, points, 400)
    return turned(picture, angle, (x, y))


def segments(text, height=60, ink=(40, 44, 38), ground=(160, 186, 172), angle=0.0):
    picture = np.full((480, 640, 3), ground, np.uint8)
    draw_segments(picture, text, (320, 240), height, ink)
    return turned(picture, angle, (320, 240))


def turned(picture, angle, centre):
    motion = cv2.getRotationMatrix2D(centre, angle, 1)
    return cv2.warpAffine(picture, motion, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def noisy(picture, sigma=3, seed=0):
    return np.clip(picture + np.random.default_rng(seed).normal(0, sigma, picture.shape), 0, 255).astype(
        np.uint8
    )


def write_mnist(folder, labels, shown=None, suffix=".gz"):
    """Write a test set in MNIST's format. `shown` are the digits drawn, where they differ from the labels."""
    folder.mkdir(exist_ok=True)
    images = np.array([printed(str(digit), 20, (28, 28), ink=255, paper=0) for digit in shown or labels])
    contents = {
        "images-idx3": struct.pack(">4I", 0x803, *images.shape) + images.tobytes(),
        "labels-idx1": struct.pack(">2I", 0x801, len(labels)) + bytes(labels),
    }
    for name, content in contents.items():
        (folder / f"t10k-{name}-ubyte{suffix}").write_bytes(gzip.compress(content) if suffix else content)
    return folder
