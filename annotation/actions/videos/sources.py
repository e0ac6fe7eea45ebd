"""Each video's source, licence and metadata: typed into a form, or read from a table or an .info.json.

What was typed outranks a table, and a table outranks an .info.json, in whichever order they arrive.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction

from annotation.actions import audit, long_writes
from annotation.actions.pool import screening
from annotation.actions.videos import inheritance, metadata, sides
from annotation.core.errors import prefixed
from annotation.core.imports import Remarks
from annotation.core.limits import MAX_INFO_BYTES, MAX_TABLE_BYTES, MAX_WAITING_ROWS
from annotation.core.text import counted, printable
from annotation.core.videos.downloads import ARCHIVE, is_info_json
from annotation.core.videos.metadata import Metadata, group_of
from annotation.core.videos.name_matching import VideoNames
from annotation.formats.info_json import is_download_list, read_info
from annotation.formats.metadata import within_limits
from annotation.formats.videos import (
    Description,
    SourceRow,
    Sources,
    is_sources_table,
    read_sources,
    stored,
)
from annotation.models import AuditEntry, IngestRecord, Membership, User, Video, WaitingRow
from annotation.queries.videos import described_files

Status = IngestRecord.Status
Found = dict[int, Description]  # by the id of a video, or of an ingest record
SUFFIXES = (".csv", ".tsv", ".txt")
ELSEWHERE = "Rows left out, since the video of that name is from another folder"
UNKNOWN = "Rows that name no video here"


@transaction.atomic
def set_source(admin: Membership, video: Video, **values: str) -> None:
    for field, value in values.items():
        setattr(video, field, stored(field, value))
    video.source_typed = True
    with inheritance.passing_on([video.pk]):
        video.save(update_fields=[*values, "source_typed"])
    audit.record(admin.user, "set-source", video, **values)


def read_if_description(record: IngestRecord, read: Callable[[int], bytes]) -> str | None:
    """Applies a table or an .info.json to the files that it describes, and returns any remarks.

    Returns None for any other file. `read` gives the file's bytes, up to one past a limit.
    """
    if is_info_json(record.name):
        if info := read_info(read(MAX_INFO_BYTES)):
            _apply_info(record, info)
        return ""
    if not (record.name.lower().endswith(SUFFIXES) or ARCHIVE.fullmatch(record.name)):
        return None
    if is_download_list(data := read(MAX_TABLE_BYTES)):
        return "It is one of yt-dlp's own lists, so it was passed over."
    return _apply_table(record, data) if is_sources_table(data) else None


def describe(record: IngestRecord, video: Video, new: bool) -> None:
    """Gives a file's video what was read before it was ready. Call it in the transaction that adds it."""
    own = IngestRecord.objects.filter(pk=record.pk)
    source, key = own.values_list("source", flat=True).first() or {}, described_files.stem_key(record)
    for row in reversed(described_files.rows_waiting_for(record)):
        source = _merged(row.source, source)
        row.delete()
    own.update(source={}, stem_key=key)
    info = _info_beside(record, video, key) or source.get("info")
    changed = _write(record.added_by, {video.pk: unpacked(source)}, {video.pk: unpacked(info or {})})
    if not new:  # a new video meets the filters when it is admitted
        screening.follow_metadata(changed)
    if source or info:
        video.refresh_from_db()


def apply(actor: User | None, rows: Found, infos: Found, remarks: Remarks | None = None) -> list[Video]:
    """Writes what tables' rows and .info.json files say of a few videos, and returns those that changed.

    Call it in a transaction.
    """
    changed = _write(actor, rows, infos, remarks)
    screening.follow_metadata(changed)
    return changed


def _write(actor: User | None, rows: Found, infos: Found, remarks: Remarks | None = None) -> list[Video]:
    pks = [pk for pk, said in (*rows.items(), *infos.items()) if said.fields or said.metadata]
    if not pks:
        return []
    entries, saves, nothing = [], [], Description({}, {})
    with inheritance.passing_on(pks):
        videos = list(Video.objects.filter(pk__in=pks).select_related("known").order_by("id"))
        for video in videos:
            row, info = rows.get(video.pk, nothing), infos.get(video.pk, nothing)
            if fields := _changed_fields(video, row, info, remarks):
                Video.objects.filter(pk=video.pk).update(**fields)
                entries.append(audit.entry(actor, "set-source", video, **fields))
            if change := _metadata_change(video, row.metadata, info.metadata):
                saves.append(change)
                if group_of(change.values) != group_of(video.metadata):
                    sides.set_group(video, group_of(change.values))
                if change.values != video.metadata:
                    entries.append(audit.entry(actor, "set-metadata", video))
        metadata.save_all(saves)
    changed = {entry.video_id for entry in AuditEntry.objects.bulk_create(entries)}
    return [video for video in videos if video.pk in changed]


def _changed_fields(
    video: Video, row: Description, info: Description, remarks: Remarks | None
) -> dict[str, str]:
    differing = {field: value for field, value in row.fields.items() if getattr(video, field) != value}
    changes = {f: value for f, value in differing.items() if not (video.source_typed and getattr(video, f))}
    if remarks and changes != differing:
        remarks.add("Videos that keep what was typed on their page", video.name)
    return {field: value for field, value in info.fields.items() if not getattr(video, field)} | changes


def _metadata_change(video: Video, row: Metadata, info: Metadata) -> metadata.Change | None:
    before = video.metadata
    table_keys = set(video.known.table_keys if before else ())
    from_info = {key: value for key, value in info.items() if key not in table_keys}
    after = within_limits(before | from_info | row)
    is_same = after == before and table_keys >= row.keys()
    return None if is_same else metadata.Change(video, after, table_keys | row.keys())


def _apply_table(record: IngestRecord, data: bytes) -> str:
    remarks, found, names = Remarks(), Found(), VideoNames(described_files.files_beside(record))
    others = match(read_rows(data, "utf-8", remarks), names, found)
    remark_on(others, names, remarks)
    long_writes.in_steps(
        list(found.items()), lambda some: give_to_files(record.added_by, dict(some), {}, remarks)
    )
    _keep_waiting(record, [row for row in others if not names.namesakes(row.name)])
    return " ".join([f"It describes {counted(len(found), 'file')}.", *remarks.sentences()])


def give_to_files(actor: User | None, rows: Found, infos: Found, remarks: Remarks) -> None:
    """`apply` for a few ingest records. A record with no video yet keeps its descriptions."""
    records = list(IngestRecord.objects.filter(pk__in=[*rows, *infos]).only("video", "source"))
    for record in records:
        if not record.video_id:
            source = _merged(record.source, packed(rows[record.pk]) if record.pk in rows else {})
            source |= {"info": packed(infos[record.pk])} if record.pk in infos else {}
            IngestRecord.objects.filter(pk=record.pk).update(source=source)
    by_video = (
        {r.video_id: found[r.pk] for r in records if r.video_id and r.pk in found} for found in (rows, infos)
    )
    apply(actor, next(by_video), next(by_video), remarks)


def _keep_waiting(table: IngestRecord, rows: Sequence[SourceRow]) -> None:
    """Keeps rows for files that may come later, in place of those from an earlier reading of the table."""
    key = described_files.stem_key(table)
    IngestRecord.objects.filter(pk=table.pk).update(stem_key=key)
    readings = IngestRecord.objects.filter(stem_key=key, name=table.name)
    long_writes.delete(WaitingRow.objects.filter(table__in=readings))

    def write(some: Sequence[SourceRow]) -> None:
        WaitingRow.objects.bulk_create(
            WaitingRow(
                table=table,
                name=printable(row.name),
                key=described_files.row_key(table, row.name),
                source=packed(row.description),
            )
            for row in some
        )

    long_writes.in_steps(rows[:MAX_WAITING_ROWS], write)


@transaction.atomic
def _apply_info(record: IngestRecord, info: Description) -> None:
    key = described_files.stem_key(record)
    alike = IngestRecord.objects.filter(stem_key=key)
    IngestRecord.objects.filter(pk=record.pk).update(stem_key=key, source={"info": packed(info)})
    newest = dict(alike.filter(video__isnull=False).order_by("id").values_list("name", "video"))
    videos = Video.objects.filter(pk__in=newest.values()).select_related("known")
    apply(record.added_by, {}, {video.pk: info for video in videos if not _is_another(video, info)})


def _is_another(video: Video, info: Description) -> bool:
    """Whether the video is an earlier download that merely had the same name, such as video.mp4."""
    own = video.metadata.get("id")
    return own is not None and "id" not in video.known.table_keys and own != info.metadata.get("id")


def _info_beside(record: IngestRecord, video: Video, key: str) -> Mapping[str, Any] | None:
    alike = IngestRecord.objects.filter(stem_key=key).order_by("id")
    rows = list(alike.values_list("name", "video", "source"))
    infos = [source["info"] for name, _, source in rows if is_info_json(name) and source]
    earlier = {other for name, other, _ in rows if name == record.name} - {None, video.pk}
    # Unrelated uploads can share a name, so each needs a file of its own.
    return infos[-1] if len(infos) > (0 if record.path else len(earlier)) else None


def read_rows(data: bytes, encoding: str, remarks: Remarks) -> list[SourceRow]:
    table: Sources = read_sources(data, encoding)
    for key, remark in table.remarks.items():
        remarks.add(remark, f'column "{key}"')
    return table.rows


def match(rows: Iterable[SourceRow], names: VideoNames, found: Found) -> list[SourceRow]:
    """Adds to `found` the rows that name one of `names`, and returns the others."""
    others = []
    for row in rows:
        if not names.candidates(row.name):
            others.append(row)
        elif (said := row.description).fields or said.metadata:
            with prefixed(f"row {row.row}:"):
                video = names.match(row.name)
                if (first := found.setdefault(video.id, said)) is not said:
                    with prefixed(f'An earlier row gives "{printable(video.name)}"'):
                        first.add(said)
    return others


def remark_on(rows: Iterable[SourceRow], names: VideoNames, remarks: Remarks) -> None:
    for row in rows:
        where = f"row {row.row}, {printable(row.name[:80])}"
        if others := names.namesakes(row.name):
            remarks.add(ELSEWHERE, f"{where}, unlike {others[0].found_at}")
        else:
            remarks.add(UNKNOWN, where)


def packed(description: Description) -> dict[str, Any]:
    """As `IngestRecord.source` holds it."""
    return description.fields | {"metadata": description.metadata}


def unpacked(source: Mapping[str, Any]) -> Description:
    fields = {field: value for field, value in source.items() if isinstance(value, str)}
    return Description(fields, source.get("metadata", {}))


def _merged(older: Mapping[str, Any], newer: Mapping[str, Any]) -> dict[str, Any]:
    return {**older, **newer, "metadata": older.get("metadata", {}) | newer.get("metadata", {})}
