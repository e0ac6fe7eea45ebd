"""Runs with the real CPU trainer. The simulated team marks where a zoom starts, and never a pan."""

import json
import sys
import threading
from datetime import timedelta

import psutil
import pytest
from django.db import connection
from django.utils import timezone

from annotation import tasks
from annotation.actions import projects
from annotation.actions.jobs import queueing, runner
from annotation.actions.segmenters import retraining, segmenter_versions
from annotation.actions.steering import attention
from annotation.adapters.segmenters import service_client, weights
from annotation.config.celery import app
from annotation.models import Job, Media, NearDuplicate, Project, Segmentation, TrainingRun, Video
from annotation.queries.segmenters import held_out, training_set
from segmentation_model import catalogue, manifest
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, refused
from tests.app.modelling import CHANGE, mark, prelabel_all, retrain, stocked, suggestion
from tests.support.installation import until


def imported(team, take, frames, held_out=False):
    """Final without anybody's answer, as after an import of MEV."""
    video = stocked(team, take, held_out)
    video.items.all().delete()
    boundaries = {"frames": frames, "times_us": [40_000 * frame for frame in frames]}
    verdict = "multi-event" if frames else "single-event"
    video.final = Segmentation.objects.create(video=video, version=1, verdict=verdict, **boundaries)
    video.stage = "final"
    video.save()
    return video


def label(team, takes, count, held_out=False, marked="zoom"):
    names = (["zoom", "pan"] * count)[:count]
    return [imported(team, takes[name], [CHANGE] * (name == marked), held_out) for name in names]


@pytest.fixture
def ready(team, takes):
    return label(team, takes, 20), label(team, takes, 20, held_out=True)


@pytest.fixture
def trainer(monkeypatch):
    """Puts a script in the trainer's place. It is given the folder to write into."""

    def use(script):
        command = [sys.executable, "-c", f"import os, sys, time; folder = sys.argv[1]\n{script}"]
        monkeypatch.setattr(catalogue, "training_command", lambda _, __, folder: [*command, folder])

    return use


def active(team):
    return segmenter_versions.active(team.project.pk)


def test_a_model_that_has_learnt_the_teams_idea_takes_over_and_can_be_rolled_back(team, takes, ready):
    waiting = stocked(team, takes["pan"])
    prelabel_all()
    begun = team.ana.claim()
    assert suggestion(team.ana, begun)["content"]["verdict"] == "multi-event"

    run = retrain(team)
    assert (run.state, run.result["videos"]) == ("promoted", 20)
    assert (run.result["rival_f1"], run.result["candidate_f1"]) == (pytest.approx(2 / 3), 1)
    assert (run.data["examples"], run.data["imported"], run.data["left_out"]) == (20, 20, {"held_out": 20})
    assert "v2 is clearly better than CPU segmenter v1 (F1 1.00, against 0.67), and was put in" in run.reason
    assert run.losses[-1][1] < run.losses[0][1]
    frozen = list(manifest.read(weights.training_folder(run.candidate.uuid) / weights.MANIFEST))
    assert {example.name for example in frozen} == {str(video.uuid) for video in ready[0]}
    assert {file.suffix for file in weights.readable(run.candidate.uuid).iterdir()} <= {".json", ".npz"}

    prelabel_all()
    shown = suggestion(team.ben, team.ben.claim())
    assert (shown["model"], shown["content"]["verdict"]) == ("CPU segmenter v2", "single-event")
    assert suggestion(team.ana, begun)["model"] == "CPU segmenter v1"
    listed = accepted(team.lead.call("get", "segmenters/"))
    assert {name: round(row["boundary_f1"], 2) for name, row in listed["scores"].items()} == {
        "CPU segmenter v2": 1,
        "CPU segmenter v1": 0.67,
        "A boundary every 5 s": 0.67,  # it finds every change, and cuts as many single events
    }
    page = team.lead.page("models/")
    assert all(text in page for text in ("Took over", "Loss in training", "Roll back to it", "0.667"))
    assert "F1 minus the active version&#x27;s is +0.333" in page

    again = retrain(team)
    assert (again.state, again.candidate) == ("skipped", None)
    assert again.reason == "Too little is new since CPU segmenter v2: 0 labels, of the 10 needed."

    team.lead.page("models/1/activate/", {})
    assert [one["rolled_back"] for one in accepted(team.lead.call("get", "runs/"))["results"]] == [
        False,
        True,
    ]
    TrainingRun.objects.filter(pk=again.pk).delete()
    page = team.lead.page("models/")
    assert ("Took over" in page, "Rolled back: CPU segmenter v2" in page) == (False, True)
    assert suggestion(team.cleo, team.cleo.claim(video=str(waiting.uuid)))["model"] == "CPU segmenter v1"
    attention.remove(team.lead.member, ready[0][0], "takedown")
    assert "Some were since reported or removed" in team.lead.page("models/")


def test_a_worse_candidate_is_turned_down_and_deleted(team, takes):
    label(team, takes, 20, marked="pan"), label(team, takes, 20, held_out=True)
    run = retrain(team)
    assert (run.state, active(team).number) == ("turned-down", 1)
    assert run.result["gain"] < -0.5
    assert "is not clearly better" in run.reason
    assert not weights.training_folder(run.candidate.uuid).exists()
    assert "never took over" in refused(team.lead.call("post", "segmenters/2/activate/"), 404)


def test_a_candidate_cannot_win_by_failing(team, takes, trainer, monkeypatch):
    label(team, takes, 20), label(team, takes, 20, held_out=True, marked=None)
    prelabel_all()
    trainer("")
    monkeypatch.setattr(
        service_client, "segment", lambda *_: service_client.SegmenterOutput(None, None, "It loops.", b"")
    )
    run = retrain(team)
    assert (run.state, run.result["gain"]) == ("turned-down", 1)
    assert run.reason == "It failed on 20 of 20 held-out videos. It loops."


def test_a_run_says_what_it_lacks(team, takes):
    label(team, takes, 19)
    assert retrain(team).reason == "Training needs 20 final videos that are not held out, and has 19."
    label(team, takes, 1), label(team, takes, 19, held_out=True)
    run = retrain(team, forced=True)
    assert (run.state, run.candidate) == ("skipped", None)
    assert "needs 20 held-out videos that are final and not difficult, and has 19" in run.reason


def test_examples_are_weighed_by_agreement_and_leave_out_what_they_must(team):
    everyone = team.labelled([50], [50], [50], name="everyone")
    disputed = team.labelled([50, 150], [60, 170], [200], name="disputed")
    accepted(team.rita.send(team.rita.claim("review"), decision="approve", note="He only\nturns his head."))
    two = team.labelled([50], [52], [], name="two")
    accepted(team.rita.send(team.rita.claim("review"), decision="approve"))
    held, removed, hopeless = (team.labelled([50], [50], [50]) for _ in range(3))
    Media.objects.filter(pk=held.media_id).update(held_out=True)
    attention.remove(team.lead.member, removed)
    Segmentation.objects.filter(video=hopeless).update(frames=[200], times_us=[8_000_000])

    selection = training_set.select(team.project)
    chosen = {one.name: one for one in selection.chosen}
    assert list(chosen) == [str(video.uuid) for video in (everyone, disputed, two)]
    assert selection.left_out == {"held_out": 1, "withdrawn": 1, "low_agreement": 1}
    first, second, third = chosen.values()
    assert first.weight > third.weight > second.weight
    assert (first.explanation, second.explanation) == ("", "He only turns his head.")


def test_models_are_not_scored_on_what_they_or_the_annotators_have_seen(team, takes):
    learnt, its_near_duplicate, twin, other_twin, clean = label(team, takes, 5, held_out=True)
    swayed = stocked(team, takes["pan"])
    prelabel_all()
    suggestion(team.ana, team.ana.claim())
    mark(swayed, [team.ana, team.ben, team.cleo], CHANGE)
    run_jobs()
    Media.objects.update(held_out=True)
    for pair in ((learnt, its_near_duplicate), (twin, other_twin)):
        NearDuplicate.objects.create(media=pair[0].media, other=pair[1].media, share=1)
    Video.objects.filter(pk=learnt.pk).update(hold="removed")
    version = segmenter_versions.add(team.project.pk, family="cpu", trained=True)
    version.trained_on.add(learnt.final)
    scored = held_out.new_to([version], held_out.references(team.project))
    assert [one.video for one in scored] == [twin.pk, clean.pk]


@pytest.mark.long
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (
            "raise MemoryError('CUDA is out of memory')",
            "The trainer failed. MemoryError: CUDA is out of memory",
        ),
        ("sys.exit('[rank0]: annotation.core.errors.InvalidInput: No folder.\\n====')", "failed. No folder."),
        ("os.kill(os.getpid(), 9)", "The trainer was killed by signal 9."),
        ("open('/dev/full', 'wb', 0).write(b'x')", "The disk is full."),
        ("open(folder + '/head.json', 'w').write('{')", "could not be"),
    ],
)
def test_a_run_that_breaks_leaves_the_active_model_in_place(team, ready, trainer, script, reason):
    trainer(script)
    run = retrain(team)
    assert (run.state, active(team).number) == ("failed", 1)
    assert reason in run.reason
    assert not weights.training_folder(run.candidate.uuid).exists()
    assert "The last retraining failed" in team.lead.page()
    assert accepted(team.lead.call("get", "runs/"))["results"][0]["reason"] == run.reason


@pytest.mark.long
def test_a_run_resumes_on_the_labels_that_it_froze(team, takes, ready, trainer, monkeypatch):
    trainer("sys.exit('interrupted')")
    run = retraining.start(team.project, None)
    run_jobs()
    monkeypatch.undo()
    label(team, takes, 30, marked="pan")
    run_jobs()
    run.refresh_from_db()
    assert (run.state, run.candidate.trained_on.count()) == ("promoted", 20)


@pytest.mark.django_db(transaction=True)
def test_one_run_at_a_time_and_cancelling_stops_its_trainer(team, ready, trainer, monkeypatch):
    monkeypatch.setattr(queueing, "send_all", lambda jobs: None)
    trainer(f"print({manifest.MARK + json.dumps([0.5, 1.25])!r}, flush=True); time.sleep(300)")
    started = team.lead.call("post", "runs/")
    assert started.status_code == 202
    job = Job.objects.get(kind="retrain")
    worker = threading.Thread(target=lambda: (runner.run(job.pk), connection.close()))
    worker.start()
    until(lambda: TrainingRun.objects.get().losses == [[0.5, 1.25]])
    assert "Training CPU segmenter v2" in team.lead.page("models/")
    assert "already under way" in refused(team.lead.call("post", "runs/"), 409)
    (process,) = (child for child in psutil.Process().children() if "-c" in child.cmdline())

    assert team.lead.call("post", f"runs/{started.json()['id']}/cancel/").status_code == 204
    worker.join(60)
    run = TrainingRun.objects.get()
    assert (run.state, run.reason, process.is_running()) == ("cancelled", "Cancelled by Lead.", False)
    assert (active(team).number, weights.training_folder(run.candidate.uuid).exists()) == (1, False)


def test_each_project_is_retrained_once_a_night_at_its_own_hour(team, monkeypatch):
    assert app.conf.beat_schedule["nightly"]["task"] == tasks.nightly.name
    midnight = timezone.now().replace(hour=0, minute=0) + timedelta(days=1)
    Project.objects.update(created_at=midnight)
    projects.change_settings(team.lead.member, retrain_hour=3)

    def runs_after(hours):
        monkeypatch.setattr(timezone, "now", lambda: midnight + timedelta(hours=hours))
        tasks.nightly()
        run_jobs()
        return TrainingRun.objects.count()

    assert [runs_after(hours) for hours in (2.9, 3.1, 3.2, 26.9, 36, 37)] == [0, 1, 1, 1, 2, 2]
    projects.change_settings(team.lead.member, retrain_hour=None)
    assert runs_after(100) == 2
