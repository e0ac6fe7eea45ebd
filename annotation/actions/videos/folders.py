"""Finds the files in folders and under S3 prefixes, and queues them for ingest.

A pool is queued while it is being listed, so its first videos are ready however large it is.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.db import transaction

from annotation.actions import long_writes
from annotation.actions.jobs import queueing
from annotation.actions.pool import links
from annotation.actions.steering import batches
from annotation.actions.videos import ingest
from annotation.adapters.user_files import access, listing, reading
from annotation.core.errors import InvalidInput
from annotation.core.text import printable
from annotation.models import Batch, IngestRecord, Job, Project, User
from annotation.models.pool import AddedFolder

Status = IngestRecord.Status
# A pool is queued in chunks of this many files, or of as many as can be listed in this time.
CHUNK_FILES, CHUNK_S = 500, 1.0


@dataclass(frozen=True)
class Options:
    """How files are added, with the field names of `IngestRecord`. Any of them makes the files a pool."""

    link: bool = False
    triage: bool = False
    split_shots: bool = False

    def __bool__(self) -> bool:
        return self.link or self.triage or self.split_shots


COPY = Options()


class Found(NamedTuple):
    shown: str  # its path, starting as the user wrote it
    record: IngestRecord
    is_new: bool = True  # otherwise the record is from an earlier run, and has only its id and its status


def find_files(
    project: Project, paths: Iterable[str | Path], batch: str = "", options: Options = COPY
) -> Iterator[Found]:
    """Each file under `paths`, with an unsaved ingest record. By default each folder becomes a batch."""
    for given in paths:
        location = reading.locate(given)
        shown = location if reading.on_s3(location) else str(Path(given))
        if options.link and access.is_longtakes_own(location):
            raise InvalidInput(f"{shown} is among Longtake's own files, so it cannot be linked.")
        is_folder = reading.is_folder(location)
        chosen = batches.ensure_batch(project, batch or (folder_name(location) if is_folder else ""))
        root = AddedFolder(project=project, batch=chosen)
        if options and (is_folder or reading.state(location) != reading.ABSENT):
            folder = location if is_folder else location.rpartition("/")[0] or "/"
            root = remember(project, folder, chosen, options)
        if is_folder:
            yield from _files_under(location, shown, root, options)
        else:
            yield Found(shown, _record(root, listing.Entry(location), "", options))


def folder_name(location: str) -> str:
    return listing.resolved(location).rpartition("/")[2]


@transaction.atomic
def remember(
    project: Project, location: str, batch: Batch, options: Options, added_by: User | None = None
) -> AddedFolder:
    values = {"batch": batch, "added_by": added_by, **asdict(options)}
    return project.folders.update_or_create(path=os.fsencode(location), defaults=values)[0]


def queue_files(project: Project, records: list[IngestRecord], send: bool) -> None:
    def queue(some: Sequence[IngestRecord]) -> None:
        saved = IngestRecord.objects.bulk_create(some)
        queueing.enqueue(Job.Kind.INGEST, project.pk, [record.pk for record in saved], send)

    long_writes.in_steps(records, queue)


def queue_found(
    project: Project, found: Iterable[Found], options: Options, send: bool
) -> Iterator[list[Found]]:
    """Queues the new files, and yields them in chunks together with those that an earlier run has queued.

    A table describes the files that have been queued, so the tables come last. They are read at once, and
    not in their turn, because a video's group must be known before people work on it.
    """
    tables, has_new_files = list[Found](), False
    for chunk, is_last in _in_chunks(iter(found)) if options else [(list(found), True)]:
        tables += [one for one in chunk if ingest.may_be_table(one.record)]
        files = [one for one in chunk if not ingest.may_be_table(one.record)]
        has_new_files = has_new_files or any(one.is_new for one in files)
        if is_last:  # a table that was read before may describe the new files
            files += map(_read_again, tables) if has_new_files else tables
        records = [one.record for one in files if one.is_new]
        unread = list(filter(ingest.may_be_table, records))
        _take_over_readings(project, unread)
        unsaved = [record for record in records if record.pk is None]
        if options and is_last:  # their jobs follow the tables, so a small pool's videos never lack theirs
            long_writes.in_steps(unsaved, IngestRecord.objects.bulk_create)
        else:
            queue_files(project, unsaved, send)
        for table in unread:
            ingest.read_table(table)
        unqueued = [one.record for one in files if is_last or not one.is_new]
        unfinished = [record.pk for record in unqueued if record.status == Status.WAITING]
        resume = partial(queueing.resume, Job.Kind.INGEST, project.pk, send=send)
        long_writes.in_steps(unfinished if options else [], resume)
        yield files


def match_earlier(project: Project, found: Iterable[Found], to_add_again: bool = False) -> Iterator[Found]:
    """Gives each file that has not changed since an earlier run the record of that run.

    With `to_add_again`, a file is still new if it was refused or erased, or if it was linked and is now to be
    copied.
    """
    records = project.ingest_records.exclude(path=b"").filter(fault="").order_by("id")
    if to_add_again:
        records = records.exclude(status=Status.REFUSED).filter(video__erased_at=None)
    fields = ("path", "size_bytes", "changed_ns", "pk", "status", "link", "split_shots")
    earlier = {(bytes(row[0]), *row[1:3]): row[3:] for row in records.values_list(*fields)}
    for one in found:
        record = one.record
        if known := earlier.get((bytes(record.path), record.size_bytes, record.changed_ns)):
            pk, status, was_linked, was_split = known
            to_copy = to_add_again and was_linked and not record.link
            if not to_copy and (was_split or not record.split_shots):
                record.pk, record.status = pk, status
        yield one._replace(is_new=record.pk is None)


def queue_folder(project: Project, folder: str | Path, options: Options = COPY) -> tuple[int, int]:
    """Queues the files that are new or changed since the last time. Returns their number and the total."""
    return _queue_new(project, find_files(project, [folder], options=options), options)


def list_folder(folder_id: int, on_progress: queueing.OnProgress) -> None:
    """The job that queues the files of a folder that was named in the browser."""
    root = AddedFolder.objects.get(pk=folder_id)
    options = Options(root.link, root.triage, root.split_shots)
    if not links.is_unreachable(root):
        _queue_new(root.project, _files_under(root.location, root.location, root, options), options)


def withdraw(records: list[IngestRecord]) -> None:
    """Deletes the records that are still queued, and their jobs, so that no later start resumes them."""

    def delete_queued(pks: Sequence[int]) -> None:
        queued = Job.objects.filter(kind=Job.Kind.INGEST, subject_id__in=pks, state=Job.State.QUEUED)
        waiting = IngestRecord.objects.filter(status=Status.WAITING)
        waiting.filter(pk__in=queued.values("subject_id")).delete()
        queued.delete()

    long_writes.in_steps([record.pk for record in records if record.pk], delete_queued)


def _queue_new(project: Project, found: Iterable[Found], options: Options) -> tuple[int, int]:
    chunks = queue_found(project, match_earlier(project, found), options, send=True)
    are_new = [one.is_new for chunk in chunks for one in chunk]
    return sum(are_new), len(are_new)


def _files_under(location: str, shown: str, root: AddedFolder, options: Options) -> Iterator[Found]:
    if root.fault:
        links.is_unreachable(root)  # it may be back
    may_read = partial(access.may_read, location) if root.added_by else None
    for entry in listing.files_to_add(location, may_read, head_start=bool(options)):
        inner = entry.location[len(location) :].lstrip("/")
        path = f"{shown}/{inner}" if reading.on_s3(shown) else str(Path(shown, inner))
        yield Found(path, _record(root, entry, inner.rpartition("/")[0], options))


def _record(root: AddedFolder, entry: listing.Entry, folder: str, options: Options) -> IngestRecord:
    size_bytes, stamp = entry.state()
    return IngestRecord(
        project=root.project,
        added_by=root.added_by,
        batch=root.batch,
        root_id=root.pk,
        name=printable(entry.name),
        folder=printable(folder),
        path=os.fsencode(entry.location),
        size_bytes=size_bytes,
        changed_ns=stamp,
        **asdict(options),
    )


def _read_again(table: Found) -> Found:
    if not table.is_new and table.record.status == Status.SOURCES:
        table.record.pk, table.record.status = None, Status.WAITING
    return table._replace(is_new=table.record.pk is None)


def _take_over_readings(project: Project, tables: list[IngestRecord]) -> None:
    """Gives each table that was read before its earlier record, so that it is listed once."""
    if not tables:
        return
    read = project.ingest_records.filter(status=Status.SOURCES).exclude(name__iendswith=".json")
    earlier = {bytes(path): pk for path, pk in read.order_by("id").values_list("path", "pk")}
    fresh = ("status", "reason", "size_bytes", "changed_ns", "added_by", "root", *asdict(COPY))

    def take_over(table: IngestRecord) -> None:
        table.pk = earlier[bytes(table.path)]
        IngestRecord.objects.bulk_update([table], fresh)
        queueing.resume(Job.Kind.INGEST, project.pk, [table.pk], send=False)  # in case this run is stopped

    long_writes.one_by_one([table for table in tables if bytes(table.path) in earlier], take_over)


def _in_chunks(found: Iterator[Found]) -> Iterator[tuple[list[Found], bool]]:
    """Yields each chunk, and whether it is the last."""
    chunk, deadline = list[Found](), time.monotonic() + CHUNK_S
    for one in found:
        if len(chunk) == CHUNK_FILES or (chunk and time.monotonic() > deadline):
            yield chunk, False
            chunk, deadline = [], time.monotonic() + CHUNK_S
        chunk.append(one)
    yield chunk, True
