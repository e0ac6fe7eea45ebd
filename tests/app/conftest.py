import hashlib
import re
from itertools import count

import pytest
from django.db import transaction
from django.test import Client

from annotation.actions import accounts, projects
from annotation.actions.jobs import runner
from annotation.actions.videos import ingest
from annotation.core.time import FrameTable
from annotation.models import FrameTimes, IngestRecord, Job, Media

_numbers = count()


class Person:
    """Someone signed in to the pages, who also has an API token."""

    def __init__(self, project, name, role):
        self.user = accounts.ensure_member(project, name, role)
        self.project = project
        self.api = Client(headers={"Authorization": f"Token {accounts.issue_token(self.user)}"})
        self.browser = Client()
        self.browser.force_login(self.user, "django.contrib.auth.backends.ModelBackend")

    @property
    def member(self):
        return self.user.memberships.get(project=self.project)

    def call(self, method, path, body=None):
        path = path if path.startswith("/") else f"/api/projects/{self.project.slug}/{path}"
        if method == "get":
            return self.api.get(path, body)
        return getattr(self.api, method)(path, body or {}, content_type="application/json")

    def claim(self, kind="boundaries", **body):
        reply = self.call("post", f"/api/queues/{kind}/claim/", body)
        assert reply.status_code in (200, 204), reply.content
        return reply.json() if reply.status_code == 200 else None

    def send(self, work, action="submit", **body):
        return self.call("post", f"/api/assignments/{work['id']}/{action}/", body)

    def look(self, work):
        return self.call("get", f"/api/assignments/{work['id']}/").json()

    def answer(self, *frames, verdict=None):
        work = self.claim()
        verdict = verdict or ("multi-event" if frames else "single-event")
        reply = self.send(work, verdict=verdict, boundaries=frames)
        assert reply.status_code == 200, reply.content
        return work

    def page(self, path="", data=None):
        path = path if path.startswith("/") else f"/p/{self.project.slug}/{path}"
        reply = self.browser.get(path) if data is None else self.browser.post(path, data, follow=True)
        assert reply.status_code == 200, reply.content
        # The form's token is random letters, in which a test that looks for "Ana" would sometimes find her.
        return re.sub(r'(?<=name="csrfmiddlewaretoken" value=")\w+', "", reply.text)


class Team:
    def __init__(self, name="default"):
        self.project = projects.ensure_project(name, team_size_known=True)

    def add(self, name, role="annotator"):
        person = Person(self.project, name, role)
        setattr(self, name.lower(), person)
        return person

    def video(self, name="take.mp4"):
        with transaction.atomic():
            return ingest.publish(IngestRecord(project=self.project, name=name), unfilmed())[0]

    def labelled(self, *answers, name="take.mp4"):
        video = self.video(name)
        for person, frames in zip((self.ana, self.ben, self.cleo), answers, strict=False):
            if self.project.skip_settled and not video.items.filter(missing__gt=0).exists():
                break
            person.send(
                person.claim(video=str(video.uuid)),
                boundaries=frames,
                verdict=None if frames else "single-event",
            )
        run_jobs()
        video.refresh_from_db()
        return video

    def contested(self, name="take.mp4"):
        return self.labelled([50, 150], [52, 170], [54], name=name)


def unfilmed(held_out=False):
    """Ten seconds at 25 frames a second, without files."""
    media = Media.objects.create(
        sha256=hashlib.sha256(str(next(_numbers)).encode()).hexdigest(),
        size_bytes=1,
        width=160,
        height=90,
        frame_count=250,
        duration_us=10_000_000,
        filmstrip={"every": 8, "tiles": 32, "columns": 20, "width": 128, "height": 72},
        held_out=held_out,
    )
    FrameTimes.objects.create(media=media, packed=FrameTable([40_000] * 250).pack())
    return media


def run_jobs(segmenter=False):
    """Each once, with those that they queue. The segmenter's need real files."""
    last, queued = 0, Job.objects.filter(state="queued").exclude(queue=None if segmenter else "segment")
    while job := queued.filter(pk__gt=last).order_by("id").first():
        runner.run(last := job.pk)


@pytest.fixture
def trio(db):
    """Three people, of whom Ana is the admin."""
    team = Team()
    team.add("Ana", "admin"), team.add("Ben"), team.add("Cleo")
    return team


@pytest.fixture
def team(db):
    team = Team()
    for name, role in [
        ("Ana", "annotator"),
        ("Ben", "annotator"),
        ("Cleo", "annotator"),
        ("Rita", "reviewer"),
        ("Lead", "admin"),
    ]:
        team.add(name, role)
    return team
