"""The job that follows every training run, whatever became of the segmenter, and every change of version."""

from django.conf import settings

from annotation.actions import long_writes
from annotation.actions.heads import attempts, keep_scores, learn_attributes, learn_keeping
from annotation.actions.jobs import queueing
from annotation.actions.pool import screening
from annotation.actions.videos import near_duplicates
from annotation.adapters import locks
from annotation.models import Project
from annotation.queries.heads import keeping_heads


def learn(project_id: int, on_progress: queueing.OnProgress) -> None:
    project = Project.objects.get(pk=project_id)
    forced = bool(project.runs.order_by("id").values_list("forced", flat=True).last())
    with locks.held(f"heads-{project_id}"):
        if settings.PRETRAINED:
            near_duplicates.catch_up(project_id, lambda share: on_progress(0))  # it may hold more videos out
            learn_attributes.learn(project, forced, long_writes.part(on_progress, 0, 3))
            learn_keeping.learn(project, forced, long_writes.part(on_progress, 1, 3))
        elif head := keeping_heads(project_id).first():  # new videos could not be scored by it
            attempts.conclude(head, None, "")
        keep_scores.follow_head(project_id, long_writes.part(on_progress, 4, 6))
        if (
            project.keep_scores.exists()
        ):  # even if none was stale, since this job may have stopped here before
            screening.screen_all(project_id, long_writes.part(on_progress, 5, 6))
