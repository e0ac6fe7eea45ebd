"""A project in mid-course, written in bulk and without footage, and a cache of such databases.

Usage: python -m benchmarks.midcourse VIDEOS. It fills the empty database that the environment names.
"""

import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from uuid import UUID

import django

from annotation.core.labels.captions import GLOBAL_TEXTS
from annotation.formats.exports.mev import ATTRIBUTES
from benchmarks import material
from benchmarks.harness import FPS
from benchmarks.installation import embedded
from tests.support.servers import CHECKOUT, Postgres, program

SLUG = "midcourse"
ANNOTATORS, ACTIVE, BATCHES, EXPORTS, GOLD = 50, 10, 20, 5, 20
ADMIN, LEADER, USUAL = "Simulated admin", "Simulated 0", "Simulated 1"
# Where each stretch of the project ends, as a share of its videos. The rest are untouched.
LABELLED, FINAL, IN_REVIEW, LED = 0.2, 0.39, 0.4, 0.8
REMOVED, REFUSED = 331, 199  # one video in so many
WAITING = 60  # reported, flagged and skipped videos: an admin keeps up with them, and each list fills a page
FRAME_US = 1_000_000 // FPS
SUBJECTS = ("kitchen", "street", "garden", "harbour", "studio", "market", "forest", "station", "beach")
TEXTS = dict.fromkeys(GLOBAL_TEXTS, "A take.")
LABELS = {
    **dict.fromkeys(("has_camera_motion", "focus_shift", *ATTRIBUTES), False),
    **{"caption": "An event.", "camera_motion_label": "static", "camera_motion_desc": "It stays still."},
}


def installed(videos: int, folder: Path, cache: Path, postgres: Postgres | None = None) -> dict[str, str]:
    """The environment of a new installation in `folder` that holds such a project."""
    sources = [Path(__file__), *sorted((CHECKOUT / "annotation/migrations").glob("*.py"))]
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    kept = cache / f"{videos}-{version}.{'dump' if postgres else 'sqlite3'}"
    url = postgres.new_database() if postgres else ""
    variables = embedded(folder) | {"DATABASE_URL": url}
    database = folder / "longtake.sqlite3"
    for needed in (folder, cache):
        needed.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        print(f"Making {kept}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", __name__, str(videos)], env=os.environ | variables, check=True)
        partial = kept.with_suffix(".partial")
        if postgres:
            subprocess.run([program("pg_dump"), "-Fc", "-Z1", "-f", partial, url], check=True)
        else:
            shutil.copy(database, partial)
        partial.rename(kept)
    elif postgres:
        subprocess.run([program("pg_restore"), "-j2", "-d", url, kept], check=True)
    else:
        shutil.copy(kept, database)
    if postgres:  # as its autovacuum would have long since
        subprocess.run([program("psql"), "-q", "-c", "VACUUM ANALYZE", "-c", "CHECKPOINT", url], check=True)
    return variables


class Tables:
    """Rows that are written without the ORM, which would take ten times as long. Each is given its id."""

    def __init__(self) -> None:
        self._rows: dict[str, list[dict]] = defaultdict(list)

    def add(self, model: str, /, **values: object) -> int:
        self._rows[model].append(values)
        return values.setdefault("id", len(self._rows[model]))

    def write(self) -> None:
        from django.apps import apps
        from django.core.management.color import no_style
        from django.db import connection, models
        from django.utils import timezone

        now = timezone.now()
        for name, rows in self._rows.items():
            model = apps.get_model("annotation", name)
            fields, plain = model._meta.concrete_fields, []
            for field in fields:
                stamped = getattr(field, "auto_now", False) or getattr(field, "auto_now_add", False)
                default = now if stamped else field.get_default()
                if isinstance(field, models.JSONField):
                    plain.append(
                        (field.attname, json.dumps, None if default is None else json.dumps(default))
                    )
                elif isinstance(field, models.DateTimeField):
                    adapt = connection.ops.adapt_datetimefield_value
                    plain.append((field.attname, adapt, adapt(default)))
                else:
                    plain.append((field.attname, lambda value: value, default))
            values = (
                [adapt(row[key]) if key in row else usual for key, adapt, usual in plain] for row in rows
            )
            table = f"{model._meta.db_table} ({', '.join(f'{chr(34)}{f.column}{chr(34)}' for f in fields)})"
            with connection.cursor() as cursor:
                if connection.vendor == "sqlite":
                    cursor.executemany(
                        f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", values
                    )
                    continue
                with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    for row in values:
                        copy.write_row(row)
                for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                    cursor.execute(statement)


class Seeder:
    def __init__(self, count: int) -> None:
        from django.utils import timezone

        from annotation.actions import accounts, projects
        from annotation.actions.segmenters import segmenter_versions
        from annotation.actions.steering import batches
        from annotation.core.time import FrameTable
        from annotation.models import AuditEntry, Job, User

        project = projects.ensure_project(SLUG, team_size_known=True)
        self.admin = accounts.ensure_member(project, ADMIN, "admin").pk
        roles = ["reviewer" if number in (2, 3) else "annotator" for number in range(ANNOTATORS)]
        self.team = [
            accounts.ensure_member(project, f"Simulated {n}", role).pk for n, role in enumerate(roles)
        ]
        self.batches = [batches.ensure_batch(project, f"Batch {number}").pk for number in range(BATCHES)]
        self.segmenter, self.own = segmenter_versions.active(project.pk).pk, {"project_id": project.pk}
        self.count, self.rng, self.tables, self.now = count, random.Random(0), Tables(), timezone.now()
        self.packed = FrameTable([FRAME_US] * material.FRAMES).pack()
        User.objects.update(last_login=self.now)
        for model in (AuditEntry, Job):  # their ids are given below
            model.objects.all().delete()

    def write(self) -> None:
        for number in range(self.count):
            self.video(number)
        for _ in range(EXPORTS):
            summary = {"videos": 0, "events": 0, "left_out": {}, "files": {}}
            made = {"uuid": self.uuid(), "author_id": self.admin, "partial": False, "summary": summary}
            self.job("export", self.tables.add("Export", **made, **self.own), "quick")
        self.tables.write()

    def uuid(self) -> str:
        return UUID(int=self.rng.getrandbits(128), version=4).hex

    def video(self, number: int) -> None:
        add, pk, share = self.tables.add, number + 1, number / self.count
        self.at = self.now - timedelta(days=40 * (1 - share))
        sha256 = hashlib.sha256(str(number).encode()).hexdigest()
        filmstrip = {"every": 20, "tiles": 30, "columns": 20, "width": 128, "height": 72}
        picture = {"size_bytes": 1, "width": 1280, "height": 720, "filmstrip": filmstrip, "hard_cuts_us": []}
        length = {"frame_count": material.FRAMES, "duration_us": material.FRAMES * FRAME_US}
        add("Media", sha256=sha256, held_out=number % 5 == 0, **picture, **length)
        add("FrameTimes", media_id=sha256, packed=self.packed)
        add("Fingerprint", media_id=sha256, packed=b"")
        names = {"name": f"take-{number:06}.mp4", "folder": SUBJECTS[number % len(SUBJECTS)]}
        video = {"uuid": self.uuid(), "media_id": sha256, "batch_id": self.batches[int(share * BATCHES)]}
        video["hold"] = (
            "reported" if pk % (self.count // WAITING) == 2 else "removed" if pk % REMOVED == 0 else ""
        )
        video["licence"] = "CC BY 4.0" if number % 4 else ""
        video["search_text"] = f"{names['folder']}/{names['name']}"
        self.job(
            "ingest",
            add("IngestRecord", size_bytes=1, status="ready", video_id=pk, **names, **self.own),
            "media",
        )
        if pk % REFUSED == 0:
            add("IngestRecord", size_bytes=0, status="refused", reason="It is empty.", **names, **self.own)
        add("Prelabel", video_id=pk, segmenter_id=self.segmenter, multi=0.9, **self.cuts(number))
        self.job("prelabel", pk, "segment")
        self.note(pk, "added", self.admin)
        if video["hold"]:
            decided = {"decided_at": self.at} if video["hold"] == "removed" else {}
            add("Report", video_id=pk, author_id=self.team[1], reason="unusable", **decided)
            self.note(pk, video["hold"], self.admin)

        if share < IN_REVIEW:
            video |= self.results(number, share, video["hold"])
        else:
            doubtful = share >= LED and pk % int(self.count * (1 - LED) / WAITING) == 0
            video["flags"] = "It seems to have a hard cut at 0:03." if doubtful else ""
            people = self.team[:1] if share < LED else []
            item = self.item(number, "boundaries", 3, people, video["hold"], rank=2 if doubtful else 1)
            if pk % int(self.count * (1 - IN_REVIEW) / WAITING) == 1:
                add(
                    "Assignment", item_id=item, user_id=self.team[4], state="skipped", skip_reason="Too dark."
                )
        add("Video", **names, **video, **self.own)

    def results(self, number: int, share: float, hold: str) -> dict[str, object]:
        """What three answers led to, as fields of the video."""
        add, pk, cuts = self.tables.add, number + 1, self.cuts(number)
        item = self.item(number, "boundaries", 3, self.three(), hold)
        found = {"tolerance_ms": 500, "annotators": 3, "guidelines_version": 1, "disputes": []}
        found |= {"support": [3] * len(cuts["frames"]), "near_misses_us": [], "leftovers_us": {}}
        consensus = add("Consensus", item_id=item, **cuts, **found)
        self.job("consensus", item, "quick")
        if share >= FINAL:
            self.item(number, "review", 1, [], hold, consensus_id=consensus)
            return {"stage": "review"}
        final = add(
            "Segmentation", video_id=pk, version=1, consensus_id=consensus, created_at=self.at, **cuts
        )
        video = {"stage": "final", "final_id": final, "gold": "practice" if number < GOLD else ""}
        if not cuts["frames"]:
            return video
        events = len(cuts["frames"]) + 1
        keys = ["has_animal"] if share < LABELLED else ["camera", "has_animal"]
        about = {"segmentation_id": final, "scope": {"events": [keys] * events, "global_prompt": []}}
        task = self.item(number, "questions", 3, self.three() if share < LABELLED else [], hold, **about)
        add(
            "Suggestion",
            item_id=task,
            model="CPU segmenter",
            content={"events": [{}] * events, "global_prompt": {}},
        )
        self.job("suggest-locally", task, "segment")
        if share >= LABELLED:
            return video | {"phase": "questions", "task_id": task}
        label_set = {"events": [{"values": LABELS}] * events, "global_prompt": {"values": TEXTS}}
        labels = add(
            "Labels", video_id=pk, segmentation_id=final, item_id=task, cause="majority", label_set=label_set
        )
        return video | {"phase": "complete", "labels_id": labels}

    def three(self) -> list[int]:
        return self.rng.sample([self.admin, *self.team[:ACTIVE]], 3)

    def cuts(self, number: int) -> dict[str, object]:
        verdict = "single-event" if number % 10 == 9 else "difficult" if number % 50 == 7 else "multi-event"
        frames = material.boundaries(number) if verdict == "multi-event" else []
        return {"verdict": verdict, "frames": frames, "times_us": [frame * FRAME_US for frame in frames]}

    def item(self, number: int, kind: str, slots: int, people: list[int], hold: str, **fields: object) -> int:
        add, missing, cuts = self.tables.add, slots - len(people), self.cuts(number)
        state = "complete" if not missing else "paused" if hold else "open"
        size = {"slots": slots, "missing": missing, "free": missing}
        item = add("Item", video_id=number + 1, kind=kind, state=state, **size, **fields, **self.own)
        said = {"verdict": cuts["verdict"], "boundaries": cuts["frames"]}
        for slot, user in enumerate(people):
            done = {"state": "submitted", "submitted": said, "leased_at": self.at, "updated_at": self.at}
            part = add("Assignment", item_id=item, user_id=user, slot=slot, slots=slots, **done)
            self.note(number + 1, "answered", user)
            given = {"assignment_id": part, "author_id": user, "created_at": self.at}
            given |= {"guidelines_version": 1, "blind": True}
            if kind == "boundaries":
                add("Answer", **given, **cuts)
            else:
                events = [{"has_animal": False}] * (len(cuts["frames"]) + 1)
                add("LabelAnswer", **given, content={"events": events, "global_prompt": {}})
        return item

    def job(self, kind: str, subject: int, queue: str) -> None:
        done = {"state": "done", "attempts": 1, "sent_at": self.at, "heartbeat_at": self.at}
        self.tables.add("Job", kind=kind, subject_id=subject, queue=queue, **done, **self.own)

    def note(self, video: int, action: str, actor: int) -> None:
        self.tables.add(
            "AuditEntry", video_id=video, actor_id=actor, action=action, created_at=self.at, **self.own
        )


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.config.settings"
    django.setup()
    from django.core.management import call_command
    from django.db import connection, transaction

    call_command("migrate", verbosity=0)
    with transaction.atomic():
        if connection.vendor == "postgresql":  # the rows are made up while the transaction waits
            connection.cursor().execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        Seeder(int(sys.argv[1])).write()
    connection.close()


if __name__ == "__main__":
    main()
