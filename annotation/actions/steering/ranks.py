"""The rank in the queues that follows from a video's batch and its flags. Callers hold the transaction."""

from collections.abc import Collection

from django.db.models import F, OuterRef, Q, Subquery

from annotation.models import Item, Kind, NearDuplicate, Project, Rank, Video

COPY = "It is a copy of"


def rerank(project_id: int, video_ids: Collection[int]) -> None:
    """Gives unfinished items their video's rank, or a later one if it is flagged and nobody has begun it."""
    held = Project.objects.filter(pk=project_id, hold_flagged=True).exists()
    unfinished = Item.objects.filter(video__in=video_ids).exclude(state=Item.State.COMPLETE)
    unfinished.update(rank=Subquery(Video.objects.filter(pk=OuterRef("video")).values("rank")))
    votes_and_ratings = unfinished.exclude(benchmark_item_version=None, model_output=None)
    votes_and_ratings.filter(rank=Rank.SKIPPED).update(rank=Rank.USUAL)
    untouched = unfinished.filter(kind=Kind.BOUNDARIES, round=1, free=F("slots")).exclude(video__flags="")
    untouched.filter(rank__lt=Rank.WAITING).update(rank=Rank.WAITING if held else Rank.LAST)


def copy_flag(other: Video) -> str:
    removed = ", which is removed" if other.hold == Video.Hold.REMOVED else ""
    return f"{COPY} {other.name}{removed}."


def move_copy_flags(project_id: int, rejected_ids: Collection[int]) -> None:
    """Moves the near-duplicate flag from the copy that stays to the one that a filter has rejected."""
    rejected = Video.objects.filter(pk__in=rejected_ids)
    hashes = rejected.values("media")
    pairs = NearDuplicate.objects.filter(Q(media__in=hashes) | Q(other__in=hashes))
    linked = {sha256 for pair in pairs.values_list("media", "other") for sha256 in pair}
    for copy in Video.objects.filter(media__in=linked).exclude(flags=""):
        if copy.project_id != project_id or copy.hold:
            continue
        if first := next((one for one in rejected if copy.flags.endswith(copy_flag(one))), None):
            copy.flags = copy.flags.removesuffix(copy_flag(first)).strip()
            first.flags = f"{first.flags} {copy_flag(copy)}".strip()
            Video.objects.bulk_update([copy, first], ["flags"])
            rerank(project_id, [copy.pk, first.pk])
