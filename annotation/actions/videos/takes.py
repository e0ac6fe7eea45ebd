"""Splitting a video into takes. A request stores the plan, and a job makes the takes that are new.

Nothing is deleted. A parent, or a take whose range is no longer wanted, keeps its answers under a hold, and
carries on where it was if that range is wanted again.
"""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from annotation.actions import audit, long_writes
from annotation.actions.jobs import queueing
from annotation.actions.pool import stages
from annotation.actions.steering import attention
from annotation.core.errors import Conflict, InvalidInput
from annotation.core.text import counted
from annotation.core.videos.takes import checked, overlap
from annotation.models import AuditEntry, Job, Membership, Report, User, Video
from annotation.models.videos import TakePlan
from annotation.queries.videos import takes

Hold = Video.Hold


def plan_shots(actor: User | None, video: Video, send: bool = False) -> bool:
    """Splits a video at its shot changes, and returns whether it did. The caller holds the transaction.

    It leaves alone a video that has one shot, that people have worked on, or whose takes were chosen before.
    Without `send`, the caller runs `take_making.make_takes` itself after the commit.
    """
    if takes.why_unsplittable(video) or not takes.awaits_splitting(video):
        return False
    _store_plan(actor, video, takes.shot_ranges(video.footage), send)
    return True


@transaction.atomic
def split_at_shots(reviewer: Membership, video: Video) -> None:
    """Makes a take of each shot. It never sets aside anyone's labels, and is harmless to repeat."""
    video.refresh_from_db()
    if cause := takes.why_unsplittable(video):
        raise Conflict(cause)
    if video.hold == Hold.SPLIT:
        return
    if not (shots := takes.shot_ranges(video.footage)):
        raise Conflict(
            "No shot change was found in it. You can still split or trim it in the editor of takes."
        )
    if takes.answers_on([video.pk], with_triage=False):
        raise Conflict(
            "People have worked on it. Split it in the editor of takes, which says what is set aside."
        )
    ranges = checked(shots, video.footage.frame_count)
    _check_not_withdrawn(video, ranges)
    _store_plan(reviewer.user, video, ranges, send=True)


def split_flagged(admin: Membership, uuids: Collection[UUID] | None = None) -> int:
    """Splits these flagged videos at their shot changes, or without `uuids` all that are flagged now."""
    pks = takes.splittable_flagged(admin.project, uuids)
    with transaction.atomic():
        entry = audit.record(admin.user, "split-flagged", admin.project, videos=pks)
        job = queueing.renew(Job.Kind.SPLIT_FLAGGED, admin.project_id, entry.pk)
    long_writes.begin(job, apply_to_flagged)
    return len(pks)


def apply_to_flagged(entry_id: int, on_progress: queueing.OnProgress) -> None:
    entry = AuditEntry.objects.select_related("actor").get(pk=entry_id)
    videos = Video.objects.select_related("media")
    long_writes.one_by_one(
        entry.detail["videos"], lambda pk: plan_shots(entry.actor, videos.get(pk=pk), send=True), on_progress
    )


@transaction.atomic
def set_takes(
    reviewer: Membership,
    video: Video,
    ranges: Sequence[range],
    version: int,
    setting_aside: Collection[UUID] = (),
) -> None:
    """Makes these ranges the video's takes. With none, the video is whole again.

    `version` is that of the plan which the reviewer saw. `setting_aside` lists the videos with answers that
    they know to be replaced.
    """
    video.refresh_from_db()
    if cause := takes.why_unsplittable(video):
        raise Conflict(cause)
    ranges, plan = checked(ranges, video.footage.frame_count), takes.plan_of(video)
    if ranges == (plan.ranges if plan else []):  # as when the button is pressed twice
        return
    if version != (plan.pk if plan else 0):
        raise Conflict("Its takes were changed since you opened them, so nothing was saved.")
    _check_not_withdrawn(video, ranges)
    staying = set(ranges)
    replaced = [take for take in takes.current_takes(video) if take.footage.frames_in_file not in staying]
    replaced += [] if video.hold == Hold.SPLIT else [video]
    answers = takes.answers_on([one.pk for one in replaced])
    if unknown := [one for one in replaced if answers[one.pk] and one.uuid not in setting_aside]:
        named = ", ".join(f"{one.name} ({counted(answers[one.pk], 'answer')})" for one in unknown[:5])
        more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
        raise Conflict(f"Nothing was saved, because it would set aside the work on {named}{more}.")
    _store_plan(reviewer.user, video, ranges, send=True)


def _check_not_withdrawn(video: Video, ranges: Sequence[range]) -> None:
    """Moving a split by a frame must not bring back footage that was reported or taken down."""
    serious = Q(hold=Hold.REMOVED, reports__reason__in=[Report.Reason.SENSITIVE, Report.Reason.TAKEDOWN])
    fresh = set(ranges or [range(video.footage.frame_count)]) - set(takes.planned_ranges(video))
    for take in takes.every_take(video).filter(serious | Q(hold=Hold.REPORTED)):
        own = take.footage.frames_in_file
        if any(overlap(own, frames) for frames in fresh - {own}):
            raise InvalidInput(
                f"Frames {own.start} to {own[-1]} are in a take that was {take.hold}. Leave them out, or "
                "have an admin put that take back first."
            )


def _store_plan(actor: User | None, video: Video, ranges: Sequence[range], send: bool) -> None:
    TakePlan.objects.create(video=video, author=actor, frames=[[one.start, one.stop] for one in ranges])
    audit.record(actor, "split-into-takes" if ranges else "made-whole", video, takes=len(ranges))
    wanted = set(ranges)
    present = [take for take in takes.every_take(video) if not take.withdrawn]
    leaving = [t for t in present if t.hold != Hold.REPLACED and t.footage.frames_in_file not in wanted]
    returning = [t for t in present if t.hold == Hold.REPLACED and t.footage.frames_in_file in wanted]
    attention.set_aside(leaving, Hold.REPLACED)
    attention.bring_back(returning)
    AuditEntry.objects.bulk_create(
        [audit.entry(actor, "replaced-take", take) for take in leaving]
        + [audit.entry(actor, "returned-take", take) for take in returning]
    )
    if ranges:
        attention.set_aside([video], Hold.SPLIT)
        queueing.renew(Job.Kind.TAKES, video.project_id, video.pk, send)
    else:
        attention.bring_back([video])
        if video.stage == Video.Stage.PREPARING:
            stages.send_on(video)
