"""The model's chance that each video is multi-event, and so worth keeping. It orders triage, and rejects."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.db.models import F

from annotation.core.heads.ranking import learnt_chance
from annotation.models import KeepScore, Prelabel, PreviewScore
from annotation.queries.segmenters.segmenter_versions import active_version


@dataclass(frozen=True)
class Chances:
    """Each video's chance of being multi-event, and the pre-label that gave it, by the video's id."""

    multi: dict[int, float | None] = field(default_factory=dict)  # None if the model failed
    prelabels: dict[int, int] = field(default_factory=dict)  # a chance from a preview has none


def chances_of(project_id: int, video_ids: Collection[int] | None = None) -> Chances:
    """For these videos, or else for all.

    The active version's pre-label counts. Until there is one, the pre-label that last rejected or kept the
    video does, and without either, the score from its preview. A learnt chance then takes the place of that.
    """
    version = active_version(project_id)
    chosen = {"segmenter__project": project_id} if video_ids is None else {"video__in": video_ids}
    found = Chances(dict(PreviewScore.objects.filter(**chosen).values_list("video", "multi")))
    made = Prelabel.objects.filter(**chosen).values_list("video", "multi", "pk")
    for prelabels in (made.filter(video__screened_by=F("pk")), made.filter(segmenter=version)):
        for video, multi, pk in prelabels:
            found.multi[video], found.prelabels[video] = multi, pk
    found.multi.update(learnt_chances(project_id, found.multi, video_ids))
    return found


def learnt_chances(
    project_id: int, segmenters: Mapping[int, float | None], video_ids: Collection[int] | None
) -> dict[int, float]:
    """Corrects the segmenter's chances, for those of the videos that a head in use has scored."""
    chosen = {"project": project_id} if video_ids is None else {"video__in": video_ids}
    scores = KeepScore.objects.filter(number__isnull=False, **chosen).values_list("video", "trust", "lean")
    return {
        video: learnt_chance(multi, trust, lean)
        for video, trust, lean in scores
        if (multi := segmenters.get(video)) is not None
    }
