"""Applies the filters and the model: rejects videos, brings them back, and orders the triage queue.

Whatever changes a filter, a score or a video calls `screen` or `screen_all`. They work out afresh how each
video should stand, so undoing needs no code of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from annotation.actions import audit, long_writes
from annotation.actions.jobs import queueing
from annotation.actions.steering import ranks
from annotation.actions.work import last_answers, slots
from annotation.core.pool import filters
from annotation.core.pool.filters import DUPLICATE, METADATA, MODEL, TITLES, Scopes
from annotation.models import AuditEntry, Item, Kind, Video
from annotation.queries.pool import filters as stored
from annotation.queries.segmenters.chances import chances_of

Hold, Screening = Video.Hold, Video.Screening
LARGEST_GROUP, GROUPS = 25, 40
NEIGHBOURS = 20  # how many of the videos after a newly scored one are looked at for held-out ones


class Standing(NamedTuple):
    """The fields of `Video` that say what the filters and the model made of it."""

    hold: str = ""
    screening: str = ""
    filtered_by: str = ""


class Change(NamedTuple):
    before: Standing
    after: Standing
    screened_by: int | None


def screen(project_id: int, video_ids: Collection[int]) -> None:
    """Screens a few videos, and their near-duplicates. The caller holds the transaction."""
    if scopes := stored.scopes_of(project_id):
        _screen(project_id, video_ids, scopes)


def screen_loaded(videos: Sequence[Video]) -> None:
    """Like `screen`, for loaded videos of one project. It also updates those objects."""
    scopes = stored.scopes_of(videos[0].project_id) if videos else {}
    # The last filter may have been undone while a video was out of the queues for another reason.
    if scopes or any(video.filtered_by or video.screening for video in videos):
        changes = _screen(videos[0].project_id, [video.pk for video in videos], scopes)
        for video in videos:
            if video.pk in changes:
                video.hold, video.screening, video.filtered_by = changes[video.pk].after


def screen_all(project_id: int, on_progress: queueing.OnProgress) -> None:
    """The job that follows a change of the filters, of a batch's threshold or of the active version."""
    scopes = stored.scopes_of(project_id)
    changing = _changes(stored.load(project_id, None, scopes), scopes)
    _screen_in_steps(project_id, list(changing), long_writes.part(on_progress, 0, 2))
    moves = _moves(project_id, Item.objects.filter(project=project_id), None)
    long_writes.in_steps(moves, _move, long_writes.part(on_progress, 1, 2))


def release_held_out(project_id: int) -> None:
    """Returns to people what the model rejected or kept, if a near-duplicate has since made it held out."""
    held_out = Video.objects.filter(project=project_id, media__held_out=True).values_list("pk", flat=True)
    kept = held_out.filter(screened_by__isnull=False, stage=Video.Stage.LABELLING)
    if late := [*held_out.filter(hold=Hold.SCREENED), *kept]:
        _screen_in_steps(project_id, late, lambda share: None)


def follow_metadata(videos: Sequence[Video]) -> None:
    """Screens videos whose metadata has changed, and the takes that inherit it, in the same transaction."""
    scopes = stored.scopes_of(videos[0].project_id) if videos else {}
    if any(METADATA in settings for settings in scopes.values()):
        takes = Video.objects.filter(parent__in=videos).values_list("pk", flat=True)
        _screen(videos[0].project_id, [*(video.pk for video in videos), *takes], scopes)


def follow_score(video: Video) -> None:
    """Screens a video that the model has just scored, and places it. The caller holds the transaction."""
    screen(video.project_id, [video.pk])
    if video.stage == Video.Stage.TRIAGE:
        later = Video.objects.filter(project=video.project_id, batch=video.batch_id, pk__gte=video.pk)
        pks = list(later.order_by("id").values_list("pk", flat=True)[:NEIGHBOURS])
        _move(_moves(video.project_id, Item.objects.filter(video__in=pks), pks))


def _screen_in_steps(project_id: int, video_ids: list[int], on_progress: queueing.OnProgress) -> None:
    """Screens many videos in short transactions.

    Most of a transaction's cost is its first queries. The videos therefore go in groups, or a busy machine
    would shrink each transaction to one video.
    """

    def write(groups: Sequence[list[int]]) -> None:
        _screen(project_id, [pk for group in groups for pk in group], stored.scopes_of(project_id))

    size = max(1, min(LARGEST_GROUP, len(video_ids) // GROUPS))
    groups = [video_ids[start : start + size] for start in range(0, len(video_ids), size)]
    long_writes.in_steps(groups, write, on_progress, at_once=100 // size)


def _screen(project_id: int, video_ids: Collection[int], scopes: Scopes) -> dict[int, Change]:
    if any(DUPLICATE in settings for settings in scopes.values()):
        video_ids = stored.with_near_duplicates(project_id, video_ids)
    changes = _changes(stored.load(project_id, video_ids, scopes), scopes)
    alike: dict[tuple[Standing, Standing], list[Video]] = defaultdict(list)
    for pk, (before, after, screened_by) in changes.items():
        alike[before, after].append(Video(pk=pk, project_id=project_id, screened_by_id=screened_by))
    for (before, after), videos in alike.items():
        if before.screening or after.screening:
            Video.objects.bulk_update(videos, ["screened_by"])
        if before != after:
            _write(project_id, videos, before, after)
    return changes


def _changes(known: stored.StoredPool, scopes: Scopes) -> dict[int, Change]:
    """By id, the videos whose stored standing differs from what the filters and the model now say."""
    pool, texts = known.with_matches(scopes), known.texts
    causes = filters.first_causes(filters.rejections(pool, scopes))
    # One person verifies what the model keeps, unless the video comes to the timeline through triage.
    verified = np.isin(pool.batches, [pk for pk, settings in scopes.items() if MODEL in settings])
    verified &= (texts["stage"] == Video.Stage.LABELLING) & ~np.isnan(pool.measures["chance"])
    changes = {}
    for row in np.flatnonzero(pool.open).tolist():
        pk, cause = int(pool.ids[row]), causes[row]
        prelabel_id = known.chances.prelabels.get(pk)
        if cause == MODEL:
            after = Standing(Hold.SCREENED, Screening.REJECTED)
        elif cause:
            after = Standing(Hold.FILTERED, filtered_by=cause)
        else:
            after = Standing(screening=Screening.KEPT if verified[row] and prelabel_id else "")
        before = Standing(texts["hold"][row], texts["screening"][row], texts["filtered_by"][row])
        screened_by = prelabel_id if after.screening else None
        if before != after or screened_by != known.screened_by[row]:
            changes[pk] = Change(before, after, screened_by)
    return changes


def _write(project_id: int, videos: list[Video], before: Standing, after: Standing) -> None:
    pks = [video.pk for video in videos]
    Video.objects.filter(pk__in=pks).update(**after._asdict())
    rows = Item.objects.filter(video__in=pks).values_list("pk", "kind", "state")
    waiting = {pk: kind for pk, kind, state in rows if state in Item.QUEUED}
    if after.hold:
        Item.objects.filter(pk__in=waiting).update(state=Item.State.PAUSED)
        ranks.move_copy_flags(project_id, pks)
    else:  # a freed video's work goes on only once it has its files again
        Item.objects.filter(pk__in=waiting, video__freed=False).update(state=Item.State.OPEN)
    if Screening.KEPT in (before.screening, after.screening):
        marking = [pk for pk, kind in waiting.items() if kind == Kind.BOUNDARIES]
        if after.screening == Screening.KEPT:
            slots.resize(project_id, Kind.BOUNDARIES, marking, 1)
        else:
            last_answers.fit(project_id, Kind.BOUNDARIES, marking)
    if after.filtered_by:
        entries = [audit.entry(None, "filtered", video, name=TITLES[after.filtered_by]) for video in videos]
    else:
        entries = [audit.entry(None, f"screened-{after.screening or 'no'}", video) for video in videos]
    AuditEntry.objects.bulk_create(entries)


def _moves(project_id: int, items: QuerySet[Item], video_ids: list[int] | None) -> list[tuple[int, int]]:
    """The triage items that are out of place, each with its priority, in batches that use the model or did.

    A held-out video takes the priority of the one before it, so that those stay a random sample.
    """
    chances = chances_of(project_id, video_ids)
    ordered = Q(video__batch__threshold__isnull=False)
    waiting = items.filter(ordered | Q(doubt__gt=0), kind=Kind.TRIAGE, state__in=Item.QUEUED)
    rows = waiting.values_list(
        "video__batch", "video", "video__batch__threshold", "video__media__held_out", "pk", "doubt"
    )
    moves = []
    last: dict[int, int] = {}  # by batch
    for batch_id, video_id, threshold, held_out, pk, was in sorted(rows, key=lambda row: row[1]):
        chance = chances.multi.get(video_id)
        if threshold is None:
            last[batch_id] = 0
        elif not held_out:
            last[batch_id] = 0 if chance is None else 1 + round(100 * chance)
        if (priority := last.get(batch_id, was)) != was:
            moves.append((priority, pk))
    return sorted(moves, reverse=True)


def _move(moves: Sequence[tuple[int, int]]) -> None:
    alike = defaultdict(list)
    for priority, pk in moves:
        alike[priority].append(pk)
    for priority, pks in alike.items():
        # The batch may have started or stopped using the model since the moves were listed.
        Item.objects.filter(pk__in=pks, video__batch__threshold__isnull=not priority).update(doubt=priority)
