"""The ingest job, which turns one file into a video of a project."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath

from django.db import transaction
from django.db.models.functions import Lower

from annotation.actions import audit
from annotation.actions.jobs import queueing
from annotation.actions.pool import filters, links, stages
from annotation.actions.steering import batches
from annotation.actions.videos import repair, sources, storing, take_making, takes
from annotation.adapters.storage import media_files
from annotation.adapters.storage.video_parts import Holding
from annotation.adapters.user_files import access, reading
from annotation.adapters.videos import possible_originals
from annotation.core.errors import InvalidInput, StoreFailure, ToolFailure
from annotation.core.text import folded
from annotation.models import Batch, IngestRecord, Job, Media, Project, Video
from annotation.queries.videos.takes import awaits_splitting, shot_ranges, why_left_whole

Status = IngestRecord.Status
PREPARED = 1.0  # the progress just before a video is added, when no lock is held


def take_in(record_id: int, on_progress: queueing.OnProgress) -> None:
    """Adds the record's file as a video, or reads what it says of videos, or notes why it is refused.

    While the file's folder cannot be reached, the record stays waiting. `links.check` queues it again.
    """
    record = IngestRecord.objects.select_related("root").get(pk=record_id)
    if record.status == Status.WAITING:
        if record.root and record.root.fault:
            return
        if not record.path and not media_files.upload_path(record_id).exists():
            raise ToolFailure("Its upload is not here. The media worker needs the web server's data folder.")
        if not read_table(record):
            with _noting_a_refusal(record):
                _add_video(record, on_progress)
    media_files.upload_path(record_id).unlink(missing_ok=True)


def read_table(record: IngestRecord) -> bool:
    """Reads the file if it describes videos. Returns False if it should be tried as a video."""
    with _noting_a_refusal(record):
        if record.added_by and record.root and not access.may_read(record.root.location, record.location):
            raise InvalidInput("It is a link to a file outside its folder.")
        summary = sources.read_if_description(record, partial(reading.read_file, _location(record)))
        if summary is None:
            return False
        _finish(record, status=Status.SOURCES, reason=summary)
    return True


def may_be_table(record: IngestRecord) -> bool:
    return record.name.lower().endswith(sources.SUFFIXES)


def publish(record: IngestRecord, media: Media) -> tuple[Video, bool]:
    """Gets or creates the project's video of `media`, and says if it is new. Call it in a transaction."""
    project = Project.objects.select_for_update().get(pk=record.project_id)
    batch = Batch.objects.filter(pk=record.batch_id or 0).first() or batches.ensure_batch(project, "")
    values = {
        "batch": batch,
        "rank": batches.RANKS[batch.pace],
        "name": record.name,
        "folder": record.folder,
        "search_text": folded(f"{record.folder}/{record.name}"),
        "freed": not (media.has_preview or media.has_proxy),  # by another project
        "pooled": record.link or record.triage,
    }
    video, new = Video.objects.get_or_create(project=project, media=media, defaults=values)
    if new:
        audit.record(record.added_by, "added", video)
    if record.pk:
        sources.describe(record, video, new)
    if record.split_shots:
        takes.plan_shots(record.added_by, video)
    if new:
        if video.pooled:
            filters.add_default(batch)
        stages.admit(video, record.triage)
    stages.move_on(media)
    return video, new


def _add_video(record: IngestRecord, on_progress: queueing.OnProgress) -> None:
    _refuse_preview(record)
    in_pool = record.link or record.triage or record.split_shots
    wanted = Holding(has_original=not record.link, has_proxy=not in_pool, has_preview=in_pool)
    with reading.on_this_machine(_location(record)) as source:
        label, advance = f"ingest-{record.pk}", lambda share: on_progress(0.99 * share)
        media = storing.prepare_media(source, label, advance, record.project, wanted=wanted)
        if record.split_shots and _lacks_pictures_for_takes(record.project, media):
            storing.restore_preview(media, source, label, advance)
    repair.repair_takes(media, lambda share: on_progress(0.99))
    on_progress(PREPARED)
    with transaction.atomic():
        media.refresh_from_db()
        video, new = publish(record, media)
        remark = why_left_whole(video) if record.split_shots else ""
        _finish(record, status=Status.READY if new else Status.DUPLICATE, video=video, reason=remark)
    if record.split_shots:
        planned = list(
            Job.objects.filter(kind=Job.Kind.TAKES, subject_id=video.pk).values_list("pk", flat=True)
        )
        take_making.make_takes(video.pk, lambda share: on_progress(0.99))
        Job.objects.filter(pk__in=planned, state=Job.State.QUEUED).delete()


def _lacks_pictures_for_takes(project: Project, media: Media) -> bool:
    """Whether its files were freed, here or by another project, and it is about to be split."""
    if media.has_preview or media.has_proxy:
        return False
    video = Video.objects.filter(project=project, media=media).first()
    return awaits_splitting(video) if video else bool(shot_ranges(media))


def _location(record: IngestRecord) -> str:
    return record.location or str(media_files.upload_path(record.pk))


def _finish(record: IngestRecord, **values: object) -> None:
    IngestRecord.objects.filter(pk=record.pk, status=Status.WAITING).update(**values)


@contextmanager
def _noting_a_refusal(record: IngestRecord) -> Iterator[None]:
    """The file is not to blame if its whole folder is gone."""
    try:
        yield
    except (InvalidInput, StoreFailure, OSError) as error:
        if record.root and links.is_unreachable(record.root):
            return
        if not isinstance(error, InvalidInput):
            raise
        _finish(record, status=Status.REFUSED, reason=str(error))


def _refuse_preview(record: IngestRecord) -> None:
    """Refuses a camera's preview if the project has its video. The listing leaves out only some."""
    if not (places := possible_originals(PurePosixPath(record.folder, record.name))):
        return
    accepted = record.project.ingest_records.exclude(status=Status.REFUSED)
    larger = accepted.filter(size_bytes__gt=record.size_bytes)
    # SQLite lowers only ASCII, which is all that cameras write.
    alike = larger.alias(lowered=Lower("name")).filter(lowered__in={place.name for place in places})
    for folder, name in alike.values_list("folder", "name"):
        if PurePosixPath(folder.lower(), name.lower()) in places:
            raise InvalidInput(f"It is a camera's small preview of {name}, which is added in its place.")
