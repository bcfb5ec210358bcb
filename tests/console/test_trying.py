"""The Try page in a real browser."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.running import wait_for
from benchmarks.troubled_display import device
from camera.frames import upright
from tests.console.bench import PHONE, press, trace

STROKES = {
    4: [[(180, 80), (110, 250), (310, 250)], [(255, 120), (250, 350)]],
    7: [[(120, 100), (300, 95), (190, 345)]],
}


@pytest.fixture
def page(page, bench):
    page.goto(f"{bench.console}#tab=try")
    return page


def upload(page, picture):
    content = cv2.imencode(".jpg", picture)[1].tobytes()
    page.locator("#upload").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": content})


def first_answer(page, method="auto"):
    return page.locator(f"[data-method={method}] .value").first


@pytest.mark.parametrize("digit", STROKES)
def test_a_drawn_digit_comes_back_from_every_method(page, digit):
    for stroke in STROKES[digit]:
        trace(page, "#pad", stroke, (420, 420))
    expect(page.locator("#answers .value")).to_have_text([str(digit)] * 5)
    assert page.locator("#answers meter").count() == 50


@pytest.mark.parametrize(
    "stroke",
    [
        [(90 + 28 * step, 330 if step % 2 else 90) for step in range(9)],
        [(210 + 5 * step * np.cos(step * 0.6), 210 + 5 * step * np.sin(step * 0.6)) for step in range(32)],
    ],
    ids=["zigzag", "spiral"],
)
def test_no_glyph_method_takes_a_scribble_for_a_digit(page, stroke):
    trace(page, "#pad", stroke, (420, 420))
    expect(page.locator("[data-method]:not([data-method=auto]) .help")).to_contain_text(["no digit"] * 4)


def test_a_sample_is_read_and_clear_leaves_no_message(page):
    press(page, "MNIST sample")
    expect(page.locator("#try-notice")).to_have_text("Its label is 3.")
    expect(first_answer(page, "cnn")).to_have_text("3")
    page.locator("#upload").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"junk"})
    expect(page.locator("#try-notice")).to_contain_text("not a picture")
    press(page, "Clear")
    expect(page.locator("#try-notice")).to_contain_text("Draw a digit")


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_photo_is_read_whichever_way_it_lies(page, turn):
    upload(page, upright(device("65.00")[160:300, 160:560], turn, mirror=False))
    expect(first_answer(page)).to_have_text("65.00")
    expect(first_answer(page, "edge")).to_have_text("6")


def test_a_photo_that_reads_both_ways_says_so_and_can_be_turned(page):
    upload(page, device("6828")[180:280, 250:530])
    expect(first_answer(page)).to_have_text("6828")
    expect(page.locator("#try-notice")).to_contain_text("Turned another way it reads 8289")
    press(page, "Turn")
    press(page, "Turn")
    expect(first_answer(page)).to_have_text("8289")


def test_on_a_phone_a_finger_scrolls_over_a_photo_and_leaves_it(page):
    page.set_viewport_size(PHONE)
    upload(page, device("72.5"))
    expect(first_answer(page)).to_have_text("72.5")
    finger = page.context.new_cdp_session(page)
    for kind, points in [("Start", [250]), *(("Move", [y]) for y in (220, 170, 120)), ("End", [])]:
        touches = [{"x": 180, "y": y} for y in points]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    wait_for(lambda: page.evaluate("scrollY") > 0)
    expect(first_answer(page)).to_have_text("72.5")


def test_memory_is_given_back_after_a_large_upload(page, bench):
    def private_megabytes():
        wait_for(lambda: not bench.children("jobs"))
        return sum(one.memory_full_info().uss for one in (bench.process, *bench.children("console"))) / 1e6

    before = private_megabytes()
    grain = np.random.default_rng(1).integers(0, 24, (3000, 4000, 3), np.uint8)
    upload(page, cv2.add(cv2.resize(device("72.5"), (4000, 3000)), grain))
    expect(first_answer(page)).to_have_text("72.5")
    assert private_megabytes() < before + 3
