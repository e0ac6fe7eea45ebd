"""Which videos wait for a pre-label, which pre-labels failed, and which can be deleted."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.models import (
    Answer,
    Assignment,
    Item,
    Job,
    KeepScore,
    Kind,
    Prelabel,
    Rank,
    Segmenter,
    Video,
)
from annotation.queries.heads import uses_learnt_chance


def videos_to_prelabel(version: Segmenter, most: int) -> list[int]:
    """Videos that it has yet to see: the timeline's in order, the pool's, then rejected or held-out ones."""

    def lacking(video: str, results: QuerySet[Any]) -> Q:
        done = results.filter(video=OuterRef(video))
        tried = Job.objects.filter(kind=Job.Kind.PRELABEL, subject_id=OuterRef(video))
        return Q(~Exists(done), ~Exists(tried.exclude(state=Job.State.DONE)))

    prelabels, previews = version.prelabels.all(), version.preview_scores.all()
    queued = _waiting(version).filter(lacking("video", prelabels)).order_by("rank", "missing", "-doubt", "id")
    found = list(queued.values_list("video", flat=True)[:most])
    videos = Video.objects.filter(project=version.project_id, erased_at=None).values_list("pk", flat=True)
    with_proxy = Q(lacking("pk", prelabels), media__has_proxy=True)
    with_preview = Q(lacking("pk", previews), media__has_proxy=False, media__has_preview=True)
    sample = Q(hold="", media__held_out=True) & ~Q(stage=Video.Stage.LABELLING)
    wanted = [videos.filter(sample | Q(hold=Video.Hold.SCREENED), with_proxy)]
    if batches := list(version.project.batches.exclude(threshold=None).values_list("pk", flat=True)):
        pool = videos.filter(with_proxy | with_preview, batch__in=batches).order_by("id")
        undecided = Q(hold="", stage__in=[Video.Stage.TRIAGE, Video.Stage.PREPARING], triage_verdict="")
        wanted = [pool.filter(undecided), *wanted, pool.filter(sample | Q(hold=Video.Hold.SCREENED))]
        if uses_learnt_chance(version.project_id):
            marking = Q(hold="", stage=Video.Stage.LABELLING, triage_verdict="")
            at_hand = Q(media__has_proxy=True) | Q(media__has_preview=True)
            undescribed = videos.filter(lacking("pk", KeepScore.objects.all()), at_hand, batch__in=batches)
            judged = undecided | marking | sample | Q(hold=Video.Hold.SCREENED)
            wanted.append(undescribed.filter(judged).order_by("id"))
    for more in wanted:
        if len(found) < most:
            found += more.exclude(pk__in=found)[: most - len(found)]
    return found


def _waiting(version: Segmenter) -> QuerySet[Item]:
    return Item.objects.filter(
        project=version.project_id, kind=Kind.BOUNDARIES, state=Item.State.OPEN, rank__lt=Rank.SKIPPED
    )


def coverage(version: Segmenter) -> dict[str, int]:
    """How many videos wait for people, and how many of those the version has labelled or failed on."""
    made = Prelabel.objects.filter(video=OuterRef("video"), segmenter=version)
    return _waiting(version).aggregate(
        waiting=Count("pk"),
        prelabelled=Count("pk", filter=Q(Exists(made.exclude(verdict="")))),
        failed=Count("pk", filter=Q(Exists(made.filter(verdict="")))),
    )


def failures_of(version: Segmenter) -> QuerySet[Prelabel]:
    return version.prelabels.filter(verdict="").select_related("video").defer("curve").order_by("-id")


def unused(prelabels: QuerySet[Prelabel]) -> QuerySet[Prelabel]:
    """The pre-labels that no assignment, answer or model-first decision refers to."""
    here = OuterRef("pk")
    return prelabels.filter(
        ~Exists(Assignment.objects.filter(prelabel=here)),
        ~Exists(Answer.objects.filter(prelabel=here)),
        ~Exists(Video.objects.filter(screened_by=here)),
    )
