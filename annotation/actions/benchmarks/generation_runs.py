"""Starts, stops and carries out generation runs, which make items, V1-33K records or a judge's ratings.

A run has one job for each of its stages. A job stores what it makes as it goes, so it can be resumed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation.actions import ask_model, audit
from annotation.actions.jobs import queueing
from annotation.actions.videos import overlap_audit
from annotation.adapters.language_model import EndpointFailure
from annotation.core.benchmarks.futurebench.items import QUESTION_TYPES
from annotation.core.errors import Conflict, InvalidInput, ToolFailure
from annotation.core.labels.prompts import Request
from annotation.core.limits import MAX_QUOTA
from annotation.formats.benchmarks.v1_33k import GRPO_TYPES
from annotation.models import GenerationRun, Job, Project, Purpose, User, Video
from annotation.queries.benchmarks.generation import STAGES, job_of_run, usable_videos, with_all_settled
from annotation.queries.benchmarks.ratings import JUDGED

USUAL_CAP = 1  # items from one video, since whoever has answered one cannot answer another blind
# What each product's quota counts. FutureBench has one for each type.
QUOTAS: dict[str, list[str]] = {
    GenerationRun.Product.V1: ["videos"],
    GenerationRun.Product.TWIFF: ["items"],
    **{product: ["samples"] for product in JUDGED},
}
KEPT_CAUSES = 10
MOST_FAILURES_IN_A_ROW = 3  # of the endpoint, before the job fails. Fewer may be the videos' own fault.


class _Ended(Exception):
    """The run was stopped while its job was at work."""


@transaction.atomic
def start(
    project: Project,
    author: User | None,
    product: str,
    quotas: Mapping[str, int],
    purpose: str = Purpose.BENCHMARK,
    cap: int = USUAL_CAP,
    by_rule: bool = False,
    send: bool = True,
) -> GenerationRun:
    """Queues a run. If the project's last run has a failed job, this ends it and goes on from its work."""
    names = QUOTAS.get(product) or (QUESTION_TYPES if purpose == Purpose.BENCHMARK else GRPO_TYPES)
    if product in JUDGED and (by_rule or not settings.MODEL_URL):
        raise InvalidInput("A judge model needs LONGTAKE_MODEL_URL and LONGTAKE_MODEL.")
    if not set(quotas) <= set(names):
        raise InvalidInput(f"This run can have quotas only for {', '.join(names)}.")
    if not any(quotas.values()) or not all(0 <= count <= MAX_QUOTA for count in quotas.values()):
        raise InvalidInput(f"Ask for at least one, and for at most {MAX_QUOTA:,} of a kind.")
    Project.objects.select_for_update().get(pk=project.pk)
    for earlier in project.generation_runs.filter(ended_at=None):
        job = job_of_run(earlier)
        if job and job.state != Job.State.FAILED:
            raise Conflict(f"{earlier.get_product_display()} is already under way. Wait for it, or stop it.")
        _end(earlier, f"It failed. {job.error if job else ''}")
    run = project.generation_runs.create(
        author=author,
        product=product,
        purpose=Purpose.TRAINING if product == GenerationRun.Product.V1 else purpose,
        quotas=dict(quotas),
        cap=cap,
        by_rule=by_rule or not settings.MODEL_URL,
    )
    _enqueue(run, STAGES[product][0], send)
    audit.record(author, "ordered", project, product=product)
    return run


@transaction.atomic
def stop(actor: User | None, run: GenerationRun) -> None:
    """Ends a run. What it has made so far is kept."""
    if not _end(run, f"Stopped by {actor.name}." if actor else "Stopped."):
        raise Conflict("This run has already ended.")
    audit.record(actor, "stopped-order", run.project)


def _end(run: GenerationRun, outcome: str) -> bool:
    unstarted = [Job.State.QUEUED, Job.State.FAILED]
    jobs = Job.objects.filter(kind__in=STAGES[run.product], subject_id=run.pk, state__in=unstarted)
    jobs.update(state=Job.State.DONE)
    running = GenerationRun.objects.filter(pk=run.pk, ended_at=None)
    return bool(running.update(ended_at=timezone.now(), outcome=outcome))


def _enqueue(run: GenerationRun, kind: str, send: bool = True) -> None:
    if not Job.objects.filter(kind=kind, subject_id=run.pk).exists():
        queueing.enqueue(kind, run.project_id, [run.pk], send, Job.Queue.MEDIA if run.by_rule else None)


class RunStage:
    """What a stage uses to ask the model, store its results and list its failures.

    Once the run has been stopped, these methods raise an exception that ends the job quietly.
    """

    def __init__(self, run: GenerationRun, kind: str, on_progress: queueing.OnProgress) -> None:
        self.run, self.project, self.outcome = run, run.project, ""
        self.with_model = not run.by_rule
        self._kind, self._on_progress, self._in_a_row = kind, on_progress, 0
        self._failed = set(run.failed_on.values_list("subject", flat=True))
        self._asker = ask_model.Asker()

    def advance(self, share: float) -> None:
        self._require_running()
        self._on_progress(share)

    def video(self, pk: int) -> Video | None:
        """Reads the video afresh. Returns None if it has been withdrawn or reopened meanwhile."""
        return with_all_settled(usable_videos(self.project)).filter(pk=pk).first()

    def ask(self, request: Request, images: Sequence[bytes] = ()) -> dict[str, Any]:
        """A reply that arrives after the run was stopped is kept for the next run."""
        self._require_running()
        reply = self._asker.ask(request, images)
        self._require_running()
        return reply

    @contextmanager
    def storing(self) -> Iterator[None]:
        """The transaction in which to store a result. It does not begin once the run is stopped."""
        with transaction.atomic():
            self._require_running()
            yield

    def count_one(self) -> None:
        self.run.made += 1
        self.run.save(update_fields=["made"])

    @contextmanager
    def attempt(self, subject: object, name: str, used: bool = False) -> Iterator[None]:
        """Wraps the work on one video, clip or output, so that its failure stops no other.

        The failure is listed for the admin, unless the run has `used` the subject for something else.
        """
        key, self._asker = f"{self._kind} {subject}", ask_model.Asker()
        try:
            yield
        except (InvalidInput, ToolFailure) as error:
            self._in_a_row = self._in_a_row + 1 if isinstance(error, EndpointFailure) else 0
            if self._in_a_row >= MOST_FAILURES_IN_A_ROW:
                raise
            if not used:
                self._list_failure(key, f"{name}: {error}")
        else:
            self._in_a_row = 0
            self._asker.finish()
            if key in self._failed:
                self._list_failure(key, None)

    def _list_failure(self, key: str, cause: str | None) -> None:
        """Lists the subject as failed or, without a cause, takes it off the list."""
        listed = self.run.failed_on
        with self.storing():
            listed.filter(subject=key).delete()
            self._failed.discard(key)
            if cause:
                listed.create(subject=key, cause=cause)
                self._failed.add(key)
            self.run.failures = len(self._failed)
            self.run.causes = list(listed.order_by("-id").values_list("cause", flat=True)[:KEPT_CAUSES])[::-1]
            self.run.save(update_fields=["failures", "causes"])

    def _require_running(self) -> None:
        if not GenerationRun.objects.filter(pk=self.run.pk, ended_at=None).exists():
            raise _Ended


def stage_of(kind: str) -> Callable[[Callable[[RunStage], None]], queueing.Handler]:
    """A decorator that turns one stage of a generation run into the handler of this kind of job."""
    return lambda function: partial(_run_stage, kind, function)


def _run_stage(
    kind: str, function: Callable[[RunStage], None], run_id: int, on_progress: queueing.OnProgress
) -> None:
    stage = RunStage(GenerationRun.objects.select_related("project").get(pk=run_id), kind, on_progress)
    try:
        stage.advance(0)
        if stage.with_model and not settings.MODEL_URL:
            raise ToolFailure("This run needs the model endpoint, but LONGTAKE_MODEL_URL is not set.")
        overlap_audit.catch_up(stage.project.pk, lambda share: stage.advance(0))
        function(stage)
        stages = STAGES[stage.run.product]
        on_progress(1)
        with stage.storing():
            if kind == stages[-1]:
                _end(stage.run, stage.outcome)
                audit.record(None, "drafted", stage.project, product=stage.run.product)
            else:
                _enqueue(stage.run, stages[stages.index(kind) + 1])
    except _Ended:
        return
