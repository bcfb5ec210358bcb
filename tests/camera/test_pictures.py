import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from camera import frames
from camera.demo import DemoScene
from camera.errors import SourceError
from camera.pictures import decode_picture, list_pictures, load_picture
from edge import pixels

BGR = DemoScene().picture(0)[90:210, 200:440].copy()
RGB = Image.fromarray(BGR[..., ::-1])
GREY = np.array(RGB.convert("L"))


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.png", "A.PNG", "Zähler 水表.png", "50%d:x.bmp", "a.tiff", "a.ppm"])
def test_any_name_and_lossless_format_gives_the_same_pixels(tmp_path, name):
    RGB.save(tmp_path / name)
    assert np.array_equal(load_picture(tmp_path / name), BGR)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "stored_turn"), [(3, 180), (6, 90), (8, 270)])
def test_exif_rotation_is_applied(kind, orientation, stored_turn):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = decode_picture(saved(RGB.rotate(stored_turn, expand=True), kind, exif=exif))
    assert picture.shape == BGR.shape
    assert np.abs(picture.astype(int) - BGR).mean() < 4


@pytest.mark.parametrize("mode", ["CMYK", "RGBA", "P"])
def test_other_colour_models_look_the_same(mode):
    image = RGB.quantize() if mode == "P" else RGB.convert(mode)
    assert np.abs(decode_picture(saved(image, "TIFF")).astype(int) - BGR).mean() < 3


@pytest.mark.parametrize("white", [255, 1023, 4095, 65535])
def test_sixteen_bit_files_fill_the_eight_bit_range(white):
    deep = np.rint(GREY * (white / 255)).astype(np.uint16)
    assert np.array_equal(decode_picture(saved(Image.fromarray(deep))), GREY)


@pytest.mark.parametrize("ink", [0, 255])
def test_ink_on_a_transparent_ground_stays_visible(ink):
    rgba = np.full((20, 20, 4), (ink, ink, ink, 0), np.uint8)
    rgba[5:15, 9:11, 3] = 255
    picture = decode_picture(saved(Image.fromarray(rgba)))
    assert (picture[10, 10, 0], picture[0, 0, 0]) == (ink, 255 - ink)


@pytest.mark.parametrize("size", [(9000, 9000), (40_000, 10), (60_000, 60_000)])
def test_a_huge_picture_is_refused_from_its_header(size):
    png = bytearray(saved(RGB))
    png[16:24] = struct.pack("!II", *size)
    png[29:33] = struct.pack("!I", zlib.crc32(png[12:29]))
    with pytest.raises(SourceError, match="64 megapixels"):
        decode_picture(bytes(png))


def test_the_limits_are_the_pipelines():
    assert (frames.MAX_PIXELS, frames.MAX_SIDE) == (pixels.MAX_PIXELS, pixels.MAX_SIDE)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_half_a_file_is_refused_and_not_read_as_half_a_number(kind):
    whole = saved(RGB, kind)
    with pytest.raises(SourceError, match="damaged"):
        decode_picture(whole[: len(whole) // 2])


@given(
    st.sampled_from(["JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF"]), st.integers(0, 150), st.binary(max_size=6)
)
def test_a_corrupt_file_gives_a_picture_or_one_line(kind, place, junk):
    data = bytearray(saved(RGB.resize((24, 12)), kind))
    data[place : place + len(junk)] = junk
    try:
        pixels.checked(decode_picture(bytes(data)))
    except SourceError as error:
        assert "\n" not in str(error)


def test_a_folder_is_listed_in_natural_order_without_strays(tmp_path):
    for name in ["frame10.jpg", "Frame2.JPG", "frame1.png", "notes.txt", "Thumbs.db", "._frame1.png"]:
        (tmp_path / name).touch()
    (tmp_path / "old.jpg").mkdir()
    assert [path.name for path in list_pictures(tmp_path)] == ["frame1.png", "Frame2.JPG", "frame10.jpg"]
