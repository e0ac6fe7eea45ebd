"""A server whose own Celery worker suggests labels through an endpoint, and how the pages show them."""

from itertools import count

import pytest
from playwright.sync_api import expect

from annotation.adapters.storage.media_files import sha256_of
from annotation.core.videos.split import is_held_out
from tests.app.labelling import event
from tests.app.labels.test_suggestions import obliging
from tests.browser.conftest import Workspace, join
from tests.support.clips import numbered
from tests.support.installation import Installation, until
from tests.support.model_servers import StandIn


@pytest.fixture
def site(tmp_path):
    with StandIn(obliging) as model:
        site = Installation(tmp_path, LONGTAKE_MODEL_URL=model.url, LONGTAKE_MODEL="stand-in").migrated()
        site.serve()
        yield site
        site.stop()
    assert "Traceback" not in site.log


@pytest.mark.long
def test_a_suggestion_is_only_shown_until_it_is_accepted(site, new_page, tmp_path):
    takes = (numbered(tmp_path / "take.mp4", frames) for frames in count(100))
    site.run("ingest", next(take for take in takes if not is_held_out(sha256_of(take))))
    page = new_page()
    join(page, site.link, "Just me")
    api, url = site.client("admin", "admin"), page.url
    api(
        "PATCH", "projects/default/", {"suggest": False}
    )  # or the moves of whichever model is quicker are shown
    video = api.answer(50)

    page.goto(f"{url}questions/")
    workspace = Workspace(page).ready()
    until(lambda: page.locator("#byline").text_content() == "Suggested by stand-in")
    expect(page.locator("#camera .suggested")).to_have_attribute("data-move", "pan-left")
    workspace.press("Enter")
    workspace.says("#hint", "What does the camera do?")
    workspace.press("y", "Enter", "z", "Enter")
    page.get_by_role("link", name="Write captions").click()
    workspace.ready().says("#byline", "Suggested by stand-in")
    expect(page.locator("[name=caption-1]")).to_have_value("")
    workspace.press("Enter")
    expect(page.locator("[name=caption-1]")).to_have_value("A drafted text.")
    workspace.press("Escape", "y", "ArrowDown", "y", "ArrowDown", "y", "Enter")
    page.get_by_role("link", name="Review captions").click()
    workspace.ready().page.wait_for_timeout(300)
    workspace.press("Enter")

    until(lambda: api("GET", f"videos/{video}/")["video"]["phase"] == "complete")
    first, second = api("GET", f"videos/{video}/labels/")["events"]
    assert (first["camera_motion_label"], first["has_child"], first["caption"]) == (
        "pan-left",
        True,
        "A drafted text.",
    )
    assert not any(second[key] for key in event() if key != "camera")
