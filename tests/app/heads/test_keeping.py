import csv

import pytest

from annotation.actions.jobs import runner
from annotation.actions.segmenters import prelabels, retraining, segmenter_versions
from annotation.actions.videos import takedown
from annotation.models import Job, KeepScore, Media, PreviewScore, Segmentation, StoredHead, Video
from annotation.queries.heads import judged_videos
from annotation.queries.segmenters.chances import chances_of
from annotation.queries.segmenters.held_out import screening_sample
from annotation.queries.segmenters.prelabels import videos_to_prelabel
from tests.app.heads.conftest import standings, train
from tests.app.labelling import accepted, exported
from tests.app.pool.test_filters import add, rejected, triage_order
from tests.app.triaging import SINGLE, say


def scored(team, pictures, name, things, multi, held_out=False):
    video = pictures.shows(add(team, name, held_out=held_out), *things)
    PreviewScore.objects.create(
        video=video, segmenter=segmenter_versions.active(team.project.pk), multi=multi
    )
    return video


def judge(team, pictures, multi):
    """The team keeps what has a door. `multi` gives the segmenter's chance for a good or a rejected video."""
    videos = []
    for number in range(44):
        good = number % 2 == 0
        video = scored(team, pictures, f"{number}", ["door"] * good, multi(good, number), number >= 24)
        video.items.all().delete()
        standing = ("preparing", "keep") if good else ("rejected", SINGLE)
        Video.objects.filter(pk=video.pk).update(stage=standing[0], triage_verdict=standing[1])
        videos.append(video)
    return videos


def score_the_pool():
    while prelabels.sweep() or (jobs := list(Job.objects.filter(kind="prelabel", state="queued"))):
        for job in jobs:
            runner.run(job.pk)
    assert not Job.objects.filter(state="failed").exists()


def set_threshold(team, threshold):
    accepted(
        team.lead.call("patch", "filters/", {"batch": team.project.batches.get().pk, "threshold": threshold})
    )


@pytest.mark.long
def test_the_learnt_chance_orders_and_rejects_once_it_ranks_better(team, pictures, settings, tmp_path):
    judged = judge(team, pictures, lambda good, number: 0.3 + number % 5 / 10)
    wall, _ = scored(team, pictures, "wall", [], 0.7), scored(team, pictures, "door", ["door"], 0.4)
    set_threshold(team, 0.3)
    score_the_pool()
    assert (triage_order(), rejected(), pictures.read) == (["wall", "door"], {}, [])

    train(team)
    assert standings(team)[""]["version"] == "SigLIP 2 v1"
    assert StoredHead.objects.get(key="").learnt_from == [video.pk for video in judged[:24]]
    score_the_pool()
    assert (triage_order(), rejected()) == (["door"], {"wall": "model"})
    assert all(from_preview for _, from_preview in pictures.read)
    sample = screening_sample(segmenter_versions.active(team.project.pk), [])
    assert len(sample) == 10 and all(one.multi < 0.3 for one in sample)
    exported(team.project, tmp_path, partial=True)
    with (tmp_path / "annotations/rejected.csv").open() as file:
        (row,) = [row for row in csv.DictReader(file) if row["model"]]
    assert row["model"].endswith(" v1 with SigLIP 2 v1")
    assert float(row["multi_event_chance"]) == pytest.approx(
        chances_of(team.project.pk).multi[wall.pk], abs=1e-3
    )

    # The next version needs no files, so rejected videos that were freed still teach it.
    Media.objects.filter(videos__stage="rejected").update(has_preview=False)
    Video.objects.filter(pk=judged[0].pk).update(hold="removed")
    takedown.erase(team.lead.member, judged[0], "Its owner asked.")
    assert not KeepScore.objects.filter(video=judged[0]).exists()
    train(team)
    assert (standings(team)[""]["version"], standings(team)[""]["learnt_from"]) == ("SigLIP 2 v2", 23)
    assert set(KeepScore.objects.values_list("number", flat=True)) == {2}
    assert len(pictures.read) == 46

    settings.PRETRAINED = False
    retraining.sweep()
    runner.run(Job.objects.get(kind=Job.Kind.LEARN, state="queued").pk)
    retraining.sweep()
    assert Job.objects.get(kind=Job.Kind.LEARN).state == "done"
    assert (triage_order(), rejected()) == (["wall", "door"], {})


def test_the_segmenters_chance_stays_while_it_ranks_as_well(team, pictures):
    judge(team, pictures, lambda good, number: 0.8 if good else 0.2)
    wall = scored(team, pictures, "wall", [], 0.7)
    set_threshold(team, 0.3)
    train(team)
    score_the_pool()
    assert "not clearly better" in standings(team)[""]["outcome"]
    assert chances_of(team.project.pk).multi[wall.pk] == 0.7
    assert wall.sha256 not in dict(pictures.read)


def test_only_peoples_verdicts_are_learnt_from(team, pictures):
    names = "kept", "rejected", "kept in vain", "unlikely", "waiting", "held out"
    videos = {
        name: scored(team, pictures, name, [], 0.1 if name == "unlikely" else 0.5, name == "held out")
        for name in names
    }
    add(team, "black", darkness=1.0, frozen=1.0, motion=0.0)
    accepted(team.lead.call("patch", "filters/", {"max_darkness": 0.9}))
    set_threshold(team, 0.3)
    assert rejected().keys() == {"black", "unlikely"}
    for name in ("kept", "rejected", "kept in vain", "held out"):
        say(team.ana, videos[name], SINGLE if name == "rejected" else "keep")
    single = Segmentation.objects.create(
        video=videos["kept in vain"], version=1, verdict=SINGLE, frames=[], times_us=[]
    )
    Video.objects.filter(pk=single.video_id).update(stage="final", final=single)

    taught = {one.video.name: one.good for one in judged_videos(team.project, held_out=False)}
    assert taught == {"kept": True, "rejected": False, "kept in vain": False}


def test_a_segmenter_that_other_workers_run_keeps_its_own_chance(team, pictures, settings):
    settings.SEGMENTER, settings.SEGMENTER_MODEL = "qwen", "large"
    scored(team, pictures, "wall", [], 0.7)
    set_threshold(team, 0.3)
    team.project.heads.create(key="", number=1, weights={"learnt": "with the CPU segmenter"})
    assert videos_to_prelabel(segmenter_versions.active(team.project.pk), 5) == []
    retraining.sweep()
    runner.run(Job.objects.get(kind=Job.Kind.LEARN).pk)
    head = standings(team)[""]
    assert (head["version"], "only with the CPU segmenter" in head["outcome"]) == ("", True)
