"""Making exports, to a folder or for download. An export appears whole or not at all, and never changes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q

from annotation.actions import audit
from annotation.actions.exports.export_format import CHECKSUMS, PARTIAL, ExportFormat, ExportSummary
from annotation.actions.exports.registry import DEFAULT_FORMAT, EXPORT_FORMATS
from annotation.actions.jobs import queueing
from annotation.actions.videos import erasures, overlap_audit
from annotation.adapters import locks
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.storage import media_files
from annotation.core import checksums
from annotation.core.errors import Conflict, InvalidInput
from annotation.models import Export, Job, Membership, Project, Rank
from annotation.queries.exports import UNLABELLED

OPTION_COLUMNS = ("partial", "clips")  # these have a column of `Export`, and the others go in its `options`


def export_to_folder(
    project: Project,
    target: Path,
    format: str = DEFAULT_FORMAT,
    on_progress: queueing.OnProgress = lambda share: None,
    **given: Any,
) -> ExportSummary:
    if target.is_file():
        raise InvalidInput(f"{target} is a file. Name a folder for the export.")
    chosen = EXPORT_FORMATS[format]
    options, replaceable = chosen.read_options(given), _files_of_empty_export(target, chosen)
    chosen.check(project, options)
    _check_free(target, chosen.files, replaceable)  # before any time is spent on it
    target.parent.mkdir(parents=True, exist_ok=True)
    with media_files.scratch(target if target.exists() else target.parent) as scratch:
        fresh = scratch / "export"
        summary = _write(project, fresh, chosen, options, on_progress)
        paths = sorted(media_files.files_in(fresh), key=lambda path: path in chosen.files[:1])
        _check_free(target, paths, replaceable)
        media_files.move_all(fresh, target, paths)
    partial, videos = given.get("partial", False), summary.get("videos", 0)
    audit.record(None, "exported", project, format=format, partial=partial, videos=videos)
    return summary


@transaction.atomic
def request_export(admin: Membership, format: str = DEFAULT_FORMAT, **given: Any) -> Export:
    """Queues a job that builds the export for download."""
    chosen = EXPORT_FORMATS[format]
    options = chosen.read_options(given)
    chosen.check(admin.project, options)
    partial, clips = given.get("partial", False), options.get("clips", chosen.always_clips)
    others = {name: value for name, value in options.items() if name not in OPTION_COLUMNS}
    export = admin.project.exports.create(
        author=admin.user, format=format, partial=partial, clips=clips, options=others
    )
    queueing.enqueue(Job.Kind.EXPORT, admin.project_id, [export.pk], queue=Job.Queue.MEDIA if clips else None)
    audit.record(admin.user, "exported", admin.project, format=format, partial=partial)
    return export


def build(export_id: int, on_progress: queueing.OnProgress) -> None:
    export = Export.objects.select_related("project").filter(pk=export_id, summary__isnull=True).first()
    if export is None:
        return
    stored, chosen = media_files.export_name(export.uuid), EXPORT_FORMATS[export.format]
    options = chosen.read_options(export.options | {name: getattr(export, name) for name in OPTION_COLUMNS})
    with media_files.work_folder(f"export-{export_id}") as scratch:
        fresh = scratch / "export"
        summary = _write(export.project, fresh, chosen, options, on_progress)
        summary["bytes"] = sum((fresh / path).stat().st_size for path in media_files.files_in(fresh))
        known = checksums.read((fresh / CHECKSUMS).read_bytes()) if (fresh / CHECKSUMS).exists() else {}
        unfinished = Export.objects.filter(pk=export_id, summary__isnull=True)
        with media_files.export_lock(export.uuid):  # an earlier attempt at this job may still be running
            if unfinished.exists():
                media_files.keep_all(fresh, stored, known)
                unfinished.update(summary=summary)


def delete_export(admin: Membership, export: Export) -> None:
    busy = Conflict("It is being written. Delete it once it is finished.")
    media_files.check()  # or its row would go, and its files stay
    try:
        with media_files.export_lock(export.uuid, wait_s=2):
            with transaction.atomic():
                job = Job.objects.filter(kind=Job.Kind.EXPORT, subject_id=export.pk)
                if job.filter(state=Job.State.RUNNING).exists():
                    raise busy
                job.delete()
                Export.objects.filter(pk=export.pk).delete()
                audit.record(admin.user, "deleted-export", admin.project, uuid=str(export.uuid))
            erasures.record()
            media_files.discard(media_files.export_name(export.uuid))
    except locks.Busy:
        raise busy from None


def _write(
    project: Project,
    folder: Path,
    format: ExportFormat,
    options: dict[str, Any],
    on_progress: queueing.OnProgress,
) -> ExportSummary:
    """Starts again if a video is reported or removed meanwhile, since clips can take hours."""
    if options.get("clips", format.always_clips):
        require_ffmpeg()
    held = project.videos.exclude(hold="").values_list("pk", flat=True)
    exportable = Q(final__isnull=False) | Q(rank=Rank.SKIPPED) | Q(benchmark_items__isnull=False)
    while True:
        folder.mkdir()
        held_before = set(held.all())
        if format.splits_videos:
            overlap_audit.catch_up(project.pk, on_progress)
        summary = {"left_out": {}, "warnings": [], **format.write(project, folder, on_progress, **options)}
        if held_before.issuperset(held.filter(exportable)):
            return summary | {"warnings": [*_warn_if_empty(summary), *summary["warnings"]]}
        media_files.remove_tree(folder)


def _warn_if_empty(summary: ExportSummary) -> list[str]:
    if summary.get("videos") != 0 or "events" not in summary:
        return []
    if unlabelled := sum(summary["left_out"].get(reason, 0) for reason in UNLABELLED.values()):
        return [
            f"It holds no videos, since none has all its answers and captions. To get the {unlabelled:,} "
            f"with final boundaries, export again with --partial, or with “{PARTIAL.label}” ticked."
        ]
    return ["It holds no videos, since none is finished yet."]


def _check_free(target: Path, paths: Iterable[str], replaceable: list[str]) -> None:
    for path in paths:
        if (target / path).exists() and path not in replaceable:
            raise InvalidInput(
                f"{target / path} already exists, and an export overwrites nothing. Name a new folder."
            )


def _files_of_empty_export(target: Path, format: ExportFormat) -> list[str]:
    """An earlier export without videos may be replaced, so that `--partial` can follow a first try."""
    has_clips = format.clips_folder and (target / format.clips_folder).exists()
    if format.empty_start is None or has_clips or not (target / format.files[0]).is_file():
        return []
    with (target / format.files[0]).open("rb") as file:
        if (start := file.read(100)) and not start.startswith(format.empty_start):
            return []
    lines = (target / CHECKSUMS).read_text().splitlines() if (target / CHECKSUMS).is_file() else []
    listed = [line.partition("  ")[::2] for line in lines]
    untouched = [
        path
        for sha256, path in listed
        if (target / path).is_file() and media_files.sha256_of(target / path) == sha256
    ]
    return [format.files[0], CHECKSUMS, *untouched]
