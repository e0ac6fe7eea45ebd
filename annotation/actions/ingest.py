"""From a file to a video in the queue: work on a copy, and commit last."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotation.actions import audit, jobs, slots
from annotation.adapters import folders, probe, proxy, storage
from annotation.adapters.process import require_ffmpeg
from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_FILE_BYTES
from annotation.core.split import is_held_out
from annotation.core.text import folded, printable
from annotation.models import FrameTimes, Intake, Job, Kind, Media, Project, Video

BATCH = 500


def find_files(project: Project, paths: Iterable[Path]) -> list[tuple[Path, Intake]]:
    """Each file under these paths, with an intake that is not yet saved."""
    found = []
    for given in paths:
        is_folder = os.path.isdir(given)  # noqa: PTH112 (this one never raises)
        for path in folders.walk(given, avoid=settings.DATA_DIR) if is_folder else [given]:
            inner = path.relative_to(given).parent.parts if is_folder else ()
            intake = Intake(project=project, name=printable(path.name), folder=printable("/".join(inner)))
            intake.path = os.fsencode(path.absolute())
            intake.size_bytes, intake.changed_ns = _stamp(path)
            found.append((path, intake))
    return found


def queue_files(project: Project, intakes: list[Intake], send: bool) -> None:
    for start in range(0, len(intakes), BATCH):
        with transaction.atomic():
            saved = Intake.objects.bulk_create(intakes[start : start + BATCH])
            jobs.enqueue(Job.Kind.INGEST, project.pk, [intake.pk for intake in saved], send)


def queue_folder(project: Project, folder: Path) -> tuple[int, int]:
    """Queues what is new or changed since the folder was last seen. Gives that count and the total."""
    seen = {
        (bytes(path), *rest)
        for path, *rest in project.intakes.values_list("path", "size_bytes", "changed_ns")
    }
    intakes = [intake for _, intake in find_files(project, [folder])]
    fresh = [i for i in intakes if (i.path, i.size_bytes, i.changed_ns) not in seen]
    queue_files(project, fresh, send=True)
    return len(fresh), len(intakes)


def withdraw(intakes: list[Intake]) -> None:
    """Takes back those that have not been prepared, so that no later start carries on with them."""
    for start in range(0, len(intakes), BATCH):
        pks = [intake.pk for intake in intakes[start : start + BATCH] if intake.pk]
        with transaction.atomic():
            queued = Job.objects.filter(kind=Job.Kind.INGEST, subject_id__in=pks, state=Job.State.QUEUED)
            Intake.objects.filter(pk__in=queued.values("subject_id"), status=Intake.Status.WAITING).delete()
            queued.delete()


def check_size(size_bytes: int) -> None:
    if size_bytes == 0:
        raise InvalidInput("It is empty.")
    if size_bytes > MAX_FILE_BYTES:
        raise InvalidInput(
            f"It is larger than the limit of {MAX_FILE_BYTES // 10**9} GB. Split it into parts."
        )


def take_in(intake_id: int, on_progress: jobs.OnProgress) -> None:
    intake = Intake.objects.get(pk=intake_id)
    waiting = Intake.objects.filter(pk=intake_id, status=Intake.Status.WAITING)
    source = Path(os.fsdecode(bytes(intake.path))) if intake.path else storage.upload_path(intake_id)
    if intake.status == Intake.Status.WAITING:
        try:
            media = prepare_media(source, f"intake-{intake_id}", on_progress)
        except InvalidInput as refusal:
            waiting.update(status=Intake.Status.REFUSED, reason=str(refusal))
        else:
            with transaction.atomic():
                video, new = publish(intake, media)
                waiting.update(status=Intake.Status.READY if new else Intake.Status.DUPLICATE, video=video)
    storage.upload_path(intake_id).unlink(missing_ok=True)


def prepare_media(source: Path, label: str, on_progress: jobs.OnProgress) -> Media:
    require_ffmpeg()
    _check_readable(source)
    with storage.workspace(label) as folder:
        # Looked at before it is copied, so that a large file of the wrong kind is refused at once.
        (folder / "offered").symlink_to(source)
        before = _stamp(source)
        streams = probe.read_streams(folder, "offered")
        sha256 = storage.copy_and_hash(source, folder / storage.ORIGINAL)
        if _stamp(source) != before:
            raise InvalidInput("It changed while it was being read. Add it again once it is fully written.")
        with storage.content_lock(sha256):
            if known := Media.objects.filter(sha256=sha256).first():
                return known
            packets = probe.read_packets(folder, storage.ORIGINAL, streams)
            made = proxy.make_rendition(folder, storage.ORIGINAL, streams, packets, on_progress)
            for part in (storage.ORIGINAL, proxy.PROXY, proxy.FILMSTRIP, proxy.POSTER):
                storage.keep(folder / part, storage.media_name(sha256, part))
            packed = made.frames.pack()
            with transaction.atomic():
                media = Media.objects.create(
                    sha256=sha256,
                    size_bytes=before[0],
                    width=streams.display_size[0],
                    height=streams.display_size[1],
                    frame_count=len(made.frames),
                    duration_us=made.frames.duration_us,
                    filmstrip=made.filmstrip,
                    held_out=is_held_out(sha256),
                )
                FrameTimes.objects.create(media=media, packed=packed)
            return media


def publish(intake: Intake, media: Media) -> tuple[Video, bool]:
    """The project's video of these bytes, and whether it is new. The caller holds the transaction."""
    project = Project.objects.select_for_update().get(pk=intake.project_id)
    names = {
        "name": intake.name,
        "folder": intake.folder,
        "search_text": folded(f"{intake.folder}/{intake.name}"),
    }
    video, new = Video.objects.get_or_create(project=project, media=media, defaults=names)
    if new:
        slots.open_item(video, Kind.BOUNDARIES, project.annotators)
        audit.record(intake.added_by, "added", video)
    return video, new


def _check_readable(source: Path) -> None:
    try:
        status = source.stat()
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
            raise InvalidInput("It is a pipe or a device, not a file.")
        source.open("rb").close()
    except OSError as error:
        raise InvalidInput(f"It cannot be read: {error.strerror}.") from None
    check_size(status.st_size)


def _stamp(path: Path) -> tuple[int, int]:
    """Size and time of last change, which includes a change of permissions."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_ctime_ns
