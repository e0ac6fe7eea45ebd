import io

import pytest
from PIL import Image

from annotation.actions.labels import suggestions
from annotation.core.labels.camera import AXES
from annotation.core.labels.questions import checked_answer
from annotation.models import Job, LabelAnswer, Media, Suggestion
from annotation.queries.labels.label_queries import questions_of
from annotation.queries.labels.local_methods import GEOMETRY
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, answer, event, filmed, labels, phase, take
from tests.support.clips import BARS, WITH_SCENERY, numbered
from tests.support.model_servers import Hang, StandIn, Status, served_model

PANS = dict.fromkeys(AXES, "none") | {"pan": "left"}


def obliging(body):
    fields = body["response_format"]["json_schema"]["schema"]["properties"]
    values = {"object": PANS, "boolean": True, "string": "A drafted text."}
    return {key: values[field["type"]] for key, field in fields.items()}


def number(jpeg):
    row = Image.open(io.BytesIO(jpeg)).convert("L").resize((BARS, 1), Image.BOX)
    return sum(1 << bit for bit in range(BARS) if row.getpixel((bit, 0)) > 110)


@pytest.fixture
def video(team, tmp_path):
    """Waiting for its questions, and not held out."""
    video = filmed(team, numbered(tmp_path / "take.mp4", options=WITH_SCENERY), 20)
    Media.objects.update(held_out=False)
    return video


@pytest.fixture
def draft_with(settings):
    def draft_with(endpoint, frames=3):
        settings.MODEL_URL, settings.MODEL_NAME, settings.MODEL_KEY = (
            endpoint.url,
            endpoint.model,
            endpoint.key,
        )
        settings.MODEL_FRAMES, settings.MODEL_TIMEOUT_S = frames, endpoint.timeout_s
        suggestions.sweep()
        run_jobs()

    return draft_with


def suggestion(person, work):
    return accepted(person.send(work, "suggestion"))


def test_geometry_suggests_the_camera_and_an_endpoint_adds_the_rest(team, video, draft_with):
    suggestions.sweep()
    run_jobs(segmenter=True)
    work = team.ana.claim("questions")
    before = suggestion(team.ana, work)["content"]["events"]
    assert [list(part) for part in before] == [["camera"], ["camera"]]
    with StandIn(obliging) as server:
        draft_with(server.endpoint())
    for shown in (suggestion(team.ana, work), suggestion(team.ben, team.ben.claim("questions"))):
        assert shown["models"] == dict.fromkeys(event(), "stand-in") | {"camera": GEOMETRY}
        assert shown["content"]["events"][0]["camera"] == before[0]["camera"]


def test_suggestions_come_from_each_events_own_frames_and_count_only_as_peoples_answers(
    team, video, draft_with
):
    with StandIn(obliging) as server:
        draft_with(server.endpoint())
        assert [list(map(number, request.images)) for request in server.requests] == [
            [0, 9, 19],
            [20, 34, 49],
        ]
        assert (phase(video), LabelAnswer.objects.count()) == ("questions", 0)
        shown = suggestion(team.ana, team.ana.claim("questions"))
        assert (shown["model"], shown["content"]["events"][1]["camera"]) == ("stand-in", ["pan-left"])
        answer(team, video, shown["content"]["events"], *[[event(), event("zoom-in")]] * 2)
        assert [a.shown and a.shown.model for a in LabelAnswer.objects.order_by("id")] == [
            "stand-in",
            None,
            None,
        ]
        assert labels(team, video)[0]["has_child"] is False

        work = team.ben.claim("captions")
        assert suggestion(team.ben, work)["pending"]
        run_jobs()
        assert "zoom-in" in server.requests[3].prompt
        content = suggestion(team.ben, work)["content"]
    assert [list(part) for part in content["events"]] == [["caption"], ["caption", "camera_motion_desc"]]
    accepted(team.ben.send(work, **content))


def test_a_held_out_video_shows_suggestions_of_captions_but_never_of_answers(team, video, draft_with):
    with StandIn(obliging) as server:
        draft_with(server.endpoint())
        Media.objects.update(held_out=True)  # as when a copy is found later
        work = team.ana.claim("questions")
        assert suggestion(team.ana, work)["content"] is None
        assert "pan-left" not in str(work)
        answer(team, video, [event()] * 2)
        run_jobs()
    assert not LabelAnswer.objects.filter(shown__isnull=False).exists()
    assert (
        suggestion(team.ana, team.ana.claim("captions"))["content"]["events"][0]["caption"]
        == "A drafted text."
    )


@pytest.mark.long
@pytest.mark.parametrize(
    "bad", ["Certainly!", [], {"camera": PANS}, event() | {"camera": PANS | {"pan": "up"}}]
)
def test_a_malformed_reply_leaves_that_event_without_a_suggestion_and_is_on_record(
    team, video, draft_with, bad
):
    with StandIn([bad, bad, bad, event() | {"camera": PANS}]) as server:
        draft_with(server.endpoint())
    assert len(server.requests) == 4
    assert Suggestion.objects.get().content["events"] == [{}, event("pan-left")]
    assert "no usable reply in 3 tries" in team.lead.page("settings/questions/")
    assert "1 suggestion will be made again" in team.lead.page("settings/redraft/", {})
    with StandIn(obliging) as server:
        draft_with(server.endpoint())
    assert Suggestion.objects.get().failures == []


@pytest.mark.long
@pytest.mark.parametrize("trouble", [Status(429, {"Retry-After": "0.01"}), Hang()], ids=["429", "time-out"])
def test_an_endpoint_in_trouble_is_given_up_within_bounds_and_holds_nobody_up(
    team, video, draft_with, trouble, monkeypatch
):
    monkeypatch.setattr("openai._base_client.BaseClient._calculate_retry_timeout", lambda *_, **__: 0)
    suggestions.sweep()
    run_jobs(segmenter=True)  # the camera's moves do not wait for the endpoint
    with StandIn([trouble]) as server:
        for _ in range(5):
            draft_with(server.endpoint(timeout_s=0.3))
        assert 0 < len(server.requests) <= 9
        assert Job.objects.get(kind="draft").state == "failed"
        assert "Suggesting labels" in team.lead.page("attention/")
        assert not suggestion(team.ana, team.ana.claim("questions"))["pending"]
        server.replies = obliging
        team.lead.call("post", "retry/")
        draft_with(server.endpoint())
    assert "stand-in" in suggestion(team.ana, team.ana.claim("questions"))["model"]


def test_a_reported_video_is_not_sent_anywhere_until_it_is_put_back(team, video, draft_with, settings):
    with StandIn(obliging) as server:
        settings.MODEL_URL = server.url
        suggestions.sweep()
        team.ana.call("post", f"/api/videos/{video.uuid}/report/", {"reason": "sensitive"})
        draft_with(server.endpoint())
        assert not server.requests
        team.lead.call("post", f"/api/videos/{video.uuid}/restore/")
        draft_with(server.endpoint())
    assert len(server.requests) == 2


@pytest.mark.long
def test_a_real_model_suggests_answers_and_captions_that_can_be_submitted(team, video, draft_with):
    with served_model() as endpoint:
        draft_with(endpoint, frames=2)
        shown = suggestion(team.ana, take(team.ana, "questions", video))
        assert shown["model"] == endpoint.model
        for part in shown["content"]["events"]:
            assert all(checked_answer(q, part[q.key]) == part[q.key] for q in questions_of(team.project.pk))
        answer(team, video, shown["content"]["events"])
        run_jobs()
    work = take(team.ana, "captions", video)
    accepted(team.ana.send(work, **suggestion(team.ana, work)["content"]))
    assert [made.failures for made in Suggestion.objects.filter(is_copy=False)] == [[], []]


def test_a_camera_that_cannot_be_followed_gets_no_suggestion(team, tmp_path):
    filmed(team, numbered(tmp_path / "flickering.mp4"), 20)
    Media.objects.update(held_out=False)
    suggestions.sweep()
    run_jobs(segmenter=True)
    assert Suggestion.objects.get().details["camera"] == [None, None]
    shown = suggestion(team.ana, team.ana.claim("questions"))
    assert (shown["content"], shown["pending"]) == (None, False)
