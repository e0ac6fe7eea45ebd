"""A project of drawn takes that two simulated annotators have already answered."""

import json
from typing import Any

from django.conf import settings
from django.db import transaction

from annotation.actions import ingest, jobs, people, projects, queue, submissions
from annotation.adapters import cartoon, storage
from annotation.core.time import SECOND
from annotation.models import Intake, Job, Kind, Project, Role, Video
from annotation.queries.videos import frame_table

NAME = "Demo with simulated annotators"
SIMULATED = ("Simulated annotator 1", "Simulated annotator 2")


@transaction.atomic
def ensure_demo() -> Project:
    project = projects.ensure_project(NAME, team_size_known=True, show_results=True)
    if not project.jobs.filter(kind=Job.Kind.DEMO).exists():
        jobs.enqueue(Job.Kind.DEMO, project.pk, [project.pk])
    return project


def add_takes(project_id: int, on_progress: jobs.OnProgress) -> None:
    project = Project.objects.get(pk=project_id)
    script = json.loads((settings.FIXTURES_DIR / "demo.json").read_text(encoding="utf-8"))
    for done, take in enumerate(script["takes"]):
        on_progress(done / len(script["takes"]))
        if project.videos.filter(name=take["name"]).exists():
            continue
        with storage.workspace(f"drawing-{project_id}") as folder:
            drawn = cartoon.render(take, script["sprites"], folder)
            media = ingest.prepare_media(drawn, f"demo-{project_id}", lambda share: None)
        with transaction.atomic():  # a visitor never meets a take without its answers
            video, _ = ingest.publish(Intake(project=project, name=take["name"]), media)
            _answer(project, video, take["answers"])


def _answer(project: Project, video: Video, answers: list[dict[str, Any]]) -> None:
    frames = frame_table(video.media_id)
    for name, answer in zip(SIMULATED, answers, strict=True):
        user = people.ensure_member(project, name, Role.ANNOTATOR, simulated=True)
        if assignment := queue.claim(user, Kind.BOUNDARIES, project.slug, video=video.uuid):
            cuts = [frames.nearest(round(time_s * SECOND)) for time_s in answer["cuts"]]
            content = {"verdict": answer["verdict"], "boundaries": cuts}
            submissions.submit(user, assignment.pk, content, submissions.Edit())
