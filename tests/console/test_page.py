"""The console in a real browser."""

import re
import threading
import tomllib
from http.server import HTTPServer, SimpleHTTPRequestHandler

import cv2
import pytest
from playwright.sync_api import expect

from benchmarks.running import Service
from benchmarks.troubled_display import DISPLAY, LOGO, device, moved
from camera.demo import DemoScene
from tests.digits.drawing import write_mnist
from tests.service.watching import until

WEB = "--web", "127.0.0.1:0"
STROKES = {
    4: [[(180, 80), (110, 250), (310, 250)], [(255, 120), (250, 350)]],
    7: [[(120, 100), (300, 95), (190, 345)]],
    9: [
        [
            (275, 120),
            (220, 85),
            (155, 110),
            (135, 170),
            (180, 210),
            (245, 190),
            (278, 125),
            (275, 240),
            (255, 345),
        ]
    ],
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_mnist(folder / "mnist", [3, 3])
    with Service("demo", "--fps", 10, *WEB, "--mnist", folder / "mnist", folder=folder) as service:
        service.folder = folder
        yield service


def trace(page, canvas, points, size):
    page.locator(canvas).scroll_into_view_if_needed()
    box = page.locator(canvas).bounding_box()
    places = [
        (box["x"] + x * box["width"] / size[0], box["y"] + y * box["height"] / size[1]) for x, y in points
    ]
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place, steps=3)
    page.mouse.up()


def drag(page, region):
    x, y, width, height = region
    trace(page, "#view", [(x, y), (x + width, y + height)], (640, 480))


def open_setup(page, service):
    page.goto(service.console)
    expect(page.locator("#state")).to_have_text("running")
    page.get_by_role("tab", name="Set up").click()


def submit(page, form, outcome="Saved", **items):
    for name, item in items.items():
        page.locator(f"#{form}-form [name={name}]").fill(str(item))
    page.locator(f"#{form}-form button").first.click()
    expect(page.locator("#notice")).to_contain_text(outcome)


def test_a_dragged_field_is_saved_and_reaches_a_subscriber(page, demo):
    name = "<img src=x onerror=alert(1)> kg"
    messages = demo.messages()
    run = until(messages, "status/")["run"]
    open_setup(page, demo)
    page.get_by_role("button", name="New field").click()
    drag(page, (150, 60, 340, 180))
    submit(page, "field", name=name, unit="kg", decimals=2, max=50)
    value = until(messages, f"value/cam0/{name}/", state="ok", unit="kg", run=run)
    assert value["text"] in {DemoScene().truth(seconds)[0].text for seconds in range(600)}
    expect(page.locator("#fields h2")).to_have_text(name)
    expect(page.locator("#fields .value")).to_have_text(re.compile(r"\d+\.\d\dkg"))
    assert page.locator("#fields img").count() == 0
    saved = (demo.folder / "edge-digits.toml").read_text()
    [field] = tomllib.loads(saved)["camera"][0]["field"]
    assert field == {
        "name": name,
        "region": pytest.approx([150, 60, 340, 180], abs=1),
        "unit": "kg",
        "decimals": 2,
        "max": 50,
    }

    page.get_by_role("button", name="Edit").click()
    submit(page, "field", "`min` is above `max`", min=60)
    assert (demo.folder / "edge-digits.toml").read_text() == saved


@pytest.mark.parametrize("digit", STROKES)
def test_a_drawn_digit_comes_back_from_every_method(page, demo, digit):
    page.goto(demo.console)
    page.get_by_role("tab", name="Try").click()
    for stroke in STROKES[digit]:
        trace(page, "#pad", stroke, (420, 420))
    expect(page.locator("#answers .value")).to_have_text([str(digit)] * 5)
    assert page.locator("#answers meter").count() == 50


def test_a_sample_and_an_upload_are_read(page, demo, tmp_path):
    page.goto(demo.console)
    page.get_by_role("tab", name="Try").click()
    page.get_by_role("button", name="MNIST sample").click()
    expect(page.locator("#try-notice")).to_have_text("Its label is 3.")
    expect(page.locator("[data-method=cnn] .value")).to_have_text("3")
    cv2.imwrite(str(tmp_path / "scale.png"), device("72.5"))
    page.locator("#upload").set_input_files(tmp_path / "scale.png")
    expect(page.locator("[data-method=auto] .value")).to_contain_text("72.5")
    expect(page.locator("[data-method=edge] .value")).to_have_text("7")
    (tmp_path / "junk.png").write_text("junk")
    page.locator("#upload").set_input_files(tmp_path / "junk.png")
    expect(page.locator("#try-notice")).to_contain_text("not a picture")


def test_on_a_phone_a_field_follows_a_taught_anchor_and_takes_taught_digits(page, tmp_path):
    def show(picture):
        cv2.imwrite(str(tmp_path / "next.png"), picture)
        (tmp_path / "next.png").replace(tmp_path / "frames" / "frame.png")

    (tmp_path / "frames").mkdir()
    show(device("123.4"))
    (config := tmp_path / "my.toml").write_text(
        '# mine\n[[camera]]\nsource = "frames"  # stays\nloop = true\nfps = 10\n'
    )
    page.set_viewport_size({"width": 380, "height": 1400})
    with Service("--config", config, *WEB) as service:
        messages = service.messages()
        open_setup(page, service)
        with page.expect_response("**/api/hold"):
            page.get_by_role("button", name="Teach an anchor").click()
        drag(page, (10, 10, 50, 50))
        submit(page, "anchor", "no usable edges", name="..logo")
        drag(page, LOGO)
        submit(page, "anchor")
        show(moved(device("123.4"), 30, 40, 0))
        until(messages, "result/", lambda result: result["matches"] and result["matches"][0]["y"] > 260)
        page.get_by_role("button", name="New field").click()
        page.locator("[name=anchor]").select_option("..logo")
        page.wait_for_function(
            "async () => (await import('./static/live.js')).shown.frame.result.matches[0]?.y > 260"
        )
        drag(page, (DISPLAY[0] + 30, DISPLAY[1] + 40, *DISPLAY[2:]))
        submit(page, "field", name="weight")
        with page.expect_response("**/api/hold"):
            page.get_by_role("button", name="Teach digits").click()
        submit(page, "digits", text="123.4")
        show(moved(device("80.6"), -20, 0, 170))
        until(messages, "value/cam0/weight/", text="80.6")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert config.read_text().startswith('# mine\n[[camera]]\nsource = "frames"  # stays\n')
    [field] = tomllib.loads(config.read_text())["camera"][0]["field"]
    assert field["region"] == pytest.approx(DISPLAY, abs=3)
    assert sorted(path.name[:6] for path in (tmp_path / "my.models").iterdir()) == ["anchor", "digits"]
    expect(page.locator("#fields .badge")).to_have_text("lost")


def test_another_site_can_neither_look_nor_change(page, demo):
    class Blank(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    statuses = []
    page.on("response", lambda response: "/api/" in response.url and statuses.append(response.status))
    with HTTPServer(("127.0.0.1", 0), Blank) as other:
        threading.Thread(target=other.serve_forever).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    outcomes = page.evaluate(
        """(base) => Promise.allSettled([
            fetch(base + "api/live?camera=cam0"),
            fetch(base + "api/camera", {method: "POST", mode: "no-cors",
                body: '{"camera": "cam0", "controls": {"gain": 3}}'}),
        ]).then((all) => all.map(({status}) => status))""",
        demo.console,
    )
    assert outcomes == ["rejected", "rejected"]
    assert set(statuses) <= {403}
    assert page.request.get(f"{demo.console}api/setup").json()["cameras"][0]["controls"]["gain"] is None
