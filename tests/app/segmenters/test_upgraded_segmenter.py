"""An upgrade that changes the untrained segmenter gives each project a new version of it."""

import pytest
from django.utils import timezone

from annotation.actions.segmenters import segmenter_versions
from annotation.core.errors import Conflict
from annotation.models import Prelabel
from annotation.queries.segmenters import held_out
from tests.app.conftest import run_jobs
from tests.app.modelling import CHANGE, mark, prelabel_all, stocked, suggestion


def earlier(team, **fields):
    return segmenter_versions.add(team.project.pk, family="cpu", revision=0, **fields)


def test_waiting_videos_get_new_suggestions_and_the_scores_stay_apart(team, takes):
    old = earlier(team)
    waiting, finished = stocked(team, takes["pan"]), stocked(team, takes["pan"], held_out=True)
    for video in (waiting, finished):
        boundaries = {"frames": [10], "times_us": [400_000], "confidences": [0.9]}
        Prelabel.objects.create(video=video, segmenter=old, verdict="multi-event", multi=0.9, **boundaries)
    mark(finished, [team.ana, team.ben, team.cleo], CHANGE)
    run_jobs()
    prelabel_all()

    shown = suggestion(team.ana, team.ana.claim(video=str(waiting.uuid)))
    assert shown["model"] == "CPU segmenter v2"
    assert shown["content"]["boundaries"] == [pytest.approx(CHANGE, abs=6)]
    references = held_out.references(team.project)
    versions = (old, segmenter_versions.active(team.project.pk))
    scored = [held_out.predictions(version, references) for version in versions]
    assert [pair.f1_counts() for [(_, pair)] in scored] == [(0, 2), (2, 2)]
    with pytest.raises(Conflict, match="upgrade"):
        segmenter_versions.activate(None, old)


def test_a_project_that_chose_the_untrained_cpu_segmenter_keeps_to_it(team, settings):
    settings.SEGMENTER, settings.SEGMENTER_MODEL = "vllm", "served"
    earlier(team, activated_at=timezone.now())
    assert segmenter_versions.active(team.project.pk).name == "CPU segmenter v2"
    assert segmenter_versions.active(team.project.pk).name == "CPU segmenter v2"


def test_a_trained_version_stays_active(team):
    trained = earlier(team, trained=True, activated_at=timezone.now())
    assert segmenter_versions.active(team.project.pk) == trained
