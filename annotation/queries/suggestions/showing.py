"""The reads of a call for a suggestion. People wait for them, so they are prepared."""

from collections import defaultdict

from django.db.models import QuerySet

from annotation.core.suggestions.rejections import Place
from annotation.models import Assignment, Job, Rejection, Suggestion, TrackRecord
from annotation.queries.jobs.job_list import UNFINISHED
from annotation.queries.prepared import prepared


@prepared
def suggestions_of(item_id: int) -> QuerySet[Suggestion]:
    """Newest first."""
    return Suggestion.objects.filter(item=item_id).order_by("-id")


@prepared
def jobs_under_way(item_id: int) -> QuerySet[Job, str]:
    jobs = Job.objects.filter(kind__in=[Job.Kind.SUGGEST, Job.Kind.SUGGEST_LOCALLY], subject_id=item_id)
    return jobs.filter(state__in=UNFINISHED).values_list("kind", flat=True)


def statuses(project_id: int) -> dict[str, dict[str, tuple[str, bool]]]:
    """By key and then by model, the records that `earning.ranked` takes."""
    found: dict[str, dict[str, tuple[str, bool]]] = defaultdict(dict)
    for key, model, status, leads in _statuses(project_id):
        found[key][model] = status, leads
    return found


@prepared
def _statuses(project_id: int) -> QuerySet[TrackRecord, tuple[str, str, str, bool]]:
    return TrackRecord.objects.filter(project=project_id).values_list("key", "model", "status", "leads")


def rejections_in(assignment: Assignment) -> list[Place]:
    """All that this person has rejected in the video, in any round."""
    return [Place(*row) for row in _rejections(assignment.item.video_id, assignment.user_id)]


@prepared
def _rejections(video_id: int, user_id: int) -> QuerySet[Rejection, tuple[str, int, int]]:
    return Rejection.objects.filter(video=video_id, user=user_id).values_list(*Place._fields)
