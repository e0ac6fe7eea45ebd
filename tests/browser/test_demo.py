"""The demo, from its pool to every other kind of work that it has ready, by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Workspace, join
from tests.support.installation import Installation, until

LOOK_MS = 300
BETWEEN_PRESSES_MS = 450  # in triage, quicker presses of one key count as one
KEPT = ["ball-in-the-park.mov", "holiday-edit_frames_000-119.mov"]
SLUG = "demo-with-simulated-annotators"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("demo")).migrated()
    site.serve("--demo")
    yield site
    site.stop()
    assert "Traceback" not in site.log


def test_a_visitor_tries_every_kind_of_work_in_the_demo(demo, new_page):
    page = new_page()
    page.set_default_timeout(120_000)
    join(page, demo.link)

    def get(path):
        return page.request.get(f"http://127.0.0.1:{demo.port}/api/projects/{SLUG}/{path}").json()

    def workspace(path):
        page.goto(f"http://127.0.0.1:{demo.port}/p/{SLUG}/{path}/")
        found = Workspace(page).ready()
        page.wait_for_timeout(LOOK_MS)
        return found

    def sent(work, said):
        work.says("#hint", said)
        work.saved()
        return next(row["submitted"] for row in get("work/")["results"] if row["submitted"])

    def drawn():
        page.wait_for_timeout(1000)  # asking more often would take the CPU from the worker that draws
        return get("progress/")["videos"] + get("queues/")["mev-eval"]

    count = 0
    while count < 9 + 2:  # the pool's videos and takes, and the two to rate; each has its own time limit
        count = until(lambda before=count: (now := drawn()) > before and now, 240)
    page.reload()
    expect(page.get_by_role("link", name="See the pool")).to_be_visible()
    expect(page.get_by_text("stalled or skipped")).to_have_count(0)
    page.get_by_role("link", name="See the pool").click()
    for said in ("1 split into takes", "2 rejected by filters", "7 in triage"):
        expect(page.locator("#counts")).to_contain_text(said)

    page.get_by_role("link", name="Triage", exact=True).click()
    work, decided = Workspace(page), set()

    def next_clip():
        expect(page.locator(".clip[data-place][data-state=seen]")).to_have_count(1, timeout=120_000)
        page.wait_for_timeout(BETWEEN_PRESSES_MS)
        return page.locator("#video-name").text_content()

    def decide(key):
        name = next_clip()
        work.press(key or ("a" if name in KEPT else "s"))
        expect(page.locator("#video-name")).not_to_have_text(name)
        return name

    first = decide("a")
    until(lambda: get("queues/")["boundaries"])
    work.press("z")  # possible only while the simulated annotators have not begun it
    until(lambda: not get("queues/")["boundaries"])
    expect(page.locator("#video-name")).to_have_text(first)
    while len(decided) < 7:
        decided.add(decide(None))
    # The held-out clip is among the five, which takes the simulated annotators' answers too.
    until(lambda: get("progress/")["by_status"]["rejected"] == 5 and get("queues/")["boundaries"] == 2, 240)

    work = workspace("annotate").ready(KEPT[0])
    until(lambda: get("progress/")["answers"] == 4)  # the page holds the next video too
    work.press("ArrowRight", "ArrowRight", "ArrowRight", "b", "Enter")
    expect(page.get_by_text("Consensus of 3 at δ = 0.5 s")).to_be_visible()
    expect(page.locator(".history")).to_contain_text("Simulated annotator 2 answered")
    work.ready().press("Enter")
    page.wait_for_url("**/annotate/")
    work.ready(KEPT[1])
    assert get("queues/")["futurebench"] == 1

    work = workspace("twiff-vote")
    expect(page.get_by_label("Answer")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Picture 4").click()
    work.says("#own-changes del >> nth=0", "4")
    work.says("#showing", "Picture 4")
    work.press("b")  # it comes back with its text
    work.says("#submit-label", "Approve")
    work.press("c", "Enter")
    assert sent(work, "edit proposed")["category"] == "Instructional"
    work = workspace("review-twiff")
    work.says("#ballots ins", "Instructional")
    work.press("y", "Enter")
    assert sent(work, "edited")["recon_frames"] == [4, 8]

    work = workspace("twiff-write")
    work.press("2", "Enter")
    work.says("#hint", "at least two key frames")
    work.press("7", "c", "t")
    for text in ("Where to?", "<b>Up</b>", "Higher."):
        page.keyboard.type(text), work.press("Tab")
    page.keyboard.type("Away.")
    work.saved()
    page.reload()
    expect(page.get_by_label("Reasoning from picture 2")).to_have_value("<b>Up</b>")
    work.ready().page.wait_for_timeout(LOOK_MS)
    work.press("Enter")
    written = sent(work, "written")
    assert [written[key] for key in ("frames", "recon_frames", "answer")] == [[2], [7], "Away."]

    work = workspace("twiff-score")
    work.press("2", "Enter")
    work.says("#hint", "Score both")
    work.press("0", "Enter")
    assert sent(work, "scored") == {"reasoning_score": 2, "answer_score": 0}

    work = workspace("mev-eval-rate")
    assert "Simulated method" not in page.content()
    work.press("a", "4", "s", "Shift+ArrowUp", "Enter")
    work.says("#hint", "not rated yet")
    work.press("2", "d", "Enter")
    assert sent(work, "rated") == {"order": [2, 1], "missing": [3], "grounded": [1], "transitions": [4, 2]}
