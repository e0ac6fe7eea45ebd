"""Reads the backlog, the work done and the rates that a forecast starts from, in a few small queries."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import Aggregate, Count, Exists, OuterRef, Q, Sum, TextField
from django.db.models.functions import Cast, Coalesce, Substr

from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.consensus import bare_majority
from annotation.core.statistics.forecast import (
    ALL_STAGES,
    STAGES,
    VOTES,
    LastAnswers,
    Observed,
    Rate,
    Stage,
    Workload,
)
from annotation.core.triage.verdicts import KEEP
from annotation.models import (
    Answer,
    Assignment,
    AuditEntry,
    Consensus,
    Item,
    Kind,
    Labels,
    Project,
    Question,
    Rank,
    Video,
)
from annotation.queries.labels import spot_checks


class _Ids(Aggregate):
    """Joins a group's ids into one string, which is much quicker to read than a row for each."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')", **context)


def observe(project: Project, today: date) -> Observed:
    stages = defaultdict(Stage, {name: Stage() for name in STAGES})
    _add_backlogs(project, stages)
    _add_work_done(project, stages)
    questions = Question.objects.filter(project=project, retired=False)
    preparing = project.videos.filter(hold="", stage=Video.Stage.PREPARING)
    asks, prepares = Project.objects.values_list(Exists(questions), Exists(preparing)).get(pk=project.pk)
    contested = _sent_to_review(project)
    rates = (*_boundary_rates(project), contested.pop(Kind.QUESTIONS, Rate()))
    slots = project.question_slots if asks else 0
    observed = Observed(dict(stages), *rates, slots, today, contested, project.voter_slots)
    if project.skip_settled or project.caption_review_percent < 100:
        observed = _asking_less(project, observed)
    return _with_pool(project, observed) if prepares or Kind.TRIAGE in stages else observed


def _asking_less(project: Project, observed: Observed) -> Observed:
    ids = project.videos.filter(media__held_out=True).aggregate(ids=_Ids("pk"))["ids"]
    return replace(
        observed,
        held_out=frozenset(_listed(ids) if ids else ()),
        last_marks=_last_answers(project, Kind.BOUNDARIES, project.annotators),
        last_answers=_last_answers(project, Kind.QUESTIONS, observed.question_slots),
        captions_drawn=spot_checks.share_of_team(project),
    )


def _last_answers(project: Project, kind: str, people: int) -> LastAnswers:
    """Rounds that ended under other settings say nothing about how often a last answer is needed."""
    first = bare_majority(people)
    if not project.skip_settled or first >= people:
        return LastAnswers()
    found = LastAnswers(people - first)
    changes = AuditEntry.objects.filter(project=project, action="changed-settings").order_by("-id")
    changes = changes.filter(detail__has_any_keys=["skip_settled", "annotators", "question_annotators"])
    since = changes.values_list("created_at", flat=True).first() or project.created_at
    answered_since = Assignment.objects.filter(
        item=OuterRef("pk"), state=Assignment.State.SUBMITTED, updated_at__gte=since
    )
    items = project.items.filter(
        Q(state=Item.State.OPEN, rank__lt=Rank.WAITING)
        | Q(Exists(answered_since), state=Item.State.COMPLETE),
        kind=kind,
        superseded=False,
        video__hold="",
        video__media__held_out=False,
    )
    for state, slots, ids in items.values_list("state", "slots").annotate(ids=_Ids("video")):
        videos, added = _listed(ids), min(max(slots - first, 0), found.each)
        found.needed.add(True, videos * added)
        if state == Item.State.OPEN:
            found.undecided += videos * (found.each - added)
        else:
            found.needed.add(False, videos * (found.each - added))
    return found


def _with_pool(project: Project, observed: Observed) -> Observed:
    """A keep decides sooner than three rejections do, so a video counts once it has all its answers."""
    triage = observed.stage(Kind.TRIAGE)
    unfinished = {*triage.backlog.videos, *triage.waiting.videos}
    videos = project.videos.filter(~Q(triage_verdict="") | Q(stage=Video.Stage.PREPARING), hold="")
    groups = videos.values_list("triage_verdict", "stage", "rank").annotate(ids=_Ids("pk"))
    kept, preparing = Rate(), []
    for verdict, stage, rank, ids in groups:
        if verdict:
            kept.add(verdict == KEEP, [pk for pk in _listed(ids) if pk not in unfinished])
        if stage == Video.Stage.PREPARING and rank < Rank.WAITING:
            preparing += _listed(ids)
    return replace(observed, kept_in_triage=kept, preparing=preparing, boundary_slots=project.annotators)


def _add_backlogs(project: Project, stages: dict[str, Stage]) -> None:
    counting = Q(
        kind=Kind.BOUNDARIES, state=Item.State.COMPLETE, video__stage=Video.Stage.CONSENSUS, result=None
    )
    items = project.items.filter(
        Q(state=Item.State.OPEN) | counting, kind__in=ALL_STAGES, superseded=False, video__hold=""
    ).exclude(rank=Rank.SKIPPED)
    reviewed = Item.objects.filter(
        video=OuterRef("video"),
        version=OuterRef("version"),
        kind=Kind.CAPTIONS_REVIEW,
        state=Item.State.COMPLETE,
    )
    not_drawn = Labels.objects.filter(
        video=OuterRef("video"), segmentation=OuterRef("segmentation"), cause=Labels.Cause.UNREVIEWED
    )
    has_captions = Q(kind__in=[Kind.QUESTIONS, Kind.QUESTIONS_REVIEW]) & (
        Q(Exists(reviewed)) | Q(Exists(not_drawn)) | Q(video__origin__isnull=False)
    )
    is_kept = Q(kind=Kind.TRIAGE, video__triage_verdict=KEEP)  # a held-out video, which is already further on
    groups = items.annotate(ahead=has_captions | is_kept).values_list("kind", "state", "rank", "ahead")
    for kind, state, rank, ahead, answers, ids in groups.annotate(Sum("missing"), ids=_Ids("video")):
        stage, videos = stages[kind], _listed(ids)
        if state == Item.State.OPEN:
            (stage.waiting if rank == Rank.WAITING else stage.backlog).add(answers, videos)
        if rank != Rank.WAITING and not ahead:
            stage.onward += videos


def _add_work_done(project: Project, stages: dict[str, Stage]) -> None:
    done = Assignment.objects.filter(
        ~Exists(Answer.objects.filter(assignment=OuterRef("pk")).exclude(imported_from="")),
        item__project=project,
        item__kind__in=ALL_STAGES,
        state=Assignment.State.SUBMITTED,
        user__simulated=False,
        leased_at__isnull=False,  # an answer that a rework copied was never leased, and is not new work
    )
    # The date in UTC. On SQLite, TruncDate would call Python for every row.
    day = Substr(Cast("updated_at", TextField()), 1, 10)
    groups = done.annotate(day=day, timed=Q(active_ms__gt=0)).values_list("item__kind", "day", "timed")
    rows = groups.annotate(Count("pk"), Sum("active_ms"), ids=_Ids("item__video"))
    for kind, when, timed, answers, active_ms, ids in rows:
        stage, videos = stages[kind], _listed(ids)
        stage.days.setdefault(date.fromisoformat(when), Workload()).add(answers, videos)
        if timed:
            stage.timed.add(answers, videos)
            stage.active_ms += active_ms


def _boundary_rates(project: Project) -> tuple[Rate, Rate, Rate]:
    """Until a video is final, its consensus gives the verdict, so that slow reviews bias nothing."""
    results = Consensus.objects.filter(item__project=project, item__superseded=False, item__video__hold="")
    groups = results.annotate(
        reviewed=Exists(Item.objects.filter(consensus=OuterRef("pk"))),
        said=Coalesce("item__video__final__verdict", "verdict"),
    ).values_list("reviewed", "said")
    reviewed, kept, kept_in_review = Rate(), Rate(), Rate()
    for was_reviewed, verdict, ids in groups.annotate(ids=_Ids("item__video")):
        videos = _listed(ids)
        reviewed.add(was_reviewed, videos)
        for rate in (kept, kept_in_review) if was_reviewed else (kept,):
            rate.add(verdict == Verdict.MULTI, videos)
    return reviewed, kept, kept_in_review


def _sent_to_review(project: Project) -> dict[str, Rate]:
    """How often finished questions and votes went to review, by their kind of work."""
    items = project.items.filter(
        kind__in=[Kind.QUESTIONS, *VOTES], state=Item.State.COMPLETE, superseded=False, video__hold=""
    )
    groups = items.annotate(reviewed=Exists(Item.objects.filter(about=OuterRef("pk"))))
    rates = defaultdict[str, Rate](Rate)
    for kind, reviewed, ids in groups.values_list("kind", "reviewed").annotate(ids=_Ids("video")):
        rates[kind].add(reviewed, _listed(ids))
    return dict(rates)


def _listed(ids: str) -> list[int]:
    return sorted(map(int, ids.split(",")))
