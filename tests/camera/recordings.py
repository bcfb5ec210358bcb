"""Small files whose frames say which they are."""

from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import ExifTags, Image


def numbered(number, size=(64, 48)):
    return np.full((*size[::-1], 3), 10 * number, np.uint8)


def write_folder(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        cv2.imwrite(str(folder / f"frame{number}.png"), numbered(number))
    return folder


def write_video(path, pictures, fps=25, codec="libx264", times=None, rotation=0, **options):
    """`times` are the frames' own, in seconds, for a variable rate."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            codec, fps, ({"preset": "veryfast", "crf": "16"} if codec.startswith("libx") else {}) | options
        )
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if times:
            stream.time_base = stream.cctx.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts = round(times[number] * 1000) if times else number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_photo(path, picture, taken):
    """`taken` is as in EXIF: "2026:03:01 12:00:00"."""
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    Image.fromarray(picture[..., ::-1]).save(path, exif=exif, quality=95)
    return path
