"""Named batches of videos, and flags on doubtful videos."""

from collections.abc import Collection, Sequence
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from annotation.actions import audit, long_writes
from annotation.actions.jobs import queueing
from annotation.actions.pool import screening
from annotation.actions.steering import attention
from annotation.actions.steering.ranks import COPY, copy_flag, rerank
from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_NAME_CHARACTERS
from annotation.core.pool.filters import is_black, is_frozen
from annotation.core.text import printable
from annotation.core.time import SECOND
from annotation.core.videos import shots
from annotation.models import AuditEntry, Batch, Job, Membership, NearDuplicate, Project, Rank, Report, Video
from annotation.queries.pool.filters import REJECTING
from annotation.queries.steering.attention import flagged_videos
from annotation.queries.videos.near_duplicates import near_duplicates_of
from annotation.queries.videos.shots import shot_changes_of
from annotation.queries.videos.video_list import frame_table

SHORT_US = 2 * SECOND
RANKS: dict[str, Rank] = {
    Batch.Pace.FIRST: Rank.FIRST,
    Batch.Pace.USUAL: Rank.USUAL,
    Batch.Pace.PAUSED: Rank.WAITING,
    Batch.Pace.SKIP: Rank.SKIPPED,
}


def ensure_batch(project: Project, name: str) -> Batch:
    name = printable(name.strip())[:MAX_NAME_CHARACTERS] or f"Added {timezone.now():%Y-%m-%d}"
    return project.batches.get_or_create(name=name)[0]


def change_batch(admin: Membership, batch: Batch, name: str = "", pace: str = "") -> Batch:
    """Pausing takes nothing from someone who has a video open."""
    name = printable(name.strip())
    with transaction.atomic():
        if name and admin.project.batches.filter(name=name).exclude(pk=batch.pk).exists():
            raise InvalidInput(f"There is already a batch called {name}.")
        batch.refresh_from_db()
        batch.name, batch.pace = name or batch.name, pace or batch.pace
        batch.save()
        audit.record(admin.user, "changed-batch", admin.project, name=batch.name, pace=batch.pace)
        job = queueing.renew(Job.Kind.PACE, admin.project_id, batch.pk)
    long_writes.begin(job, apply_pace)
    return batch


def apply_pace(batch_id: int, on_progress: queueing.OnProgress) -> None:
    batch = Batch.objects.get(pk=batch_id)

    def move(pks: list[int]) -> None:
        batch.refresh_from_db()
        Video.objects.filter(pk__in=pks).update(rank=RANKS[batch.pace])
        rerank(batch.project_id, pks)

    long_writes.over_rows(batch.videos.exclude(rank=RANKS[batch.pace]).order_by("id"), move, on_progress)


def rerank_flagged(project: Project, on_progress: queueing.OnProgress) -> None:
    long_writes.over_rows(project.videos.exclude(flags=""), partial(rerank, project.pk), on_progress)


def flag(video: Video) -> None:
    """Flags a new video that is black, frozen, short, edited or a near-duplicate, and applies the filters.

    Call it in the transaction that adds the video, so that nobody is offered one that a filter rejects.
    """
    media, flags = video.footage, []
    measured = media.darkness is not None
    if black := measured and is_black(media.darkness, media.motion):
        flags.append("It is entirely black.")
    if media.duration_us < SHORT_US:
        flags.append(f"It is shorter than {SHORT_US // SECOND} seconds.")
    elif measured and not black and is_frozen(media.frozen):
        flags.append("Its picture never changes.")
    if changes := shot_changes_of(media):
        flags.append(shots.describe(changes, frame_table(media.sha256)))
    if earlier := [
        one for one in near_duplicates_of(video) if one.pk < video.pk and one.hold not in REJECTING
    ]:
        flags.append(copy_flag(earlier[0]))
    if flags:
        video.flags = " ".join(flags)
        video.save(update_fields=["flags"])
        rerank(video.project_id, [video.pk])
    screening.screen_loaded([video])


def flag_late_copies(pairs: Collection[NearDuplicate]) -> None:
    """Flags the later video of each pair that was found after both were added, and applies the filters."""
    for pair in pairs:
        first: dict[int, Video] = {}
        for video in Video.objects.filter(media__in=[pair.media_id, pair.other_id]).order_by("id"):
            earlier = first.setdefault(video.project_id, video)
            if earlier == video:
                continue
            undecided = not (video.hold or video.final_id or earlier.hold in REJECTING)
            if undecided and COPY not in video.flags:
                video.flags = f"{video.flags} {copy_flag(earlier)}".strip()
                video.save(update_fields=["flags"])
                rerank(video.project_id, [video.pk])
            screening.screen(video.project_id, [video.pk])


def decide_flags(admin: Membership, keep: bool, uuids: Collection[UUID] | None = None) -> int:
    """Keeps or removes these flagged videos, or without `uuids` all that are flagged now."""
    chosen = flagged_videos(admin.project)
    pks = list((chosen if uuids is None else chosen.filter(uuid__in=uuids)).values_list("pk", flat=True))
    with transaction.atomic():
        entry = audit.record(admin.user, "decided-flags", admin.project, keep=keep, videos=pks)
        job = queueing.renew(Job.Kind.FLAGGED, admin.project_id, entry.pk)
    long_writes.begin(job, apply_decision)
    return len(pks)


def apply_decision(entry_id: int, on_progress: queueing.OnProgress) -> None:
    entry = AuditEntry.objects.get(pk=entry_id)
    admin = Membership.objects.select_related("user", "project").get(user=entry.actor, project=entry.project)

    def decide(pks: Sequence[int]) -> None:
        undecided = long_writes.among(flagged_videos(admin.project), pks)
        for video in Video.objects.filter(pk__in=undecided):
            if entry.detail["keep"]:
                audit.record(admin.user, "kept", video, note=video.flags)
            else:
                attention.remove(admin, video, Report.Reason.UNUSABLE, video.flags)
        Video.objects.filter(pk__in=undecided).update(flags="")
        rerank(admin.project_id, undecided)

    long_writes.in_steps(entry.detail["videos"], decide, on_progress, at_once=20)
