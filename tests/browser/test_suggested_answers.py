"""The card that shows why answers are suggested, and accepting and rejecting them."""

from dataclasses import asdict

import pytest
from playwright.sync_api import expect

from annotation.core.labels.camera_evidence import CameraEvidence, Pose
from tests.app.labelling import event
from tests.browser.test_fit import LAPTOP, hidden
from tests.browser.test_labels import ANNOTATORS, pressed, stored, video, work_on  # noqa: F401
from tests.browser.test_suggestions import moving  # noqa: F401
from tests.support.installation import until


def towards(**end):
    start = asdict(Pose())
    return [
        Pose(**{key: start[key] + (end[key] - start[key]) * step / 4 for key in end}) for step in range(5)
    ]


DISTANT = CameraEvidence(
    ["pan-left"], {"pan-left": 0.55, "truck-left": 0.4}, [("pan-left", "truck-left")], towards(pan=-12)
)
BUSY = CameraEvidence(
    ["truck-right", "pedestal-up", "roll-cw", "zoom-in"],
    {"truck-right": 0.93, "pedestal-up": 0.8, "roll-cw": 0.61, "zoom-in": 0.5, "dolly-in": 0.45},
    [("zoom-in", "dolly-in")],
    towards(x=0.2, y=-0.15, roll=8, zoom=1.2),
)
FIXED = CameraEvidence(["static"], {"static": 0.998}, [], towards(pan=0.1))
CHANCES = {"has_animal": 0.87, "has_child": 0.96}


def suggested(project, *cameras):
    """The questions, with a suggestion that no single short clip would give."""
    events = [{"camera": one.moves, "has_animal": True, "has_child": False} for one in cameras]
    details = {"camera": [one.to_json() for one in cameras], "chances": [CHANCES] * len(cameras)}
    content = {"events": events, "global_prompt": {}}
    reply = {"pending": False, "model": "a model", "content": content, "details": details}
    page = project.page("ana")
    page.set_viewport_size(LAPTOP)
    page.route("**/suggestion/", lambda route: route.fulfill(json=reply))
    workspace = project.workspace(path="questions/", page=page)
    workspace.says("#byline", "Suggested by a model")
    return workspace


@pytest.mark.usefixtures("video")
def test_the_card_shows_why_and_offers_both_readings_beside_a_large_picture(project):
    workspace = suggested(project, DISTANT, BUSY, FIXED)
    page = workspace.page
    expect(page.get_by_role("img", name="The camera turns to the left by 12°.")).to_be_visible()
    expect(page.locator("#camera-path figcaption")).to_have_text(["From above"])
    expect(page.locator("#offers li")).to_have_text(["pan-left 12°55%", "or truck-left40%", "Animal87%"])
    workspace.says("#doubt", "cannot tell a pan from a truck")
    workspace.says("#attributes [data-key=has_child]", "96%")
    marker = page.locator("#camera-path .now .body")
    workspace.press("Space", "ArrowDown", "ArrowUp")
    expect(marker).not_to_have_attribute("transform", marker.get_attribute("transform"))

    workspace.press("y")
    assert pressed(workspace) == ["pan-left"]
    workspace.press("Shift+Y")
    assert pressed(workspace) == ["truck-left"]
    expect(page.get_by_role("img", name="Your answer agrees")).to_have_count(2)
    workspace.press("Enter")
    expect(page.locator("#camera-path figcaption")).to_have_text(
        ["From above", "From the side", "From behind"]
    )
    scrolls = (
        "(parts) => parts.filter((part) => part.scrollHeight > part.clientHeight).map((part) => part.id)"
    )
    assert page.locator("html, #panel, #why, #offers").evaluate_all(scrolls) == []
    assert hidden(workspace, "accept", "acceptOther", "reject") == []
    stage = page.locator("#stage").bounding_box()
    assert stage["width"] > 700 and stage["height"] > 390
    page.locator("[data-action=acceptOther]").click()
    workspace.press("Enter", "y", "Enter")
    assert stored(project, "ana", "questions")["events"] == [
        event("truck-left", has_animal=True),
        event("dolly-in", "truck-right", "pedestal-up", "roll-cw", has_animal=True),
        event(has_animal=True),
    ]


@pytest.mark.usefixtures("video")
def test_accepting_names_your_own_answers_before_it_replaces_them(project):
    workspace = suggested(project, FIXED, FIXED, FIXED)
    expect(workspace.page.locator("#offers li").first).to_have_text("static 99%")
    workspace.press("w", "0", "y")
    workspace.says("#hint", "change Camera from tilt-up to static; Child from Yes to No")
    assert pressed(workspace) == ["tilt-up"]
    expect(workspace.page.locator("#attributes [aria-pressed=true] span")).to_have_text(["Animal", "Child"])
    workspace.page.evaluate("setInterval(() => (hint.hidden = false))")  # however slow this machine is
    workspace.page.locator("[data-action=accept]").click()
    assert pressed(workspace) == ["static"]

    workspace.press("ArrowDown")
    workspace.page.get_by_label("Reject the suggestion: Animal").click()
    workspace.press("y")
    workspace.says("#offers", "You rejected: Animal.")
    assert pressed(workspace) == ["static"]
    expect(workspace.page.locator("#attributes [aria-pressed=true]")).to_have_count(0)


def with_three_events(project, clips, held_out):
    project.clips = clips
    uuid = project.add(held_out)
    for name in ANNOTATORS:
        work_on(project, name, "boundaries", boundaries=[75, 150])
    project.api["lead"].final(uuid)


@pytest.mark.long
def test_rejected_moves_stay_rejected_and_a_description_follows_the_settled_ones(project, moving):  # noqa: F811
    with_three_events(project, moving, held_out=False)
    workspace = project.workspace(path="questions/")
    page = workspace.page
    until(lambda: "static" in page.locator("#offers").text_content(), 240)  # the worker may be busy
    workspace.press("ArrowDown", "Backspace", "ArrowDown", "Control+z")
    workspace.says("#showing", "Event 2 of 3")
    workspace.says("#offers", "pan-left")
    workspace.press("Backspace")
    workspace.saved()
    page.reload()
    workspace.ready().says("#offers", "static")
    workspace.press("ArrowDown", "y")
    workspace.says("#offers", "You rejected: Camera.")
    assert pressed(workspace) == []
    expect(page.locator("#camera .suggested, #camera-path figure")).to_have_count(0)
    page.get_by_role("button", name="Bring back").click()
    expect(page.get_by_role("img", name="The camera turns to the left")).to_be_visible()
    workspace.press("Control+z")
    workspace.says("#offers", "You rejected: Camera.")

    typed = event("zoom-in", camera_motion_desc="It closes in on the wall.")
    for name in ANNOTATORS:
        work_on(project, name, "questions", events=[event(), event("truck-left", "tilt-up"), typed])
    workspace = project.workspace(path="captions/", page=page)
    expect(page.locator("#texts .suggested:visible span")).to_have_text(
        ["The camera trucks left and tilts up."]
    )
    expect(page.locator("[name=camera_motion_desc-3]")).to_have_value("It closes in on the wall.")
    description = page.locator("[name=camera_motion_desc-2]")
    expect(description).to_have_value("")
    description.press("Enter")
    expect(description).to_have_value("The camera trucks left and tilts up.")


@pytest.mark.long
def test_a_held_out_video_and_a_review_have_no_card(project, moving):  # noqa: F811
    with_three_events(project, moving, held_out=True)
    page = project.page("ana")
    with page.expect_response("**/suggestion/") as reply:
        workspace = project.workspace(path="questions/", page=page)
    assert reply.value.json() == {"pending": False, "model": None, "content": None}
    workspace.press("y")
    workspace.says("#hint", "There is no suggestion")
    expect(page.locator("#why")).to_be_hidden()
    for name, move in zip(ANNOTATORS, ("pan-left", "truck-left", "arc-left"), strict=True):
        work_on(project, name, "questions", events=[event(move)] * 3)
    review = project.workspace("rita", "review/")
    review.says("#votes", "To settle")
    expect(review.page.locator("#why")).to_have_count(0)
