"""The console's requests, without a browser."""

import asyncio
import json
import tomllib
from http.client import HTTPConnection
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from aiohttp import CookieJar, web
from aiohttp.test_utils import TestClient, TestServer

from benchmarks.running import wait_for
from camera.demo import DemoScene
from edge.console.guard import MAX_UPLOAD_BYTES, guard
from edge.console.hints import hints_for
from tests.camera.ip_camera import IpCamera
from tests.service.watching import serve, until

CONFIG = """# Two cameras.
[[camera]]
name = "a"
source = "demo"
fps = 5

[[camera.field]]
name = "weight"   # the scale
region = [1, 2, 30, 40]
settle = 0.3

[[camera]]
name = "b"
source = "demo"
fps = 5
field = [{ name = "inline", region = [5, 5, 9, 9] }]

[stream]
preview = false
"""
NEW = {"name": "new", "region": [0, 0, 9, 9]}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    (config := tmp_path_factory.mktemp("console") / "c.toml").write_text(CONFIG)
    with serve("--config", config, "--web", "127.0.0.1:0", console="edge.console.server:main") as service:
        service.config = config
        yield service


@pytest.fixture
def service(running):
    running.config.write_text(CONFIG)
    return running


def ask(service, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(service.console).netloc, timeout=120)
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        return response.status, json.load(response)


@pytest.mark.parametrize("camera", ["a", "b"])
def test_saving_keeps_comments_other_keys_and_edits_by_hand(service, camera):
    service.config.write_text(by_hand := CONFIG.replace("0.3", "0.4  # by hand"))
    changes = {
        "field": {"field": NEW},
        "camera": {"controls": {"gain": 2}},
        "field ": {"field": {"name": "renamed", "region": [0, 0, 9, 9], "min": 0}, "replaces": "new"},
    }
    for path, change in changes.items():
        assert ask(service, f"/api/{path.strip()}", {"camera": camera} | change)[0] == 200
    expected = tomllib.loads(by_hand)
    table = expected["camera"][camera == "b"]
    table["gain"] = 2
    table["field"].append({"name": "renamed", "region": [0, 0, 9, 9], "min": 0})
    assert tomllib.loads(service.config.read_text()) == expected
    assert ask(service, "/api/remove", {"camera": camera, "kind": "field", "name": "renamed"})[0] == 200
    assert all(part in service.config.read_text() for part in ("# Two cameras.", "# the scale", "# by hand"))
    assert "renamed" not in service.config.read_text()


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        ("camera", {"controls": {"source": "/dev/video1"}}, "source"),
        ("camera", {"controls": {"light_on": "reboot"}}, "light_on"),
        ("camera", {"controls": {"exposure": -1}}, "exposure"),
        ("field", {"field": NEW | {"digits_model": "other.npz"}}, "digits_model"),
        ("field", {"field": NEW | {"name": "../up"}}, "cannot be a name"),
        ("field", {"field": NEW | {"name": "weight"}}, "2 fields are named"),
        ("field", {"field": NEW | {"anchor": "none"}}, "is no target"),
        ("remove", {"kind": "target", "name": "none"}, "no target"),
        ("anchor", {"held": "gone", "region": [0, 0, 9, 9], "name": "x"}, "no longer held"),
    ],
)
def test_a_bad_change_is_refused_with_its_reason(service, path, change, reason):
    status, answer = ask(service, f"/api/{path}", {"camera": "a"} | change)
    assert (status, reason in answer["error"], service.config.read_text()) == (400, True, CONFIG)


def test_a_name_cannot_add_keys_to_the_file(service):
    unit = '"\nlight_on = "reboot'
    assert ask(service, "/api/field", {"camera": "a", "field": NEW | {"unit": unit}})[0] == 200
    assert tomllib.loads(service.config.read_text())["camera"][0]["field"][1] == NEW | {"unit": unit}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(service, headers):
    assert wait_for(lambda: ask(service, "/api/live?camera=a")[1]["frame"])
    assert ask(service, "/api/live?camera=a", **headers)[0] == 403


def test_an_upload_past_the_limit_is_refused_before_it_is_read(service):
    status, answer = ask(service, "/api/try", "x", **{"Content-Length": MAX_UPLOAD_BYTES + 1})
    assert (status, "25 MB" in answer["error"]) == (413, True)


def test_a_file_that_was_not_loaded_is_not_overwritten_and_no_password_is_shown(tmp_path):
    (tmp_path / "edge-digits.toml").write_text("# precious")
    with IpCamera("hunter2") as camera:
        source = f"http://admin:hunter2@127.0.0.1:{camera.port}/a"
        root = __file__.rpartition("/tests/")[0]
        with serve(source, "--web", "127.0.0.1:0", folder=tmp_path, PYTHONPATH=root) as service:
            heard = [ask(service, "/api/field", {"camera": "cam0", "field": NEW})]
            camera.state = "down"
            until(service.messages(), "status/", state="camera_lost")
            heard.append(ask(service, "/api/live?camera=cam0"))
    assert (heard[0][1]["file"], heard[1][1]["status"]["state"]) == ("edge-digits-2.toml", "camera_lost")
    assert "hunter2" not in f"{heard} {(tmp_path / 'edge-digits-2.toml').read_text()}"
    assert (tmp_path / "edge-digits.toml").read_text() == "# precious"


def test_with_a_token_nothing_is_given_without_it():
    async def page(request):
        return web.Response()

    async def statuses():
        app = web.Application(middlewares=[guard("s3cret")])
        app.add_routes([web.get("/", page), web.get("/api/live", page)])
        async with TestClient(TestServer(app, host="127.0.0.1"), cookie_jar=CookieJar(unsafe=True)) as client:
            paths = "/", "/api/live", "/?token=wr%C3%B6ng", "/?token=s3cret", "/api/live"
            return [(await client.get(path)).status for path in paths]

    assert asyncio.run(statuses()) == [403, 403, 403, 200, 200]


@pytest.mark.parametrize(
    ("spoil", "height", "hint"),
    [
        (lambda picture: picture, 60, None),
        (lambda picture: picture // 5, 60, "dark"),
        (lambda picture: cv2.GaussianBlur(picture, None, 4), 60, "blurred"),
        (lambda picture: cv2.circle(picture, (320, 150), 60, (255, 255, 255), -1), 60, "glare"),
        (lambda picture: picture, 12, "small"),
        (lambda picture: np.full((3, 3), 128, np.uint8), 60, None),
    ],
)
def test_hints_name_what_is_wrong(spoil, height, hint):
    hints = hints_for(spoil(DemoScene().picture(0)), [((0, 0), (40, 0), (40, height), (0, height))])
    assert [hint in one for one in hints] == [True] if hint else not hints
