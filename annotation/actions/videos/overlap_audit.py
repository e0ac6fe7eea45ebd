"""The overlap audit, which runs while the pretrained models are on.

DINOv2 says which videos look like each other. Of those, the ones that also move alike once cropped or
mirrored become near-duplicates. The ones that only pass the test of MEV's paper are recorded as look-alikes,
for an export to list: they may be different takes from one fixed camera.
"""

from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.actions import long_writes
from annotation.actions.jobs import queueing
from annotation.actions.steering import batches
from annotation.actions.videos import near_duplicates, sides
from annotation.adapters.segmenters import footage, service_client
from annotation.adapters.storage import media_files
from annotation.core.errors import ToolFailure
from annotation.core.videos import overlap, reframing
from annotation.core.videos.near_duplicates import MIN_SHARE
from annotation.models import Appearance, Job, Media
from annotation.queries.jobs.job_list import UNFINISHED
from annotation.queries.videos import near_duplicates as queries
from annotation.queries.videos.video_list import frame_table
from segmentation_model.catalogue import PRETRAINED
from segmentation_model.pretrained import weights

QUEUED = 10  # so few that suggestions, which share their worker, never wait long


def sweep() -> None:
    """Queues jobs for the next videos that have not been audited, whenever they were added."""
    if not settings.PRETRAINED:
        return
    jobs = Job.objects.filter(kind=Job.Kind.OVERLAP)
    if (room := QUEUED - jobs.filter(state__in=UNFINISHED).count()) < QUEUED / 2:
        return
    tried = jobs.filter(subject_id=OuterRef("pk")).exclude(state=Job.State.DONE)
    waiting = queries.unaudited().filter(~Exists(tried)).order_by("id").values_list("project", "pk")
    for project_id, video_id in waiting[:room]:
        with transaction.atomic():
            queueing.resume(Job.Kind.OVERLAP, project_id, [video_id])


def catch_up(project_id: int, on_progress: queueing.OnProgress) -> None:
    """Finds all that can be found before the split is relied on, and does not wait for the background.

    Only final videos are audited here, and only if this machine has the models.
    """
    near_duplicates.catch_up(project_id, on_progress)
    if not settings.PRETRAINED or weights.obstacle():
        return
    final = queries.unaudited().filter(project=project_id, final__isnull=False)
    waiting = list(final.order_by("id").values_list("pk", flat=True))
    for done, video_id in enumerate(waiting):
        with suppress(ToolFailure):  # a lost or damaged proxy must not stop the others
            audit(video_id, long_writes.part(on_progress, done, len(waiting)))
    if waiting:
        service_client.unload()


def audit(video_id: int, on_progress: queueing.OnProgress) -> None:
    video = queries.unaudited().filter(pk=video_id).select_related("media").first()
    if video is None or not settings.PRETRAINED:
        return
    media = video.footage
    with footage.lending(pictures=False, needs=PRETRAINED.feature_files) as lend:
        own = lend(media.pk, frame_table(media.pk))
        packed = service_client.appearance(own, on_progress)
        # It is committed before the search, so of two copies that are audited at once, one finds the other.
        with transaction.atomic():
            if Media.objects.filter(pk=media.pk, erased=True).exists():
                return
            Appearance.objects.update_or_create(media=media, defaults={"packed": packed})
        candidates = overlap.shortlist(packed, queries.appearances_apart_from(media))
        shares = reframed(media, candidates)
        look_alikes = []
        tested = {one.video for one in candidates if one.cosine >= overlap.TESTED_COSINE} - shares.keys()
        for other in Media.objects.filter(pk__in=tested, has_proxy=True).values_list("pk", flat=True):
            with suppress(media_files.Missing):
                if overlap.is_flagged(service_client.paper_share(own, lend(other, frame_table(other)))):
                    look_alikes.append(other)
    with transaction.atomic():
        for other in shares:
            sides.join_late(media.pk, other)
        batches.flag_late_copies(near_duplicates.link(media, shares))
        Appearance.objects.filter(media=media).update(pending=False, look_alikes=look_alikes)


def reframed(media: Media, candidates: list[overlap.Candidate]) -> dict[str, float]:
    """The candidates that are copies, each with the share of the shorter video that matches."""
    pictures = queries.fingerprint_of(media.pk)
    shares = {
        one.video: reframing.share(queries.fingerprint_of(one.video), pictures, one.near)
        for one in candidates
    }
    return {sha256: share for sha256, share in shares.items() if share >= MIN_SHARE}
