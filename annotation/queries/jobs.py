from django.db.models import OuterRef, QuerySet, Subquery

from annotation.models import Job, Project

UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)


def job_of(kind: Job.Kind) -> dict[str, Subquery]:
    """Annotations that give each row its job's state, progress and error."""
    job = Job.objects.filter(kind=kind, subject_id=OuterRef("pk"))
    return {f"job_{field}": Subquery(job.values(field)) for field in ("state", "progress", "error")}


def unfinished_jobs(project: Project, *kinds: Job.Kind) -> QuerySet[Job]:
    return project.jobs.filter(state__in=UNFINISHED, kind__in=kinds).order_by("id")


def failed_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(state=Job.State.FAILED).order_by("id")
