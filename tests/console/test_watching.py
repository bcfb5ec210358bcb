"""What the console and the page for OBS show, in a real browser."""

import re
import socket
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import combinations
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.troubled_display import device
from camera.demo_props import draw_segments
from tests.camera.recordings import write_folder
from tests.console.bench import PHONE, WEIGHT, note_labels, open_form, press, submit, wait_for_frame
from tests.console.line import Line
from tests.service.watching import serve

CONSOLE = "edge.console.server:main"


def card(page):
    return page.locator("#fields .card")


def test_when_the_service_hangs_every_view_gives_up_its_value(page, bench):
    bench.load(WEIGHT + 'unit = "kg"\n')
    overlay = page.context.new_page()
    overlay.goto(f"{bench.console}overlay?field=weight")
    bench.visit(page)
    expect(card(page).locator(".value")).to_have_text("123.4kg")
    expect(card(page).locator(".age")).to_have_text("just now")
    expect(overlay.locator(".field")).to_have_text("123.4")
    value = lambda: page.request.get(f"{bench.console}api/values").json()["scale"]["weight"]  # noqa: E731
    assert value().items() >= {"state": "ok", "text": "123.4", "value": 123.4, "unit": "kg"}.items()
    bench.process.suspend()
    try:
        expect(page.locator("#alarm")).to_contain_text("does not answer")
        expect(card(page).locator(".badge")).to_have_text("lost")
        expect(card(page).locator(".value")).to_have_css("opacity", "0.55")
        expect(card(page).locator(".age")).to_contain_text("s ago")
        expect(overlay.locator(".field")).to_be_empty()
        assert value().items() >= {"state": "lost", "text": None, "value": None}.items()
    finally:
        bench.process.resume()
    expect(card(page).locator(".badge")).to_have_text("ok")
    expect(page.locator("#alarm")).to_be_hidden()
    expect(overlay.locator(".field")).to_have_text("123.4")


def test_when_the_line_goes_silent_the_pages_say_so_and_a_save_does_not_wait_for_ever(page, bench):
    bench.load(WEIGHT)
    with Line(urlsplit(bench.console).port) as line:
        overlay = page.context.new_page()
        overlay.goto(f"http://127.0.0.1:{line.port}/overlay?field=weight")
        page.goto(f"http://127.0.0.1:{line.port}/#tab=setup&camera=scale")
        expect(card(page).locator(".badge")).to_have_text("ok")
        expect(overlay.locator(".field")).to_have_text("123.4")
        line.carries.clear()
        expect(page.locator("#alarm")).to_contain_text("does not answer")
        expect(card(page).locator(".badge")).to_have_text("lost")
        expect(overlay.locator(".field")).to_be_empty()
        submit(page, "camera", "the service does not answer", exposure=-1)
        line.carries.set()
        expect(card(page).locator(".badge")).to_have_text("ok")


def test_the_overlay_is_transparent_and_shows_the_chosen_fields_as_text(page, bench):
    bench.load(WEIGHT + 'unit = "<b>"\nmax = 200\n')
    page.goto(f"{bench.console}overlay?field=none&field=weight&size=40&color=gold&units&labels")
    expect(page.locator(".field")).to_have_text(["", "123.4"])
    shot = cv2.imdecode(np.frombuffer(page.screenshot(omit_background=True), np.uint8), cv2.IMREAD_UNCHANGED)
    assert 0 < np.count_nonzero(shot[..., 3]) < 0.05 * shot[..., 3].size
    assert (shot == (0, 215, 255, 255)).all(axis=2).any()
    assert page.locator("b").count() == 0
    bench.show(device("723.4"))
    expect(page.locator("[data-field=weight]")).to_have_attribute("data-state", "rejected")
    expect(page.locator(".field")).to_have_text(["", ""])


def test_a_field_that_is_changed_elsewhere_changes_on_the_page(page, bench):
    bench.load(WEIGHT)
    bench.visit(page)
    expect(card(page).locator("h2")).to_have_text("weight")
    bench.load(WEIGHT.replace("weight", "mass") + "max = 100\n")
    expect(card(page).locator("h2")).to_have_text("mass")
    expect(card(page).locator(".badge")).to_have_text("rejected")
    expect(card(page).locator(".reason")).to_contain_text("above “Maximum”")
    expect(card(page).locator(".crop")).to_be_visible()


def test_the_other_cameras_picture_is_never_shown_and_a_reload_keeps_the_place(page, bench):
    bench.visit(page, "setup")
    open_form(page, "New field")
    page.route("**/api/frame?camera=tall*", lambda route: route.abort())
    page.locator("#camera").select_option("tall")
    is_blank = (
        "(view) => !view.getContext('2d').getImageData(0, 0, view.width, view.height).data.some(Boolean)"
    )
    assert page.locator("#view").evaluate(is_blank)
    page.unroute_all()
    page.get_by_role("tab", name="Live").click()
    page.get_by_role("tab", name="Set up").click()
    page.reload()
    wait_for_frame(page, "frame.result.size[1] === 1280")
    expect(page.get_by_role("tab", name="Set up")).to_have_attribute("aria-selected", "true")


def test_the_plot_has_values_and_times(page, bench):
    bench.load(WEIGHT.replace("weight", "plotted"))
    bench.visit(page)
    expect(card(page).locator(".value")).to_have_text("123.4")
    bench.show(device("80.6"))
    expect(card(page).locator(".plot span")).to_have_text(["123.4", "80.6"])
    expect(card(page).locator(".plot time")).to_have_text([re.compile(r"\d:\d\d:\d\d")] * 2)


@pytest.mark.parametrize("screen", [PHONE, {"width": 667, "height": 375}, {"width": 1280, "height": 720}])
def test_a_long_number_under_a_tall_picture_is_in_sight_on_one_line(page, bench, screen):
    picture = np.full((1280, 720, 3), 225, np.uint8)
    cv2.putText(picture, "1234567890.123", (40, 600), (30, 30, 30), cv2.FontFace("sans"), 72)
    bench.show(picture)
    bench.load('[[camera.field]]\nregion = [20, 510, 680, 130]\nunit = "kWh"\n')
    page.set_viewport_size(screen)
    bench.visit(page)
    value = card(page).locator(".value")
    expect(value).to_have_text("1234567890.123kWh")
    wait_for_frame(page, "frame.result.size[1] === 1280")
    expect(value).to_be_in_viewport(ratio=1)
    expect(page.locator("#view")).to_be_in_viewport(ratio=1)
    assert value.evaluate("(one) => one.scrollWidth <= one.clientWidth && one.clientHeight < 60")


def test_labels_do_not_cover_one_another(page, bench):
    picture = np.full((480, 640, 3), 225, np.uint8)
    for place in range(30):
        corner = 20 + place % 5 * 125, 130 + place // 5 * 45
        cv2.putText(picture, str(137 + 29 * place), corner, (30, 30, 30), cv2.FontFace("sans"), 30)
    bench.show(picture)
    labels = note_labels(page)
    page.set_viewport_size(PHONE)
    bench.visit(page)
    wait_for_frame(page, "frame.result.readings.length > 20")
    boxes = [label["box"] for label in labels()]
    assert len(boxes) >= 10
    assert all(cv2.rectangleIntersectionArea(*pair) < 1e-6 for pair in combinations(boxes, 2))


def test_overexposed_leds_are_named(page, bench):
    in_the_dark = np.zeros((480, 640, 3), np.uint8)
    draw_segments(in_the_dark, "123.4", (360, 230), 50, (40, 60, 255))
    bench.show(cv2.multiply(cv2.GaussianBlur(in_the_dark, None, 9), (12,) * 3))
    bench.load(WEIGHT)
    bench.visit(page)
    expect(page.locator("#hints")).to_contain_text("overexposed")


def test_the_end_of_a_video_is_reported(page, tmp_path):
    words = write_folder(tmp_path, 10), "--fps", 10, "--wait-for-subscriber", "--web", "127.0.0.1:0"
    with serve(*words, console=CONSOLE) as service:
        page.goto(service.console)
        expect(card(page)).to_be_visible()
        list(service.messages())
    expect(page.locator("#alarm")).to_contain_text("The video has ended")
    expect(card(page).locator(".badge")).to_have_text("lost")


def test_the_address_with_its_token_outlives_a_restart(page, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    (config := tmp_path / "c.toml").write_text("[console]\nrequire_token = true\n")
    words = write_folder(tmp_path, 1), "--loop", "--fps", 10, "--web", address, "--config", config
    start = lambda: serve(*words, console=CONSOLE, XDG_STATE_HOME=tmp_path)  # noqa: E731
    with start() as service:
        token = service.console.partition("token=")[2]
        paths = "overlay", "api/values", "api/board", "static/app.js", "api/values?token=wr%C3%B6ng"
        assert {page.request.get(f"http://{address}/{path}").status for path in paths} == {403}
        page.goto(f"http://{address}/?token=wrong")
        expect(page.locator("h1")).to_have_text("This console needs its token")
        page.get_by_label("Token").fill(token)
        page.get_by_role("button").click()
        expect(card(page).locator(".badge")).to_have_text("ok")
    expect(page.locator("#alarm")).to_contain_text("has stopped")
    with start() as service:
        assert service.console.endswith(token)
        expect(card(page).locator(".badge")).to_have_text("ok")
        page.reload()
        wait_for_frame(page)
    assert (tmp_path / "edge-digits/console-token").stat().st_mode & 0o077 == 0


def test_another_site_can_neither_look_nor_change(page, bench):
    class Blank(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Blank) as other:
        threading.Thread(target=other.serve_forever).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    outcomes = page.evaluate(
        """(base) => Promise.allSettled([
            fetch(base + "api/values"),
            fetch(base + "api/camera", {method: "POST", mode: "no-cors",
                body: '{"camera": "scale", "before": {}, "after": {"gain": 3}}'}),
            new Promise((onopen, onerror) =>
                Object.assign(new WebSocket(base.replace("http", "ws") + "api/board"), {onopen, onerror})),
        ]).then((all) => all.map(({status}) => status))""",
        bench.console,
    )
    assert outcomes == ["rejected"] * 3
    assert "gain" not in bench.saved()


def test_a_camera_with_an_interval_tells_its_pictures_age_and_reads_on_request(page, tmp_path):
    (config := tmp_path / "c.toml").write_text('[[camera]]\nsource = "demo"\ninterval = 3600\n')
    with serve("--config", config, "--web", "127.0.0.1:0", console=CONSOLE) as service:
        page.goto(service.console)
        expect(page.locator("#pace")).to_have_text(re.compile(r"Picture taken \d+ s ago"))
        press(page, "Read now")
        wait_for_frame(page, "frame.result.frame === 1")
