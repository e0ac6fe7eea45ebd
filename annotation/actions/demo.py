"""Makes the demo: a small, messy pool of drawn videos, two simulated annotators, and work for every queue."""

from collections.abc import Callable
from typing import Any

from django.db import transaction

from annotation.actions import accounts, projects
from annotation.actions.benchmarks import item_lifecycle
from annotation.actions.imports import output_imports
from annotation.actions.jobs import queueing
from annotation.actions.videos import ingest, sources, storing, take_making
from annotation.actions.work import queue, submissions
from annotation.adapters.benchmarks import observed_clip, twiff_frames
from annotation.adapters.demo import read_script, render
from annotation.adapters.storage import media_files
from annotation.core.benchmarks.futurebench.items import Wording
from annotation.core.benchmarks.item_types import TWIFF
from annotation.core.benchmarks.ratings.mev_eval import regions
from annotation.core.benchmarks.twiff.items import BLANK, positions
from annotation.core.boundaries.answers import Verdict
from annotation.core.labels.questions import CAMERA, NOT_SURE
from annotation.core.pool.filters import DUPLICATE
from annotation.core.time import SECOND
from annotation.core.triage.verdicts import KEEP
from annotation.formats.videos import Description
from annotation.models import (
    BenchmarkItem,
    FilterSet,
    IngestRecord,
    Item,
    Job,
    Kind,
    Media,
    Project,
    Purpose,
    Role,
    Video,
)
from annotation.queries.demo import awaiting_simulation
from annotation.queries.labels.label_queries import event_spans, questions_of
from annotation.queries.videos.video_list import frame_table

NAME = "Demo with simulated annotators"
SIMULATED = ("Simulated annotator 1", "Simulated annotator 2")
Method = BenchmarkItem.Method
AUTHOR = "the demo's script"
MAX_DUPLICATE_SHARE = 0.8
Scripted = dict[str, Any]  # one of the script's videos
Say = Callable[[Item, Scripted, int], submissions.Content]  # the answer of the annotator with this index


@transaction.atomic
def ensure_demo() -> Project:
    project = projects.ensure_project(NAME, team_size_known=True, show_results=True, voters=1)
    if not project.jobs.filter(kind=Job.Kind.DEMO).exists():
        for name in SIMULATED:
            accounts.ensure_member(project, name, Role.ANNOTATOR, simulated=True)
        FilterSet.objects.get_or_create(
            project=project, batch=None, defaults={"settings": {DUPLICATE: MAX_DUPLICATE_SHARE}}
        )
        queueing.enqueue(Job.Kind.DEMO, project.pk, [project.pk])
    return project


def add_pool(project_id: int, on_progress: queueing.OnProgress) -> None:
    """Every file gets its proxy at once, so that a kept video does not wait while the others are drawn."""
    project = Project.objects.get(pk=project_id)
    script = read_script()
    for done, (name, scripted) in enumerate(script["videos"].items()):
        on_progress(done / len(script["videos"]))
        if project.videos.filter(name=name).exists():
            continue
        media = _drawn(project, scripted, script)
        with transaction.atomic():
            record = IngestRecord(project=project, name=name, triage=True, split_shots="shots" in scripted)
            video, _ = ingest.publish(record, media)
            sources.apply(None, {video.pk: Description({}, scripted["metadata"])}, {})
        take_making.make_takes(video.pk, lambda share: None)
    _add_benchmarks(project, script)


@transaction.atomic
def answer(item_id: int, on_progress: queueing.OnProgress) -> None:
    """Gives the simulated annotators' answers to a work item, and leaves one slot for the visitor.

    On the timeline they wait until a person opens the video, or a keep in triage could not be taken back.
    """
    item = Item.objects.select_related("project", "video__media", "segmentation").get(pk=item_id)
    if not awaiting_simulation(item.project_id).filter(pk=item.pk).exists():
        return
    scripted = read_script()["videos"][(item.video.parent or item.video).name]
    says: dict[str, Say] = {Kind.TRIAGE: _triage, Kind.BOUNDARIES: _boundaries, Kind.QUESTIONS: _questions}
    say = says[item.kind]
    for index, name in enumerate(SIMULATED[: item.slots - 1]):
        user = accounts.ensure_member(item.project, name, Role.ANNOTATOR, simulated=True)
        if work := queue.claim(user, item.kind, item.project.slug, item_id=item.pk):
            submissions.submit(user, work.pk, say(item, scripted, index), submissions.Edit())


def _triage(item: Item, scripted: Scripted, annotator: int) -> submissions.Content:
    return {"verdict": KEEP if _marks(item.video, scripted, annotator) else Verdict.SINGLE.value}


def _boundaries(item: Item, scripted: Scripted, annotator: int) -> submissions.Content:
    marks = _marks(item.video, scripted, annotator)
    return {"verdict": (Verdict.MULTI if marks else Verdict.SINGLE).value, "boundaries": marks}


def _questions(item: Item, scripted: Scripted, annotator: int) -> submissions.Content:
    """People may have put the boundaries anywhere, so each event gets the script's stage at its middle."""
    questions = [question for question in questions_of(item.project_id) if not question.retired]
    events = []
    for start_us, end_us in event_spans(item.segmentation, item.video):
        middle_us = item.video.footage.offset_us + (start_us + end_us) / 2
        stage = [stage for stage in scripted["stages"] if stage["from"] * SECOND <= middle_us][-1]
        said = {q.key: NOT_SURE if q.options else q.key in stage.get("yes", []) for q in questions}
        events.append(said | {CAMERA: stage["camera"][annotator]})
    return {"events": events}


def _marks(video: Video, scripted: Scripted, annotator: int) -> list[int]:
    """The script's times are in the whole file, of which a take is a part."""
    frames = frame_table(video.sha256)
    times_us = (round(time_s * SECOND) - video.footage.offset_us for time_s in scripted["marks"][annotator])
    marks = (frames.nearest(time_us) for time_us in times_us if 0 < time_us < frames.duration_us)
    return [frame for frame in marks if frame]


def _drawn(project: Project, scripted: Scripted, script: dict[str, Any]) -> Media:
    """The script says which videos are held out, since their hashes differ between builds of ffmpeg."""
    with media_files.work_folder(f"drawing-{project.pk}") as folder:
        path, held_out = render(scripted, script["sprites"], folder), scripted.get("held_out", False)
        return storing.prepare_media(path, f"demo-{project.pk}", lambda share: None, held_out=held_out)


def _add_benchmarks(project: Project, script: dict[str, Any]) -> None:
    for name, item in script["items"].items():
        video = project.videos.select_related("project", "media").get(name=item["video"])
        if video.has_files and not project.benchmark_items.filter(name=name).exists():
            _add_item(video, name, item)
    prompt = script["generated"]["prompt"]
    for method, scripted in script["generated"]["methods"].items():
        if not project.model_outputs.filter(method=method).exists():
            media = _drawn(project, scripted, script)
            task = prompt | {"regions": regions(prompt["durations"])}
            output_imports.add_generated(project, media, method, task, people=True)


def _add_item(video: Video, name: str, given: dict[str, Any]) -> None:
    frames = frame_table(video.sha256)
    boundaries = [frames.nearest(round(time_s * SECOND)) for time_s in given["cuts"]]
    wording: Wording = given.get("wording", BLANK)
    fields = {"method": Method.MODEL, "made_by": AUTHOR, "events_by": AUTHOR, "captions_by": AUTHOR}
    if given["type"] == TWIFF:
        twiff_frames.keep(video.sha256, frames, positions(*boundaries))
        if "wording" not in given:
            fields = {"method": Method.PERSON, "state": BenchmarkItem.State.WRITING}
    else:
        wording = wording | {"split": boundaries[0]}
        observed_clip.keep_proxy(video.sha256, frames, boundaries[0])
    fields |= {"name": name, "given_digest": name, "type": given["type"], "purpose": Purpose.BENCHMARK}
    with transaction.atomic():
        item = item_lifecycle.add(None, video, wording, boundaries=boundaries, has_rest=True, **fields)
        for method, response in given.get("responses", {}).items():
            output_imports.add_response(item, method, response, people=True)
