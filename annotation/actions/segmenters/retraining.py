"""Starting, cancelling and ending training runs, and switching versions. `training` carries a run out."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation.actions import audit, long_writes
from annotation.actions.jobs import queueing
from annotation.actions.pool import screening
from annotation.actions.segmenters import prelabels, segmenter_versions
from annotation.core.errors import Conflict
from annotation.models import Job, Membership, Project, Segmenter, TrainingRun, User
from annotation.queries.heads import keeping_heads, may_learn_keeping

State = TrainingRun.State


@transaction.atomic
def start(project: Project, author: User | None, forced: bool = False, send: bool = True) -> TrainingRun:
    Project.objects.select_for_update().get(pk=project.pk)
    if project.runs.filter(ended_at=None).exists():
        raise Conflict("A run is already under way. Wait for it, or cancel it.")
    run = project.runs.create(author=author, forced=forced)
    queueing.enqueue(Job.Kind.RETRAIN, project.pk, [run.pk], send)
    if author:
        audit.record(author, "started-retraining", project)
    return run


def start_due() -> None:
    """Starts each project's nightly run. If the machine was asleep at that hour, the run starts late."""
    now = timezone.now()
    for project in Project.objects.exclude(retrain_hour=None):
        due_at = now.replace(hour=project.retrain_hour or 0, minute=0, second=0, microsecond=0)
        due_at -= timedelta(days=due_at > now)
        since = project.runs.filter(ended_at=None) | project.runs.filter(created_at__gte=due_at)
        if project.created_at < due_at and not since.exists():
            start(project, None)


@transaction.atomic
def cancel(admin: Membership, run: TrainingRun) -> None:
    """The run's job notices within a second or one video, stops the trainer and deletes what it wrote."""
    if not end(run, State.CANCELLED, f"Cancelled by {admin.user.name}."):
        raise Conflict("This run has already ended.")
    audit.record(admin.user, "cancelled-retraining", admin.project)


def end(run: TrainingRun, state: TrainingRun.State, reason: str, **fields: Any) -> bool:
    """Returns False if the run had already ended."""
    unfinished = TrainingRun.objects.filter(pk=run.pk, ended_at=None)
    with transaction.atomic():
        ended = bool(unfinished.update(state=state, reason=reason, ended_at=timezone.now(), **fields))
        if ended and state != State.CANCELLED:
            _fit_heads(run.project_id)
    return ended


def _fit_heads(project_id: int) -> None:
    """This follows the segmenter's run, because one head builds on the active version's chance."""
    if settings.PRETRAINED or keeping_heads(project_id).exists():
        queueing.renew(Job.Kind.LEARN, project_id, project_id, send=True)


def sweep() -> None:
    """Ends the runs whose job has failed for good, and drops a learnt chance that the settings rule out."""
    for run in TrainingRun.objects.filter(ended_at=None).select_related("project"):
        job = Job.objects.filter(kind=Job.Kind.RETRAIN, subject_id=run.pk, state=Job.State.FAILED).first()
        if job and end(run, State.FAILED, job.error):
            segmenter_versions.tidy(run.project)
    # The learnt chance corrects another segmenter's, and must not go on rejecting videos until the next run.
    for project_id in Project.objects.values_list("pk", flat=True):
        if keeping_heads(project_id).exists() and not may_learn_keeping(project_id):
            with transaction.atomic():
                queueing.resume(Job.Kind.LEARN, project_id, [project_id])


def switch_to(actor: User | None, version: Segmenter) -> None:
    long_writes.begin(start_switch(actor, version), finish_switch)


@transaction.atomic
def start_switch(actor: User | None, version: Segmenter) -> Job:
    """Activates the version. Returns the job that runs `finish_switch`, for `long_writes.begin`."""
    segmenter_versions.activate(actor, version)
    if keeping_heads(version.project_id).exists():
        _fit_heads(version.project_id)
    return queueing.renew(Job.Kind.VERSION, version.project_id, version.project_id)


def finish_switch(project_id: int, on_progress: queueing.OnProgress) -> None:
    """Applies the new version's pre-labels. A model-first video that has none yet stays as it is."""
    project = Project.objects.get(pk=project_id)
    prelabels.reorder(project, long_writes.part(on_progress, 0, 2))
    screening.screen_all(project_id, long_writes.part(on_progress, 1, 2))
