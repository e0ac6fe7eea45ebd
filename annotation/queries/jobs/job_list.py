"""The jobs of a project, and how far behind each queue is."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Case, Count, Min, OuterRef, Q, QuerySet, Subquery, When
from django.utils import timezone

from annotation.models import IngestRecord, Item, Job, Project, Video
from annotation.models.job_kinds import JOB_KINDS, Effect, kinds_with
from annotation.queries.prepared import prepared
from segmentation_model.catalogue import FAMILIES

UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)
QUEUED_MOVES = 40
UNSERVED_AFTER = timedelta(minutes=2)
FOLLOW_UPS = kinds_with(Effect.FOLLOW_UP)
# For each model that a job can be about: the fields with the name to show and with its video's uuid.
SUBJECT_FIELDS = {
    Item: ("video__name", "video__uuid"),
    Video: ("name", "uuid"),
    IngestRecord: ("name", "video__uuid"),
}


@dataclass(frozen=True)
class Backlog:
    name: str
    queued: int
    running: int
    failed: int
    oldest: datetime | None  # when the oldest waiting job was queued

    @property
    def unserved(self) -> bool:
        """Whether jobs are waiting while no worker has served this queue lately, for any project."""
        since = timezone.now() - UNSERVED_AFTER
        queues = [queue for queue in Job.Queue if _role_of(queue) == self.role]
        alive = Job.objects.filter(state__in=Job.State.values, queue__in=queues, heartbeat_at__gte=since)
        return bool(self.oldest and self.oldest < since) and not alive.exists()

    @property
    def role(self) -> str:
        return _role_of(self.name)


def _role_of(queue: str) -> str:
    trainer = FAMILIES[settings.SEGMENTER].training_worker
    roles: dict[str, str] = {Job.Queue.TRAINING: trainer, Job.Queue.LONG: Job.Queue.QUICK}
    return roles.get(queue, queue)


def backlogs(project: Project) -> list[Backlog]:
    """One for each queue that has an unfinished or failed job."""
    states = (*UNFINISHED, Job.State.FAILED)
    counts = {state.value: Count("pk", filter=Q(state=state)) for state in states}
    oldest = Min("created_at", filter=Q(state=Job.State.QUEUED))
    rows = project.jobs.filter(state__in=states).values("queue").annotate(**counts, oldest=oldest)
    return [Backlog(*row) for row in rows.order_by("queue").values_list("queue", *counts, "oldest")]


def listed_jobs(project: Project, state: str) -> QuerySet[Job]:
    """Each has the name of what it is `about`. Without a state, lists failed, running and waiting jobs."""
    names, uuids = [], []
    for model, (name, uuid) in SUBJECT_FIELDS.items():
        kinds = [key for key, kind in JOB_KINDS.items() if kind.about is model]
        subject = model._default_manager.filter(pk=OuterRef("subject_id"))
        names.append(When(kind__in=kinds, then=Subquery(subject.values(name))))
        uuids.append(When(kind__in=kinds, then=Subquery(subject.values(uuid))))
    jobs = project.jobs.annotate(about=Case(*names), video_uuid=Case(*uuids))
    if state:
        return jobs.filter(state=state).order_by("-id" if state == Job.State.DONE else "id")
    urgency = Case(When(state=Job.State.FAILED, then=0), When(state=Job.State.RUNNING, then=1), default=2)
    return jobs.filter(state__in=[*UNFINISHED, Job.State.FAILED]).order_by(urgency, "id")


def job_of(kind: str) -> dict[str, Subquery]:
    """Annotations that give each row its job's state, progress and error."""
    job = Job.objects.filter(kind=kind, subject_id=OuterRef("pk"))
    return {f"job_{field}": Subquery(job.values(field)) for field in ("state", "progress", "error")}


def unfinished_jobs(project: Project, *kinds: str) -> QuerySet[Job]:
    return project.jobs.filter(state__in=UNFINISHED, kind__in=kinds).order_by("id")


def jobs_behind_results(project: Project) -> Iterator[Job]:
    """The jobs that a command must finish before it reads results. Finishing one may add to the rest."""
    yield from unfinished_jobs(project, *kinds_with(Effect.CHANGES_ANSWERS, Effect.FOLLOW_UP))
    yield from unfinished_jobs(project, *kinds_with(Effect.RESULT))


def room_for_moves() -> int:
    """How many more camera suggestions may be queued. They share a worker with pre-labels, so few wait."""
    return QUEUED_MOVES - len(_queued_moves())


@prepared
def _queued_moves() -> QuerySet[Job, int]:
    queued = Job.objects.filter(state__in=UNFINISHED, queue=Job.Queue.SEGMENT, kind=Job.Kind.SUGGEST_LOCALLY)
    return queued.values_list("pk", flat=True)[:QUEUED_MOVES]


def failed_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(state=Job.State.FAILED).order_by("id")
