"""What needs an admin: reported and flagged videos, blocked work items, failed jobs and missing people."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, F, Func, Max, OuterRef, Prefetch, Q, QuerySet, Subquery, Value
from django.db.models.lookups import Exact
from django.utils import timezone

from annotation.core.boundaries.consensus import USUAL_ANNOTATORS
from annotation.models import (
    Assignment,
    Item,
    ItemCount,
    Project,
    Rank,
    Report,
    Role,
    TrainingRun,
    Video,
    work_kinds,
)
from annotation.queries.accounts import workers
from annotation.queries.demo import awaiting_simulation
from annotation.queries.jobs.job_list import failed_jobs
from annotation.queries.pool.files import LostFiles, lost_summary
from annotation.queries.videos.video_list import count_with_status
from annotation.queries.work.work_queue import OFFERED, SPENT

State = Assignment.State
LATELY = timedelta(days=7)  # a reviewer or an admin who has done a kind of work since then is counted on
PATIENCE = timedelta(days=1)  # how long an item waits for one who has not, unless someone has left
# An edited video is best split before triage. A linked one may not be prepared until an admin has looked.
FLAGGED_STAGES = (Video.Stage.TRIAGE, Video.Stage.PREPARING, Video.Stage.LABELLING)
NONE = Q(pk__in=[])


@dataclass(frozen=True)
class AttentionCounts:
    reported: int
    flagged: int
    blocked: int
    failed: int
    people_short: int
    retraining_failed: bool
    lost_files: LostFiles | None


def reported_videos(project: Project) -> QuerySet[Video]:
    undecided = Report.objects.filter(decided_at=None).select_related("author")
    videos = project.videos.filter(hold=Video.Hold.REPORTED, withdrawn_with_parent=False).order_by("id")
    return videos.prefetch_related(Prefetch("reports", undecided, to_attr="open_reports"))


def flagged_videos(project: Project) -> QuerySet[Video]:
    doubtful = project.videos.filter(hold="", stage__in=FLAGGED_STAGES).exclude(flags="")
    return doubtful.exclude(rank=Rank.SKIPPED).select_related("media").order_by("id")


def people_short(project: Project) -> int:
    """How many more people it takes to finish any new video. Simulated ones have answered theirs."""
    simulated = project.memberships.filter(active=True, user__simulated=True).count()
    needed = max(project.annotators, project.question_slots)
    return max(needed - workers(project, Role.ANNOTATOR).count() - simulated, 0)


def fuller_team(project: Project) -> int | None:
    """The number of annotators for each video that the team now allows, if the project asks for fewer."""
    possible = min(workers(project, Role.ANNOTATOR).count(), USUAL_ANNOTATORS)
    return possible if possible > project.annotators else None


def attention_counts(project: Project) -> AttentionCounts:
    last_run = project.runs.order_by("id").values_list("state", flat=True).last()
    return AttentionCounts(
        reported=count_with_status(project, Video.Hold.REPORTED) and reported_videos(project).count(),
        flagged=sum(count_with_status(project, stage, flagged=True) for stage in FLAGGED_STAGES),
        blocked=blocked_items(project).count(),
        failed=failed_jobs(project).count(),
        people_short=people_short(project),
        retraining_failed=last_run == TrainingRun.State.FAILED,
        lost_files=lost_summary(project),
    )


def blocked_items(project: Project) -> QuerySet[Item]:
    """Stalled items, and skipped ones: the only person left for those may be an admin who never labels.

    An item is `stalled` if it lacks more answers than there are people left to give them. Unless someone has
    skipped it, that takes more slots than the team has people. Reviewers and admins may annotate, but many
    never do, so it is also stalled if it `needs_cover` from one who has not been doing that work.
    In the demo, an item is not stalled while the simulated annotators have yet to answer it.
    """
    team = list(workers(project, Role.ANNOTATOR).values_list("user", "role"))
    annotators = [user for user, role in team if role == Role.ANNOTATOR]
    skips = Assignment.objects.filter(state=State.SKIPPED)
    blocked, impossible, uncovered = Q(pk__in=skips.values("item")), NONE, NONE
    shared = ~Q(kind__in=[name for name, kind in work_kinds().items() if kind.is_personal])
    offered = ItemCount.objects.filter(shared, project_id=project.pk, total__gt=0, **OFFERED)
    simulated = Q(pk__in=awaiting_simulation(project.pk).values("pk")) if project.is_demo else Q()
    for kind, most_slots in offered.values_list("kind").annotate(Max("slots")):
        needed = work_kinds()[kind].role
        able = regulars = [user for user, role in team if role in needed.and_above()]
        impossible |= (stalled := _short(project, kind, able))
        if needed == Role.ANNOTATOR and most_slots > len(annotators):
            regulars = annotators + _seniors_doing(project, kind)
        if most_slots <= len(regulars):
            continue
        larger = Q(kind=kind, slots__gt=len(regulars), **OFFERED)
        if len(regulars) < len(able):
            waits = larger & _short(project, kind, regulars) & _is_overdue(project, len(regulars))
            uncovered, stalled = uncovered | waits, stalled | waits
        blocked |= Q(pk__in=project.items.filter(larger, stalled, ~simulated).values("pk"))
    return (
        Item.objects.filter(blocked, shared, state=Item.State.OPEN)
        .alias(owner=F("project_id") + 0)  # hidden from the planner, which would start from the whole project
        .filter(owner=project.pk)
        .annotate(stalled=impossible | uncovered, needs_cover=uncovered & ~impossible)
        .select_related("video")
        .prefetch_related(Prefetch("assignments", skips.select_related("user"), to_attr="skips"))
        .order_by("missing", "id")
    )


def _short(project: Project, kind: str, people: list[int]) -> Q:
    """Selects the items that lack more answers than these people can still give."""
    theirs = Assignment.objects.filter(item=OuterRef("pk"), state__in=SPENT).alias(person=F("user_id") + 0)
    counted = theirs.filter(person__in=people or [0]).annotate(count=Func(F("pk"), function="COUNT"))
    left = Value(len(people)) - Subquery(counted.values("count"))
    short = Q(kind=kind, missing__gt=left, **OFFERED)
    if enough := work_kinds()[kind].enough_people(project):  # it closes with the last answer that can come
        short &= Q(Exact(left, 0)) | Q(missing__gt=F("slots") + left - enough)
    return short


def _seniors_doing(project: Project, kind: str) -> list[int]:
    """The reviewers and admins who have lately done this kind of work."""
    lately = Assignment.objects.filter(
        Exists(Item.objects.filter(pk=OuterRef("item"), project=project, kind=kind)),
        user=OuterRef("user"),
        state=State.SUBMITTED,
        updated_at__gt=timezone.now() - LATELY,
    )
    return list(workers(project, Role.REVIEWER).filter(Exists(lately)).values_list("user", flat=True))


def _is_overdue(project: Project, regulars: int) -> Q:
    """Selects the items that have waited for `PATIENCE`, or had enough people until someone left."""
    left = project.memberships.filter(active=False, user__simulated=False).count()
    # Given the state, SQLite would read every answer in the database for each item.
    answers = Assignment.objects.filter(item=OuterRef("pk"), submitted__isnull=False)
    recent = answers.filter(updated_at__gt=timezone.now() - PATIENCE)
    return Q(slots__lte=regulars + left) | Q(~Exists(recent), missing__lt=F("slots"))
