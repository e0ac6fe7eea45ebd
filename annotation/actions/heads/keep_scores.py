"""Describing a video of the pool, and storing what the head in use makes of it. `chances_of` reads that."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction

from annotation.actions import long_writes
from annotation.actions.jobs import queueing
from annotation.adapters.segmenters import siglip
from annotation.core.heads.descriptions import packed, unpacked
from annotation.core.heads.fitting import Head
from annotation.models import KeepScore, Video
from annotation.queries.heads import keeping_heads, uses_learnt_chance
from annotation.queries.videos.video_list import frame_table

SCORE_FIELDS = ["number", "trust", "lean"]


def score_if_learnt(video: Video, on_progress: queueing.OnProgress) -> None:
    """Describing a pool takes hours, so it waits until a learnt chance is in use."""
    at_hand = video.footage.has_preview or video.footage.has_proxy
    if at_hand and uses_learnt_chance(video.project_id):
        description_of(video, on_progress)


def description_of(video: Video, on_progress: queueing.OnProgress = lambda share: None) -> np.ndarray:
    """It is made from the preview, even if there is a proxy.

    Only kept videos get a proxy, so a head would otherwise learn that sharp pictures are worth keeping.
    """
    if known := KeepScore.objects.filter(video=video).first():
        return unpacked(known.description)
    frames = frame_table(video.sha256)
    whole = [(0, frames.duration_us)]
    (description,) = siglip.describe(video.sha256, frames, whole, on_progress, video.footage.has_preview)
    assert description is not None
    with transaction.atomic():
        if Video.objects.filter(pk=video.pk, erased_at=None).exists():
            made = KeepScore(video=video, project_id=video.project_id, description=packed(description))
            _score(video.project_id, [made])
            made.save()
    return description


def follow_head(project_id: int, on_progress: queueing.OnProgress) -> None:
    """Scores again whatever the head in use has not scored."""
    number = keeping_heads(project_id).values_list("number", flat=True).first()
    stale = KeepScore.objects.filter(project=project_id).exclude(number=number).values_list("pk", flat=True)

    def write(pks: Sequence[int]) -> None:
        rows = list(KeepScore.objects.filter(pk__in=pks))
        _score(project_id, rows)
        KeepScore.objects.bulk_create(
            rows, update_conflicts=True, update_fields=SCORE_FIELDS, unique_fields=["video"]
        )

    long_writes.in_steps(sorted(stale), write, on_progress)


def _score(project_id: int, rows: Sequence[KeepScore]) -> None:
    in_use = keeping_heads(project_id).values_list("number", "weights").first()
    head = Head.from_json(in_use[1]) if in_use and in_use[1] else None
    for row in rows:
        row.number, row.trust, row.lean = None, 1, 0
        if in_use and head:
            rejected, good = head.scores(unpacked(row.description))
            row.number, row.trust, row.lean = in_use[0], head.trust, float(good - rejected)
