"""Lessons and meters, taught in a real browser."""

import cv2
import pytest
from playwright.sync_api import expect

from benchmarks.drawn_meter import DrawnMeter
from benchmarks.troubled_display import device
from tests.console.bench import PHONE, WEIGHT, open_form, press, submit, wait_for_frame


def test_a_rejected_value_is_corrected_by_a_lesson_which_is_listed_and_forgotten(page, bench):
    bench.load(WEIGHT + "max = 100\n")
    page.set_viewport_size(PHONE)
    bench.visit(page)
    expect(page.locator("#fields .reason")).to_contain_text("above “Maximum”")
    open_form(page, "Teach the right value")
    bench.show(device("80.6"))  # the lesson is of the picture that is held
    expect(page.locator("#lesson-form .crop")).to_be_visible()
    submit(page, "lesson", "Not saved", text="128.4")
    expect(page.get_by_label("teach it all the same")).to_be_visible()
    assert "digits_model" not in bench.saved()["field"][0]
    submit(page, "lesson", text="123.4")
    expect(page.locator("#fields .value")).to_have_text("80.6")

    page.get_by_role("tab", name="Set up").click()
    open_form(page, "Teach the right value")
    submit(page, "lesson", "Not saved", text="88.6")
    page.get_by_label("teach it all the same").check()
    submit(page, "lesson")
    open_form(page, "Teach the right value")
    expect(page.locator("#lessons h2")).to_have_text(["123.4", "88.6"])
    page.get_by_role("button", name="Forget").last.click()
    expect(page.locator("#lessons h2")).to_have_text(["123.4"])
    assert page.locator("#lessons img").evaluate("(crop) => crop.decode().then(() => crop.naturalWidth)") > 48
    models = [bench.folder / bench.saved()["field"][0]["digits_model"]]
    assert list(bench.folder.glob("my.models/digits*")) == models
    press(page, "Forget")
    expect(page.locator("#notice")).to_contain_text("No lesson is left")
    assert "digits_model" not in bench.saved()["field"][0]


@pytest.mark.parametrize("in_a_mirror", [False, True])
def test_on_a_phone_a_meter_is_set_up_from_what_it_shows(page, bench, in_a_mirror):
    def show(value):
        picture = DrawnMeter(tilt=-20).picture(value)
        bench.show(cv2.flip(picture, 1) if in_a_mirror else picture)

    show(530.07071)
    page.set_viewport_size(PHONE)
    bench.visit(page, "setup")
    wait_for_frame(page, "frame.result.readings.every(({text}) => text !== '123.4')")
    open_form(page, "Set up a meter")
    page.get_by_label("It measures").select_option("gas")
    if not in_a_mirror:
        submit(page, "meter", "disagree", value="580.0707")
    submit(page, "meter", value="530,0707")
    [field] = bench.saved()["field"]
    assert (field["anchor"], field["device_class"], len(field["dial"])) == ("face", "gas", 4)
    assert bench.saved().get("mirror", False) == in_a_mirror
    expect(page.locator("#fields .value")).to_contain_text("530.0707")
    show(530.08352)
    expect(page.locator("#fields .value")).to_contain_text("530.0835")
