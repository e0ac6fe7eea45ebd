"""The triage screen. The order of the queue is not assumed: each test reads which clip it was given."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Workspace, in_both_browsers
from tests.browser.test_fit import IS_UNCOVERED, LAPTOP
from tests.browser.test_presses import PAUSE_MS, twice
from tests.support.clips import numbered
from tests.support.installation import until

pytestmark = pytest.mark.long

SHOWN = ".clip[data-place]"
SCROLLS = """[document.documentElement, panel, clips].some(
    (one) => one.scrollHeight > one.clientHeight || one.scrollWidth > one.clientWidth
)"""
SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pools")
    for number in range(3):
        numbered(folder / f"takes/take-{number}.mp4", 85 + number, "5")  # about 17 s
    for number in range(7):
        numbered(folder / f"short/short-{number}.mp4", 5, "5", first=100 * number)
    return folder


class Triage(Workspace):
    def __init__(self, project, pool):
        project.site.run("ingest", "--link", "--triage", "--project", project.slug, pool)
        super().__init__(project.page("ana"))
        self.page.set_viewport_size(LAPTOP)
        self.project = project

    def open(self, query=""):
        self.page.goto(f"{self.project.url}/triage/{query}")
        return self

    def clip(self, place=0):
        return self.page.locator(f".clip[data-place='{place}']")

    def ids(self, selector=SHOWN):
        return self.page.locator(selector).evaluate_all("(clips) => clips.map((clip) => +clip.dataset.id)")

    def has(self, count, state):
        expect(self.page.locator(f"{SHOWN}[data-state={state}]")).to_have_count(count)

    def decide(self, key):
        """Gives the assignment that the key decided."""
        self.has(1, "seen")
        [shown] = self.ids()
        self.press(key)
        expect(self.page.locator(f"{SHOWN}[data-id='{shown}']")).to_have_count(0)
        return shown

    def has_loaded(self, count):
        loaded = "(videos) => videos.filter((video) => video.readyState > 3).length"
        until(lambda: self.page.locator(".clip video").evaluate_all(loaded) == count)

    def video(self, name):
        return self.clip().locator("video").evaluate(f"(video) => video.{name}")

    def stored(self, assignment):
        return self.project.api["ana"]("GET", f"assignments/{assignment}/")

    def verdicts(self):
        self.saved()
        rows = self.project.call("ana", "GET", "work/")["results"]
        return {row["id"]: row["submitted"]["verdict"] for row in rows if row["submitted"]}

    def fits(self, *actions):
        buttons = [self.page.locator(f"[data-action={one}]") for one in (*actions, "takeBack", "keys")]
        return not self.page.evaluate(SCROLLS) and all(one.evaluate(IS_UNCOVERED) for one in buttons)


@in_both_browsers
def test_one_key_decides_each_clip_and_one_takes_it_back_even_from_an_empty_queue(project, pools):
    triage = Triage(project, pools / "takes").open()
    triage.has_loaded(3)
    until(lambda: 4.2 < triage.video("playbackRate") < 4.4 and triage.video("currentTime") > 0)
    assert triage.video("loop")

    strip = triage.clip().locator(".filmstrip").bounding_box()
    triage.page.mouse.move(strip["x"] + strip["width"] * 0.8, strip["y"] + 20)
    until(lambda: triage.number(f"{SHOWN} video") in (67, 68, 69))
    assert triage.video("paused")
    triage.page.mouse.move(300, 200)
    until(lambda: not triage.video("paused"))

    first, second, third = map(triage.decide, "asd")
    expect(triage.page.get_by_text("Nothing left for you to triage")).to_be_visible()
    expect(triage.page.locator("#recent li")).to_have_text(["Difficult", "Single-event", "Keep"])
    assert triage.verdicts() == {first: "keep", second: "single-event", third: "difficult"}

    triage.press("z", "z", "z")
    triage.says(f"{SHOWN} .badge", "Taken back: Keep")
    assert (triage.ids(), triage.verdicts()) == ([first], {})
    assert triage.fits("keep", "single", "difficult", "skip", "report")
    assert [triage.decide("d"), triage.decide("a")] == [first, second]
    assert triage.verdicts() == {first: "difficult", second: "keep"}


def test_the_empty_screen_says_that_kept_clips_are_being_prepared_and_leads_to_them(project, pools):
    triage = Triage(project, pools / "takes")
    triage.page.route("**/queues/boundaries/", lambda route: route.fulfill(json={"arriving": 2}))
    triage.open()
    for key in "asa":
        triage.decide(key)
    triage.says(".instead.empty", "2 clips are being prepared for the timeline.")
    until(lambda: project.call("ana", "GET", "queues/boundaries/")["available"] == 2, 240)
    triage.page.unroute_all()
    expect(triage.page.get_by_role("link", name="Start annotating")).to_be_visible()
    expect(triage.page.locator("#being-prepared")).to_be_empty()
    triage.page.locator(".instead.empty").get_by_role("link", name="Annotate", exact=True).click()
    triage.ready().says("#video-name", "take-")


def test_no_press_decides_a_clip_that_was_not_seen(project, pools):
    triage = Triage(project, pools / "takes")
    triage.page.route("**/preview.mp4", lambda route: route.abort())
    triage.open().has(1, "failed")
    triage.press("s")
    triage.says("#hint", "has not played yet")
    triage.page.unroute("**/preview.mp4")
    triage.has(1, "seen")
    triage.has_loaded(3)

    [first] = triage.ids()
    twice(triage.page, "Enter")
    triage.has(1, "seen")
    [second] = triage.ids()
    triage.page.keyboard.down("s")
    triage.has(1, "seen")
    triage.page.wait_for_timeout(PAUSE_MS)
    triage.page.keyboard.down("s")  # a repeat, since the key is still down
    triage.page.keyboard.up("s")
    assert triage.verdicts() == {first: "keep", second: "single-event"}

    [third] = triage.ids()
    triage.press("n")
    triage.page.get_by_label("Why?").fill("I know these people")
    triage.press("Enter")
    expect(triage.page.get_by_text("Nothing left for you to triage")).to_be_visible()
    assert triage.stored(third)["state"] == "skipped"


def test_decisions_outlive_an_outage_and_a_reload_and_can_be_changed_later(project, pools):
    triage = Triage(project, pools / "takes").open()
    triage.has_loaded(3)
    triage.page.route("**/api/assignments/**", lambda route: route.abort())
    first = triage.decide("a")
    triage.press("z", "l", "l")
    assert triage.decide("s") == first
    second = triage.decide("d")
    triage.says("#saving", "Offline")

    triage.page.reload()
    triage.says("#saving", "Offline")
    triage.page.unroute("**/api/assignments/**")
    assert triage.verdicts() == {first: "single-event", second: "difficult"}
    triage.says("#pace", "200% of the usual speed")
    triage.page.locator("#recent button", has_text="Single-event").click()
    assert (triage.ids(), triage.verdicts()) == ([first], {second: "difficult"})

    triage.open(f"?assignment={second}").says("#notices", "You said Difficult")
    triage.has(1, "seen")
    triage.page.locator("[data-action=keep]").click()
    assert triage.verdicts() == {second: "keep"}


def test_the_grid_decides_only_the_clips_that_played_on_the_screen(project, pools):
    triage = Triage(project, pools / "short")
    page, began = triage.page, time.monotonic()
    # A person gets their open leases back in order, so this breaks the last clip of the first page.
    claims = {"project": project.slug, "count": 6}
    broken = project.api["ana"]("POST", "queues/triage/claim-several/", claims)["results"][-1]
    page.route(f"**/{broken['video']['uuid']}/files/preview.mp4", lambda route: route.abort())
    triage.open().has(1, "seen")

    page.evaluate(SET_HIDDEN, True)
    triage.press("v")
    expect(page.locator(SHOWN)).to_have_count(6)
    page.wait_for_timeout(2500)
    triage.press("Enter")
    triage.says("#hint", "Clips 1, 2, 3, 4, 5 and 6 are not seen yet")

    page.set_viewport_size(LAPTOP | {"height": 280})  # the second row is now below the window's edge
    page.evaluate(SET_HIDDEN, False)
    triage.has(3, "seen")
    page.wait_for_timeout(PAUSE_MS)
    triage.says("#unseen", "Clips 4, 5 and 6 are not seen yet")
    page.set_viewport_size(LAPTOP)
    triage.has(5, "seen")
    triage.has(1, "failed")
    assert triage.fits("submit")

    ids = [int(triage.clip(place).get_attribute("data-id")) for place in range(6)]
    triage.press("1", "Shift+Digit2", "6")
    triage.clip(2).locator(".picture").dblclick()
    triage.press("Enter")
    said = ["keep", "difficult", "keep", "single-event", "single-event"]
    assert (triage.verdicts(), ids[5]) == (dict(zip(ids[:5], said, strict=True)), broken["id"])
    spent = [triage.stored(one)["active_ms"] for one in ids[:5]]
    assert min(spent) > 2000 / 6
    assert sum(spent) < 1000 * (time.monotonic() - began)
    assert max(spent[1:]) - min(spent[1:]) < 1000

    triage.press("z")
    expect(triage.clip(1).locator(".badge")).to_have_text("Difficult")
    assert triage.verdicts() == {}

    def leased():
        return sum(triage.stored(one)["state"] == "leased" for one in held)

    held = triage.ids(".clip")
    assert leased() == 7
    triage.press("v")
    until(lambda: leased() == 4)
    with page.expect_request("**/claim-several/") as claim:
        triage.press("v")
    until(lambda: leased() == 7)
    late = {"method": "POST", "headers": claim.value.headers, "body": claim.value.post_data}
    page.unroute_all()  # an intercepted request may not outlive its page
    page.goto(f"{project.url}/my-work/")
    until(lambda: leased() == 0)
    resend = "async (late) => (await fetch('/api/queues/triage/claim-several/', late)).json()"
    assert (page.evaluate(resend, late), leased()) == ({"results": []}, 0)
    triage.open()
    expect(page.locator(SHOWN)).to_have_count(6)
