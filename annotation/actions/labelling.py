"""The way of a final video through its labels: questions, their review, captions, and theirs.

A video has one such item at a time, its `task`. Callers hold the transaction.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.conf import settings

from annotation.actions import audit, jobs, puzzles, quick, slots
from annotation.core import responses, sheets
from annotation.core.answers import Verdict
from annotation.core.captions import CAMERA_TEXT
from annotation.core.questions import CAMERA
from annotation.core.sheets import EVENTS, GLOBAL, Content, Scope, Sheet
from annotation.core.time import MILLISECOND
from annotation.models import Assignment, Item, Job, Kind, Labels, Segmentation, Video
from annotation.queries.jobs import room_for_moves
from annotation.queries.labels import (
    counted_label_answers,
    current_sheet,
    event_spans,
    questions_of,
    scope_of,
    sheets_of,
)
from annotation.queries.videos import locked_video


def start(video: Video) -> None:
    """After the events became final. Labels and unfinished work follow the events that stayed within δ."""
    final, task = video.final, video.task
    assert final
    puzzles.follow_boundaries(video)
    earlier = sheets_of(video.pk)
    video.labels = earlier[0] if earlier and earlier[0].segmentation_id == final.pk else None
    if final.verdict != Verdict.MULTI and not video.labels:
        return _save(video, "", task)
    if earlier and not video.labels:
        known = ((event_spans(labels.segmentation, video), labels.sheet) for labels in earlier)
        carried = sheets.carried(known, event_spans(final, video), _tolerance_us(video))
        store(video, carried, Labels.Cause.CARRIED)
    if task is None:
        return advance(video)
    if _counterparts(task, video) == list(range(len(scope_of(task)[EVENTS]))) and _has_work(task):
        slots.resume(task, video)
        _save(video, task.kind, task)
        return None if task.missing else count_votes(task)
    if task.kind in (Kind.QUESTIONS, Kind.QUESTIONS_REVIEW):
        return advance(video, still_asked=moved(scope_of(task), task, video))
    return advance(video)


def shelve(video: Video) -> None:
    """Before the events are reopened. The task keeps its answers, and resumes if the events stay."""
    if video.task and video.task.state == Item.State.COMPLETE:
        count_votes(video.task)
        video.refresh_from_db()
    if video.task:
        withdraw(video.task)
    video.labels = None
    _save(video, "", video.task)


@contextmanager
def suspended(video: Video) -> Iterator[None]:
    """Inside it, the video's task is shelved and may be exchanged, and its events may change."""
    if video.final:
        shelve(video)
    yield
    if video.final:
        start(video)
    else:
        _save(video, "", video.task)


def withdraw(task: Item) -> None:
    slots.release(Assignment.objects.filter(item=task))
    task.state = Item.State.SHELVED
    task.save(update_fields=["state"])


def advance(video: Video, still_asked: Scope | None = None) -> None:
    """Opens whatever the video lacks next."""
    sheet = current_sheet(video)
    asked = sheets.questions_wanted(sheet, questions_of(video.project_id))
    if still_asked:
        asked = sheets.union(asked, still_asked)
    texts = sheets.captions_wanted(sheet)
    if sheets.is_empty(asked) and sheets.is_empty(texts):
        _save(video, Video.Phase.COMPLETE, None)
    elif not video.has_files:
        _save(video, Video.Phase.NO_FOOTAGE, None)
    elif not sheets.is_empty(asked):
        open_task(video, Kind.QUESTIONS, asked)
    else:
        open_task(video, Kind.CAPTIONS, texts, proposal=_captions_so_far(video, sheet, texts))


def open_task(video: Video, kind: Kind, scope: Scope, **fields: Any) -> None:
    assert video.final
    version = video.final.version
    number = slots.next_round(video, kind)
    people = video.project.question_slots if kind == Kind.QUESTIONS else 1
    task = slots.open_item(
        video, kind, people, version=version, round=number, segmentation=video.final, scope=scope, **fields
    )
    _save(video, kind, task)
    if settings.MODEL_URL and not kind.is_review:
        jobs.enqueue(Job.Kind.DRAFT, video.project_id, [task.pk])
    elif kind == Kind.QUESTIONS and room_for_moves():
        jobs.enqueue(Job.Kind.DRAFT, video.project_id, [task.pk], queue=Job.Queue.SEGMENT)
    if kind == Kind.QUESTIONS and video.project.is_demo:
        jobs.enqueue(Job.Kind.SIMULATE, video.project_id, [task.pk])


def store(video: Video, sheet: Sheet, cause: Labels.Cause, item: Item | None = None) -> Labels:
    """The caller goes on to `advance` or `open_task`, which save the video."""
    assert video.final
    video.labels = Labels.objects.create(
        video=video, segmentation=video.final, item=item, cause=cause, sheet=sheet
    )
    return video.labels


def count_votes(item: Item) -> None:
    video = locked(item.video_id)
    if video.task_id != item.pk:
        return
    answers = [answer.content for answer in counted_label_answers(item.pk)]
    settled, disputed = responses.count_votes(answers, scope_of(item))
    store(video, with_notes(current_sheet(video), settled, answers), Labels.Cause.MAJORITY, item)
    audit.record(None, "majority", video, answers=len(answers), open=sum(map(len, disputed[EVENTS])))
    if sheets.is_empty(disputed):
        advance(video)
    else:
        open_task(video, Kind.QUESTIONS_REVIEW, disputed, proposal=settled, about=item)


def with_notes(sheet: Sheet, settled: Content, answers: Sequence[Content]) -> Sheet:
    """The sheet with these answers, and the camera descriptions of the people who saw the settled moves."""
    sheet = sheets.with_answers(sheet, settled)
    for index, (entry, final) in enumerate(zip(sheet[EVENTS], settled[EVENTS], strict=True)):
        if CAMERA in final:
            agreeing = [a[EVENTS][index] for a in answers if a[EVENTS][index].get(CAMERA) == final[CAMERA]]
            entry["notes"] = list(dict.fromkeys(filter(None, (said.get(CAMERA_TEXT) for said in agreeing))))
    return sheet


def moved(
    shaped: dict[str, Any], item: Item | Labels, video: Video, onto: Segmentation | None = None
) -> dict[str, Any]:
    """An earlier scope, content or sheet, laid out for other events: by default the final ones."""
    nothing = type(shaped[GLOBAL])
    events = [nothing() if was is None else shaped[EVENTS][was] for was in _counterparts(item, video, onto)]
    return {EVENTS: events, GLOBAL: shaped[GLOBAL]}


def locked(video_id: int) -> Video:
    return locked_video(video_id)[0]


def _counterparts(item: Item | Labels, video: Video, onto: Segmentation | None = None) -> list[int | None]:
    before, now = event_spans(item.segmentation, video), event_spans(onto or video.final, video)
    return sheets.counterparts(before, now, _tolerance_us(video))


def _has_work(task: Item) -> bool:
    return not sheets.is_empty(scope_of(task))


def _captions_so_far(video: Video, sheet: Sheet, scope: Scope) -> Content:
    """Captions that still waited for their review when the boundaries changed are not written twice."""
    notes, last = (
        _camera_notes(sheet, scope),
        video.items.filter(kind=Kind.CAPTIONS_REVIEW).order_by("id").last(),
    )
    if last is None or last.state != Item.State.SHELVED or not last.proposal:
        return notes
    written = responses.checked(moved(last.proposal, last, video), scope, responses.TEXT_CHECKS)
    return responses.overlaid(notes, written)


def _camera_notes(sheet: Sheet, scope: Scope) -> Content:
    """The fullest description by an annotator is where the captioner starts."""
    events = [
        {CAMERA_TEXT: max(entry["notes"], key=len)} if keys and entry.get("notes") else {}
        for entry, keys in zip(sheet[EVENTS], scope[EVENTS], strict=True)
    ]
    return {EVENTS: events, GLOBAL: {}}


def _tolerance_us(video: Video) -> int:
    return video.project.tolerance_ms * MILLISECOND


def _save(video: Video, phase: str, task: Item | None) -> None:
    video.phase, video.task = phase, task
    quick.save(video, "phase", "task", "labels")
