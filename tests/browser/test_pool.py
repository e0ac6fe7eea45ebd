"""Filtering on the Pool page."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


def test_a_threshold_is_dragged_or_typed_previewed_applied_and_undone(project):
    project.add("plain", "second", "variable")  # of 10, 8 and 6 seconds
    page = project.page("lead")
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(f"{project.url}/pool/")
    row, together = page.locator("#min_length"), page.locator("#together")
    expect(together).to_contain_text("reject 0 of the 3 videos")
    assert page.locator(".top nav").evaluate("(tabs) => tabs.scrollWidth <= tabs.clientWidth")

    row.get_by_role("slider").press("End")
    expect(together).to_contain_text("reject 3 of the 3 videos")
    row.get_by_role("spinbutton").fill("9")
    expect(row.locator(".effect")).to_contain_text("It rejects 2 videos.")
    expect(row.locator(".staying figure")).to_have_text(["10 plain.mp4"])
    expect(row.locator(".rejected figure").first).to_have_text("8 second.mp4")
    expect(row.locator("video").first).to_have_js_property("paused", False)
    assert project.call("lead", "GET", "filters/") == []

    row.get_by_role("spinbutton").press("Enter")
    expect(page.locator(".in-force")).to_contain_text("Too short: below 9 s")
    expect(page.locator("#counts")).to_contain_text("2 rejected by filters")
    row.get_by_role("button", name="Put back second.mp4").click()
    expect(page.locator("#counts")).to_contain_text("1 rejected by filters")
    page.get_by_role("button", name="Undo Too short").click()
    expect(page.locator("#counts")).to_contain_text("3 kept for the timeline")


def test_the_end_of_a_long_name_stays_in_view(project, tmp_path):
    name = "a_long_holiday_in_the_mountains_with_everyone_frames_012000-012999.mp4"
    project.clips = {"take": Path(shutil.copy(project.clips["plain"], tmp_path / name))}
    project.add("take")
    page = project.page("lead")
    for path, holder in (("pool/", ".example"), ("annotate/", "#video-name")):
        page.goto(f"{project.url}/{path}")
        shown = page.locator(holder).first
        expect(shown).to_contain_text(name)
        end, room = shown.get_by_text("012000-012999.mp4", exact=True), shown.bounding_box()
        assert end.evaluate("(end) => end.scrollWidth <= end.clientWidth")
        assert end.evaluate("(end) => end.getBoundingClientRect().right") <= room["x"] + room["width"] + 1
