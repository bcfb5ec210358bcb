"""Lessons and meters, taught in a real browser."""

from playwright.sync_api import expect

from benchmarks.troubled_display import device
from tests.console.bench import PHONE, WEIGHT, open_form, press, submit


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
