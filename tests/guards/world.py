"""A project with something of every kind, so that fuzzed requests get past their 404."""

import traceback
from contextlib import contextmanager

from django.db import transaction

from annotation.actions.exports import exporting
from annotation.actions.imports import output_imports
from annotation.actions.segmenters import segmenter_versions
from annotation.actions.statistics import compute
from annotation.actions.steering import reworks
from annotation.actions.videos import licences, uploads
from annotation.models import BenchmarkItem, Evidence, Item, Video
from tests.app import twiffing, voting
from tests.app.conftest import Team, run_jobs
from tests.app.labelling import accepted, answer, event, filmed, final, finish, take, texts
from tests.app.suggesting import suggest_answers, suggest_boundaries
from tests.support.clips import numbered


class World(Team):
    """Lead is an admin and Ben an annotator. Each holds work of every kind that their role allows."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        for name, role in {
            "Ana": "",
            "Ben": "",
            "Cleo": "",
            "Dan": "",
            "Rita": "reviewer",
            "Lead": "admin",
        }.items():
            self.add(name, role or "annotator")
        self.done = finish(self, filmed(self, numbered(folder / "take.mp4"), 20))
        self.work = {"lead": {}, "ben": {}}
        self._hand_out()
        self.spare, self.removed = self.video("spare.mp4"), self.video("removed.mp4")
        self.lead.call("post", f"/api/videos/{self.removed.uuid}/remove/")
        accepted(self.dan.send(take(self.dan, "boundaries", self.video()), boundaries=[70]))
        rework = reworks.start(reworks.plan(self.lead.member, self.dan.user))
        self.export = exporting.request_export(self.lead.member, partial=True)
        compute.request(self.project)
        run_jobs()
        evidence = Evidence.objects.filter(snapshot__name="progress").order_by("key").first()
        self.parts = {
            "slug": "default",
            "uuid": self.done.uuid,
            "kind": "boundaries",
            "assignment_id": 0,
            "batch_id": self.done.batch_id,
            "redo_id": rework.pk,
            "number": segmenter_versions.active(self.project.pk).number,
            "order_id": self.order.pk,
            "run_id": 0,
            "grant_id": licences.grant(self.lead.member, licence="CC0", text="removed").pk,
            "folder_id": self.project.folders.create(path=bytes(folder)).pk,
            "freeing_id": self.project.freeings.create(author=self.lead.user, state="measured").pk,
            "key": "has_child",
            "part": "proxy.mp4",
            "member_id": self.cleo.member.pk,
            "intake_id": uploads.start_upload(self.lead.member, "v.mp4", 10**6).pk,
            "report": "progress",
            "evidence": evidence.key,
            "block": evidence.snapshot.content["blocks"][0]["key"],
            "extension": "csv",
            "secret": self.lead.call("post", f"members/{self.dan.member.pk}/link/")
            .json()["link"]
            .split("/")[-2],
        }

    def _hand_out(self):
        voting.captioned(self, "one.mp4"), voting.captioned(self, "two.mp4")
        self.order = voting.generate(self, hop1=2, cap=1)
        self.benchmark_item, undecided = BenchmarkItem.objects.order_by("id")
        voting.approve(self, self.benchmark_item)
        self.lead.call("post", f"/api/videos/{undecided.video.uuid}/gold/", {"use": "practice"})
        self.work["lead"]["review"] = take(self.lead, "review", self.contested())
        self.unreviewed = self.contested()
        asking, marking = final(self), self.video()
        suggest_boundaries(marking, 50), suggest_answers(asking, [event()] * 2)
        for name, held in self.work.items():
            person = getattr(self, name)
            held["boundaries"] = take(person, "boundaries", marking)
            held["questions"] = take(person, "questions", asking)
            held["futurebench"] = voting.take(person, undecided)
            accepted(person.send(held["futurebench"], "answer", answer="A"))
        self._hand_out_captions()
        self._hand_out_ratings()

    def _hand_out_ratings(self):
        self.twiff, film = twiffing.written(self), voting.added(self, "generated.mp4")
        Item.objects.filter(video=film).delete(), Video.objects.filter(pk=film.pk).update(generated=True)
        task = {"key": {"uuid": "u", "first": 1, "last": 2, "variant": 5}, "seed": 1, "scene": ""}
        task |= {"captions": ["In.", "Out."], "regions": [[0, 0.5], [0.5, 1]]}
        output_imports.add_generated(self.project, film.media, "Ours", task, True)
        output_imports.add_response(self.twiff, "Ours", {"reasoning": "So.", "answer": "Up."}, True)
        for name, held in self.work.items():
            held |= {kind: getattr(self, name).claim(kind) for kind in ("twiff", "twiff-scores", "mev-eval")}

    def _hand_out_captions(self):
        for name, held in self.work.items():
            person, video = getattr(self, name), final(self)
            answer(self, video, [event()] * 2)
            held["captions"] = take(person, "captions", video)
            held["practice"] = person.claim("practice")
            accepted(person.send(held["practice"], boundaries=[9]))
        self.captions = texts(held["captions"])


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Faults:
    """Gathers them, each place in the code once, so that one run names them all."""

    def __init__(self):
        self.found = {}

    @contextmanager
    def trying(self, *given):
        try:
            with undone():
                yield
        except (Exception, BaseExceptionGroup) as error:
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if ".venv" not in frame.filename
            ]
            place = f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
            causes = [str(one) for one in getattr(error, "exceptions", [error])]
            shown = ", ".join(ascii(part)[:300] for part in given)
            self.found.setdefault((place, given[0]), f"{place}: {ascii(causes)[:600]}\n    from {shown}")

    def check(self):
        assert not self.found, "\n".join(self.found.values())
