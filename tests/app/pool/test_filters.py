import csv
import hashlib
from itertools import count

import pytest
from django.db import transaction

from annotation.actions.segmenters import segmenter_versions
from annotation.actions.steering import attention, batches
from annotation.actions.videos import ingest, sources
from annotation.core.time import FrameTable
from annotation.formats.videos import Description
from annotation.models import FrameTimes, IngestRecord, Item, Media, NearDuplicate, PreviewScore, Video
from annotation.queries.segmenters.prelabels import videos_to_prelabel
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, exported, refused

GOOD = {"darkness": 0.3, "blur": 0.3, "frozen": 0.0, "motion": 10.0}
BLACK = {"darkness": 1.0, "blur": 1.0, "frozen": 1.0, "motion": 0.0}
_numbers = count()


def add(team, name, batch="Pool", triage=True, copy_of=(), seconds=10, **fields):
    """A video without files. `copy_of` has pairs of an earlier video and the share that matches."""
    usual = {"width": 1280, "height": 720, "held_out": False, "has_proxy": not triage, "has_preview": triage}
    media = Media.objects.create(
        sha256=hashlib.sha256(f"pool {next(_numbers)}".encode()).hexdigest(),
        size_bytes=1,
        frame_count=25 * seconds,
        duration_us=seconds * 10**6,
        filmstrip={"every": 8, "tiles": 32, "columns": 20, "width": 128, "height": 72},
        **usual | GOOD | fields,
    )
    FrameTimes.objects.create(media=media, packed=FrameTable([40_000] * 25 * seconds).pack())
    for other, share in copy_of:
        low, high = sorted([media.pk, other.media_id])
        NearDuplicate.objects.create(media_id=low, other_id=high, share=share)
    record = IngestRecord(
        project=team.project, name=name, triage=triage, batch=batches.ensure_batch(team.project, batch)
    )
    with transaction.atomic():
        return ingest.publish(record, media)[0]


def apply(team, **settings):
    reply = accepted(team.lead.call("patch", "filters/", settings))
    run_jobs()
    return reply


def preview(team, **settings):
    return accepted(team.lead.call("post", "filters/preview/", settings))


def rejected():
    held = Video.objects.filter(hold__in=["filtered", "screened"])
    assert not Item.objects.filter(video__in=held, state="open").exists()
    assert not Item.objects.filter(video__hold="", video__freed=False, state="paused").exists()
    return {video.name: video.filtered_by or "model" for video in held}


def describe(video, **values):
    sources.apply(None, {video.pk: Description({}, values)}, {})


def keep(team, video):
    accepted(team.ana.send(team.ana.claim("triage", video=str(video.uuid)), verdict="keep"))


def test_a_preview_changes_nothing_and_says_what_applying_does(team):
    for name, darkness, blur in [("a", 0.2, 0.2), ("b", 0.7, 0.9), ("c", 0.85, 0.2), ("d", 0.95, 0.9)]:
        add(team, name, darkness=darkness, blur=blur)
    shown = preview(team, max_darkness=0.8, max_blur=0.5)
    dark = shown["filters"]["max_darkness"]
    assert (shown["videos"], shown["together"], dark["alone"], dark["only"]) == (4, 3, 2, 1)
    assert [[clip["name"] for clip in dark[side]] for side in ("staying", "rejected")] == [
        ["b", "a"],
        ["c", "d"],
    ]
    assert rejected() == {}

    apply(team, max_darkness=0.8, max_blur=0.5)
    assert rejected() == {"b": "max_blur", "c": "max_darkness", "d": "max_darkness"}
    pool = accepted(team.lead.call("get", "pool/"))
    assert pool["rejected_by"] == {"max_darkness": 2, "max_blur": 1}
    assert (pool["counts"]["added"], pool["counts"]["filtered"], pool["counts"]["triage"]) == (4, 3, 1)
    assert "Dark: above 0.8" in team.lead.page("pool/")

    assert preview(team, max_darkness=None)["returned"] == 1
    apply(team, max_darkness=None)
    assert rejected() == {"b": "max_blur", "d": "max_blur"}
    apply(team, max_blur=None)
    assert rejected() == {}


def test_filters_meet_later_videos_of_their_batch_before_anyone_does(team):
    first = add(team, "first")
    apply(team, batch=first.batch_id, min_resolution=480)
    apply(team, min_length=3)
    assert add(team, "small", height=240).hold == "filtered"
    add(team, "small elsewhere", batch="Other", height=240)
    add(team, "short elsewhere", batch="Other", triage=False, seconds=2)
    assert rejected() == {"small": "min_resolution", "short elsewhere": "min_length"}
    assert team.ana.claim() is None


def test_filters_leave_alone_what_someone_has_begun_and_what_was_never_measured(team):
    videos = {name: add(team, name, triage=False, blur=0.9) for name in ("unstarted", "held", "answered")}
    videos |= {name: add(team, name, blur=0.9) for name in ("in triage", "shown", "kept")}
    add(team, "old", triage=False, **dict.fromkeys(GOOD))
    accepted(team.ana.send(team.ana.claim(video=str(videos["answered"].uuid)), boundaries=[50]))
    team.ben.claim(video=str(videos["held"].uuid))
    team.cleo.claim("triage", video=str(videos["shown"].uuid))
    keep(team, videos["kept"])
    accepted(team.lead.call("patch", "filters/", {"max_blur": 0.5}))
    assert set(rejected()) == {"unstarted", "in triage", "kept"}
    assert accepted(team.lead.call("get", "pool/"))["counts"]["preparing"] == 0


def test_a_video_that_an_admin_put_back_stays_kept_and_a_removed_one_stays_out(team):
    dark, darker = add(team, "dark", darkness=0.9), add(team, "darker", darkness=0.95)
    apply(team, max_darkness=0.8)
    assert "filter" in team.lead.page(f"/videos/{dark.uuid}/")
    assert team.lead.call("post", f"/api/videos/{dark.uuid}/restore/").status_code == 204
    attention.remove(team.lead.member, darker, "takedown")
    apply(team, max_darkness=0.5, min_length=60)
    assert rejected() == {}
    apply(team, max_darkness=None, min_length=None)
    assert dict(Video.objects.values_list("name", "hold")) == {"dark": "", "darker": "removed"}


def test_a_pool_rejects_black_and_frozen_clips_until_that_is_undone(team):
    black = add(team, "black", **BLACK)
    add(team, "still", frozen=1.0, motion=0.0)
    add(team, "night", darkness=0.995, motion=0.5)
    assert rejected() == {"black": "blank", "still": "blank"}
    assert accepted(team.lead.call("get", "filters/")) == [{"batch": black.batch_id, "blank": True}]
    apply(team, batch=black.batch_id, blank=False)
    add(team, "later", **BLACK)
    assert rejected() == {}


def test_a_folder_that_is_added_as_before_only_flags_them(team):
    add(team, "black", triage=False, **BLACK)
    add(team, "still", triage=False, frozen=1.0, motion=0.0)
    flags = {row["name"]: row["flags"] for row in accepted(team.lead.call("get", "flagged/"))["results"]}
    assert flags == {"black": "It is entirely black.", "still": "Its picture never changes."}
    assert rejected() == {}


def test_a_flagged_video_is_listed_while_it_waits_for_triage(team):
    add(team, "short", seconds=1)
    add(team, "black", **BLACK)
    assert [row["name"] for row in accepted(team.lead.call("get", "flagged/"))["results"]] == ["short"]


def test_a_flagged_video_that_triage_keeps_still_waits_for_an_admin(team):
    accepted(team.lead.call("patch", "", {"hold_flagged": True}))
    keep(team, add(team, "short", seconds=1, has_proxy=True))
    assert (Video.objects.get().stage, team.ben.claim()) == ("labelling", None)


def test_the_best_near_duplicate_stays_whichever_comes_first(team):
    small = add(team, "small", height=360)
    apply(team, max_duplicate=0.5)
    large = add(team, "large", copy_of=[(small, 1)], darkness=0.9)
    add(team, "excerpt", copy_of=[(small, 1), (large, 1)], seconds=2, height=1080, width=1920)
    assert rejected() == {"small": "max_duplicate"}
    [clip] = preview(team)["filters"]["max_duplicate"]["rejected"]
    assert (clip["name"], clip["copy_of"]) == ("small", "large")
    apply(team, max_darkness=0.8)
    assert rejected() == {"large": "max_darkness"}
    apply(team, max_darkness=None)
    attention.restore(team.lead.member, small)
    assert rejected() == {}


@pytest.mark.parametrize(("reason", "left"), [("unusable", set()), ("sensitive", {"copy"})])
def test_a_copy_replaces_a_removed_video_unless_that_was_removed_for_what_it_shows(team, reason, left):
    best = add(team, "best")
    add(team, "copy", copy_of=[(best, 1)], height=360)
    apply(team, max_duplicate=0.5)
    attention.remove(team.lead.member, best, reason)
    assert set(rejected()) == left


def test_a_take_is_not_rejected_for_matching_its_parent_or_a_rejected_copy_of_it(team):
    parent = add(team, "parent")
    copy = add(team, "copy", copy_of=[(parent, 1)])
    apply(team, max_duplicate=0.5)
    attention.set_aside([parent], Video.Hold.SPLIT)
    add(team, "take", copy_of=[(parent, 1), (copy, 1)], seconds=4, parent=parent.media)
    apply(team, max_duplicate=0.4)
    assert rejected() == {"copy": "max_duplicate"}


def test_the_default_filter_spares_what_was_added_plainly_to_the_same_batch(team):
    batch = add(team, "before", triage=False, **BLACK).batch_id
    add(team, "pooled", **BLACK), add(team, "after", triage=False, **BLACK)
    apply(team, batch=batch, blank=True, min_length=1)  # as the page sends it
    assert rejected() == {"pooled": "blank"}
    assert preview(team, batch=batch, blank=True)["filters"]["blank"]["alone"] == 1
    apply(team, blank=True)
    assert len(rejected()) == 3
    apply(team, blank=False)
    assert rejected() == {"pooled": "blank"}
    apply(team, batch=batch, blank=False), apply(team, batch=batch, blank=True)
    assert len(rejected()) == 3


def test_metadata_rejects_too_even_when_it_comes_after_the_video(team):
    early, late, _ = (add(team, name) for name in ("early", "late", "plain"))
    describe(early, uploader="Adverts Ltd")
    assert preview(team, metadata=["Uploader=adverts ltd"])["filters"]["metadata"]["alone"] == 1
    apply(team, metadata=["Uploader=adverts ltd", "views<=10"])
    describe(late, views=3)
    assert rejected() == {"early": "metadata", "late": "metadata"}


def test_a_freed_video_that_comes_back_is_offered_to_nobody_yet(team):
    video = add(team, "black", **BLACK)
    Video.objects.update(freed=True)
    accepted(team.lead.call("patch", "filters/", {"batch": video.batch_id, "blank": None}))
    assert (rejected(), team.ana.claim("triage")) == ({}, None)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"max_darkness": 80}, "less than or equal to 1"),
        ({"max_blur": "nan"}, "valid number"),
        ({"darkness": 0.8}, "no filter called darkness"),
        ({"threshold": 0.2}, "Choose a batch"),
        ({"metadata": ["uploader"]}, "key=value"),
    ],
)
def test_a_filter_that_makes_no_sense_is_refused_with_the_cause(team, body, cause):
    assert cause in refused(team.lead.call("patch", "filters/", body))
    assert cause in refused(team.lead.call("post", "filters/preview/", body))


def triage_order():
    items = Item.objects.filter(kind="triage", state="open").order_by("rank", "-doubt", "id")
    return list(items.values_list("video__name", flat=True))


def test_one_threshold_orders_triage_and_rejects_and_spares_the_held_out(team, tmp_path):
    version = segmenter_versions.active(team.project.pk)
    chances = {"dull": 0.1, "fair": 0.5, "good": 0.9, "sample": 0.01, "kept": 0.1}
    videos = {name: add(team, name, held_out=name == "sample") for name in chances}
    batch = videos["dull"].batch_id
    assert videos_to_prelabel(version, 10) == []  # nobody has asked for the model
    keep(team, videos["kept"])
    accepted(team.lead.call("patch", "filters/", {"batch": batch, "threshold": 0}))
    assert len(videos_to_prelabel(version, 10)) == 4
    for name, multi in chances.items():
        PreviewScore.objects.create(video=videos[name], segmenter=version, multi=multi)

    accepted(team.lead.call("patch", f"batches/{batch}/", {"threshold": 0}))
    assert (triage_order(), rejected()) == (["good", "sample", "fair", "dull"], {})
    assert team.ben.claim("triage")["video"]["name"] == "good"
    accepted(team.lead.call("patch", "filters/", {"batch": batch, "threshold": 0.3}))
    assert rejected() == {"dull": "model"}
    assert sum(preview(team, batch=batch)["filters"]["threshold"]["counts"]) == 2
    exported(team.project, tmp_path, partial=True)
    with (tmp_path / "annotations/rejected.csv").open() as file:
        assert [(row["name"], row["multi_event_chance"]) for row in csv.DictReader(file)] == [("dull", "0.1")]

    team.lead.page(f"settings/batches/{batch}/model-first/", {"off": ""})
    assert (triage_order(), rejected()) == (["dull", "fair", "good", "sample"], {})
