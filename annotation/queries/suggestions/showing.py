"""The reads of a call for a suggestion. People wait for them, so they are prepared."""

from django.db.models import QuerySet

from annotation.core.suggestions.earning import Ruling
from annotation.core.suggestions.rejections import Place
from annotation.models import Assignment, Job, Prelabel, Rejection, Suggestion, TrackRecord
from annotation.queries.jobs.job_list import UNFINISHED
from annotation.queries.prepared import prepared


@prepared
def prelabels_of(video_id: int, version_id: int) -> QuerySet[Prelabel]:
    return Prelabel.objects.filter(video=video_id, segmenter=version_id).select_related("segmenter")


@prepared
def suggestions_of(item_id: int) -> QuerySet[Suggestion]:
    """Newest first."""
    return Suggestion.objects.filter(item=item_id).order_by("-id")


@prepared
def jobs_under_way(item_id: int) -> QuerySet[Job, str]:
    jobs = Job.objects.filter(kind__in=[Job.Kind.SUGGEST, Job.Kind.SUGGEST_LOCALLY], subject_id=item_id)
    return jobs.filter(state__in=UNFINISHED).values_list("kind", flat=True)


def rulings(project_id: int) -> list[Ruling]:
    return [Ruling(*row) for row in _rulings(project_id)]


@prepared
def _rulings(project_id: int) -> QuerySet[TrackRecord, tuple[str, str, bool, str, bool]]:
    return TrackRecord.objects.filter(project=project_id).values_list(*Ruling._fields)


def rejections_in(assignment: Assignment) -> list[Place]:
    """All that this person has rejected in the video, in any round."""
    return [Place(*row) for row in _rejections(assignment.item.video_id, assignment.user_id)]


@prepared
def _rejections(video_id: int, user_id: int) -> QuerySet[Rejection, tuple[str, int, int]]:
    return Rejection.objects.filter(video=video_id, user=user_id).values_list(*Place._fields)
