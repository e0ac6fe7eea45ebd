"""Filters, triage, takes, reports and freeing, where one of them meets another."""

import random
from collections import Counter
from dataclasses import asdict

import pytest
from django.db import transaction
from django.utils import timezone

from annotation.actions.pool import preparing, stages
from annotation.actions.videos import near_duplicates, sides, table_imports, take_making
from annotation.adapters.storage import media_files
from annotation.adapters.storage.video_parts import ORIGINAL_AND_PROXY, Holding
from annotation.core.triage.verdicts import TRIAGE_VERDICTS
from annotation.core.videos.takes import take_hash
from annotation.models import Assignment, Fingerprint, FrameTimes, IngestRecord, Item, Job, Media, Video
from annotation.queries.pool.counts import KEPT, PLACES, pool_counts
from annotation.queries.pool.freeing import PARENTS, freeable
from annotation.queries.steering.attention import blocked_items
from annotation.queries.videos.takes import current_takes, planned_ranges, resting_hold
from annotation.queries.work.work_queue import takeable_items
from tests.app.conftest import run_jobs
from tests.app.pool import linking
from tests.app.pool.test_filters import add, apply, rejected
from tests.app.pool.test_freeing import free
from tests.app.triaging import SINGLE, mark, pooled, say, standing
from tests.app.videos.test_takes import path_of, put, split
from tests.support.pools import fill

HALVES = (0, 100), (100, 250)


@pytest.fixture
def without_ffmpeg(share, monkeypatch):
    """Rows stand for files, so takes are made and videos are prepared without any being read."""

    def make_media(parent, frames, pictures, freed):
        media = Media.objects.get(pk=parent.pk)
        media.pk, media.parent, media.start_frame = take_hash(parent.pk, frames), parent, frames.start
        media.frame_count, media.duration_us = len(frames), 40_000 * len(frames)
        media.has_original, media.has_proxy, media.has_preview = False, False, True
        media.save()
        FrameTimes(media=media, packed=parent.frametimes.packed).save()
        return media

    def get_files(video, on_progress):
        media = Media.objects.get(pk=video.sha256)
        wanted = (
            Holding(has_preview=True) if video.stage == "triage" and not media.parent else ORIGINAL_AND_PROXY
        )
        Media.objects.filter(pk=media.pk).update(**asdict(Holding.of(media).with_(wanted)))
        if media.parent:
            Media.objects.filter(pk=media.pk).update(has_original=False)
            Media.objects.filter(pk=media.parent_id).update(has_original=True)
        with transaction.atomic():
            stages.note_files_are_back(video.pk)
            stages.move_on(Media.objects.get(pk=media.pk))

    monkeypatch.setattr(take_making, "_make_media", make_media)
    monkeypatch.setattr(media_files, "fetch", lambda *name: None)
    monkeypatch.setattr(preparing, "_get_files", get_files)


def accepted(reply):
    assert reply.status_code in (200, 201, 202, 204), reply.content


def ingested(team, name, **fields):
    video = add(team, name, **fields)
    IngestRecord.objects.create(project=team.project, size_bytes=1, video=video, status="ready")
    return video


@pytest.mark.parametrize("kind", ["triage", "boundaries"])
@pytest.mark.parametrize("how", ["leaves", "skips", "walks away"])
def test_a_video_that_was_open_while_a_filter_was_set_is_filtered_once_it_is_left(team, kind, how):
    add(team, "dark", darkness=0.9, triage=kind == "triage")
    work = team.ana.claim(kind)
    apply(team, max_darkness=0.8)
    assert rejected() == {}
    if how == "leaves":
        accepted(team.ana.call("post", f"/api/queues/{kind}/leave/", {"project": team.project.slug}))
    elif how == "skips":
        accepted(team.ana.send(work, "skip", reason="It is too dark."))
    else:
        Assignment.objects.update(expires_at=timezone.now())
    assert (team.ben.claim(kind), rejected()) == (None, {"dark": "max_darkness"})
    late = team.ana.send(work, verdict=SINGLE)
    assert (late.status_code, "rejected by a filter" in late.json()["detail"]) == (409, True)


def test_a_video_that_was_open_while_a_filter_was_set_is_filtered_once_it_is_kept(team):
    add(team, "dark", darkness=0.9, has_proxy=True)
    work = team.ana.claim("triage")
    apply(team, max_darkness=0.8)
    accepted(team.ana.send(work, verdict="keep"))
    assert (team.ben.claim(), rejected()) == (None, {"dark": "max_darkness"})


@pytest.mark.parametrize("cause", ["taken back", "held out"])
def test_triage_that_ended_while_its_batch_was_paused_is_offered_when_it_reopens(team, cause):
    video = pooled(team)
    work = team.ana.claim("triage")
    accepted(team.lead.call("patch", f"batches/{video.batch_id}/", {"pace": "paused"}))
    accepted(team.ana.send(work, verdict=SINGLE))
    accepted(team.lead.call("patch", f"batches/{video.batch_id}/", {"pace": "usual"}))
    run_jobs()
    if cause == "held out":
        sides.hold_out(video.sha256)
    else:
        team.ana.send(work, "take-back"), team.ana.send(work, "skip", reason="I am not sure.")
    assert team.ben.claim("triage")


@pytest.mark.parametrize("filtered", ["before", "after"])
def test_the_best_copy_is_not_flagged_as_a_copy_of_one_that_was_rejected_for_it(team, filtered):
    accepted(team.lead.call("patch", "", {"hold_flagged": True}))
    if filtered == "before":
        apply(team, max_duplicate=0.5)
    small = add(team, "small", triage=False, height=360)
    add(team, "large", triage=False, copy_of=[(small, 1)])
    apply(team, max_duplicate=0.5)
    assert rejected() == {"small": "max_duplicate"}
    apply(team, max_duplicate=None)
    assert dict(Video.objects.values_list("name", "flags")) == {
        "small": "It is a copy of large.",
        "large": "",
    }
    assert [item.video.name for item in takeable_items(team.ana.member, "boundaries")] == ["large"]


def test_a_take_back_that_comes_too_late_is_refused_and_changes_nothing(team):
    put_back, reported, voided = videos = [pooled(team) for _ in range(3)]
    works = [say(team.ana, put_back, SINGLE), say(team.ana, reported, SINGLE), say(team.ben, voided, SINGLE)]
    accepted(team.rita.call("post", path_of(put_back, "put-back")))
    accepted(team.cleo.call("post", path_of(reported, "report"), {"reason": "sensitive"}))
    accepted(team.lead.call("post", "redos/", {"member": team.ben.member.pk, "confirm": True}))
    run_jobs()
    before = list(map(standing, videos))
    replies = [
        one.send(work, "take-back") for one, work in zip((team.ana, team.ana, team.ben), works, strict=True)
    ]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [
        (409, "put-back"),
        (409, "paused"),
        (409, "shelved"),
    ]
    assert list(map(standing, videos)) == before
    assert set(Assignment.objects.values_list("state", flat=True)) == {"submitted"}


def test_a_parent_that_is_made_whole_waits_for_the_original_that_was_freed(team, without_ffmpeg):
    parent = ingested(team, "film", triage=False)
    for take in split(team, parent, *HALVES):
        mark(team, take), run_jobs()
    free(team, only_copies=True)
    assert not Media.objects.get(pk=parent.sha256).has_original
    accepted(put(team.rita, parent, setting_aside=[str(take.uuid) for take in parent.takes.all()]))
    assert team.ana.claim() is None
    linking.sweep()
    assert team.ana.claim()


@pytest.mark.parametrize("labelled", ["the parent", "a replaced take"])
def test_the_original_stays_while_boundaries_that_were_set_aside_rest_on_it(team, without_ffmpeg, labelled):
    parent = ingested(team, "film", triage=False)
    [earlier] = [parent] if labelled == "the parent" else split(team, parent, (0, 200))
    mark(team, earlier, 50), run_jobs()
    for take in split(team, parent, *HALVES, setting_aside=[str(earlier.uuid)]):
        mark(team, take), run_jobs()
    assert not freeable(team.project, PARENTS)


def test_the_original_stays_while_new_takes_have_yet_to_be_made(team, without_ffmpeg):
    parent = ingested(team, "film")
    split(team, parent, *HALVES)
    accepted(put(team.rita, parent, (0, 200)))
    assert not freeable(team.project, PARENTS)


def test_takes_have_their_parents_metadata_and_are_filtered_and_grouped_by_it(team, without_ffmpeg):
    parent, _ = add(team, "film.mp4"), add(team, "other.mp4", held_out=True)

    def describe(table):
        table_imports.import_tables(None, team.project, [("table.csv", table.encode())])

    describe("name,place,season,group\nfilm.mp4,Oslo,winter,\nother.mp4,,,trip\n")
    first, second = split(team, parent, *HALVES)
    apply(team, metadata=["place=Rome"])
    describe(f"name,place\n{second.name},Bergen\n")
    describe("name,place,group\nfilm.mp4,Rome,trip\n")
    assert [take.metadata for take in current_takes(parent)] == [
        {"place": place, "season": "winter", "group": "trip"} for place in ("Rome", "Bergen")
    ]
    assert rejected() == {first.name: "metadata"}
    assert [take.items.get().slots for take in current_takes(parent)] == [3, 3]  # they are held out now


def test_an_annotator_cannot_watch_a_reported_take_in_its_parent_or_in_a_replaced_take(team, without_ffmpeg):
    parent = add(team, "film")
    [replaced] = split(team, parent, (0, 200))
    first, second = split(team, parent, *HALVES)
    accepted(team.ben.call("post", path_of(first, "report"), {"reason": "sensitive"}))

    def watching(person):
        videos = (parent, replaced, first, second)
        return [person.call("get", path_of(video, "frames")).status_code for video in videos]

    assert watching(team.ana) == [403, 403, 403, 200]
    assert watching(team.rita) == [200, 200, 403, 200]  # to leave its frames out in the editor


def test_a_video_in_the_pool_gets_the_fingerprint_that_a_killed_job_left_unwritten(team, share):
    video = linking.add(team, fill(share, "a"), link=True, triage=True)["a"]
    Fingerprint.objects.all().delete()
    near_duplicates.catch_up(team.project.pk, lambda share: None)
    assert Fingerprint.objects.get(media=video.media).packed


class Shuffle:
    """People and an admin, who act on a small pool at random."""

    def __init__(self, team, seed):
        self.team, self.rng, self.works = team, random.Random(seed), []
        self.people = [team.ana, team.ben, team.cleo]
        for number, darkness in enumerate((0.2, 0.5, 0.7, 0.9)):
            ingested(team, f"{number}.mp4", darkness=darkness, triage=number != 1, has_original=number == 1)

    def steps(self):
        lead, rng = self.team.lead, self.rng

        def on_video(person, action, **body):
            return lambda: person.call("post", path_of(self.video(), action), body)

        return {
            lambda: self.answer("triage", verdict=rng.choice(TRIAGE_VERDICTS)): 8,
            lambda: self.answer("boundaries", verdict=SINGLE): 4,
            lambda: self.answer(rng.choice(["triage", "boundaries"])): 2,
            self.take_back: 3,
            lambda: Assignment.objects.filter(state="leased").update(expires_at=timezone.now()): 2,
            lambda: lead.call("patch", "filters/", {"max_darkness": rng.choice([None, None, 0.4, 0.8])}): 3,
            lambda: lead.call(
                "post", "redos/", {"member": rng.choice(self.people).member.pk, "confirm": True}
            ): 2,
            self.undo: 1.5,
            on_video(self.team.ana, "report", reason="unusable"): 1,
            on_video(lead, "remove"): 0.5,
            on_video(lead, "restore"): 3,
            on_video(self.team.rita, "put-back"): 1,
            self.split: 3,
            lambda: free(self.team, only_copies=True): 2,
            lambda: sides.hold_out(self.video().sha256): 0.5,
        }

    def video(self, **which):
        return self.rng.choice(list(Video.objects.filter(**which).order_by("id")))

    def answer(self, kind, **content):
        """Without any content, they only open it."""
        person = self.rng.choice(self.people)
        if (work := person.claim(kind)) and content:
            self.works += [(person, work)] * (kind == "triage")
            return person.send(work, **content)
        return None

    def take_back(self):
        person, work = self.rng.choice(self.works) if self.works else (None, None)
        return person and person.send(work, "take-back")

    def undo(self):
        rework = self.team.project.reworks.exclude(state="undone").order_by("id").last()
        return rework and self.team.lead.call("post", f"redos/{rework.pk}/undo/")

    def split(self):
        known = list(map(str, Video.objects.values_list("uuid", flat=True)))
        ranges = self.rng.choice([(), (), HALVES, HALVES[:1]])
        return put(self.team.rita, self.video(parent=None), *ranges, setting_aside=known)


def check_no_work_lacks_its_files():
    for item in Item.objects.filter(state="open").select_related("video__media__parent"):
        media = item.video.media
        assert not item.video.hold
        assert media.has_preview or media.has_proxy if item.kind == "triage" else stages.is_ready(media)


def check_every_video_has_its_place(team):
    kinds, people = ("triage", "boundaries", "review"), (team.ana, team.rita)
    waiting = [takeable_items(person.member, kind) for person in people for kind in kinds]
    waiting += [blocked_items(team.project), Item.objects.filter(assignments__state="leased", state="open")]
    offered = {pk for items in waiting for pk in items.values_list("video", flat=True)}
    videos = list(Video.objects.select_related("media", "parent"))
    for video in videos:
        if video.hold == "filtered":
            assert video.filtered_by
        elif video.withdrawn:
            assert video.hold == "removed" or video.withdrawn_with_parent or video.reports.exists()
        else:
            assert video.hold == resting_hold(video)
            assert video.hold or not video.filtered_by
            assert video.hold or video.stage in ("rejected", "final") or video.pk in offered, vars(video)
        if video.hold == "split":
            made = {take.media.frames_in_file for take in video.takes.select_related("media")}
            assert made >= set(planned_ranges(video))
    places = Counter(
        v.hold or (v.stage if v.stage in PLACES else KEPT) for v in videos if v.hold != "replaced"
    )
    assert Counter(pool_counts(team.project)) == Counter(added=places.total(), **places)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
def test_whatever_people_do_no_video_stalls_and_no_work_lacks_its_files(team, without_ffmpeg, seed):
    shuffle = Shuffle(team, seed)
    steps = shuffle.steps()
    for step in shuffle.rng.choices(list(steps), steps.values(), k=60):
        assert getattr(step(), "status_code", 200) < 500
        check_no_work_lacks_its_files()
        run_jobs()
        preparing.sweep(), run_jobs()
        assert not Job.objects.exclude(error="").values_list("error")
        check_no_work_lacks_its_files()
        check_every_video_has_its_place(team)
