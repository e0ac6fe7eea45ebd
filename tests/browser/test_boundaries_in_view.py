"""No key or click changes a boundary that cannot be seen, or marks a frame that was not the one seen."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_presses import PAUSE_MS, twice
from tests.support.installation import until

ZOOM = "+++"  # to 31 of the 250 frames


@pytest.fixture
def workspace(project):
    project.add("plain")
    return project.workspace()


@pytest.fixture
def suggested(project):
    """With suggestions at frames 50 and 120."""
    project.add("plain")
    content = {"verdict": "multi-event", "boundaries": [50, 120]}
    reply = {"model": "A model", "content": content, "confidences": [1, 1], "curve": [0], "reason": ""}
    page = project.page("ana")
    page.route("**/suggestion/", lambda route: route.fulfill(json=reply))
    workspace = project.workspace(page=page)
    workspace.says("#suggested", "2 boundaries")
    return workspace


def draft(project, workspace):
    workspace.saved()
    return project.stored(field="draft")["boundaries"]


def scrollbar(workspace, share):
    box = workspace.page.locator("#track").bounding_box()
    return workspace.point(share)[0], box["y"] + box["height"] - 4


def hovered(workspace, share):
    workspace.page.mouse.move(*workspace.point(share))
    expect(workspace.page.locator("#preview")).to_be_visible()
    return int(workspace.page.locator("#preview figcaption").text_content().split()[-1])


def in_view(workspace):
    return range(hovered(workspace, 0.001), hovered(workspace, 0.999) + 1)


def test_a_double_click_on_the_scrollbar_only_scrolls(workspace):
    workspace.press("ArrowRight", *ZOOM)
    workspace.page.mouse.dblclick(*scrollbar(workspace, 0.8))
    assert 200 in in_view(workspace)
    workspace.has_boundaries(0)


def test_a_double_click_while_playing_marks_where_it_points(project, workspace):
    workspace.press("Space")
    workspace.page.mouse.dblclick(*workspace.point(100.5 / 250), delay=120)
    assert draft(project, workspace) == [100]


def test_a_double_click_marks_at_its_first_click_though_the_timeline_moves_on(project, workspace):
    workspace.press(*ZOOM)
    frame = hovered(workspace, 0.98)
    workspace.page.mouse.down(), workspace.page.mouse.up()
    workspace.press("Space")
    until(lambda: workspace.playhead > frame + 3)
    workspace.page.mouse.down(click_count=2), workspace.page.mouse.up(click_count=2)
    assert draft(project, workspace) == [frame]


def test_a_double_click_at_the_left_edge_marks_the_frame_in_the_preview(project, workspace):
    workspace.page.mouse.click(*workspace.point(0.5))
    workspace.press(*ZOOM)
    frame = hovered(workspace, 0.001)
    workspace.page.mouse.dblclick(*workspace.point(0.001))
    assert draft(project, workspace) == [frame]


def test_a_double_click_on_an_annotators_name_does_nothing(project):
    project.add("plain")
    for name, frames in {"ana": [50, 150], "ben": [52, 170], "cleo": [54]}.items():
        project.api[name].answer(*frames, project=project.slug)
    workspace = project.workspace("rita", "review/?here")
    workspace.press("End", *ZOOM)
    workspace.page.mouse.dblclick(*workspace.point(0.02, "events"))
    assert workspace.playhead == 249
    workspace.has_boundaries(1)


def test_a_boundary_dragged_to_the_edge_stops_there(project, workspace):
    workspace.mark_at(100)
    workspace.press(*ZOOM)
    shown, mouse = in_view(workspace), workspace.page.mouse
    mouse.move(*workspace.point(0.4, "events")), mouse.down()
    for share in (0.9, 1, 1.002, 1.001, 1.003):
        mouse.move(*workspace.point(share, "events"))
    mouse.up()
    assert draft(project, workspace) == [shown[-1]]


def test_the_preview_follows_a_timeline_that_moves_under_the_pointer(workspace):
    assert hovered(workspace, 100.5 / 250) == 100
    workspace.press("+")
    workspace.says("#preview", "· 50")


@pytest.mark.parametrize(("key", "then"), [("Backspace", []), ("Shift+ArrowRight", [51])])
@pytest.mark.parametrize("away", ["moved", "scrolled", "deselected"])
def test_a_key_shows_a_boundary_that_is_out_of_sight_before_it_changes_it(
    project, workspace, key, then, away
):
    workspace.mark_at(50)
    workspace.press(*{"moved": [*ZOOM, "End"], "scrolled": ZOOM, "deselected": ["Escape", "End"]}[away])
    if away == "scrolled":
        workspace.page.mouse.click(*scrollbar(workspace, 0.8))
    workspace.press(key)
    assert draft(project, workspace) == [50]
    assert workspace.playhead == 50 and 50 in in_view(workspace)
    workspace.page.wait_for_timeout(PAUSE_MS)
    workspace.press(key)
    assert draft(project, workspace) == then


def test_backspace_pressed_twice_removes_one_boundary(project, workspace):
    workspace.mark_at(50, 150)
    workspace.press("Backspace", "Backspace")
    assert draft(project, workspace) == [50]


def test_a_double_backspace_leaves_a_boundary_that_was_out_of_sight(project, workspace):
    workspace.mark_at(50)
    workspace.press(*ZOOM, "End")
    twice(workspace.page, "Backspace")
    assert (workspace.playhead, draft(project, workspace)) == (50, [50])


def test_marking_undoing_and_redoing_show_what_they_change(workspace):
    workspace.mark_at(50)
    workspace.press(*ZOOM, "ArrowRight")
    for key, count in [("b", 2), ("Control+z", 1), ("Control+y", 2)]:
        workspace.page.mouse.click(*scrollbar(workspace, 0.8))
        workspace.press(key)
        workspace.has_boundaries(count)
        assert 75 in in_view(workspace)


def test_a_verdict_shows_the_boundaries_that_it_would_remove(workspace):
    workspace.mark_at(50, 200)
    workspace.press(*ZOOM, "s")
    assert {50, 200} <= set(in_view(workspace))
    workspace.has_boundaries(2)


@pytest.mark.parametrize(("key", "frames"), [("y", [120]), ("a", [50, 120])])
def test_a_suggested_boundary_is_shown_before_it_is_accepted(project, suggested, key, frames):
    suggested.press("End", *ZOOM, key)
    suggested.has_boundaries(0)
    assert set(frames) <= set(in_view(suggested))
    suggested.page.wait_for_timeout(PAUSE_MS)
    suggested.press(key)
    assert draft(project, suggested) == frames


def test_the_enlarged_pair_gives_way_when_an_undo_takes_it_off_the_playhead(workspace):
    workspace.mark_at(50)
    workspace.press("c", "Shift+ArrowRight", "Control+z")
    expect(workspace.page.locator("#stage .pair")).to_be_hidden()


def test_no_boundary_is_marked_on_a_frame_whose_picture_does_not_come(project, workspace):
    # To the page, a seek that is never carried out is a network that has stalled.
    workspace.page.evaluate(
        "Object.defineProperty(document.querySelector('video.current'), 'currentTime', { set() {} })"
    )
    workspace.press("End")
    expect(workspace.page.locator("#overlay:visible, video.current").first).to_have_css(
        "filter", "brightness(0.35)"
    )
    workspace.page.wait_for_timeout(1500)
    workspace.press("b")
    workspace.says("#hint", "has not arrived")
    workspace.has_boundaries(0)
