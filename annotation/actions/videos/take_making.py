"""Makes the takes that a video's plan asks for, each with a preview that is cut from its parent's."""

from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from annotation.actions import audit
from annotation.actions.jobs import queueing
from annotation.actions.pool import stages
from annotation.actions.steering import batches
from annotation.actions.videos import inheritance, near_duplicates
from annotation.adapters import locks
from annotation.adapters.ffmpeg import analysis, proxy
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.storage import media_files
from annotation.adapters.storage.video_parts import playable
from annotation.core.text import folded
from annotation.core.videos.takes import take_hash, take_name
from annotation.models import FrameTimes, Media, Video
from annotation.queries.videos import takes
from annotation.queries.videos.video_list import frame_table

Hold = Video.Hold


def make_takes(video_id: int, on_progress: queueing.OnProgress) -> None:
    """The job that makes the planned takes that do not exist yet. Each joins the queue at once."""
    parent = Video.objects.select_related("media").get(pk=video_id)
    if parent.hold != Hold.SPLIT:
        return
    require_ffmpeg()
    with locks.held(f"split-{video_id % 4096}"), media_files.work_folder("takes") as folder:
        made = {take.footage.frames_in_file for take in takes.every_take(parent)}
        if missing := [frames for frames in takes.planned_ranges(parent) if frames not in made]:
            part = playable(parent.footage, small=True)
            pictures = media_files.fetch(media_files.media_name(parent.sha256, part), folder, "Its preview")
        for done, frames in enumerate(missing, 1):
            if _is_wanted(parent, frames):
                _make_take(parent, frames, pictures)
            on_progress(done / len(missing))


def _is_wanted(parent: Video, frames: range) -> bool:
    parent.refresh_from_db()
    return parent.hold == Hold.SPLIT and frames in takes.planned_ranges(parent)


def _make_take(parent: Video, frames: range, pictures: Path) -> None:
    sha256 = take_hash(parent.sha256, frames)
    with media_files.content_lock(sha256):
        media = Media.objects.filter(pk=sha256, erased=False).first()  # another project may have this take
        if not (media and (media.has_preview or media.has_proxy)):
            media = _make_media(parent.footage, frames, pictures, media)
        with transaction.atomic():
            if _is_wanted(parent, frames):
                _publish(parent, media)
        if not media.videos.filter(erased_at=None).exists():  # its parent changed meanwhile, or was erased
            media_files.discard(media_files.media_name(sha256, ""))
            with transaction.atomic():
                Media.objects.filter(pk=sha256).update(erased=True)
                near_duplicates.forget(media)


def _make_media(parent: Media, frames: range, pictures: Path, freed: Media | None) -> Media:
    sha256, table = take_hash(parent.pk, frames), frame_table(parent.pk)
    readings = bytes(FrameTimes.objects.values_list("readings", flat=True).get(media=parent))
    with media_files.work_folder("take") as folder:
        found = analysis.analyse_take(
            pictures, table, frames.start, frames.stop, (parent.width, parent.height), folder, readings
        )
        for part in proxy.PREVIEW_RENDITION:
            media_files.replace(folder / part, media_files.media_name(sha256, part))
    with transaction.atomic():
        parent.refresh_from_db(fields=["held_out"])
        media = Media(
            sha256=sha256,
            size_bytes=0,
            width=parent.width,
            height=parent.height,
            frame_count=len(frames),
            duration_us=found.frames.duration_us,
            filmstrip=found.filmstrip,
            held_out=parent.held_out,
            shot_changes=[],  # any that was found inside this range, someone has chosen to keep
            has_original=False,
            has_proxy=False,
            has_preview=True,
            parent=parent,
            start_frame=frames.start,
            offset_us=table.start_us(frames.start),
            **asdict(found.quality),
        )
        media.save()
        FrameTimes(media=media, packed=found.frames.pack()).save()
    near_duplicates.record(media, found.fingerprint, new=not freed)
    return media


def _publish(parent: Video, media: Media) -> None:
    media.refresh_from_db(fields=["held_out"])
    name = take_name(parent.name, media.frames_in_file, parent.footage.frame_count)
    take = Video.objects.create(
        project_id=parent.project_id,
        media=media,
        parent=parent,
        name=name,
        folder=parent.folder,
        search_text=folded(f"{parent.folder}/{name}"),
        batch=parent.batch,
        pooled=parent.pooled,
        rank=batches.RANKS[parent.batch.pace] if parent.batch else parent.rank,
        **inheritance.fields_of(parent),
    )
    inheritance.copy_metadata(parent, take)
    plan = takes.plan_of(parent)
    assert plan
    audit.record(plan.author, "made-take", take)
    # A video that people kept in triage is not triaged again for being trimmed.
    only_trimmed = parent.triage_verdict == "keep" and len(plan.frames) == 1
    in_triage = parent.stage == Video.Stage.TRIAGE or bool(parent.triage_verdict)
    stages.admit(take, triage=in_triage and not only_trimmed)
