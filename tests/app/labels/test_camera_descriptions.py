"""Camera descriptions that are drafted from the settled moves."""

import pytest

from annotation.models import Project, Suggestion
from tests.app.labelling import accepted, answer, event, exported, final, labels, take, texts

TEXT = "camera_motion_desc"
PANS, DOLLIES = "The camera pans left.", "The camera dollies in."


@pytest.fixture
def video(team):
    video = final(team, 50, 100)
    answer(team, video, [event(), event("pan-left"), event("dolly-in")])
    return video


def offered(person, work):
    content = accepted(person.send(work, "suggestion"))["content"]
    return content and content["events"]


def test_a_draft_counts_once_accepted_and_the_card_says_how_many_are_unchanged(team, video, tmp_path):
    work = take(team.ana, "captions", video)
    assert offered(team.ana, work) == [{}, {TEXT: PANS}, {TEXT: DOLLIES}]
    assert not any(part.get(TEXT) for part in labels(team, video))
    written = texts(work)
    written["events"][0][TEXT], written["events"][1][TEXT] = "", PANS
    accepted(team.ana.send(work, **written))
    review = take(team.rita, "captions-review", video)
    assert offered(team.rita, review) is None
    accepted(team.rita.send(review, decision="approve"))
    exported(team.project, tmp_path / "release")
    assert "word for word: 1 of the 2 made here" in (tmp_path / "release/README.md").read_text()


def test_an_endpoints_draft_comes_first(team, video):
    work = take(team.ana, "captions", video)
    events = [{"caption": "A dog."}, {TEXT: "It follows the dog."}, {"caption": "A cat."}]
    item, content = video.items.get(kind="captions"), {"events": events, "global_prompt": {}}
    Suggestion.objects.create(item=item, model="stand-in", content=content)
    assert offered(team.ana, work) == [*events[:2], {"caption": "A cat.", TEXT: DOLLIES}]
    assert Suggestion.objects.get(item=item).content == content


def test_a_project_without_suggestions_gets_no_drafts(team, video):
    Project.objects.update(suggest=False)
    assert offered(team.ana, take(team.ana, "captions", video)) is None
