"""Suggested boundaries, from the server's own worker."""

import pytest
from playwright.sync_api import expect

from annotation.adapters.storage.media_files import sha256_of
from annotation.core.videos.split import is_held_out
from tests.browser.test_fit import hidden
from tests.segmenter.takes import filmed
from tests.support.installation import until

MOVES = [("static", 3), ("pan-left", 3), ("zoom-in", 4)]
EMPTY_BOX = b"\0\0\0\x08free"  # which an MP4 may have anywhere


@pytest.fixture(scope="module")
def moving(tmp_path_factory):
    """By whether it is held out. Padding decides that, so the pictures are the same with any ffmpeg."""
    folder = tmp_path_factory.mktemp("moving")
    found = {side: filmed(folder / f"{side:d}.mp4", MOVES, int(side)) for side in (False, True)}
    for side, take in found.items():
        while is_held_out(sha256_of(take)) != side:
            take.write_bytes(take.read_bytes() + EMPTY_BOX)
    return found


def add_prelabelled(project, clips, held_out):
    """The worker may first have to start, or to finish what earlier tests left."""
    project.clips = clips
    project.add(held_out)
    until(lambda: project.call("lead", "GET", "segmenters/")["prelabelled"], 240)


def test_a_suggestion_counts_only_once_it_is_accepted(project, moving):
    add_prelabelled(project, moving, held_out=False)
    workspace = project.workspace()
    workspace.says("#suggested", "CPU segmenter v1 suggests 2 boundaries")
    submit = workspace.page.locator("[data-action=submit]").bounding_box()
    assert submit["y"] + submit["height"] < workspace.page.locator("#deck").bounding_box()["y"]
    workspace.press("Enter")
    workspace.says("#hint", "A accepts the suggestion")
    workspace.press("w", "w")
    second = workspace.playhead
    assert second == pytest.approx(150, abs=6)
    workspace.press("y")
    workspace.has_boundaries(1)
    workspace.press("Control+z")
    workspace.has_boundaries(0)
    workspace.mark_at(80)  # it takes the first ghost's place
    workspace.press("a")
    workspace.has_boundaries(2)
    expect(workspace.page.locator("[data-action=accept]")).to_be_disabled()
    workspace.press("Enter")
    assert project.stored() == {"verdict": "multi-event", "boundaries": [80, second]}


@pytest.mark.long
def test_a_rejected_boundary_stays_rejected(project, moving):
    add_prelabelled(project, moving, held_out=False)
    workspace = project.workspace()
    page = workspace.page
    workspace.says("#suggested", "suggests 2 boundaries.")
    assert hidden(workspace, "reject", "acceptAll") == []
    page.route("**/suggestion/re*/", lambda route: route.abort())
    workspace.press("w", "Shift+Backspace")
    workspace.says("#saving", "Offline")
    other = project.workspace(page=page.context.new_page())
    other.says("#suggested", "you rejected 1")
    workspace.press("Control+z")
    other.says("#suggested", "suggests 2 boundaries.")
    other.page.close()
    page.unroute("**/suggestion/re*/")
    page.locator("[data-action=reject]").click()
    workspace.saved()

    page.reload()
    workspace.ready().says("#suggested", "you rejected 1")
    page.get_by_role("button", name="Bring back").click()
    workspace.says("#suggested", "suggests 2 boundaries.")
    workspace.press("Control+z")
    workspace.says("#suggested", "you rejected 1")
    workspace.press("w")
    second = workspace.playhead
    assert second == pytest.approx(150, abs=6)
    workspace.press("a", "ArrowDown", "ArrowUp", "Backspace")
    workspace.says("#suggested", "you rejected 2")
    workspace.has_boundaries(0)
    expect(page.locator("[data-action=acceptAll]")).to_be_disabled()
    workspace.press("Control+z")
    workspace.says("#suggested", "you rejected 1")
    workspace.press("Enter")
    assert project.stored() == {"verdict": "multi-event", "boundaries": [second]}


def test_the_key_that_accepts_a_boundary_also_accepts_a_verdict(project, moving):
    project.clips = moving
    project.add(False)
    content = {"verdict": "single-event", "boundaries": []}
    reply = {"pending": False, "model": "A model", "content": content, "confidences": [], "curve": []}
    page = project.page("ana")
    page.route("**/suggestion/", lambda route: route.fulfill(json=reply))
    workspace = project.workspace(page=page)
    workspace.says("#suggested", "A model suggests single-event.")
    expect(page.locator("[data-action=accept]")).to_be_enabled()
    workspace.press("y", "Enter")
    assert project.stored() == content


def test_a_held_out_video_has_no_suggestions(project, moving):
    add_prelabelled(project, moving, held_out=True)
    page = project.page("lead")
    page.goto(f"{project.url}/models/")
    expect(page.get_by_text("It has pre-labelled 1 of 1 waiting video")).to_be_visible()
    with page.expect_response("**/suggestion/") as reply:
        workspace = project.workspace(page=page)
    assert reply.value.json() == {"pending": False, "model": None, "content": None}
    workspace.press("a")
    workspace.says("#hint", "No boundary is suggested here")

    page.goto(f"{project.url}/models/")
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_role("heading", name="Skipped")).to_be_visible()


def test_a_reviewer_can_say_why(project):
    project.add("plain")
    for name, frames in {"ana": [50, 150], "ben": [52, 170], "cleo": [54]}.items():
        uuid = project.api[name].answer(*frames, project=project.slug)
    workspace = project.workspace("rita", "review/?here")
    workspace.page.wait_for_timeout(300)
    workspace.press("o")
    workspace.page.get_by_label("Why are these the right events?").fill("She only <b>turns</b>.")
    workspace.press("Enter")
    project.api["rita"].final(uuid)
    workspace.page.goto(f"{project.site.url}/videos/{uuid}/")
    expect(workspace.page.locator(".history q")).to_have_text("She only <b>turns</b>.")
