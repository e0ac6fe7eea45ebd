"""Writing MEV exports, to a folder or for download. One appears whole or not at all."""

import tempfile
from pathlib import Path
from typing import TypedDict

from django.db import transaction

from annotation.actions import audit, jobs
from annotation.adapters import storage
from annotation.core.errors import InvalidInput
from annotation.formats import mev
from annotation.models import Export, Job, Membership, Project
from annotation.queries.exports import release

FOLDER, MEV, VERDICTS = "annotations", "mev.json", "verdicts.csv"


class Summary(TypedDict):
    videos: int
    events: int
    verdicts: int
    left_out: dict[str, int]


def export_to_folder(project: Project, target: Path, partial: bool) -> Summary:
    if target.is_file():
        raise InvalidInput(f"{target} is a file. Name a folder for the export.")
    annotations = target / FOLDER
    replaceable = _is_empty_export(annotations)
    if annotations.exists() and not replaceable:
        raise InvalidInput(
            f"{annotations} already exists, and an export never overwrites one. Name a new folder."
        )
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=target) as name:
        fresh = Path(name) / FOLDER
        fresh.mkdir()
        summary = _write(project, fresh, partial)
        if replaceable:
            annotations.rename(Path(name) / "replaced")
        fresh.rename(annotations)
    audit.record(None, "exported", project, partial=partial, videos=summary["videos"])
    return summary


@transaction.atomic
def request_export(admin: Membership, partial: bool) -> Export:
    export = admin.project.exports.create(author=admin.user, partial=partial)
    jobs.enqueue(Job.Kind.EXPORT, admin.project_id, [export.pk])
    audit.record(admin.user, "exported", admin.project, partial=partial)
    return export


def build(export_id: int, on_progress: jobs.OnProgress) -> None:
    export = Export.objects.select_related("project").get(pk=export_id)
    if export.summary is not None:
        return
    with storage.workspace(f"export-{export_id}") as folder:
        export.summary = _write(export.project, folder, export.partial)
        for part in (MEV, VERDICTS):
            storage.keep(folder / part, storage.export_name(export.uuid, part))
    export.save(update_fields=["summary"])


def _write(project: Project, folder: Path, partial: bool) -> Summary:
    found = release(project, partial)
    with (folder / MEV).open("w", encoding="utf-8") as out:
        mev.write_mev(out, found.videos)
    with (folder / VERDICTS).open("w", encoding="utf-8", newline="") as out:
        mev.write_verdicts(out, found.verdicts)
    events = sum(len(video.frames) + 1 for video in found.videos)
    return Summary(
        videos=len(found.videos), events=events, verdicts=len(found.verdicts), left_out=found.left_out
    )


def _is_empty_export(folder: Path) -> bool:
    """One without videos may be replaced, so that `--partial` can follow a first try without it."""
    if not folder.is_dir() or {path.name for path in folder.iterdir()} != {MEV, VERDICTS}:
        return False
    with (folder / MEV).open("rb") as file:
        return file.readline(100).startswith(b'{"total_videos": 0,')
