import json
from argparse import ArgumentParser
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from typing import Any

from tqdm import tqdm

from annotation.actions import projects
from annotation.actions.jobs import runner
from annotation.actions.pool import preparing
from annotation.actions.videos import folders
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.storage import media_files
from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_NAME_CHARACTERS
from annotation.core.text import counted, printable
from annotation.core.time import SECOND
from annotation.core.videos.downloads import is_info_json
from annotation.management.base import BAR_FORMAT, ProjectCommand
from annotation.management.ingest_run import IngestRun
from annotation.management.pool_options import add_pool_arguments, pool_options
from annotation.models import IngestRecord, Job, Project, Video
from annotation.queries.jobs.job_list import unfinished_jobs
from annotation.queries.pool.files import being_prepared
from annotation.queries.videos.takes import current_takes

Status = IngestRecord.Status
Line = dict[str, Any]
LOADED_AT_ONCE = 500


class Command(ProjectCommand):
    help = "Add videos from files and folders, and wait until they are ready. Exits with 1 if any is refused."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder or s3://bucket/prefix")
        parser.add_argument("--json", action="store_true", help="print a JSON line for each file")
        about = "the batch to add to (default: folder name, or date)"
        parser.add_argument("--batch", default="", metavar="NAME", help=about)
        add_pool_arguments(parser)

    def handle(self, *args: Any, paths: list[str], **options: Any) -> None:
        if len(options["batch"].strip()) > MAX_NAME_CHARACTERS:
            raise InvalidInput(f"A batch's name can have at most {MAX_NAME_CHARACTERS} characters.")
        require_ffmpeg()
        media_files.check()
        project, how = projects.ensure_project(options["project"]), pool_options(options)
        found = folders.find_files(project, paths, options["batch"], how)
        self._as_json, self._total, self._done, self._refused = options["json"], 0, 0, 0
        self._infos = 0
        self._pending: deque[tuple[folders.Found, Future[Job] | None]] = deque()
        self._awaited: IngestRecord | None = None  # the bar shows its progress
        self._ingest(project, folders.match_earlier(project, found, to_add_again=True) if how else found, how)
        if not self._total:
            raise InvalidInput(f"There are no files in {', '.join(paths)}.")
        if self._infos:
            self.tell(f"Read {counted(self._infos, '.info.json file')}.")
        if how:
            self._prepare(project)
        self.suggest_admin(project)
        if self._refused:
            raise InvalidInput(
                f"{self._refused} of {self._total} files were refused; each one's line gives the cause."
            )

    def _ingest(self, project: Project, found: Iterator[folders.Found], how: folders.Options) -> None:
        offered: list[IngestRecord] = []

        def noted(one: folders.Found) -> folders.Found:
            offered.extend([one.record] if one.is_new else [])
            return one

        self._bar = tqdm(total=0, bar_format=BAR_FORMAT, leave=False, disable=None)
        try:
            with self._bar, IngestRun(self._advance) as run:
                for chunk in folders.queue_found(project, map(noted, found), how, send=False):
                    self._total = self._bar.total = self._total + len(chunk)
                    for one in chunk:
                        job = run.start(one.record) if one.record.status == Status.WAITING else None
                        self._pending.append((one, job))
                    self._report_finished()
                while self._pending:
                    first, job = self._pending[0]
                    self._awaited = first.record
                    wait([job] if job else [])
                    self._report_finished()
        except KeyboardInterrupt:
            folders.withdraw(offered)
            raise

    def _advance(self, record: IngestRecord, share: float) -> None:
        if record is self._awaited:
            self._bar.update(self._done + share - self._bar.n)

    def _report_finished(self) -> None:
        """Prints the lines of the files that are finished, up to the first that is not."""
        while finished := list(self._take_finished()):
            stored = IngestRecord.objects.select_related("video__media", "root")
            records = stored.in_bulk([one.record.pk for one, _ in finished])
            for one, error in finished:
                self._report(one, records[one.record.pk], error)

    def _take_finished(self) -> Iterator[tuple[folders.Found, str]]:
        for _ in range(min(LOADED_AT_ONCE, len(self._pending))):
            one, job = self._pending[0]
            if job and not job.done():
                return
            yield one, job.result().error if job else ""
            self._pending.popleft()

    def _report(self, found: folders.Found, record: IngestRecord, error: str) -> None:
        self._done += 1
        if record.status == Status.WAITING and record.root and record.root.fault:
            place = printable(record.root.location)
            raise InvalidInput(
                f"{place} cannot be reached. {record.root.fault} Once it is back, run this again."
            )
        if record.status == Status.SOURCES:
            self._infos += is_info_json(record.name)
            if record.reason:
                self.tell(printable(f"{found.shown}: {record.reason}"))
            return
        if record.video is None:
            self._refused += 1
            lines = [{"status": Status.REFUSED, "reason": record.reason or error}]
        else:
            was_added = found.record.status != Status.WAITING  # by an earlier run
            video, status = record.video, Status.DUPLICATE if was_added else record.status
            lines = _video_lines(video, status) if found.record.split_shots else [_video_line(video, status)]
            if record.reason and video.hold != Video.Hold.SPLIT:
                self.tell(printable(f"{found.shown}: {record.reason}"))
        for line in ({"file": found.shown, **about} for about in lines):
            self.say(json.dumps(line) if self._as_json else _sentence(line))
        if self._bar.disable:  # not a terminal
            self.tell(f"{self._done} of {self._total}")

    def _prepare(self, project: Project) -> None:
        """Prepares the videos that skip triage. Of linked ones, it prepares only enough to start on."""
        preparing.top_up(project.pk)
        jobs = list(being_prepared(project.pk))
        for done, job in enumerate(jobs, 1):
            runner.finish(job)
            self.tell(f"Prepared {done} of {len(jobs)} for the timeline. {job.error}".strip())


def _video_lines(video: Video, status: str) -> list[Line]:
    """A line for each of its takes if it is split, and otherwise one."""
    if video.hold != Video.Hold.SPLIT:
        return [_video_line(video, status)]
    for job in unfinished_jobs(video.project, Job.Kind.TAKES).filter(subject_id=video.pk):
        runner.finish(job)
    return [
        _video_line(take, status)
        | {
            "parent": str(video.uuid),
            "start_frame": take.footage.start_frame,
            "offset": take.footage.offset_us / SECOND,
        }
        for take in current_takes(video)
    ]


def _video_line(video: Video, status: str) -> Line:
    media = video.footage
    return {
        "status": status,
        "uuid": str(video.uuid),
        "frames": media.frame_count,
        "duration": media.duration_us / SECOND,
        "width": media.width,
        "height": media.height,
    }


def _sentence(line: Line) -> str:
    about = line.get("reason") or "{frames:,} frames, {duration:.1f} s, {width}×{height}".format(**line)
    about += f", from frame {line['start_frame']:,}" if "parent" in line else ""
    return printable(f"{line['status']:<9}  {line['file']}: {about}")
