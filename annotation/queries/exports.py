"""What goes into an export, and what is still missing from one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import orjson
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.core.boundaries.answers import Verdict
from annotation.core.errors import NotFound
from annotation.core.suggestions.answers import each_of
from annotation.formats.exports.card_facts import ReleaseFacts
from annotation.formats.exports.mev import FinalVideo
from annotation.models import (
    Answer,
    AuditEntry,
    Decision,
    Export,
    Item,
    Job,
    Kind,
    LabelAnswer,
    LabelDecision,
    Membership,
    Project,
    Rank,
    Segmentation,
    Video,
)
from annotation.queries.jobs.job_list import job_of
from annotation.queries.labels.label_queries import questions_of
from annotation.queries.listing import as_text
from annotation.queries.triage import quality
from annotation.queries.triage.answers import uses_triage
from annotation.queries.triage.rejections import people_in_triage
from annotation.queries.videos import video_list

BATCH = 500
Phase = Video.Phase
WITH_VERDICT = (Video.Stage.FINAL, Video.Stage.REJECTED)
# The phases of videos that have final boundaries but lack labels. `--partial` adds them.
UNLABELLED: dict[str, str] = {
    Phase.QUESTIONS: "waiting for answers to the questions",
    Phase.QUESTIONS_REVIEW: "waiting for a review of the answers",
    Phase.CAPTIONS: "waiting for captions",
    Phase.CAPTIONS_REVIEW: "waiting for a review of the captions",
    Phase.NO_FOOTAGE: "imported without all their labels, and without footage",
}
LEFT_OUT: dict[str, str] = {
    Video.Stage.TRIAGE: "still in triage",
    Video.Stage.REJECTED: "rejected in triage",
    Video.Stage.PREPARING: "still being prepared",
    Video.Stage.LABELLING: "still being labelled",
    Video.Stage.CONSENSUS: "waiting for consensus",
    Video.Stage.REVIEW: "waiting for review",
    **UNLABELLED,
    Video.Hold.REPORTED: "reported, and waiting for an admin",
    Video.Hold.REMOVED: "removed by an admin",
    Video.Hold.SCREENED: "rejected by the model",
    Video.Hold.FILTERED: "rejected by a filter",
    Video.Hold.SPLIT: "split into takes",
    Video.Hold.REPLACED: "replaced by other takes",
    video_list.SKIPPING: "skipping annotation",
    Verdict.SINGLE: "single-event",
    Verdict.DIFFICULT: "difficult",
}


@dataclass(slots=True)
class ExportCandidate:
    pk: int
    status: str  # a key of LEFT_OUT, or the phase `complete`
    consensus_item: int | None
    is_take: bool
    imported: bool
    filtered_by: str
    final: FinalVideo | None = None  # none if it is unfinished or held
    rejected: FinalVideo | None = None  # in its place, if people rejected it in triage

    def is_ready(self, partial: bool) -> bool:
        return self.status == Phase.COMPLETE or (partial and self.status in UNLABELLED)


def candidates(project: Project) -> Iterator[list[ExportCandidate]]:
    """Yields every video, in batches. One query reads all of a video, so its values are consistent."""
    videos = project.videos.filter(generated=False)
    rows = videos.order_by("id").values_list(
        *("pk", "hold", _stage(), "phase", "final__consensus__item", "parent", "origin", "filtered_by"),
        *("given_uuid", as_text("uuid")),
        *(as_text("labels__label_set"), as_text("final__times_us"), as_text("final__frames")),
        *("name", "folder", "media_id", Coalesce("media__duration_us", "given_duration_us")),
        *("media__frame_count", Coalesce("media__held_out", "given_held_out")),
        Coalesce("final__verdict", "triage_verdict"),
        *("final__consensus__annotators", "final__consensus__tolerance_ms"),
        Exists(Decision.objects.filter(segmentation=OuterRef("final"))),
        *("source", "url", "licence", "credit", "origin__name"),
        Case(When(origin__split_given=True, then="given_held_out")),
        *_provenance(),
    )
    after = 0
    while found := list(rows.filter(pk__gt=after)[:BATCH]):
        names = {version.pk: version.name for version in project.segmenters.all()}
        batch = [_candidate(*row, names.get(shown), names.get(kept)) for *row, shown, kept in found]
        _add_parents(batch)
        _add_people_in_triage(batch)
        after = batch[-1].pk
        yield batch


def _add_parents(batch: list[ExportCandidate]) -> None:
    takes = {one.pk: video for one in batch if one.is_take and (video := one.final or one.rejected)}
    rows = Video.objects.filter(pk__in=takes).values_list(
        *("pk", "parent__given_uuid", "parent__uuid", "parent__name", "parent__media"),
        *("media__start_frame", "media__offset_us"),
    )
    for pk, given_uuid, uuid, *place in rows:
        take = takes[pk]
        take.parent_uuid = given_uuid or str(uuid)
        take.parent_name, take.parent_sha256, take.start_frame, take.offset_us = place


def _add_people_in_triage(batch: list[ExportCandidate]) -> None:
    if rejected := {one.pk: one.rejected for one in batch if one.rejected}:
        for pk, people in people_in_triage(video__in=rejected).items():
            rejected[pk].annotators = people


def _stage() -> Case:
    skipping = When(stage=Video.Stage.LABELLING, rank=Rank.SKIPPED, then=Value(video_list.SKIPPING))
    return Case(skipping, default="stage", output_field=TextField())


def _provenance() -> tuple[Any, ...]:
    marked = Answer.objects.filter(assignment__item=OuterRef("final__consensus__item"))
    asked = Item.objects.filter(video=OuterRef("pk"), kind=Kind.QUESTIONS, missing=0, superseded=False)
    own_boundaries = Decision.objects.filter(segmentation=OuterRef("final"), self_review=True)
    own_labels = LabelDecision.objects.filter(labels__video=OuterRef("pk"), self_review=True)
    return (
        Exists(marked.exclude(imported_from="")),
        Subquery(asked.order_by("slots").values("slots")[:1]),
        Q(Exists(own_boundaries)) | Q(Exists(own_labels)),
        Subquery(marked.exclude(prelabel=None).order_by("-id").values("prelabel__segmenter")[:1]),
        "screened_by__segmenter",
    )


def imported_columns(project: Project) -> dict[str, type]:
    """Returns the event fields beyond MEV's that came with imported releases, and their types."""
    releases = project.origins.values_list("fields", flat=True)
    given = {key: kind for fields in releases for key, kind in fields.items()}
    return {key: bool if kind == "bool" else str for key, kind in sorted(given.items())}


def _candidate(
    pk: int,
    hold: str,
    stage: str,
    phase: str,
    item: int | None,
    parent: int | None,
    origin: int | None,
    filtered_by: str,
    *row: Any,
) -> ExportCandidate:
    found = ExportCandidate(pk, hold or stage, item, bool(parent), bool(origin), filtered_by)
    if found.status not in WITH_VERDICT:
        return found
    given_uuid, uuid, label_set, times_us, frames = row[:5]
    boundaries = orjson.loads(times_us or "[]"), orjson.loads(frames or "[]")
    uuid, label_set = given_uuid or str(UUID(uuid)), label_set and orjson.loads(label_set)
    values: tuple[Any, ...] = (uuid, *row[5:12], *boundaries, *row[12:], label_set)
    video = FinalVideo(*values)
    if times_us is None:
        found.rejected, video.in_triage = video, True
    else:
        found.final, found.status = video, phase or video.verdict
    return found


def release_facts(project: Project) -> ReleaseFacts:
    assisted = LabelAnswer.objects.filter(shown__item__project=project)
    changes = AuditEntry.objects.filter(project=project, action="changed-settings")
    return ReleaseFacts(
        name=project.name,
        description=project.description,
        licence=project.licence,
        credit=project.credit,
        made_on=timezone.now().date(),
        questions=questions_of(project.pk),
        models=each_of(assisted.values_list("shown__model", flat=True).distinct()),
        simulated=project.memberships.filter(user__simulated=True).exists(),
        skipped_settled=changes.filter(detail__skip_settled=True).exists(),
        triage_losses=quality.page_of(project).data["finding"] if uses_triage(project.pk) else "",
        notices=list(dict.fromkeys(project.origins.order_by("id").values_list("name", "notice"))),
    )


def uncompared_files(project: Project) -> set[str]:
    """Returns the checksums of files that were not searched for near-duplicates, as when a proxy is lost."""
    lacking = project.videos.filter(Q(media__fingerprint__isnull=True) | Q(media__fingerprint__pending=True))
    return set(lacking.filter(media__isnull=False).values_list("media", flat=True))


def score_names(project: Project) -> list[str]:
    return sorted({name for names in project.origins.values_list("scores", flat=True) for name in names})


def readiness(project: Project) -> dict[str, int]:
    """Counts the videos that are complete, are left out for each cause, and lack a licence."""
    counts = video_list.count_by_status(project) | video_list.count_by_phase(project)
    counts[video_list.NO_LICENCE] = video_list.count_with_status(project, video_list.NO_LICENCE)
    return {
        status: counts[status]
        for status in (Phase.COMPLETE.value, *map(str, LEFT_OUT), video_list.NO_LICENCE)
    }


def exports(admin: Membership) -> QuerySet[Export]:
    """Lists the exports. One is `withdrawn` if a video that it may hold was later reported or removed."""
    made_at = OuterRef(OuterRef("created_at"))
    final = Segmentation.objects.filter(video=OuterRef("pk"), created_at__lt=OuterRef(made_at))
    used = Q(Exists(final)) | Q(rank=Rank.SKIPPED)
    held = admin.project.videos.filter(used, pk=OuterRef("video")).exclude(hold="")
    since = AuditEntry.objects.filter(
        action__in=["reported", "removed", "erased"], created_at__gt=OuterRef("created_at")
    )
    withdrawn = Exists(since.filter(Exists(held)))
    rows = admin.project.exports.select_related("author").order_by("-id")
    return rows.annotate(withdrawn=withdrawn, **job_of(Job.Kind.EXPORT))


def export_for(admin: Membership, uuid: UUID, finished: bool = True) -> Export:
    export = exports(admin).filter(uuid=uuid).first()
    if export is None or (finished and export.summary is None):
        raise NotFound("There is no such export, or it is not finished.")
    return export
