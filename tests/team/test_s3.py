"""Everything that reads a video, with the media on a real S3 server."""

import io
import json
import shutil
import subprocess
import sys
import time
import zipfile
import zlib
from contextlib import ExitStack
from urllib.request import Request, urlopen

import pytest

from annotation.actions import ask_model
from annotation.actions.exports import exporting
from annotation.actions.imports.registry import upload_formats
from annotation.actions.jobs import runner
from annotation.actions.segmenters import retraining
from annotation.adapters.segmenters import footage
from annotation.adapters.storage import media_files
from annotation.models import BenchmarkItem, Fingerprint, Job, Project
from annotation.queries.videos.video_list import frame_table
from segmentation_model import catalogue
from tests.app import voting
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, refused
from tests.app.labels.test_suggestions import number
from tests.app.videos.test_ingest import add_files
from tests.support.clips import numbered, read_numbers
from tests.support.installation import Installation, until
from tests.support.servers import CHECKOUT
from tests.team import s3_seeding
from tests.team.s3 import BUCKET
from tests.team.stores import scratch_folders


def downloaded(team, form, folder):
    export = exporting.request_export(team.lead.member, partial=True, clips=True, format=form)
    run_jobs()
    assert accepted(team.lead.call("get", f"exports/{export.uuid}/"))["error"] == ""
    zipfile.ZipFile(
        io.BytesIO(team.lead.call("get", f"exports/{export.uuid}/all.zip").getvalue())
    ).extractall(folder / form)
    return next((folder / form).iterdir())


def test_stills_observed_clips_and_exports_have_the_right_frames(
    bucket, team, tmp_path, monkeypatch, settings
):
    clip = numbered(tmp_path / "take.mp4")
    monkeypatch.setattr(voting, "added", lambda team, name, path: add_files(team, clip)["take.mp4"].video)
    video, settings.MODEL_FRAMES = voting.captioned(team), 2
    assert all(8 <= number(still) < 16 for still in ask_model.pictures(video.sha256, 8, 16))

    Fingerprint.objects.all().delete()
    release = downloaded(team, "mev", tmp_path)
    assert json.loads((release / "annotations/mev.json").read_text())["total_videos"] == 1
    assert any(release.glob("videos/*.tar")) and Fingerprint.objects.get().packed
    assert any(downloaded(team, "llamafactory", tmp_path).glob("videos/*.mp4"))
    assert len(list(downloaded(team, "webvtt", tmp_path).rglob("*.vtt"))) == 1

    voting.generate(team, "v1-33k", videos=1)
    records = downloaded(team, "v1-33k", tmp_path)
    (record,) = json.loads((records / "v1-33k.json").read_text())
    assert read_numbers(records / record["full_video_path"]) == list(range(50))

    video.v1_record.delete()
    assert voting.generate(team, hop1=1).made == 1
    benchmark_item = BenchmarkItem.objects.get()
    work, shown = voting.take(team.ana, benchmark_item), list(range(benchmark_item.version.wording["split"]))
    (tmp_path / "seen.mp4").write_bytes(
        team.ana.call("get", f"/api/assignments/{work['id']}/observed/proxy.mp4").getvalue()
    )
    assert read_numbers(tmp_path / "seen.mp4") == shown
    voting.approve(team)
    assert [read_numbers(path) for path in downloaded(team, "futurebench", tmp_path).rglob("*.mp4")] == [
        shown
    ]
    first = media_files.export_name((export := team.project.exports.first()).uuid)
    media_files.discard(next(media_files.names_under(first)))
    assert "lost some" in refused(team.lead.call("get", f"exports/{export.uuid}/all.zip"), 404)
    assert set(scratch_folders()) <= {"cache"}


def test_a_run_resumes_from_its_checkpoint_here_and_from_its_manifest_elsewhere(
    bucket, db, takes, monkeypatch, settings
):
    script = """
import json, os, sys
rows = [json.loads(line)["footage"] for line in open(sys.argv[1])]
readable = sum(os.path.exists(video) or bool(os.listdir(features)) for video, _, features in rows)
found = os.listdir(sys.argv[2])
open(sys.argv[2] + "/checkpoint", "w").close()
sys.exit(f"{readable} examples, {found}")"""
    monkeypatch.setattr(
        catalogue, "training_command", lambda _, *paths: [sys.executable, "-c", script, *paths]
    )
    s3_seeding.main([takes["zoom"], takes["pan"]])
    run = retraining.start(Project.objects.get(), None)

    def attempt():
        runner.run(Job.objects.get(kind="retrain").pk)
        return Job.objects.get(kind="retrain").error.removeprefix("The trainer failed. ")

    assert [attempt(), attempt()] == ["20 examples, []", "20 examples, ['checkpoint']"]
    shutil.rmtree(settings.DATA_DIR / "training")
    run.project.videos.update(hold="reported")
    assert attempt() == "20 examples, []"
    retraining.sweep()
    assert (list(media_files.names_under("segmenters")), list(settings.DATA_DIR.glob("training/*"))) == (
        [],
        [],
    )


def test_any_models_features_are_kept_and_the_video_is_fetched_only_while_some_are_lacking(
    bucket, team, tmp_path
):
    video = add_files(team, numbered(tmp_path / "take.mp4"))["take.mp4"].video
    whole, folder = (
        b"rows" + zlib.crc32(b"rows").to_bytes(4),
        media_files.media_name(video.sha256, "features"),
    )

    def lent(*needs, writes=()):
        with footage.lending(pictures=False, needs=needs) as lend:
            here = lend(video.sha256, frame_table(video.sha256))
            found = here.path.exists(), sorted(file.name for file in here.cache.iterdir())
            for name, content in dict(writes).items():
                (here.cache / name).write_bytes(content)
        return found

    assert lent("a.bin", writes={"a.bin": whole, "b.bin": whole[1:], "c.part": b""}) == (True, [])
    assert sorted(media_files.names_under(folder)) == [f"{folder}/a.bin", f"{folder}/b.bin"]
    assert lent("a.bin") == (False, ["a.bin"])
    assert lent("a.bin", "b.bin", writes={"b.bin": whole}) == (True, ["a.bin"])  # it was damaged
    assert lent("b.bin") == (False, ["b.bin"])


def test_no_request_can_make_the_server_read_futurebench_clips_from_its_own_disk(team):
    """That import follows paths and links, so it is only a command."""
    file = io.BytesIO(b'[{"video_path": "take.mp4", "qa": {}}]')
    reply = team.lead.api.post("/api/projects/default/imports/", {"format": "futurebench", "files": [file]})
    assert "not a valid choice" in refused(reply) and "futurebench" not in upload_formats()


def start_workers(exits, longtake, *roles):
    log = exits.enter_context((longtake.folder / "workers").open("w"))
    command = [longtake.program, "worker", *roles]
    process = subprocess.Popen(command, env=longtake.environment, cwd=longtake.folder, stdout=log, stderr=log)
    exits.callback(process.wait, 60)
    exits.callback(process.terminate)


@pytest.mark.long
def test_a_web_server_and_workers_that_share_no_folder(postgres, redis, s3, takes, tmp_path):
    shared = s3.new_store() | {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    for name in ("web", "far", "third"):
        (tmp_path / name).mkdir()
    web, far, third = (Installation(tmp_path / name, **shared) for name in ("web", "far", "third"))
    seed = [sys.executable, "-m", "tests.team.s3_seeding", takes["zoom"], takes["pan"]]
    lead = web.client("Lead", "admin")
    subprocess.run(seed, env=third.environment, cwd=CHECKOUT, check=True)

    def stored(name):
        prefix = f"{shared['LONGTAKE_MEDIA'].rpartition('/')[2]}/{name}"
        found = s3.client.list_objects_v2(Bucket=BUCKET, Prefix=prefix).get("Contents", [])
        return {one["Key"].removeprefix(prefix) for one in found}

    def patiently(look):
        return until(lambda: time.sleep(0.2) or look(), 400)

    def send(path, content=None, method="GET", **headers):
        with urlopen(
            Request(f"http://127.0.0.1:{web.port}/api/{path}", content, lead.headers | headers, method=method)
        ) as reply:
            return reply.status, reply.read()

    with ExitStack() as exits:
        start_workers(exits, web, "media"), start_workers(exits, far, "quick", "segment", "scheduler")
        exits.callback(web.stop)
        web.serve("--web-only")

        content = (clip := numbered(tmp_path / "take.mp4")).read_bytes()
        upload = lead("POST", "projects/default/uploads/", {"name": clip.name, "size": len(content)})
        send(
            f"uploads/{upload['id']}/?offset=0",
            content,
            "PUT",
            **{"Content-Type": "application/octet-stream"},
        )
        work = patiently(lambda: lead("POST", "queues/boundaries/claim/", {"project": "default"}))
        video, own = (
            f"videos/{work['video']['uuid']}/",
            media_files.media_name(media_files.sha256_of(clip), ""),
        )
        (tmp_path / "proxy.mp4").write_bytes(proxy := send(f"{video}files/proxy.mp4")[1])
        assert read_numbers(tmp_path / "proxy.mp4") == list(range(50))
        assert send(f"{video}files/proxy.mp4", Range="bytes=100-199") == (206, proxy[100:200])
        assert send(f"{video}files/filmstrip.jpg")[1].startswith(b"\xff\xd8")
        patiently(lambda: stored(f"{own}features/"))

        asked = lead("POST", "projects/learning/exports/", {"format": "elan", "partial": True})
        export = f"projects/learning/exports/{asked['uuid']}/"
        files = patiently(lambda: lead("GET", export)["files"])
        archive = zipfile.ZipFile(io.BytesIO(send(f"{export}all.zip")[1]))
        assert archive.read(archive.namelist()[-1]) == send(export + files[-1])[1]

        lead("POST", "projects/learning/runs/")
        (run,) = patiently(
            lambda: [run for run in lead("GET", "projects/learning/runs/")["results"] if run["ended_at"]]
        )
        assert run["state"] == "promoted", run
        (line,) = third.lines("segment", takes["pan"], "--project", "learning")
        assert (line["model"], line["verdict"]) == ("CPU segmenter v2", "single-event")

        lead("POST", f"{video}remove/")
        assert (lead("POST", f"{video}erase/", {"note": "Private"}), stored(own)) == (
            {"deleted": True},
            set(),
        )
        faults = [line.split() for line in third.run("verify").stdout.splitlines()]
        assert faults[-1][-6:] == ["0", "missing,", "0", "altered,", "0", "orphaned."]
    assert not [path for one in (web, far, third) for path in one.data.glob("media/*")]
    assert not list(far.data.glob("training/*"))
