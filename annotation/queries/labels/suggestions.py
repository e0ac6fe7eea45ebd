"""Reads which work items lack a model's suggestion, and how the suggesting is going."""

from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Item, Job, Kind, LabelAnswer, Project, Suggestion
from annotation.models.segmenters import CPU_NAME
from annotation.queries.jobs.job_list import failed_jobs, unfinished_jobs
from annotation.queries.labels.local_methods import edition_of, local_methods


def unsuggested() -> QuerySet[Item]:
    """Open items without a suggestion from the endpoint."""
    made = Suggestion.objects.filter(item=OuterRef("pk"), is_copy=False).exclude(model=CPU_NAME)
    return Item.objects.filter(~Exists(made), state=Item.State.OPEN)


def without_local(items: QuerySet[Item], project_id: int) -> QuerySet[Item]:
    """Those of these items that lack a suggestion from the local methods which are now in use."""
    made = Suggestion.objects.filter(item=OuterRef("pk"), edition=edition_of(local_methods(project_id)))
    return items.filter(~Exists(made), kind=Kind.QUESTIONS)


def unseen(suggestions: QuerySet[Suggestion]) -> QuerySet[Suggestion]:
    referring = (Exists(model.objects.filter(shown=OuterRef("pk"))) for model in (Assignment, LabelAnswer))
    return suggestions.filter(*(~one for one in referring))


def suggestion_counts(project: Project) -> dict[str, Any]:
    made = Suggestion.objects.filter(item__project=project, is_copy=False)
    flawed = made.exclude(failures=[])
    last = flawed.order_by("id").last()
    return {
        "made": made.filter(model=settings.MODEL_NAME, failures=[]).count(),
        "flawed": flawed.count(),
        "cause": last and last.failures[-1],
        "waiting": unfinished_jobs(project, Job.Kind.SUGGEST).count(),
        "failed": failed_jobs(project).filter(kind=Job.Kind.SUGGEST).count(),
    }
