from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, F, Q, Sum

from annotation.core.answers import Verdict
from annotation.models import Assignment, Intake, Item, Job, Kind, Membership, Project, Video
from annotation.queries.jobs import unfinished_jobs
from annotation.queries.work import open_items

# Where a video can stand: its hold if it has one, else its verdict if it is final, else its stage.
STATUSES = {
    **{verdict.value: verdict.capitalize() for verdict in Verdict},
    Video.Stage.REVIEW.value: Video.Stage.REVIEW.label,
    Video.Stage.CONSENSUS.value: Video.Stage.CONSENSUS.label,
    Video.Stage.LABELLING.value: Video.Stage.LABELLING.label,
    **dict(Video.Hold.choices),
}


@dataclass(frozen=True)
class Progress:
    videos: int
    final: int
    by_status: dict[str, int]
    answers: int
    answers_wanted: int
    arriving: int
    refused: int


@dataclass(frozen=True)
class QueueSize:
    available: int
    with_others: int
    arriving: int


def queue_size(member: Membership, kind: Kind) -> QueueSize:
    held = Assignment.objects.filter(user=member.user, state=Assignment.State.LEASED).values("item")
    available = open_items(member, kind).filter(Q(free__gt=0) | Q(pk__in=held)).count()
    unfinished = member.project.items.filter(kind=kind, state=Item.State.OPEN).count()
    return QueueSize(
        available, unfinished - available, arriving(member.project) if kind == Kind.BOUNDARIES else 0
    )


def count_by_status(project: Project) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for hold, verdict, stage, count in project.videos.values_list("hold", "final__verdict", "stage").annotate(
        Count("pk")
    ):
        counts[hold or verdict or stage] += count
    return {status: counts[status] for status in STATUSES}


def progress(project: Project) -> Progress:
    by_status = count_by_status(project)
    slots = project.items.filter(kind=Kind.BOUNDARIES, video__hold="").aggregate(
        wanted=Sum("slots", default=0), given=Sum(F("slots") - F("missing"), default=0)
    )
    return Progress(
        videos=sum(by_status.values()),
        final=sum(by_status[verdict] for verdict in Verdict),
        by_status=by_status,
        answers=slots["given"],
        answers_wanted=slots["wanted"],
        arriving=arriving(project),
        refused=project.intakes.filter(status=Intake.Status.REFUSED).count(),
    )


def arriving(project: Project) -> int:
    return unfinished_jobs(project, Job.Kind.INGEST, Job.Kind.DEMO).count()
