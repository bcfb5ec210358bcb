"""Videos and series of photos: their times, skipping, orientation and damage."""

import random

import av
import numpy as np
import pytest

from camera.errors import SourceError
from camera.files import Recording
from camera.frames import View, upright
from tests.camera.recordings import numbered, write_photo, write_video

FRAMES = 120
KINDS = {
    "h264.mp4": {"g": "30"},
    "h264.mkv": {"g": "30"},
    "h264.ts": {"g": "30"},
    "open-gop.mp4": {"g": "30", "x264-params": "open-gop=1"},
    "hevc.mov": {"codec": "libx265", "g": "30", "x265-params": "log-level=none"},
    "mpeg4.avi": {"codec": "mpeg4", "g": "30", "b": "2M"},
    "mjpeg.avi": {"codec": "mjpeg", "b": "5M"},
}


def binary(number):
    """Return a frame with its number as stripes, over a band of noise that gives its packet some size."""
    picture = np.repeat([200 * (number >> bit & 1) + 20 for bit in range(8)], 16) * np.ones((64, 1))
    picture[48:] = np.random.default_rng(number).integers(100, 150, (16, 128))
    return np.dstack([picture.astype(np.uint8)] * 3)


def number_in(frame):
    return sum(int(frame.picture[24, 16 * bit + 8, 0] > 120) << bit for bit in range(8))


def frames_of(source, **options):
    return [frame for _, frame in Recording(source, **options)]


@pytest.fixture(scope="module", params=KINDS)
def video(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / request.param
    return write_video(path, [binary(number) for number in range(FRAMES)], **KINDS[request.param])


def test_every_frame_comes_with_its_place_and_time(video):
    frames = frames_of(video)
    assert [(number_in(frame), frame.place) for frame in frames] == [(n, n) for n in range(FRAMES)]
    assert [frame.seconds for frame in frames] == pytest.approx([n / 25 for n in range(FRAMES)])


@pytest.mark.parametrize("seed", range(6))
def test_a_skip_lands_on_the_frame_that_is_on_show(video, seed):
    dice, recording = random.Random(seed), Recording(video)
    recording.skip_to((wanted := dice.randrange(70)) / 25)
    for _, frame in recording:
        assert (number_in(frame), frame.place, frame.seconds) == (wanted, wanted, pytest.approx(wanted / 25))
        wanted += dice.choice((1, 1, 2, 9, 31, 45))
        recording.skip_to((wanted + dice.choice((0, 0.5))) / 25)
    assert wanted >= FRAMES
    assert recording.end == pytest.approx(FRAMES / 25)


@pytest.mark.parametrize("start", [1, 29, 30, 31, 95])
def test_it_starts_at_any_place(video, start):
    assert [number_in(frame) for frame in frames_of(video, start=start)] == list(range(start, FRAMES))


def test_damage_is_told_and_gives_no_wrong_frame(video, tmp_path):
    content, errors = bytearray(video.read_bytes()), []
    with av.open(str(video)) as container:
        start = [packet.pos for packet in container.demux()][40] + 30
    content[start : start + 4000] = bytes(4000)
    (damaged := tmp_path / video.name).write_bytes(content)
    frames = frames_of(damaged, on_bad=errors.append)
    assert ["damaged" in str(error) for error in errors] == [True]
    assert len(frames) >= 55
    assert number_in(frames[-1]) == FRAMES - 1
    assert max(frame.period for frame in frames) == pytest.approx(1 / 25)
    if video.suffix != ".avi":  # which has no times of its own
        assert [number_in(frame) for frame in frames] == [round(frame.seconds * 25) for frame in frames]


def test_a_video_that_is_cut_short_says_so(tmp_path):
    path, errors = write_video(tmp_path / "v.mkv", [binary(number) for number in range(FRAMES)]), []
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert len(frames_of(path, on_bad=errors.append)) > 40
    assert ["cut short" in str(error) for error in errors] == [True]


def test_a_text_file_is_no_video(tmp_path):
    (tmp_path / "notes.txt").write_text("12.5\n" * 500)
    with pytest.raises(SourceError, match="no picture or video"):
        frames_of(tmp_path / "notes.txt")


def test_a_frame_of_a_variable_rate_knows_how_long_it_is_on_show(tmp_path):
    path = write_video(tmp_path / "v.mp4", [binary(n) for n in range(4)], times=[0, 2, 2.04, 2.5])
    assert [frame.period for frame in frames_of(path)][:3] == pytest.approx([2, 0.04, 0.46])


@pytest.mark.parametrize("own_turn", [0, 90, 180])
@pytest.mark.parametrize(("rotate", "mirror"), [(0, False), (0, True), (90, True), (270, False)])
def test_an_area_has_the_pixels_of_the_whole_upright_frame(tmp_path, own_turn, rotate, mirror):
    stored = np.random.default_rng(0).integers(0, 255, (25, 41, 3), np.uint8).repeat(10, 0).repeat(10, 1)
    path = write_video(tmp_path / "v.mp4", [stored], rotation=own_turn)
    [whole], [part] = (frames_of(path, view=View(rotate, mirror, area)) for area in (None, (71, 133, 90, 51)))
    expected = upright(np.rot90(stored, own_turn // 90).copy(), rotate, mirror)
    assert np.abs(whole.picture.astype(int) - expected).mean() < 12
    assert np.array_equal(part.picture[133:184, 71:161], whole.picture[133:184, 71:161])
    assert (part.picture == 0).mean() > 0.5


def photos(folder, **times):
    for name, taken in times.items():
        write_photo(folder / f"{name}.jpg", numbered(1), f"2026:03:01 {taken}")
    return folder


def series(folder, **options):
    return [(path.stem, frame.seconds) for path, frame in Recording(folder, **options)]


def test_photos_are_taken_by_their_exif_times_unless_a_rate_is_given(tmp_path):
    photos(tmp_path, a="12:10:00", b="12:10:00", y="12:00:00", z="12:05:30")
    assert series(tmp_path) == [("y", 0), ("z", 330), ("a", 600), ("b", 600.5)]
    assert series(tmp_path, fps=2) == [("a", 0), ("b", 0.5), ("y", 1), ("z", 1.5)]
    assert series(tmp_path, by_time=False) == [("a", 0), ("b", 1), ("y", 2), ("z", 3)]


def test_a_photo_without_a_time_gets_no_guessed_one(tmp_path):
    errors = []
    assert series(photos(tmp_path, a="12:00:00", b="", c="12:02:00"), on_bad=errors.append) == [
        ("a", 0),
        ("c", 120),
    ]
    assert ["b.jpg" in str(error) for error in errors] == [True]
