"""The Celery tasks: one that runs a job of any kind, and two that the scheduler repeats."""

import logging
from collections.abc import Callable

from django.db import OperationalError

from annotation.actions.backups import automatic
from annotation.actions.benchmarks import shortcut_checks
from annotation.actions.jobs import queueing, runner
from annotation.actions.labels import suggestions
from annotation.actions.pool import links, preparing
from annotation.actions.segmenters import prelabels, retraining
from annotation.actions.suggestions import scoring
from annotation.actions.videos import overlap_audit, takedown, uploads
from annotation.config.celery import app
from annotation.core.errors import LongtakeError
from annotation.models import Job
from annotation.models.job_kinds import Effect, kinds_with

logger = logging.getLogger(__name__)


@app.task(name="longtake.run_job")
def run_job(job_id: int) -> None:
    # People wait for kept videos and for takes, so those overtake the files that a pool has queued.
    if Job.objects.filter(pk=job_id, kind=Job.Kind.INGEST).exists():
        urgent = Job.objects.filter(kind__in=[Job.Kind.PREPARE, Job.Kind.TAKES], state=Job.State.QUEUED)
        while job := urgent.order_by("id").first():
            _run(job.pk)
    _run(job_id)


def _run(job_id: int) -> None:
    runner.run(job_id)
    if job := Job.objects.filter(pk=job_id, kind__in=kinds_with(Effect.NEW_PRELABELS)).first():
        prelabels.top_up(job.project_id)  # rather than wait for the next sweep
        if job.queue == Job.Queue.MEDIA:
            preparing.top_up(job.project_id)


@app.task(name="longtake.nightly")
def nightly() -> None:
    """Runs every few minutes. Each chore decides for itself whether it is due."""
    _each(automatic.make_due, retraining.start_due, takedown.sweep)


@app.task(name="longtake.sweep")
def sweep() -> None:
    _each(
        runner.reset_future_times,
        suggestions.sweep,
        queueing.sweep,
        preparing.sweep,
        links.sweep,
        prelabels.sweep,
        scoring.sweep,
        overlap_audit.sweep,
        shortcut_checks.sweep,
        retraining.sweep,
        uploads.discard_abandoned,
    )


def _each(*chores: Callable[[], object]) -> None:
    """Runs the chores in turn. One that fails does not stop those after it."""
    for chore in chores:
        try:
            chore()
        except OperationalError as error:  # the others would fail alike
            logger.error("The database cannot be used: %s", " ".join(str(error).split()))
            return
        except Exception as error:
            expected = isinstance(error, LongtakeError | OSError)
            logger.error("%s.%s failed: %s", chore.__module__, chore.__name__, error, exc_info=not expected)
