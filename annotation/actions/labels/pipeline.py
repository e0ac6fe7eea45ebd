"""Takes a final video through its labels: questions, a review of the answers, captions, and their review.

A video has one such work item at a time, its `task`. Callers hold the transaction.
"""

from collections.abc import Sequence
from typing import Any

from django.conf import settings

from annotation.actions import audit
from annotation.actions.benchmarks import item_lifecycle
from annotation.actions.jobs import queueing
from annotation.actions.work import slots, supersede
from annotation.core.boundaries.answers import Verdict
from annotation.core.labels import label_sets
from annotation.core.labels.captions import CAMERA_TEXT
from annotation.core.labels.label_sets import EVENTS, Content, LabelSet, Scope
from annotation.core.labels.questions import CAMERA
from annotation.core.time import MILLISECOND
from annotation.models import Item, Job, Kind, Labels, Video
from annotation.queries.jobs.job_list import room_for_moves
from annotation.queries.labels import caption_steps
from annotation.queries.labels.label_history import LabelHistory, Step
from annotation.queries.labels.label_queries import current_label_set, event_spans, label_sets_of
from annotation.queries.labels.question_rounds import QuestionRounds, Round
from annotation.queries.videos.video_list import locked_video


def start(video: Video) -> None:
    """Starts on newly final events. Labels and unfinished work follow the events that stayed within δ."""
    final = video.final
    assert final
    item_lifecycle.follow_boundaries(video)
    earlier = label_sets_of(video.pk)
    video.labels = earlier[0] if earlier and earlier[0].segmentation_id == final.pk else None
    if final.verdict != Verdict.MULTI and not video.labels:
        return _assign(video, "", None)
    if earlier and not video.labels:
        known = ((event_spans(labels.segmentation, video), labels.label_set) for labels in earlier)
        tolerance_us = video.project.tolerance_ms * MILLISECOND
        store(video, label_sets.carried(known, event_spans(final, video), tolerance_us), Labels.Cause.CARRIED)
    return advance(video)


def shelve(video: Video) -> None:
    """Pauses labelling while the events are reopened. The task resumes, with its answers, if they stay."""
    video.labels = None
    _assign(video, "", None)


def advance(video: Video) -> None:
    """Brings the labels up to date with the answers and decisions that count, and opens what is lacking."""
    history = LabelHistory(video, video.final)
    questions = QuestionRounds(history)
    label_set = _settle(video, questions)
    if video.has_files and (replaced := questions.to_replace()):
        _replace(video, questions, replaced)
        return advance(video)
    step = questions.next_step(label_set) or caption_steps.next_step(history, label_set)
    if step is None:
        return _assign(video, Video.Phase.COMPLETE, None)
    if not video.has_files:
        return _assign(video, Video.Phase.NO_FOOTAGE, None)
    return _take(video, step)


def open_task(video: Video, kind: Kind, scope: Scope, **fields: Any) -> None:
    assert video.final
    version = video.final.version
    number = slots.next_round(video, kind)
    task = slots.open_item(
        video, kind, version=version, round=number, segmentation=video.final, scope=scope, **fields
    )
    _assign(video, kind, task)
    if settings.MODEL_URL and not task.work_kind.is_review:
        queueing.enqueue(Job.Kind.SUGGEST, video.project_id, [task.pk])
    if kind == Kind.QUESTIONS and room_for_moves():
        queueing.enqueue(Job.Kind.SUGGEST_LOCALLY, video.project_id, [task.pk])
    if kind == Kind.QUESTIONS and video.project.is_demo:
        queueing.enqueue(Job.Kind.SIMULATE, video.project_id, [task.pk])


def store(video: Video, label_set: LabelSet, cause: Labels.Cause, item: Item | None = None) -> Labels:
    assert video.final
    video.labels = Labels.objects.create(
        video=video, segmentation=video.final, item=item, cause=cause, label_set=label_set
    )
    video.save(update_fields=["labels"])
    return video.labels


def with_notes(label_set: LabelSet, settled: Content, answers: Sequence[Content]) -> LabelSet:
    """Adds the settled answers, and the camera descriptions of the people who chose the settled moves."""
    label_set = label_sets.with_answers(label_set, settled)
    for index, (entry, final) in enumerate(zip(label_set[EVENTS], settled[EVENTS], strict=True)):
        if CAMERA in final:
            agreeing = [a[EVENTS][index] for a in answers if a[EVENTS][index].get(CAMERA) == final[CAMERA]]
            entry["notes"] = list(dict.fromkeys(filter(None, (said.get(CAMERA_TEXT) for said in agreeing))))
    return label_set


def locked(video_id: int) -> Video:
    return locked_video(video_id)[0]


def _settle(video: Video, questions: QuestionRounds) -> LabelSet:
    history, settled = questions.history, questions.settled
    label_set = before = current_label_set(video)
    for one in questions.finished:
        own = history.content({cell: settled[cell] for cell in one.cells if cell in settled})
        label_set = with_notes(label_set, own, list(map(history.content, questions.said(one))))
    label_set = caption_steps.with_descriptions(history, label_set)
    uncounted = questions.uncounted()
    for one in uncounted:
        store(video, label_set, Labels.Cause.MAJORITY, one.item)
        undecided = len(questions.without_majority(one))
        audit.record(None, "majority", video, answers=len(one.answers), open=undecided)
    if label_set != before and not uncounted:
        store(video, label_set, Labels.Cause.RESTORED)
    return label_set


def _replace(video: Video, questions: QuestionRounds, old: Round) -> None:
    """A successor asks what the round still decides, and starts with the answers that still count."""
    history, asked = questions.history, questions.asked(old)
    kept = {*asked, *((index, CAMERA_TEXT) for index, key in asked if key == CAMERA)}
    carried = [
        (answer, history.content({cell: value for cell, value in said.items() if cell in kept}))
        for answer, said in zip(old.answers, questions.said(old), strict=True)
    ]
    successor = supersede.open_successor(
        old.item,
        video,
        carried,
        replace=not old.reworks or any(rework.replace for rework in old.reworks),
        with_drafts=history.has_same_events(old.item),
        version=history.events.version,
        segmentation=history.events,
        scope=history.scope(asked),
    )
    supersede.withdraw(Item.objects.filter(pk=successor.pk))  # until its turn comes


def _take(video: Video, step: Step) -> None:
    if task := step.resumed:
        task.scope = step.scope  # a question may have been retired meanwhile
        task.save(update_fields=["scope"])
        slots.resume(task, video)
        _assign(video, step.kind, task)
    else:
        open_task(video, step.kind, step.scope, proposal=step.proposal, about=step.about, note=step.note)


def _assign(video: Video, phase: str, task: Item | None) -> None:
    """Sets the video's phase and task, and withdraws the unfinished task that it had."""
    if video.task_id and video.task_id != (task and task.pk):
        supersede.withdraw(Item.objects.filter(pk=video.task_id))
    video.phase, video.task = phase, task
    video.save(update_fields=["phase", "task", "labels"])
