"""Making pre-labels (suggested boundaries) in the background. Nobody waits for one."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.actions import audit, long_writes
from annotation.actions.heads import keep_scores
from annotation.actions.jobs import queueing
from annotation.actions.pool import screening
from annotation.actions.segmenters import segmenter_versions
from annotation.adapters.segmenters import footage, service_client
from annotation.core.segmenters.prelabels import doubt
from annotation.core.time import FrameTable
from annotation.models import (
    Item,
    Job,
    Kind,
    Membership,
    Prelabel,
    PreviewScore,
    Project,
    Segmenter,
    Video,
)
from annotation.queries.jobs.job_list import UNFINISHED
from annotation.queries.segmenters.prelabels import unused, videos_to_prelabel
from annotation.queries.segmenters.segmenter_versions import active_version
from annotation.queries.videos.video_list import frame_table
from segmentation_model.interface import Prediction

# Few jobs are queued at once, so that they follow changes of priority and leave room for other jobs.
QUEUED = 20
# A failed job counts as queued for this long, so that a model that is down does not fail every video in turn.
PAUSE = timedelta(minutes=10)


def sweep() -> None:
    for project_id in Project.objects.values_list("pk", flat=True):
        top_up(project_id)
        screening.release_held_out(project_id)


def top_up(project_id: int) -> None:
    """Queues jobs for the next videos that lack a pre-label, once the queue is half empty."""
    own = Job.objects.filter(kind=Job.Kind.PRELABEL, project=project_id)
    failed = Q(state=Job.State.FAILED, sent_at__gt=timezone.now() - PAUSE)
    room = QUEUED - own.filter(Q(state__in=UNFINISHED) | failed).count()
    if room < QUEUED / 2:
        return
    version = segmenter_versions.active(project_id)
    queue(version, videos_to_prelabel(version, room))


def queue(version: Segmenter, videos: Sequence[int]) -> None:
    """Queues a job for each of these videos, unless its job is under way or has failed."""
    if not videos:
        return
    with transaction.atomic():
        Project.objects.select_for_update().get(pk=version.project_id)
        own = Job.objects.filter(kind=Job.Kind.PRELABEL, subject_id__in=videos)
        own.filter(state=Job.State.DONE).delete()
        taken = set(own.values_list("subject_id", flat=True))
        fresh = [video for video in videos if video not in taken]
        queueing.enqueue(Job.Kind.PRELABEL, version.project_id, fresh, queue=version.traits.queue)


def prelabel(video_id: int, on_progress: queueing.OnProgress) -> None:
    video = Video.objects.get(pk=video_id)
    version = segmenter_versions.active(video.project_id)
    # After a change of version the job may be on the wrong workers. The next sweep queues it afresh.
    jobs = Job.objects.filter(kind=Job.Kind.PRELABEL, subject_id=video_id)
    if video.withdrawn or not video.has_files or jobs.exclude(queue=version.traits.queue).exists():
        return
    # An admin asks for a pool's videos to be scored by giving their batch a threshold.
    if model_first := video.batch is not None and video.batch.threshold is not None:
        keep_scores.score_if_learnt(video, on_progress)
    if not video.footage.has_proxy:
        if model_first and video.footage.has_preview:
            score_preview(version, video, on_progress)
            with transaction.atomic():
                screening.follow_score(video)
        return
    made = make(version, video, on_progress)
    with transaction.atomic():
        if made.segmenter == active_version(video.project_id):
            _place(video, made)
            screening.follow_score(video)


def score_preview(version: Segmenter, video: Video, on_progress: queueing.OnProgress) -> PreviewScore:
    if known := PreviewScore.objects.filter(video=video, segmenter=version).first():
        return known
    with footage.lending_to(version.traits, from_preview=True) as lend:
        spec, frames = segmenter_versions.spec_of(version), frame_table(video.sha256)
        found = service_client.segment(spec, lend(video.sha256, frames), on_progress).found
    made = PreviewScore(video=video, segmenter=version, multi=found.multi if found else None)
    with transaction.atomic():
        if version == active_version(video.project_id):
            made.save()
    return made


def make(version: Segmenter, video: Video, on_progress: queueing.OnProgress) -> Prelabel:
    if known := Prelabel.objects.filter(video=video, segmenter=version).first():
        return known
    frames = frame_table(video.sha256)
    with footage.lending_to(version.traits) as lend:
        spec = segmenter_versions.spec_of(version)
        reply = service_client.segment(spec, lend(video.sha256, frames), on_progress)
    fields: dict[str, object] = {"frames": [], "times_us": [], "reason": reply.failure, "curve": reply.curve}
    if found := reply.found:
        fields |= {"verdict": found.verdict, "multi": found.multi, "reason": found.reason}
        snapped = _boundary_fields(reply.snapped, frames) if reply.snapped else None
        fields |= snapped if snapped and version.snaps else _boundary_fields(found, frames)
        fields["snapped"] = None if version.snaps else snapped
    return Prelabel.objects.get_or_create(video=video, segmenter=version, defaults=fields)[0]


def ask_again(admin: Membership) -> int:
    """Deletes the active version's failures, as after repairing an endpoint. The sweep retries them."""
    failures = segmenter_versions.active(admin.project_id).prelabels.filter(verdict="")
    count = long_writes.delete(unused(failures))
    count += long_writes.delete(PreviewScore.objects.filter(segmenter__project=admin.project, multi=None))
    audit.record(admin.user, "prelabelled-again", admin.project, count=count)
    return count


def reorder(project: Project, on_progress: queueing.OnProgress) -> None:
    """Orders the waiting videos again, after `uncertain_first` or the active version has changed."""
    version = _ordering_version(project.pk)
    made = version.prelabels.values_list("video", "multi", "confidences") if version else []
    doubts = {video: doubt(multi, confidences) for video, multi, confidences in made}
    items = project.items.filter(kind=Kind.BOUNDARIES, state__in=Item.QUEUED)
    rows = items.order_by("id").values_list("pk", "video", "video__media__held_out", "doubt")
    moves, last = [], 0
    for pk, video, held_out, was in rows:
        last = last if held_out else doubts.get(video, 0)
        if last != was:
            moves.append((last, was, pk))

    def move(some: Sequence[tuple[int, int, int]]) -> None:
        if _ordering_version(project.pk) == version:  # otherwise a later change has its own job
            for (value, was), alike in groupby(some, lambda move: move[:2]):
                # An item that a new suggestion has placed meanwhile stays there.
                Item.objects.filter(pk__in=[pk for *_, pk in alike], doubt=was).update(doubt=value)

    long_writes.in_steps(sorted(moves, reverse=True), move, on_progress)


def _ordering_version(project_id: int) -> Segmenter | None:
    ordered = Project.objects.filter(pk=project_id, uncertain_first=True).exists()
    return segmenter_versions.active(project_id) if ordered else None


def _place(video: Video, made: Prelabel) -> None:
    """Gives the video's work item its priority, if uncertain videos come first.

    Held-out videos take the priority of the video before them, so that they stay a random sample.
    """
    if not video.project.uncertain_first or video.held_out:
        return
    items = video.project.items.filter(kind=Kind.BOUNDARIES, state__in=Item.QUEUED)
    if own := items.filter(video=video).first():
        following = items.filter(pk__gt=own.pk, video__media__held_out=False).order_by("id").first()
        placed = items.filter(pk__gte=own.pk, **{"pk__lt": following.pk} if following else {})
        placed.update(doubt=doubt(made.multi, made.confidences))


def _boundary_fields(found: Prediction, frames: FrameTable) -> dict[str, object]:
    confidences = [round(confidence, 3) for confidence in found.confidences]
    times_us = list(map(frames.start_us, found.frames))
    return {"frames": list(found.frames), "times_us": times_us, "confidences": confidences}
