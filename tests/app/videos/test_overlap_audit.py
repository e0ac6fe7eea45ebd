"""The audit through its real jobs and process, on simulated fingerprints and simulated DINOv2 features."""

import numpy as np
import pytest

from annotation.actions.exports import exporting
from annotation.actions.imports import staging
from annotation.actions.videos import near_duplicates, overlap_audit, takedown
from annotation.adapters.segmenters import footage
from annotation.core.videos.near_duplicates import pack
from annotation.models import Appearance, Job, Media, NearDuplicate, Video
from annotation.queries.videos.video_list import frame_table
from segmentation_model.feature_files import Features, cached
from segmentation_model.pretrained import features, weights
from segmentation_model.sampling import sample_count
from tests.app.conftest import run_jobs
from tests.app.exports.test_release import table
from tests.app.labelling import accepted, final
from tests.app.videos.test_near_duplicates import sides
from tests.support.takes import acted, noisy, scene

TAKE, COPY = acted(1), noisy(acted(1, 1.3, 11, corner=(0.1, 0.05), kept=(0.8, 0.8), mirrored=True))


@pytest.fixture(autouse=True)
def models_on(settings, monkeypatch):
    settings.PRETRAINED = True
    monkeypatch.setattr(weights, "obstacle", lambda: "")


def seen(video, pictures, held_out, restless=0.4):
    """Every video shows the same room."""
    Media.objects.filter(pk=video.media_id).update(held_out=held_out)
    near_duplicates.record(Media.objects.get(pk=video.media_id), pack(pictures), new=True)
    stored = footage.in_place(video.sha256, frame_table(video.sha256))
    rows = np.zeros(sample_count(stored.frames, features.RATE), features.ROW)
    rows["summary"] = scene(0, len(rows), restless)
    cached(Features(stored.cache / features.NAME, features.ROW, len(rows)), lambda: rows)
    return video


def audit_all():
    while overlap_audit.sweep() or Job.objects.filter(kind="overlap", state="queued").exists():
        run_jobs(segmenter=True)


def test_videos_from_before_the_models_are_audited_and_only_the_copy_is_moved_and_flagged(team, settings):
    settings.PRETRAINED = False
    original, copy, other = (
        seen(team.video(name), *how)
        for name, how in {"a.mp4": (TAKE, False), "b.mp4": (COPY, True), "c.mp4": (acted(2), True)}.items()
    )
    audit_all()
    assert (Appearance.objects.count(), NearDuplicate.objects.count()) == (0, 0)
    settings.PRETRAINED = True
    assert accepted(team.lead.call("get", "segmenters/"))["pretrained"]["unaudited"] == 3
    audit_all()
    assert sides(original, copy, other) == [False, False, True]
    assert list(Video.objects.order_by("id").values_list("flags", flat=True)) == [
        "",
        "It is a copy of a.mp4.",
        "",
    ]
    assert "b.mp4" in team.ana.page(f"/videos/{original.uuid}/")

    Video.objects.update(flags="")  # an admin keeps it, and a job runs for a second time
    Appearance.objects.update(pending=True)
    audit_all()
    assert (NearDuplicate.objects.count(), Video.objects.exclude(flags="").count()) == (1, 0)
    Video.objects.filter(pk=copy.pk).update(hold="removed")
    takedown.erase(team.lead.member, Video.objects.get(pk=copy.pk), "Asked to.")
    assert not Appearance.objects.filter(media=copy.media_id).exists()


@pytest.mark.long
def test_takes_of_one_still_room_keep_their_sides_and_the_export_lists_those_across_the_split(team, tmp_path):
    videos = [seen(final(team, 20, name=f"{n}.mp4"), acted(n), n == 0, restless=0.05) for n in range(3)]
    summary = exporting.export_to_folder(team.project, tmp_path / "out", partial=True)
    assert (sides(*videos), summary["copy_groups"]) == ([True, False, False], 0)
    listed = table(tmp_path / "out/metadata/look_alikes.csv")
    assert {(row["train_uuid"], row["test_uuid"]) for row in listed} == {
        (str(video.uuid), str(videos[0].uuid)) for video in videos[1:]
    }
    assert "without moving alike: 2, listed in" in (tmp_path / "out/README.md").read_text()
    assert any("look alike across the split: 2" in warning for warning in summary["warnings"])


@pytest.mark.long
def test_an_export_audits_first_and_owns_up_to_what_it_could_not(team, tmp_path, monkeypatch):
    original = seen(final(team, 20, name="a.mp4"), TAKE, held_out=False)
    copy = seen(final(team, 20, name="b.mp4"), COPY, held_out=True)
    lost = seen(final(team, 20, name="c.mp4"), acted(2), held_out=False)
    (footage.in_place(lost.sha256, None).cache / features.NAME).unlink()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(weights, "obstacle", lambda: "They are on another machine.")
        [warning] = exporting.export_to_folder(team.project, tmp_path / "early", partial=True)["warnings"]
    assert "has not seen: 3" in warning
    assert "misses cropped, mirrored" in (tmp_path / "early/README.md").read_text()

    assert exporting.export_to_folder(team.project, tmp_path / "out", partial=True)["copy_groups"] == 1
    assert sides(original, copy, lost) == [True, True, False]
    card = (tmp_path / "out/README.md").read_text()
    assert "DINOv2 searched 2 videos" in card
    assert "Not searched for cropped or mirrored copies: 1 video." in card


def test_a_sweep_during_an_import_leaves_its_hidden_project_alone(team):
    video = seen(team.video(), TAKE, held_out=False)
    with staging.stage() as staged:
        Video.objects.update(project=staged)
        overlap_audit.sweep()
        Video.objects.update(project=team.project)
    overlap_audit.sweep()
    assert list(Job.objects.filter(kind="overlap").values_list("project", "subject_id")) == [
        (team.project.pk, video.pk)
    ]
