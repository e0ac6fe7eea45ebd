"""Freeing the files of rejected videos, and getting them again."""

import pytest
from django.core.management import call_command

from annotation.actions import triage
from annotation.actions.backups.create import back_up
from annotation.actions.backups.restore import restore
from annotation.actions.steering import attention
from annotation.actions.videos import uploads
from annotation.adapters.storage import media_files
from annotation.models import IngestRecord, Media, Video
from annotation.queries.pool.freeing import REASONS, freeable
from tests.app.conftest import Team, run_jobs
from tests.app.pool.linking import PREPARED, PREVIEWED, add, stage, stored, sweep
from tests.app.pool.test_linking import POOL, findings, lost
from tests.app.triaging import SINGLE, mark, pooled, say
from tests.support.pools import fill, footage

LEFT = {"filmstrip.jpg", "poster.jpg", "freed"}


def measure(team):
    started = team.lead.call("post", "freeings/").json()
    run_jobs()
    return team.lead.call("get", f"freeings/{started['id']}/").json()


def free(team, measured=None, **choices):
    path = f"freeings/{(measured or measure(team))['id']}/"
    reply = team.lead.call("post", path, {"reasons": list(REASONS), **choices})
    assert reply.status_code == 200, reply.content
    run_jobs()
    return team.lead.call("get", path).json()


def put_back(team, video):
    triage.put_back(team.lead.member, video)


def size_of_store():
    return sum(one.size_bytes for one in media_files.listing() if "/freed" not in one.name)


def test_the_size_is_shown_first_the_verdict_stays_and_a_video_that_is_put_back_gets_its_files(team, share):
    fill(share, "a", "b")
    a, b = add(team, share, **POOL).values()
    say(team.ana, a, SINGLE), say(team.ana, b, SINGLE)
    before, measured = size_of_store(), measure(team)
    assert (measured["sizes"]["triage"]["videos"], size_of_store()) == (2, before)
    assert "Free them" in team.lead.page("pool/files/")
    put_back(team, b)  # after the measurement
    freed = free(team, measured)
    assert (stored(a), stored(b), freed["freed_videos"], findings()) == (LEFT, PREPARED, 1, [])
    assert 0 < freed["freed_bytes"] < measured["sizes"]["triage"]["bytes"]
    assert free(team, measured) == freed
    assert (stage(a), a.triage_verdict) == ("rejected", SINGLE)
    assert "files were freed" in team.lead.page(f"/videos/{a.uuid}/")

    put_back(team, a)
    sweep()
    assert (stage(a), stored(a), findings()) == ("labelling", PREPARED - {"preview.mp4"}, [])
    assert team.ana.claim(video=str(a.uuid))


def test_nobody_is_offered_a_freed_video_until_its_files_are_back(team, share):
    fill(share, "a")
    video = add(team, share, **POOL)["a"]
    attention.set_aside([video], Video.Hold.FILTERED)
    free(team)
    team.lead.call("post", f"/api/videos/{video.uuid}/restore/")
    assert team.ana.claim("triage") is None
    sweep()
    assert team.ana.claim("triage")
    assert stored(video) == PREVIEWED


def test_the_only_copy_of_an_original_goes_only_when_asked_for(team, share):
    uploads.receive(uploads.start_upload(team.lead.member, "a.mp4", len(footage("a"))), 0, footage("a"))
    run_jobs()
    video = team.project.videos.get()
    mark(team, video), run_jobs()
    sizes = measure(team)["sizes"]["timeline"]
    assert (sizes["only_copies"], sizes["only_copies_bytes"]) == (1, len(footage("a")))
    assert "Delete the only copies too" in team.lead.page("pool/files/")
    free(team)
    assert stored(video) == LEFT | {"original"}
    assert team.lead.call("post", f"/api/videos/{video.uuid}/gold/", {"use": "hidden"}).status_code == 409
    free(team, only_copies=True)
    assert (stored(video), findings()) == (LEFT, [])

    team.rita.call("post", f"/api/videos/{video.uuid}/reopen/")
    sweep()
    assert (team.rita.claim("review"), lost(team)) == (None, [("a.mp4", "freed")])
    fill(share, "a"), add(team, share)
    assert team.rita.claim("review")
    assert (lost(team), findings()) == ([], [])


def test_files_that_anything_else_needs_are_not_freed(team):
    videos = {name: pooled(team, name) for name in ("spare", "gold", "held out", "shared")}
    for video in videos.values():
        IngestRecord.objects.create(project=team.project, size_bytes=1, video=video, status="ready")
        say(team.ana, video, SINGLE)
    Video.objects.filter(name="gold").update(gold="hidden")
    Media.objects.filter(videos=videos["held out"]).update(held_out=True)
    Video.objects.create(project=Team("other").project, media=videos["shared"].media)
    assert [video.name for video in freeable(team.project, "triage")] == ["spare"]


@pytest.mark.long
def test_a_parents_original_stays_until_its_last_take_is_rejected(team, share):
    fill(share, "edited")
    parent, first, second = add(team, share, triage=True, split_shots=True).values()
    say(team.ana, first, SINGLE)
    free(team)
    assert (stored(first), stored(parent)) == (LEFT, PREVIEWED | {"original"})
    say(team.ana, second, SINGLE)
    free(team)
    assert (stored(parent), findings()) == (PREVIEWED | {"freed"}, [])

    put_back(team, second)
    sweep()
    assert (stage(second), findings()) == ("labelling", [])
    assert "original" in stored(parent)


@pytest.mark.long
@pytest.mark.parametrize("media", [True, False], ids=["freed-before", "freed-since"])
def test_a_backup_of_a_pool_restores_whole(transactional_db, share, tmp_path, media):
    team = Team()
    team.add("Lead", "admin")
    fill(share, "a", "b")
    a, b = add(team, share, **POOL).values()
    say(team.lead, a, SINGLE)
    if media:
        free(team)
    summary = back_up(tmp_path / "backup", media)
    assert (summary.problems, summary.linked) == ([], 2 * media)
    free(team)

    call_command("flush", interactive=False, verbosity=0)
    if media:
        media_files.discard("")
    assert restore(tmp_path / "backup", media).missing == []
    assert (stored(a), stored(b), findings()) == (LEFT, PREVIEWED, [])
    assert list(Video.objects.filter(freed=True)) == [a]


@pytest.mark.long
@pytest.mark.parametrize("elsewhere", [False, True], ids=["same-project", "another-project"])
def test_linking_a_freed_video_again_splits_it_and_leaves_single_shots_freed(team, share, elsewhere):
    edited, single = (add(team, fill(share, "edited", "b"), **POOL)[name] for name in ("edited", "b"))
    say(team.ana, edited, SINGLE), say(team.ana, single, SINGLE)
    free(team)
    team = Team("other") if elsewhere else team
    add(team, share, link=True, triage=True, split_shots=True)
    takes = team.project.videos.filter(parent__media=edited.media)
    assert [(take.stage, take.hold, stored(take)) for take in takes] == [("triage", "", PREVIEWED)] * 2
    assert (stored(edited), stored(single), findings()) == (PREVIEWED, LEFT, [])


def test_adding_a_video_again_says_why_it_is_not_split(team, share):
    mark(team, add(team, fill(share, "edited"))["edited"])
    assert list(add(team, share, split_shots=True)) == ["edited"]
    assert "not split, because people have worked on it" in team.lead.page("add/")
