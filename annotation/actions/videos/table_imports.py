"""Imports tables and .info.json files for the videos that a project has.

The files are checked and matched at once. What they say is then stored in small parts, which a job applies in
order, so a request need not wait for a large table and a later import never loses to an earlier one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from django.db import transaction

from annotation.actions import long_writes
from annotation.actions.jobs import queueing
from annotation.actions.videos import sources
from annotation.actions.videos.sources import Found
from annotation.core.errors import InvalidInput, prefixed
from annotation.core.imports import ImportSummary, Remarks
from annotation.core.text import counted, printable
from annotation.core.videos.downloads import INFO_JSON, is_info_json
from annotation.core.videos.name_matching import VideoNames
from annotation.formats.csv_input import read_encoding
from annotation.formats.info_json import read_info
from annotation.formats.videos import SourceRow
from annotation.models import ImportedPart, Job, Project, User
from annotation.queries.videos import described_files
from annotation.queries.videos.searching import video_names

VIDEOS_IN_A_PART = 25  # a part is applied in one transaction


@dataclass
class _Tally:
    remarks: Remarks = field(default_factory=Remarks)
    changed: dict[int, int] = field(default_factory=dict)  # how many videos, by the id of each applied part


def import_tables(
    actor: User | None,
    project: Project,
    files: Iterable[tuple[str, bytes]],
    encoding: str = "",
    on_progress: queueing.OnProgress = lambda share: None,
    wait: bool = True,
) -> ImportSummary:
    """Every file is checked before anything is written. Without `wait`, a worker finishes a large import."""
    # Listed before the videos, so that a file which becomes a video meanwhile is in at least one list.
    waiting = VideoNames(described_files.waiting_files(project))
    names, encoding, tally = video_names(project), read_encoding(encoding), _Tally()
    rows, rows_of_files, infos, infos_of_files, remarks = Found(), Found(), Found(), Found(), tally.remarks
    for name, data in files:
        with prefixed(f"{name},"):
            if not is_info_json(name):
                others = sources.match(sources.read_rows(data, encoding, remarks), names, rows)
                sources.remark_on(sources.match(others, waiting, rows_of_files), names, remarks)
            elif info := read_info(data):
                others = sources.match([SourceRow(1, name[: -len(INFO_JSON)], info)], names, infos)
                if sources.match(others, waiting, infos_of_files):
                    remarks.add("Files that are named after no video here", printable(name[-120:]))
    videos, later = len(rows | infos), len(rows_of_files | infos_of_files)
    if not videos and not later:
        raise InvalidInput(
            " ".join(["No row gives a value for any video of this project.", *remarks.sentences()])
        )

    parts = [
        ImportedPart(project=project, author=actor, of_files=of_files, rows=some_rows, infos=some_infos)
        for of_files, found in ((False, (rows, infos)), (True, (rows_of_files, infos_of_files)))
        for some_rows, some_infos in _in_parts(*found)
    ]
    long_writes.in_steps(parts, ImportedPart.objects.bulk_create)
    with transaction.atomic():
        job = queueing.renew(Job.Kind.SOURCES, project.pk, project.pk)
    if wait:
        apply_parts(project.pk, on_progress, tally)
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).delete()
    else:
        long_writes.begin(job, partial(apply_parts, tally=tally))

    own = [part.pk for part in parts if not part.of_files]
    if tally.changed.keys() >= set(own):
        changed = sum(tally.changed[pk] for pk in own)
        sentence = f"Sources: {changed:,} videos changed, {videos - changed:,} unchanged."
    else:  # a worker does some of it, so the changes cannot be counted here
        sentence = f"Sources: accepted for {counted(videos, 'video')}."
    if later:
        sentence += f" {counted(later, 'file')} will get theirs once ready."
    return ImportSummary(sentence, remarks.sentences())


def apply_parts(project_id: int, on_progress: queueing.OnProgress, tally: _Tally | None = None) -> None:
    """The job. It takes the parts in the order in which they were stored, as any run beside it does."""
    tally = tally or _Tally()

    def apply_one(part_id: int) -> None:
        if (part := ImportedPart.objects.filter(pk=part_id).select_related("author").first()) is None:
            return
        rows, infos = (
            {int(pk): sources.unpacked(said) for pk, said in found.items()}
            for found in (part.rows, part.infos)
        )
        if part.of_files:
            sources.give_to_files(part.author, rows, infos, tally.remarks)
        else:
            tally.changed[part_id] = len(sources.apply(part.author, rows, infos, tally.remarks))
        part.delete()

    stored = ImportedPart.objects.filter(project=project_id).order_by("id")
    long_writes.one_by_one(list(stored.values_list("pk", flat=True)), apply_one, on_progress)


def _in_parts(rows: Found, infos: Found) -> Iterator[list[dict[int, object]]]:
    pks = list(rows | infos)
    for start in range(0, len(pks), VIDEOS_IN_A_PART):
        some = pks[start : start + VIDEOS_IN_A_PART]
        yield [{pk: sources.packed(found[pk]) for pk in some if pk in found} for found in (rows, infos)]
