"""Stored suggestions and simulated people. Eight held-out videos are enough here, to keep it quick."""

import html

import pytest

from annotation.actions import projects
from annotation.actions.statistics import agreement, builders
from annotation.actions.suggestions import scoring
from annotation.core.segmenters import promotion
from annotation.models import Answer, Job, LabelAnswer, Media, Suggestion, TrackRecord, Video
from annotation.models.segmenters import CPU_NAME
from annotation.queries import exports
from annotation.queries.jobs import job_list
from annotation.queries.labels.local_methods import GEOMETRY
from annotation.queries.suggestions import track_records
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, event, take
from tests.app.modelling import CHANGE, mark, stocked, suggestion
from tests.app.suggesting import promote, suggest_answers, suggest_boundaries, suggest_moves

NOTHING = {"pending": False, "model": None, "content": None}
ENOUGH = 8


@pytest.fixture(autouse=True)
def _few_videos_and_people(team, monkeypatch):
    monkeypatch.setattr(promotion, "MIN_HELD_OUT", ENOUGH)
    projects.change_settings(team.lead.member, annotators=1)
    team.project.refresh_from_db()


def finished(team, *frames, held_out=True):
    video = team.labelled(list(frames))
    Media.objects.filter(pk=video.media_id).update(held_out=held_out)
    return video


def scored(team):
    scoring.score(team.project.pk, lambda share: None)
    return reported(team)


def reported(team):
    kinds = accepted(team.lead.call("get", "suggestions/"))["kinds"]
    return {one["key"] or one["kind"]: one for one in kinds}


def models_page(team):
    return html.unescape(team.lead.page("models/"))


def waiting(team, *frames, version=None):
    suggest_boundaries(video := team.video(), *frames, version=version)
    return video


def test_boundaries_are_unproven_then_hidden_and_come_back_with_a_better_version(team):
    videos = [finished(team, 30 + 23 * n) for n in range(ENOUGH - 1)]
    for video in videos:
        suggest_boundaries(video, 5)
    suggest_boundaries(finished(team, 50, held_out=False), 50)
    assert scored(team)["boundaries"]["state"] == "unproven"
    assert "is shown, but is unproven" in models_page(team)
    begun = take(team.ana, "boundaries", waiting(team, 70))
    assert suggestion(team.ana, begun)["content"]["boundaries"] == [70]

    suggest_boundaries(last := finished_by(team.ben, team, 222), 5)
    report = scored(team)["boundaries"]
    assert (report["state"], report["model"], report["models"][0]["videos"]) == ("hidden", None, ENOUGH)
    assert report["sentence"] in models_page(team)
    assert suggestion(team.ana, begun)["content"]["boundaries"] == [70]
    work = take(team.ben, "boundaries", waiting(team, 70))
    assert suggestion(team.ben, work) == NOTHING
    accepted(team.ben.send(work, boundaries=[70]))
    assert Answer.objects.latest("id").prelabel is None

    better = promote(team)
    work = take(team.ben, "boundaries", waiting(team, 90, version=better))
    for report in (reported(team), scored(team)):
        assert "hidden, as the version before it was" in report["boundaries"]["sentence"]
        assert suggestion(team.ben, work) == NOTHING
    queued = Job.objects.filter(kind="prelabel", state="queued").values_list("subject_id", flat=True)
    assert set(queued) >= {video.pk for video in (*videos, last)}
    for video in (*videos, last):
        suggest_boundaries(video, *video.final.frames, version=better)
    assert f"{better.name} is shown, because it is clearly better" in scored(team)["boundaries"]["sentence"]
    assert suggestion(team.ben, work)["content"]["boundaries"] == [90]


def finished_by(person, team, *frames):
    mark(video := team.video(), [person], *frames)
    run_jobs()
    Media.objects.filter(pk=video.media_id).update(held_out=True)
    return Video.objects.get(pk=video.pk)


def answered(team, geometry, endpoint=None):
    """The camera pans and then tilts, and only the first event has a child, an animal and a hat."""
    for _ in range(ENOUGH):
        video = finished(team, 50)
        suggest_moves(video, *geometry)
        if endpoint:
            suggest_answers(video, endpoint)
        first = event("pan-left", has_child=True, has_animal=True, hat=True)
        accepted(
            team.ana.send(take(team.ana, "questions", video), events=[first, event("tilt-up", hat=False)])
        )


@pytest.fixture
def hat(team):
    assert team.lead.call("post", "questions/", {"label": "A <b>hat</b>", "key": "hat"}).status_code == 201


def test_each_question_gets_the_better_model_or_none_and_the_answer_records_just_that(team, hat):
    said = [event("pan-left", has_child=True, hat=True), event("tilt-up", has_animal=True, hat=False)]
    works = []
    for person in (team.ben, team.cleo):
        video = finished(team, 50, held_out=False)
        suggest_moves(video, "zoom-in", "zoom-in"), suggest_answers(video, said)
        works.append(take(person, "questions", video))
    early = suggestion(team.ben, works[0])
    assert (early["models"]["camera"], early["models"]["has_animal"]) == (GEOMETRY, "stand-in")

    answered(team, ["pan-left", "static"], said)
    report = scored(team)
    states = {key: report[key]["state"] for key in ("camera", "has_child", "hat", "has_animal", "has_sports")}
    assert list(states.values()) == ["proven", "proven", "proven", "hidden", "unproven"]
    assert report["camera"]["model"] == "stand-in"
    assert "shown for “Child” and “A &lt;b&gt;hat&lt;/b&gt;”, where" in team.lead.page("models/")
    assert suggestion(team.ben, works[0]) == early
    shown = suggestion(team.cleo, works[1])
    assert (shown["model"], "has_animal" in str(shown)) == ("stand-in", False)
    accepted(team.cleo.send(works[1], events=said))
    assert LabelAnswer.objects.latest("id").shown.content == shown["content"]
    accepted(team.ben.send(works[0], events=said))
    assert exports.release_facts(team.project).models == [GEOMETRY, "stand-in"]


def test_work_for_which_everything_was_hidden_is_unassisted(team, hat):
    answered(team, ["static", "static"])
    assert scored(team)["camera"]["state"] == "hidden"
    suggest_moves(video := finished(team, 50, held_out=False), "static", "static")
    work = take(team.ana, "questions", video)
    assert suggestion(team.ana, work) == NOTHING
    accepted(team.ana.send(work, events=[event(hat=False)] * 2))
    assert agreement.of_project(team.project).data["assistance"]["questions"]["assisted"]["answers"] == 0


def test_what_an_older_method_stored_is_neither_scored_nor_shown_and_is_made_again(team, hat):
    answered(team, ["static", "static"])
    suggest_moves(video := finished(team, 50, held_out=False), "static", "static")
    Suggestion.objects.update(details={}, edition="")
    assert scored(team)["camera"]["models"][0]["videos"] == 0
    assert suggestion(team.ana, take(team.ana, "questions", video))["content"] is None
    assert list(builders.models(team.project, lambda share: None)["models"].data["held_out"]) == [CPU_NAME]


@pytest.mark.long
def test_a_finished_held_out_video_is_run_through_todays_models_to_be_scored(team, takes):
    mark(video := stocked(team, takes["pan"], held_out=True), [team.ana], CHANGE)
    run_jobs()
    suggest_answers(video, [{"camera": ["zoom-in"]}] * 2, CPU_NAME)
    accepted(team.ana.send(take(team.ana, "questions", video), events=[event(), event("pan-left")]))
    Job.objects.all().delete()
    assert [scored(team)[kind]["models"][0]["videos"] for kind in ("boundaries", "camera")] == [0, 0]
    run_jobs(segmenter=True)
    assert [scored(team)[kind]["models"][0]["videos"] for kind in ("boundaries", "camera")] == [1, 1]
    assert not Job.objects.exclude(state="done").exists()


def test_models_says_how_often_people_accept_move_and_reject(team, settings):
    work = take(team.ana, "boundaries", video := waiting(team, 50, 100, 150, 200))
    accepted(team.ana.send(work, "suggestion/reject", frame=200))
    assert scored(team)["boundaries"]["uptake"]["shown"] == 0  # nothing about unfinished work
    accepted(team.ana.send(work, boundaries=[50, 105]))
    run_jobs()
    suggest_answers(video, [event("pan-left"), event("pan-left"), event("zoom-in", has_child=True)])
    accepted(
        team.ana.send(work := take(team.ana, "questions", video), "suggestion/reject", event=2, key="camera")
    )
    accepted(team.ana.send(work, events=[event("pan-left"), event("pan-left", "tilt-up"), event()]))
    settings.MODEL_URL, settings.MODEL_NAME = "http://127.0.0.1:8727/v1", "stand-in"  # it is never asked
    report = scored(team)
    assert {key: list(report[key]["uptake"].values()) for key in ("boundaries", "camera", "has_child")} == {
        "boundaries": [4, 1, 1, 2, 1],
        "camera": [3, 1, 1, 1, 1],
        "has_child": [3, 2, 0, 1, 0],
    }
    assert "Of 4 suggestions, people accepted 25%, moved 25% and rejected 50%." in models_page(team)


def test_the_sweep_scores_again_only_after_something_has_happened(team, monkeypatch):
    monkeypatch.setattr(track_records, "REST", 0)
    assert not track_records.is_due(team.project)
    for videos in (1, 2):
        suggest_boundaries(finished(team, 50), 50)
        scoring.sweep(), scoring.sweep(), run_jobs()
        assert TrackRecord.objects.get(key="").trial["videos"] == videos
        assert not track_records.is_due(team.project)


def test_models_says_when_suggestions_are_switched_off(team):
    projects.change_settings(team.lead.member, suggest=False)
    assert {one["state"] for one in reported(team).values()} == {"off", "no-model"}
    assert len(accepted(team.lead.call("get", "suggestions/"))["summary"]) == 3


def test_held_out_videos_take_turns_with_those_that_people_wait_for(team, hat, monkeypatch):
    monkeypatch.setattr(scoring, "QUEUED_AT_ONCE", 3)
    answered(team, ["static", "static"])
    Suggestion.objects.all().delete(), Job.objects.all().delete()
    for item in range(job_list.QUEUED_MOVES):  # waiting videos have taken all the room
        team.project.jobs.create(kind="suggest-locally", subject_id=10**6 + item, queue="segment")
    ours = Job.objects.filter(subject_id__lt=10**6, state="queued")

    def queued_by_scoring():
        scored(team)
        return [ours.filter(kind=kind).count() for kind in ("prelabel", "suggest-locally")]

    assert queued_by_scoring() == [3, 3]
    first = [ours.filter(kind=kind).first().pk for kind in ("prelabel", "suggest-locally")]
    ours.filter(pk__in=first).update(state="failed")
    assert queued_by_scoring() == [2, 2]
    ours.update(state="failed")
    assert queued_by_scoring() == [3, 3]


def test_a_hidden_attribute_stays_hidden_when_the_models_are_switched_off_and_on(team, settings):
    team.project.track_records.create(key="has_animal", model="SigLIP 2 v1", status="hidden")
    assert scored(team)["has_animal"]["state"] == "no-model"
    settings.PRETRAINED = True
    assert reported(team)["has_animal"]["state"] == "hidden"
