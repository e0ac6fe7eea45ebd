from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from annotation.core.answers import Verdict
from annotation.core.errors import NotFound
from annotation.formats.mev import FinalVideo
from annotation.models import Decision, Export, Job, Membership, Project, Role, User, Video
from annotation.queries.jobs import job_of
from annotation.queries.people import member_of

UNLABELLED = "final boundaries, but no captions or labels"
LEFT_OUT: dict[str, str] = {
    Verdict.SINGLE: "single-event",
    Verdict.DIFFICULT: "difficult",
    Video.Stage.LABELLING: "still being labelled",
    Video.Stage.CONSENSUS: "waiting for consensus",
    Video.Stage.REVIEW: "waiting for review",
    Video.Hold.REPORTED: "reported, and waiting for an admin",
    Video.Hold.REMOVED: "removed by an admin",
}


@dataclass(frozen=True)
class Release:
    videos: list[FinalVideo]  # for mev.json
    verdicts: list[FinalVideo]
    left_out: dict[str, int]


def release(project: Project, partial: bool) -> Release:
    """One query, so that it is a true snapshot while people keep working."""
    rows = (
        project.videos.annotate(reviewed=Exists(Decision.objects.filter(segmentation=OuterRef("final"))))
        .order_by("id")
        .values_list(
            *("hold", "stage", "uuid", "name", "folder", "media_id"),
            *("media__duration_us", "media__frame_count", "media__held_out"),
            *("final__verdict", "final__times_us", "final__frames"),
            *("final__consensus__annotators", "final__consensus__tolerance_ms", "reviewed"),
        )
    )
    videos, verdicts = [], []
    left_out: Counter[str] = Counter()
    for hold, stage, uuid, *rest in rows:
        if hold or stage != Video.Stage.FINAL:
            left_out[LEFT_OUT[hold or stage]] += 1
            continue
        video = FinalVideo(str(uuid), *rest)
        verdicts.append(video)
        if video.verdict == Verdict.MULTI and partial:
            videos.append(video)
        else:
            left_out[LEFT_OUT.get(video.verdict, UNLABELLED)] += 1
    return Release(videos, verdicts, dict(left_out))


def exports(admin: Membership) -> QuerySet[Export]:
    return admin.project.exports.select_related("author").annotate(**job_of(Job.Kind.EXPORT)).order_by("-id")


def finished_export(user: User, slug: str, uuid: UUID) -> Export:
    export = (
        member_of(user, slug, Role.ADMIN).project.exports.filter(uuid=uuid, summary__isnull=False).first()
    )
    if export is None:
        raise NotFound("There is no such export, or it is not finished.")
    return export
