"""Writing an MEV release into an empty folder, a batch of videos at a time."""

import csv
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
from django.conf import settings
from django.db.models import Q

from annotation.actions.exports.export_format import CHECKSUMS, ExportSummary
from annotation.actions.jobs import queueing
from annotation.actions.videos import originals
from annotation.adapters.exports.shards import ShardWriter
from annotation.adapters.storage import media_files
from annotation.core import checksums
from annotation.core.errors import ToolFailure
from annotation.core.labels.label_sets import EVENTS
from annotation.core.labels.questions import CAMERA, Asked
from annotation.core.pool.filters import MODEL
from annotation.core.statistics.dataset import describe
from annotation.core.statistics.release_counts import SPLITS, ReleaseCounts, Released
from annotation.formats.benchmarks.mev_eval_prompts import PromptWriter
from annotation.formats.exports import chosen_metadata, dataset_card, mev, mev_tables, verdicts
from annotation.formats.exports.card_facts import CardTotals
from annotation.formats.exports.croissant import croissant
from annotation.models import Project, Video
from annotation.queries import exports
from annotation.queries.funnel import Funnel
from annotation.queries.triage.rejections import AutomaticRejections
from annotation.queries.videos import near_duplicates
from annotation.queries.videos.metadata import of_videos

VERDICTS, REJECTED, SHARDS = "annotations/verdicts.csv", "annotations/rejected.csv", "videos"
LOOK_ALIKES = "metadata/look_alikes.csv"
Hold = Video.Hold


def write(
    project: Project,
    folder: Path,
    on_progress: queueing.OnProgress,
    partial: bool,
    clips: bool,
    metadata: str,
) -> ExportSummary:
    facts = exports.release_facts(project)
    with ExitStack() as stack:
        writer = _ReleaseWriter(project, facts.questions, folder, stack, clips)
        keys = chosen_metadata.read_keys(metadata)
        writer.include_metadata(keys)
        funnel, finals = _write_videos(
            project, writer, AutomaticRejections(project, keys), partial, on_progress
        )
        writer.wait()
        totals = writer.totals
        totals.funnel = funnel.steps()
        totals.rejected, totals.filtered = funnel.statuses[Hold.SCREENED], funnel.statuses[Hold.FILTERED]
        table = writer.table("metadata/copies.csv", verdicts.NEAR_DUPLICATE_COLUMNS)
        totals.near_duplicate_groups = _write_near_duplicates(project, table)
        writer.write_look_alikes()
    if not totals.with_clips:
        (folder / SHARDS).rmdir()
    for path, text in dataset_card.card_files(facts, totals, describe(writer.counts)).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    sha256s = media_files.sha256s_in(folder, media_files.files_in(folder))
    (folder / "croissant.json").write_text(croissant(facts, sha256s, writer.columns), encoding="utf-8")
    sha256s |= media_files.sha256s_in(folder, ["croissant.json"])
    (folder / CHECKSUMS).write_bytes(checksums.write(sha256s))
    drawn = totals.imported_splits[mev.SPLIT_BY_DRAW]
    warning = (
        f"Imported videos whose split Longtake drew at random: {drawn:,}. It is not their source's own "
        "split, and the dataset card says so."
    )
    return {
        "videos": totals.videos.total(),
        "events": totals.events.total(),
        "verdicts": finals,
        "left_out": {exports.LEFT_OUT[status]: count for status, count in funnel.statuses.items()},
        "test_videos": totals.videos["test"],
        "with_clips": totals.with_clips,
        "without_licence": totals.licences[""],
        "copy_groups": totals.near_duplicate_groups,
        "split_drawn": drawn,
        "warnings": ([warning] if drawn else []) + _audit_warnings(totals),
    }


def _audit_warnings(totals: CardTotals) -> list[str]:
    left = totals.videos.total() - totals.uncompared - totals.audited if settings.PRETRAINED else 0
    warnings = [
        (left, f"Videos that the overlap audit has not seen: {left:,}. Export again once its jobs are done."),
        (
            totals.look_alikes,
            f"Pairs that look alike across the split: {totals.look_alikes:,}, listed in {LOOK_ALIKES}. "
            "To keep such videos on one side, give them the same group in their metadata.",
        ),
    ]
    return [warning for count, warning in warnings if count > 0]


class _ReleaseWriter:
    """Holds the open files of a release, and adds videos to all of them."""

    def __init__(
        self, project: Project, asked: Sequence[Asked], folder: Path, stack: ExitStack, with_clips: bool
    ) -> None:
        own_questions: mev_tables.Columns = {
            q.key: str if q.options else bool for q in asked if q.key not in (CAMERA, *mev.EVENT_LABELS)
        }
        extra, scores = exports.imported_columns(project) | own_questions, exports.score_names(project)
        events, videos = mev_tables.event_columns(extra, scores), mev_tables.video_columns(scores)
        self.columns = {"events": events, "videos": videos}
        self._folder, self._stack, self._with_clips = folder, stack, with_clips
        for name in ("annotations", "metadata", "eval", SHARDS):
            (folder / name).mkdir()
        self.totals, self._uncompared = CardTotals(), exports.uncompared_files(project)
        self._look_alikes, self._audited = (
            near_duplicates.look_alikes_in(project),
            dict[str, tuple[str, str]](),
        )
        self.counts, self._released = ReleaseCounts(asked, traced=False), list[Released]()
        self.verdicts = self.table(VERDICTS, tuple(verdicts.VERDICT_COLUMNS))
        self._labels = dict.fromkeys([*mev.EVENT_LABELS, *own_questions])
        self._records = stack.enter_context(closing(mev.RecordWriter(self._open(mev.ANNOTATIONS))))
        self._prompts = {
            split: stack.enter_context(closing(PromptWriter(self._open(f"eval/{split}_records.json"))))
            for split in SPLITS
        }
        self._tables = mev_tables.BatchBuilder(events, videos, loose=list(extra))
        self._rows: list[mev_tables.VideoRow] = []
        self._writers: list[tuple[str, mev_tables.TableWriter | mev_tables.SplitWriter]] = []
        for name, schema in self._tables.schemas.items():
            files = [
                self._open_for_arrow(f"metadata/{name}.{suffix}", stack) for suffix in ("parquet", "csv")
            ]
            self._writers.append((name, stack.enter_context(closing(mev_tables.TableWriter(schema, *files)))))
        split_files = stack.enter_context(ExitStack())  # they are opened late, and must outlast their writer
        splits = mev_tables.SplitWriter(
            self._tables.schemas["events"],
            lambda split: self._open_for_arrow(dataset_card.split_path(split), split_files),
        )
        self._writers.append(("events", stack.enter_context(closing(splits))))
        self._flusher, self._flushing = stack.enter_context(ThreadPoolExecutor(1)), list[Future[None]]()
        self._shards = stack.enter_context(ShardWriter(folder / SHARDS))
        self._members: set[str] = set()
        self._metadata: chosen_metadata.MetadataWriter | None = None
        self._rejected: Any = None

    def include_metadata(self, keys: Sequence[str]) -> None:
        if keys:
            files = self._open_table(chosen_metadata.TABLE), self._open(chosen_metadata.LINES)
            self._metadata = chosen_metadata.MetadataWriter(keys, *files)
            self.totals.metadata_keys = self._metadata.videos_with

    def table(self, name: str, columns: tuple[str, ...]) -> Any:
        table = csv.writer(self._open_table(name))
        table.writerow(columns)
        return table

    def add_rejected(self, rejections: Iterable[verdicts.Rejection]) -> None:
        self._rejected = self._rejected or self.table(REJECTED, verdicts.REJECTED_COLUMNS)
        self._rejected.writerows(map(verdicts.rejected_row, rejections))

    def add(self, pk: int, video: mev.FinalVideo, on_progress: queueing.OnProgress) -> None:
        record, shard, members = mev.to_record(video, self._labels), None, []
        if self._with_clips and video.sha256:
            members = [mev.member_name(video.uuid, event, self._members) for event in record[EVENTS]]
            shard = f"{SHARDS}/{self._add_clips(video, video.sha256, members, on_progress)}"
            self.totals.with_clips += 1
        self._records.add(record)
        self._prompts[video.split].add(record)
        self._rows.append(mev_tables.VideoRow(video, record, shard, members))
        self._released.append(Released(pk, video.split, record[EVENTS]))
        self.totals.add(video)
        self.totals.uncompared += not video.sha256 or video.sha256 in self._uncompared
        if video.sha256 in self._look_alikes:
            self._audited[video.sha256] = video.split, video.uuid

    def write_look_alikes(self) -> None:
        """Lists the pairs across the split that the test of MEV's paper flags, if there are any."""
        pairs = {
            (train[1], test[1])
            for sha256, own in self._audited.items()
            for other in filter(None, map(self._audited.get, self._look_alikes[sha256]))
            for train, test in ((own, other), (other, own))
            if (train[0], test[0]) == ("train", "test")
        }
        self.totals.audited, self.totals.look_alikes = len(self._audited), len(pairs)
        if pairs:
            self.table(LOOK_ALIKES, verdicts.LOOK_ALIKE_COLUMNS).writerows(sorted(pairs))

    def flush(self) -> None:
        """Hands the batch to Arrow, which writes it in a thread while the next batch is read."""
        self.counts.add(self._released)
        if self._metadata:
            known = of_videos(one.pk for one in self._released)
            for one, row in zip(self._released, self._rows, strict=True):
                self._metadata.add(row.video.uuid, known[one.pk])
        batches = self._tables.batches(self._rows) if self._rows else {}
        self._released, self._rows = [], []
        self.wait()
        self._flushing = [
            self._flusher.submit(writer.add, batches[name]) for name, writer in self._writers if batches
        ]

    def wait(self) -> None:
        for flushing in self._flushing:
            flushing.result()

    def _open(self, name: str) -> BinaryIO:
        return self._stack.enter_context((self._folder / name).open("wb", buffering=2**21))

    def _open_table(self, name: str) -> TextIO:
        return self._stack.enter_context((self._folder / name).open("w", encoding="utf-8", newline=""))

    def _open_for_arrow(self, name: str, stack: ExitStack) -> pa.NativeFile:
        return stack.enter_context(pa.OSFile(os.fsencode(self._folder / name), "wb"))

    def _add_clips(
        self, video: mev.FinalVideo, sha256: str, members: list[str], on_progress: queueing.OnProgress
    ) -> str:
        with media_files.scratch(self._folder.parent) as scratch:
            try:
                what = f"The file of {video.name}"
                files = originals.extract_clips(sha256, video.frames, scratch, on_progress, what)
            except media_files.Missing:
                raise
            except ToolFailure as failure:
                raise ToolFailure(f"Clips could not be extracted from {video.name}. {failure}") from None
            return self._shards.add(list(zip(members, files, strict=True)))


def _write_videos(
    project: Project,
    writer: _ReleaseWriter,
    rejections: AutomaticRejections,
    partial: bool,
    on_progress: queueing.OnProgress,
) -> tuple[Funnel, int]:
    """Returns what became of the videos, and the number of verdicts."""
    funnel, automatic = Funnel(project), (Hold.FILTERED, Hold.SCREENED)
    wanted = ~Q(phase="") if partial else Q(phase=Video.Phase.COMPLETE)
    expected = project.videos.filter(wanted, hold="").count()
    done = finals = 0

    def advance(share: float) -> None:
        on_progress(min((done + share) / max(expected, 1), 1))

    for batch in exports.candidates(project):
        for candidate in batch:
            if decided := candidate.final or candidate.rejected:
                writer.verdicts.writerow(verdicts.verdict_row(decided))
                finals += 1
            ready = candidate.is_ready(partial)
            funnel.add(candidate, ready)
            if candidate.final and ready:
                writer.add(candidate.pk, candidate.final, advance)
                writer.totals.incomplete += candidate.status != Video.Phase.COMPLETE
                done += 1
        if causes := {one.pk: one.filtered_by or MODEL for one in batch if one.status in automatic}:
            writer.add_rejected(rejections.of(causes))
        writer.flush()
        advance(0)
    return funnel, finals


def _write_near_duplicates(project: Project, table: Any) -> int:
    listed = ([video for video in group if not video.hold] for group in near_duplicates.groups(project))
    groups = [group for group in listed if len(group) > 1]
    for number, group in enumerate(groups, 1):
        table.writerows(
            verdicts.near_duplicate_row(number, v.release_uuid, v.name, v.folder, v.held_out) for v in group
        )
    return len(groups)
