"""Suggested boundaries and camera moves, from the real CPU segmenter in its own process."""

import pytest

from annotation.actions import projects
from annotation.actions.segmenters import prelabels, segmenter_versions
from annotation.actions.statistics import agreement
from annotation.actions.steering import attention
from annotation.actions.videos import takedown
from annotation.adapters.segmenters import footage, service_client
from annotation.adapters.storage import media_files
from annotation.models import Answer, Job, Media, Prelabel
from tests.app.conftest import run_jobs
from tests.app.labelling import exported
from tests.app.modelling import CHANGE, mark, prelabel_all, stocked, suggestion

NOTHING = {"pending": False, "model": None, "content": None}


@pytest.fixture
def pan(team, takes):
    return stocked(team, takes["pan"])


def test_a_suggestion_holds_nobody_up_and_an_answer_records_whether_it_was_shown(team, pan, tmp_path):
    early = team.ana.claim()
    assert suggestion(team.ana, early) == NOTHING | {"pending": True}
    assert team.ana.send(early, boundaries=[CHANGE + 2]).status_code == 200

    prelabel_all()
    work = team.ben.claim()
    shown = suggestion(team.ben, work)
    assert (shown["model"], shown["content"]["verdict"]) == ("CPU segmenter v1", "multi-event")
    assert shown["content"]["boundaries"] == [pytest.approx(CHANGE, abs=6)]
    assert shown["confidences"][0] > 0.5
    assert shown["curve"].index(max(shown["curve"])) / len(shown["curve"]) == pytest.approx(0.5, abs=0.05)
    assert team.ben.look(work)["draft"] is None
    team.ben.send(work, **shown["content"])
    mark(pan, [team.cleo], 30, CHANGE - 20)
    run_jobs()

    assert {a.author.name: bool(a.prelabel) for a in Answer.objects.all()} == {"Ana": 0, "Ben": 1, "Cleo": 0}
    apart = agreement.of_project(team.project).data["assistance"]["boundaries"]
    assert [(apart[side]["answers"], apart[side]["same_as_suggestion"]) for side in apart] == [
        (2, 0.5),
        (1, 1),
    ]
    exported(team.project, tmp_path / "out", partial=True)
    assert "annotators,CPU segmenter v1" in (tmp_path / "out/annotations/verdicts.csv").read_text()
    assert "boundaries suggested by CPU segmenter v1" in (tmp_path / "out/README.md").read_text()


def test_nobody_sees_anything_of_the_model_on_a_held_out_video_or_when_it_is_switched_off(team, pan):
    prelabel_all()
    work = team.ana.claim()
    projects.change_settings(team.lead.member, suggest=False)
    assert suggestion(team.ana, work) == NOTHING
    projects.change_settings(team.lead.member, suggest=True)
    Media.objects.update(held_out=True)
    assert suggestion(team.ana, work) == NOTHING
    mark(pan, [team.ana, team.ben, team.cleo], CHANGE)
    run_jobs(segmenter=True)
    assert suggestion(team.ana, team.ana.claim("questions")) == NOTHING
    assert not Answer.objects.exclude(prelabel=None).exists()


def test_the_questions_screen_gets_the_moves_of_the_events_that_people_settled(team, pan):
    mark(pan, [team.ana, team.ben, team.cleo], 60, CHANGE)
    run_jobs(segmenter=True)
    shown = suggestion(team.ana, team.ana.claim("questions"))
    assert shown["model"] == "Camera geometry"
    assert shown["content"]["events"] == [{"camera": [move]} for move in ("static", "static", "pan-left")]


def test_uncertain_videos_can_come_first_and_held_out_ones_keep_no_order_of_the_models(team):
    version, videos = segmenter_versions.active(team.project.pk), {}
    for name, multi in {"sure": 0.99, "out-1": 0.5, "unsure": 0.5, "out-2": 0.99, "so-so": 0.2}.items():
        videos[name] = team.video(name)
        Media.objects.filter(pk=videos[name].media_id).update(held_out=name.startswith("out"))
        cuts = {"verdict": "single-event", "frames": [], "times_us": [], "multi": multi}
        Prelabel.objects.create(video=videos[name], segmenter=version, **cuts)

    def order():
        return list(team.project.items.order_by("-doubt", "id").values_list("video__name", flat=True))

    assert team.lead.call("patch", "", {"uncertain_first": True}).status_code == 200
    assert order() == ["unsure", "out-2", "so-so", "sure", "out-1"]
    team.project.items.update(doubt=0)
    for video in videos.values():
        prelabels.prelabel(video.pk, lambda share: None)
    assert order() == ["unsure", "out-2", "so-so", "sure", "out-1"]
    assert team.ana.claim()["video"]["name"] == "unsure"
    projects.change_settings(team.lead.member, uncertain_first=False)
    assert order() == list(videos)


def test_a_model_that_is_down_fails_only_a_few_videos_and_people_carry_on(team, monkeypatch):
    monkeypatch.setattr(prelabels, "QUEUED", 2)
    for _ in range(5):
        team.video()  # it has no files
    prelabel_all()
    assert [job.state for job in Job.objects.filter(kind="prelabel")] == ["failed"] * 2
    assert "could not be read" in team.lead.page("attention/")
    work = team.ana.claim()
    assert suggestion(team.ana, work) == NOTHING
    assert team.ana.send(work, boundaries=[9]).status_code == 200
    assert attention.retry_failed(team.lead.member) == 2


def test_the_segmenters_process_is_started_again_after_it_was_killed(team, pan, takes):
    prelabel_all()
    service_client._service._process.kill()
    still = stocked(team, takes["still"])
    prelabel_all()
    assert still.prelabels.get().verdict == "single-event"


def test_erasing_a_video_erases_its_features(team, pan):
    cache = media_files.local(media_files.media_name(pan.sha256, footage.FEATURES))
    cache.unlink()
    prelabel_all()
    assert any(cache.iterdir())
    attention.remove(team.lead.member, pan, "takedown")
    takedown.erase(team.lead.member, pan)
    assert not cache.exists()
