from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.actions.jobs import runner
from annotation.actions.projects import existing_project
from annotation.actions.segmenters import retraining
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.core.errors import LongtakeError
from annotation.management.base import (
    ProjectCommand,
    is_serving,
    progress_bar,
    require_pretrained,
    require_segmenter,
)
from annotation.models import Job, Project, TrainingRun
from annotation.queries import heads
from annotation.queries.jobs.job_list import jobs_behind_results
from annotation.queries.segmenters.segmenter_versions import active_version
from annotation.queries.segmenters.training_set import LEFT_OUT
from segmentation_model.catalogue import FAMILIES


class Command(ProjectCommand):
    help = "Run the nightly training now. The new version is used if it is better on held-out videos."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--force", action="store_true", help="train even if few labels are new")

    def handle(self, *args: Any, force: bool, **options: Any) -> None:
        require_ffmpeg()
        project = existing_project(options["project"])
        # If a worker may be holding the GPUs, it must do the training.
        here = not (FAMILIES[settings.SEGMENTER].on_gpu and (settings.REDIS_URL or is_serving()))
        if here:
            require_segmenter()
            require_pretrained()
        for job in jobs_behind_results(project):
            runner.finish(job)
        retraining.sweep()
        if run := project.runs.filter(ended_at=None).first():
            self.tell("Continuing the training run that is under way.")
        run = run or retraining.start(project, None, force, send=not here)
        with progress_bar() as on_progress:
            runner.finish(Job.objects.get(kind=Job.Kind.RETRAIN, subject_id=run.pk), on_progress, here)
        retraining.sweep()
        run.refresh_from_db()
        self._fit_heads(project, here)
        active = active_version(project.pk)
        standing = f"{active.name} is active." if active else ""
        if run.state in (TrainingRun.State.FAILED, TrainingRun.State.CANCELLED):
            raise LongtakeError(f"{run.reason} {standing}")
        if run.candidate:
            left_out = "".join(f"; {n:,} {LEFT_OUT[cause]}" for cause, n in run.data["left_out"].items())
            self.stdout.write(f"Trained {run.candidate.name} on {run.data['examples']:,} videos{left_out}.")
        self.stdout.write(f"{run.get_state_display()}. {run.reason} {standing}")
        if run.comparison:
            self.tell(run.comparison.details)
        if failed := heads.unfinished_learning(project):
            raise LongtakeError(f"SigLIP 2 could not learn from the team's work. {failed.error}")

    def _fit_heads(self, project: Project, here: bool) -> None:
        if job := heads.unfinished_learning(project):
            with progress_bar() as on_progress:
                runner.finish(job, on_progress, here)
            for head in heads.standings(project):
                self.tell(f"{head.label}: {head.source} {head.outcome}")
