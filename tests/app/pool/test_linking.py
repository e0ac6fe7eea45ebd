"""Adding a pool where it lies, preparing its videos, and what happens when its files go away."""

import json

import pytest
from django.db import transaction

from annotation import tasks
from annotation.actions.backups.verification import Verification
from annotation.actions.jobs import runner
from annotation.actions.pool import preparing
from annotation.actions.steering import batches
from annotation.actions.videos import folders, ingest
from annotation.adapters.storage import media_files
from annotation.adapters.user_files import listing, reading
from annotation.models import IngestRecord, Job, Media
from tests.app.conftest import Team, run_jobs, unfilmed
from tests.app.pool.linking import PREPARED, PREVIEWED, add, stage, stored, sweep
from tests.app.triaging import say
from tests.support.pools import fill, footage

POOL = {"link": True, "triage": True}


def findings():
    return [(one.fault, one.name) for one in Verification(lambda share: None).findings()]


def lost(team):
    return [(row["name"], row["fault"]) for row in team.lead.call("get", "lost-files/").json()["results"]]


def states(folder):
    return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in folder.iterdir()}


def test_a_linked_video_has_only_its_preview_until_it_is_kept(team, share):
    fill(share, "a")
    before, video = states(share), add(team, share, **POOL)["a"]
    assert (stored(video), findings()) == (PREVIEWED, [])
    shown = team.ana.claim("triage")["video"]
    assert team.ana.call("get", shown["preview"]).status_code == 200
    assert Team("other").add("Stranger", "admin").call("get", shown["preview"]).status_code == 404
    assert team.ana.call("get", f"/api/videos/{video.uuid}/files/proxy.mp4").status_code == 404
    assert "viewer.js" in team.lead.page(f"/videos/{video.uuid}/")

    say(team.ana, video, "keep")
    assert team.ben.claim() is None
    assert team.ben.call("get", "queues/boundaries/").json()["arriving"] == 1
    run_jobs()
    assert (stored(video), findings()) == (PREPARED, [])
    assert team.ben.claim()["video"]["has_proxy"]

    team.lead.call("post", f"/api/videos/{video.uuid}/remove/")
    assert team.ana.call("get", shown["preview"]).status_code == 403
    team.lead.call("post", f"/api/videos/{video.uuid}/erase/", {"note": "Asked to."})
    assert (stored(video), findings(), states(share)) == (set(), [], before)


def test_triage_alone_copies_the_original_and_adding_it_as_usual_completes_it(team, share):
    fill(share, "a")
    video = add(team, share, triage=True)["a"]
    assert stored(video) == PREVIEWED | {"original"}
    add(Team("other"), share)
    assert (stored(video), stage(video), findings()) == (PREPARED, "triage", [])


def test_a_preview_that_is_lost_together_with_the_proxy_is_made_again_as_it_was(team, share):
    fill(share, "a")
    video = add(team, share, triage=True)["a"]
    add(Team("other"), share)
    preview, proxy = (media_files.media_name(video.sha256, part) for part in ("preview.mp4", "proxy.mp4"))
    before = media_files.fetch(preview, share.parent).read_bytes()
    media_files.discard(preview), media_files.discard(proxy)
    add(Team("third"), share)
    assert (stored(video), findings()) == (PREPARED, [])
    assert len(media_files.fetch(preview, share.parent).read_bytes()) == pytest.approx(len(before), rel=0.05)


def test_a_changed_file_never_becomes_the_video_and_the_right_one_is_found_by_its_hash(
    team, share, settings, monkeypatch
):
    fill(share, "a")
    video, elsewhere = add(team, share, **POOL)["a"], share.with_name("elsewhere")
    (share / "a.mp4").write_bytes(impostor := footage("a")[:-1] + b"!")
    assert findings() == [("altered", str(share / "a.mp4"))]
    say(team.ana, video, "keep")
    sweep()
    assert (stage(video), stored(video), lost(team)) == ("preparing", PREVIEWED, [("a.mp4", "changed")])
    assert team.ben.call("get", "queues/boundaries/").json()["arriving"] == 0
    assert all("a.mp4" in team.lead.page(page) for page in ("", "attention/", "pool/", "pool/files/"))

    fill(elsewhere, "b")
    (elsewhere / "impostor.mp4").write_bytes(impostor)
    (elsewhere / "renamed.mp4").write_bytes(footage("a"))
    hashed, sha256_of = [], reading.sha256_of
    monkeypatch.setattr(reading, "sha256_of", lambda location: hashed.append(location) or sha256_of(location))
    settings.POOLS = [str(elsewhere)]
    (wrong := elsewhere / "wrong guess").mkdir()
    (wrong / "notes.txt").write_text("Nothing here")
    team.lead.page("pool/files/search/", {"path": str(wrong)})
    sweep()
    assert "wrong guess, did not find" in team.lead.page("pool/files/")
    team.lead.page("pool/files/search/", {"path": str(elsewhere)})
    sweep()
    shown = team.lead.page("pool/files/")
    assert ("No file is lost now" in shown, "wrong guess" in shown) == (True, False)
    assert (stage(video), lost(team), findings()) == ("labelling", [], [])
    assert str(elsewhere / "b.mp4") not in hashed
    assert team.project.videos.count() == 1


def test_a_moved_folder_is_found_by_adding_it_again(team, share):
    fill(share, "a")
    video = add(team, share, **POOL)["a"]
    moved = share.rename(share.with_name("moved"))
    say(team.ana, video, "keep")
    sweep()
    assert "cannot be reached" in team.lead.page("attention/")
    add(team, moved, **POOL)
    sweep()
    assert (stage(video), findings()) == ("labelling", [])
    assert "cannot be reached" not in team.lead.page("attention/")


def test_an_unmounted_share_is_one_alarm_and_heals(team, share):
    fill(share, "a", "b")
    videos = add(team, share, **POOL)
    fill(share, "c")
    assert folders.queue_folder(team.project, share, folders.Options(**POOL)) == (1, 3)
    away = share.rename(share.with_name("away"))
    share.mkdir()
    say(team.ana, videos["a"], "keep")
    sweep()
    assert (lost(team), findings()) == ([], [("missing", str(share))])
    assert team.lead.call("get", "folders/").json()["results"][0]["fault"] == "It is empty."
    assert team.project.ingest_records.get(name="c.mp4").status == "waiting"

    away.replace(share)
    sweep()
    assert (stage(videos["a"]), findings()) == ("labelling", [])
    assert team.project.ingest_records.get(name="c.mp4").status == "ready"


def test_answers_are_imported_only_once_the_original_is_held(team, share):
    fill(share, "a")
    video, table = add(team, share, link=True)["a"], share.with_name("a.mp4.csv")
    table.write_text("0,1,\n1,2.4,\n")

    def send():
        with table.open("rb") as file:
            body = {"format": "losslesscut", "annotator": "Ana", "files": file}
            return json.dumps(team.lead.api.post("/api/projects/default/imports/", body).json())

    assert "import again once it is prepared" in send()
    run_jobs()
    assert "1 added" in send()
    assert stored(video) == PREPARED


def linked(team, count, batch):
    """Videos of a linked batch without triage. They have no files."""
    videos = []
    for _ in range(count):
        media, chosen = unfilmed(False), batches.ensure_batch(team.project, batch)
        Media.objects.filter(pk=media.pk).update(has_original=False, has_proxy=False, has_preview=True)
        media.refresh_from_db()
        with transaction.atomic():
            record = IngestRecord(project=team.project, batch=chosen, name="v.mp4", size_bytes=1, link=True)
            record.video = ingest.publish(record, media)[0]
            record.save()
        videos.append(record.video.pk)
    return videos


def test_a_linked_batch_is_prepared_in_the_order_of_the_queue_and_only_a_stock_of_it(db):
    team = Team()
    admin = team.add("Ana", "admin").member
    paused, usual, first = linked(team, 2, "paused"), linked(team, 9, "usual"), linked(team, 2, "first")
    for name in ("paused", "first"):
        batches.change_batch(admin, batches.ensure_batch(team.project, name), pace=name)
    team.video()
    preparing.top_up(team.project.pk), preparing.top_up(team.project.pk)
    queued = Job.objects.filter(kind=Job.Kind.PREPARE).order_by("id").values_list("subject_id", flat=True)
    assert list(queued) == [*first, *usual[:2]]
    assert not set(queued) & set(paused)


def test_a_kept_video_is_prepared_before_the_files_that_wait_to_be_read(team, share, monkeypatch):
    (share / "next.mp4").touch()
    folders.queue_folder(team.project, share, folders.Options(**POOL))
    linked(team, 1, "kept"), preparing.top_up(team.project.pk)
    order = []
    for kind in (Job.Kind.INGEST, Job.Kind.PREPARE):
        monkeypatch.setitem(runner.HANDLERS, kind, lambda *_, kind=kind: order.append(kind))
    monkeypatch.setattr(preparing, "top_up", lambda project_id: None)
    tasks.run_job(Job.objects.get(kind=Job.Kind.INGEST).pk)
    assert order == [Job.Kind.PREPARE, Job.Kind.INGEST]


def test_the_first_files_of_a_large_pool_are_queued_before_the_rest_is_listed(team, share, monkeypatch):
    monkeypatch.setattr(listing, "HEAD_START", 10), monkeypatch.setattr(folders, "CHUNK_FILES", 5)
    for number in range(100):
        (share / f"{number}.mp4").touch()
    listed, entries = [], listing._entries
    monkeypatch.setattr(
        listing, "_entries", lambda *given: (listed.append(one) or one for one in entries(*given))
    )
    options = folders.Options(**POOL)
    chunks = folders.queue_found(
        team.project, folders.find_files(team.project, [share], "", options), options, False
    )
    assert len(next(chunks)) == Job.objects.count() > 0
    assert len(listed) == 10
    chunks.close()
    assert folders.queue_folder(team.project, share, options)[1] == Job.objects.count() == 100
    assert folders.queue_folder(team.project, share, options) == (0, 100)


def post_folder(person, path, **where):
    body = {"path": str(path), **POOL}
    return person.api.post(f"/api/projects/{person.project.slug}/folders/", body, "application/json", **where)


def test_only_the_first_admin_at_the_server_may_name_any_folder(team, share, settings):
    (share / "a.mp4").touch()
    settings.ALLOWED_HOSTS = ["localhost", "lab"]
    here, second = {"HTTP_HOST": "localhost"}, Team("other").add("Second", "admin")
    assert post_folder(team.lead, share, **here).status_code == 202
    assert post_folder(team.lead, settings.DATA_DIR / "media", **here).status_code == 400
    assert post_folder(team.lead, share, HTTP_HOST="lab").status_code == 403
    assert post_folder(team.lead, share, REMOTE_ADDR="192.0.2.1", **here).status_code == 403
    refusals = [post_folder(second, path, **here) for path in (share, share / "absent", "s3://bucket/prefix")]
    assert len({(reply.status_code, reply.content) for reply in refusals}) == 1
    settings.PUBLIC_URL = "http://lab"
    assert post_folder(team.lead, share, **here).status_code == 403


def test_an_allowed_folder_leads_nowhere_else(team, share, settings):
    private, inner = share.with_name("share-private"), share / "inner"
    fill(private, "a"), fill(inner, "b")
    (share / "door").symlink_to(private), (inner / "a.mp4").symlink_to(private / "a.mp4")
    settings.POOLS = [str(share)]
    for path in (private, share / "door", share / ".." / private.name, share.parent):
        assert post_folder(team.lead, path).status_code == 403
    assert post_folder(team.lead, "inner").status_code == 400
    assert "cannot be used" in team.lead.page("add/", {"path": str(share / "absent")})
    team.lead.page("add/", {"path": f'"{share}"', "link": "on", "triage": "on"})
    runner.run(Job.objects.get().pk)
    assert [record.name for record in team.project.ingest_records.all()] == ["b.mp4"]

    (inner / "a.mp4").replace(inner / "b.mp4")  # a link takes its place after the listing
    run_jobs()
    assert "outside its folder" in team.project.ingest_records.get().reason
    assert not any(media_files.names_under())
