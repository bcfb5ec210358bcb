import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config import REPEATED_TABLES, TABLES, load_config, parse_config
from edge.errors import InputError

ROOT = Path(__file__).parent.parent
FIELD = "[[camera]]\n[[camera.field]]\n"
PLACED = FIELD + "region = [1, 2, 3, 4]\n"
DIAL = "[[camera.field.dial]]\nregion = [1, 2, 3, 4]\n"


def test_an_empty_file_is_one_camera_with_the_field_main_on_loopback():
    config = parse_config("")
    assert config.stream.bind == "tcp://127.0.0.1:5555"
    assert [(camera.name, [field.name for field in camera.fields]) for camera in config.camera] == [
        ("cam0", ["main"])
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[camera]]\nfsp = 3", "unknown key 'fsp' in [[camera]]; the nearest known key is 'fps'"),
        (FIELD + "decimal = 1", "the nearest known key is 'decimals'"),
        ("[steam]", "the nearest known key is 'stream'"),
        ("bind = 'x'", "belongs in [stream]"),
        ("[camera]\nfps = 1", "[[camera]]"),
        ("[[camera]]\nname = 'hall'\nfps = '30'", "camera 'hall', `fps`: expected a number"),
        ("[[camera]]\nrotate = 45", "one of 0, 90, 180, 270"),
        ("[[camera]]\nfps = inf", "not finite"),
        ("[[camera]]\nname = 'a/b'", "slash"),
        ("[[camera]]\n[[camera]]", "2 cameras are named 'cam0'"),
        ("[[camera]]\n[[camera.target]]\nname = 'logo'", "add the key `model`"),
        ("[[camera]]\n[[camera.target]]\nmodel = 'a.npz'\nmin_score = 80", "min_score"),
        (FIELD + "region = [1, 2, 3]", "length 4"),
        (FIELD + "region = [1, 2, 0, 4]", "W and H"),
        (FIELD + "region = [1, 2, 3, 4]\nanchor = 'logo'", "anchor 'logo'"),
        (FIELD + "min = 2\nmax = 1", "`min` is above `max`"),
        (PLACED + "units = ['mV', 'A']\nunit = 'V'", "'A' cannot be converted to 'V'"),
        (PLACED + "units = 'mV'", "a list or a table"),
        (PLACED + "pattern = '[A-Z'", "`pattern` is not a regular expression"),
        (PLACED + "max_age = 3", "add `when`"),
        (PLACED + "when = { region = [1, 2, 3, 4] }", "add the key `text`"),
        (PLACED + "when = { regoin = [1, 2, 3, 4] }", "the nearest known key is 'region'"),
        (FIELD + DIAL + "scale = 0.2", "dial 1: `scale` must be a power of ten"),
        (FIELD + 2 * (DIAL + "scale = 0.1\n"), "follow each other"),
        ("[stream]\nsecret_key = 'a'", "client_keys"),
        ("fps = ", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(text, words):
    with pytest.raises(InputError) as caught:
        parse_config(text, "my.toml")
    assert words in str(caught.value)
    assert str(caught.value).startswith("my.toml")
    assert "\n" not in str(caught.value)


def test_paths_are_relative_to_the_file_and_other_sources_stay(tmp_path):
    sources = ["'clip.mp4'", "0", "'demo'", "'picam:1'", "'rtsp://camera/stream'", "'/dev/video2'"]
    text = "".join(f"[[camera]]\nname = 'c{place}'\nsource = {one}\n" for place, one in enumerate(sources))
    config = parse_config(text + "[[camera.target]]\nmodel = 'models/logo.npz'", tmp_path / "home.toml")
    assert [camera.source for camera in config.camera] == [
        str(tmp_path / "clip.mp4"),
        *(source.strip("'") for source in sources[1:]),
    ]
    target = config.camera[-1].target[0]
    assert (target.name, target.model) == ("logo", tmp_path / "models/logo.npz")
    assert config.service.state == tmp_path / "home.state"


def test_ranges_regions_and_commands_may_be_written_as_on_the_command_line():
    typed = "[[camera]]\nangles = '-9:9'\nlight_on = 'lamp \"a b\"'\n[[camera.field]]\nregion = '1,2,3,4'"
    lists = (
        "[[camera]]\nangles = [-9, 9]\nlight_on = ['lamp', 'a b']\n[[camera.field]]\nregion = [1, 2, 3, 4]"
    )
    assert parse_config(typed) == parse_config(lists) == pickle.loads(pickle.dumps(parse_config(lists)))


def test_units_are_a_list_or_a_table_of_indicators(tmp_path):
    listed = parse_config(PLACED + "units = ['mV', 'V']\nunit = 'V'")
    taught = parse_config(PLACED + "units = { mV = 'mV.npz' }", tmp_path / "a.toml")
    assert listed.camera[0].field[0].units == ("mV", "V")
    assert taught.camera[0].field[0].units == {"mV": tmp_path / "mV.npz"}


def test_a_file_from_windows_reads_like_any_other(tmp_path):
    text = FIELD + "unit = 'm³'\n"
    (tmp_path / "a.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_config(tmp_path / "a.toml") == parse_config(text, tmp_path / "a.toml")
    (tmp_path / "a.toml").write_text(text, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_config(tmp_path / "a.toml")


@pytest.mark.parametrize("source", ["'rtsp://me:hunter2@host/", "['rtsp://me:hunter2@host/']"])
def test_an_error_never_repeats_a_password(source):
    with pytest.raises(InputError) as caught:
        parse_config(f"[[camera]]\nsource = {source}\n")
    assert "hunter2" not in str(caught.value)


ITEMS = [
    "0",
    "-1",
    "1e400",
    "2.5",
    "true",
    "''",
    "'x'",
    "[]",
    "[1, 2]",
    "[[1]]",
    "{}",
    "{a = 1}",
    "2020-01-01",
]


@given(st.sampled_from(ITEMS))
def test_anything_under_any_key_is_taken_or_refused_cleanly(item):
    for title, section in TABLES.items():
        head = f"[[{title}]]" if title in REPEATED_TABLES else f"[{title}]"
        for key in section.__struct_fields__:
            try:
                parse_config(("", "[[camera]]\n", FIELD)[title.count(".")] + f"{head}\n{key} = {item}")
            except InputError as error:
                assert "$" not in str(error)


def test_the_examples_load_and_every_key_is_in_the_manual():
    assert all(load_config(path).camera[0].field for path in (ROOT / "configs").glob("*.toml"))
    manual = (ROOT / "docs/configuration.md").read_text()
    keys = {key for section in TABLES.values() for key in section.__struct_fields__}
    keys -= {"target", "field", "dial"}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_what_the_supervisor_imports_is_light():
    program = (
        "import sys, edge.config, edge.pipeline.camera_state, edge.storage.camera_files;"
        "print(*{'numpy', 'cv2', 'numba'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b""
