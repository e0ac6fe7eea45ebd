import pytest

from annotation.actions.labels import label_reviews
from annotation.actions.segmenters import segmenter_versions
from annotation.actions.steering import reworks
from annotation.models import Answer, Rejection
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, answer, caption, event, final, recut, refused, take
from tests.app.modelling import suggestion
from tests.app.suggesting import promote, suggest_answers, suggest_boundaries


def reject(person, work, **name):
    return person.send(work, "suggestion/reject", **name)


def restore(person, work, **name):
    return person.send(work, "suggestion/restore", **name)


def frames(person, work):
    return suggestion(person, work)["content"]["boundaries"]


@pytest.fixture
def video(team):
    suggest_boundaries(video := team.video(), 50, 56, 150)
    return video


def test_a_rejected_boundary_is_left_out_for_that_person_alone_until_it_is_taken_back(team, video):
    work = team.ana.claim()
    before = suggestion(team.ana, work)
    for _ in range(2):
        after = accepted(reject(team.ana, work, frame=50))
    assert (after["content"]["boundaries"], after["confidences"]) == ([56, 150], [0.8, 0.8])
    assert (after["rejected"], suggestion(team.ana, work)) == ([{"frame": 50, "confidence": 0.8}], after)
    assert suggestion(team.ben, team.ben.claim()) == before
    assert team.ana.look(work)["revision"] == work["revision"]
    for _ in range(2):
        assert accepted(restore(team.ana, work, frame=50)) == before


def test_with_every_boundary_rejected_no_verdict_is_suggested(team, video):
    work = team.ana.claim()
    replies = [accepted(reject(team.ana, work, frame=frame)) for frame in (50, 56, 150)]
    assert replies[-1]["content"] == {"verdict": None, "boundaries": []}


def test_only_what_was_shown_to_you_can_be_rejected(team, video):
    work = team.ana.claim()
    for send in (reject, restore):
        assert [send(other, work, frame=50).status_code for other in (team.ben, team.lead)] == [404, 404]
    assert "No such suggestion" in refused(reject(team.ana, work, frame=51))
    assert "No such suggestion" in refused(reject(team.ana, work, event=0, key="camera"))
    assert "Give the frame" in refused(reject(team.ana, work, event=0))
    for person in (team.ana, team.ben, team.cleo):
        person.answer(150)
    assert "no longer open" in refused(reject(team.ana, work, frame=50), 409)
    assert not Rejection.objects.exists()


def test_a_rejection_outlasts_a_revision_a_send_back_and_a_newer_model(team, video):
    work = team.ana.claim()
    accepted(team.ana.send(work, boundaries=[100, 200]))
    accepted(reject(team.ana, work, frame=150))
    accepted(team.ana.send(work, boundaries=[100, 201]))
    assert frames(team.ana, work) == [50, 56]
    accepted(reject(team.ben, other := team.ben.claim(), frame=150))
    team.ben.send(other, "skip", reason="Later.")
    team.cleo.answer(120), team.lead.answer()
    run_jobs()
    accepted(team.rita.send(team.rita.claim("review"), decision="send-back", note="Again."))
    suggest_boundaries(video, 30, 155, version=promote(team))
    assert frames(team.ana, team.ana.claim()) == [50, 56]
    assert (frames(team.ben, again := team.ben.claim()), frames(team.cleo, team.cleo.claim())) == (
        [30],
        [30, 155],
    )
    assert accepted(restore(team.ben, again, frame=155))["content"]["boundaries"] == [30, 155]


def test_a_rejection_outlasts_a_rework_and_a_carried_answer_stays_assisted(team, video):
    for person in (team.ana, team.ben):
        accepted(reject(person, work := person.claim(), frame=150))
        accepted(person.send(work, boundaries=[50]))
    reworks.start(reworks.plan(team.lead.member, team.ben.user))
    run_jobs()
    carried = {"id": team.ana.user.assignments.get(item__superseded=False).pk}
    accepted(team.ana.send(carried, boundaries=[51]))
    assert Answer.objects.latest("id").prelabel.segmenter == segmenter_versions.active(team.project.pk)
    assert frames(team.ana, carried) == [50, 56]


def test_a_rejected_answer_stays_with_its_event_whatever_is_suggested_next(team):
    suggest_answers(video := final(team, 50, 100), [event("pan-left", has_child=True)] * 3)
    work = take(team.ana, "questions", video)
    accepted(reject(team.ana, work, event=2, key="has_child"))
    shown = accepted(reject(team.ana, work, event=0, key="camera"))
    assert [(("camera" in part), ("has_child" in part)) for part in shown["content"]["events"]] == [
        (False, True),
        (True, True),
        (True, False),
    ]
    assert {"event": 0, "key": "camera", "value": ["pan-left"]} in shown["rejected"]
    answer(team, video, [event()] * 3)
    caption(team, video)
    recut(team, video, 103)  # the third event is now the second, and the first is another one
    answer(team, video, [event(), {}])
    caption(team, video)
    label_reviews.reopen(None, video, "questions")
    suggest_answers(video, [event()] * 2, "newer")
    again = suggestion(team.ana, take(team.ana, "questions", video))
    assert again["rejected"] == [{"event": 1, "key": "has_child", "value": False}]
