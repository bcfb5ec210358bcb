import io
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from camera import frames
from camera.demo import DemoScene
from camera.errors import SourceError
from camera.pictures import decode_picture, list_pictures, load_cutout, load_picture, taken_at
from edge import pixels

BGR = DemoScene().picture(0)[90:210, 200:440].copy()
RGB = Image.fromarray(BGR[..., ::-1])
GREY = np.array(RGB.convert("L"))
register_heif_opener()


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


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF"])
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


@pytest.mark.parametrize("height", [701, 702, 704])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_as_pillow_turns_it_without_a_second_copy(orientation, height):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(RGB.resize((1201, height)), "JPEG", exif=exif)
    expected = np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))[..., ::-1]
    tracemalloc.start()
    picture = decode_picture(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(picture, expected)
    assert picture.flags.c_contiguous
    assert peak < 1.5 * picture.nbytes


def test_a_jpeg_with_stray_bytes_as_cheap_cameras_write_them_is_read():
    clean = saved(RGB, "JPEG")
    odd = clean.replace(b"\xff\xc0", b"\0\0\0\xff\xc0", 1)
    assert np.array_equal(decode_picture(odd), decode_picture(clean))


def test_a_tiled_heic_in_a_folder_is_read_whole_and_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    RGB.rotate(90, expand=True).save(tmp_path / "IMG_1.HEIC", quality=90, tile_size=64, exif=exif.tobytes())
    (path,) = list_pictures(tmp_path)
    assert b"grid" in path.read_bytes()
    assert np.abs(load_picture(path).astype(int) - BGR).mean() < 4


def test_raw_files_that_have_no_jpeg_beside_them_are_mentioned(tmp_path, caplog):
    for name in ["a.jpg", "a.dng", "b.DNG"]:
        (tmp_path / name).touch()
    assert list_pictures(tmp_path) == [tmp_path / "a.jpg"]
    assert f"left out 1 such as {tmp_path / 'b.DNG'}" in caplog.text


def test_a_cutout_keeps_its_alpha_only_if_something_shows_through(tmp_path):
    (image := RGB.convert("RGBA")).save(tmp_path / "whole.png")
    assert np.array_equal(load_cutout(tmp_path / "whole.png"), BGR)
    image.putalpha(Image.fromarray(GREY))
    image.save(tmp_path / "cut.png")
    assert np.array_equal(load_cutout(tmp_path / "cut.png"), np.dstack([BGR, GREY]))


@pytest.mark.parametrize("name", ["a.jpg", "a.heic"])
@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({0x9003: "2026:03:01 12:30:05"}, "2026-03-01 12:30:05"),
        ({0x9003: "2026:03:01 12:30:05", 0x9291: "25", 0x9011: "+01:00"}, "2026-03-01 12:30:05.250000+01:00"),
        ({0x9003: "0000:00:00 00:00:00"}, "None"),
        ({}, "None"),
    ],
)
def test_a_photos_time_comes_from_its_exif(tmp_path, name, tags, expected):
    exif = Image.Exif()
    exif[0x8769] = tags
    RGB.resize((32, 16)).save(tmp_path / name, exif=exif.tobytes())
    assert str(taken_at(tmp_path / name)) == expected
