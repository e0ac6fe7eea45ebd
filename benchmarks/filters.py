"""The Pool page with 70,000 videos in triage: opening it, dragging a threshold, and applying the filters."""

import argparse
import hashlib
import multiprocessing
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import TypeVar
from uuid import UUID

from benchmarks import scale
from benchmarks.hardware import describe_hardware
from benchmarks.installation import embedded, run
from benchmarks.midcourse import ADMIN, SLUG, Tables
from benchmarks.scale import API, PAGE
from tests.support.servers import Postgres

T = TypeVar("T")
COPIES = 10  # one video in so many is a near-duplicate of the one before it
FILTERS = {"min_length": 3, "max_darkness": 0.9, "max_blur": 0.9, "min_motion": 0.01, "max_duplicate": 0.5}
BASELINE = "The list of videos, for comparison"


def seed(count: int) -> int:
    """Writes one batch of scored videos, with random measures and no footage, and returns its id."""
    from django.db import connection, transaction

    from annotation.actions import accounts, projects
    from annotation.actions.segmenters import segmenter_versions
    from annotation.actions.steering import batches

    project = projects.ensure_project(SLUG, team_size_known=True)
    accounts.ensure_member(project, ADMIN, "admin")
    batch, version = batches.ensure_batch(project, "Pool").pk, segmenter_versions.active(project.pk).pk
    rng, tables, previous = random.Random(0), Tables(), ""
    for number in range(count):
        sha256 = hashlib.sha256(str(number).encode()).hexdigest()
        picture = {"width": 1920, "height": rng.choice([360, 720, 1080]), "filmstrip": {}, "size_bytes": 1}
        length = {"frame_count": 500, "duration_us": round(rng.lognormvariate(2.6, 0.7) * 10**6)}
        quality = {name: rng.betavariate(2, 3) for name in ("darkness", "blur", "frozen", "motion")}
        tables.add("Media", sha256=sha256, held_out=number % 5 == 0, **picture, **length, **quality)
        video = {"uuid": UUID(int=rng.getrandbits(128)).hex, "name": f"{number}.mp4", "stage": "triage"}
        pk = tables.add("Video", project_id=project.pk, batch_id=batch, media_id=sha256, **video)
        tables.add("Item", project_id=project.pk, video_id=pk, kind="triage", slots=1, missing=1, free=1)
        tables.add("PreviewScore", video_id=pk, segmenter_id=version, multi=rng.random())
        if number % COPIES == 1:
            tables.add(
                "NearDuplicate", media_id=min(sha256, previous), other_id=max(sha256, previous), share=1
            )
        previous = sha256
    with transaction.atomic():
        tables.write()
    if connection.vendor == "postgresql":  # as its autovacuum would have
        connection.cursor().execute("VACUUM ANALYZE")
    return batch


def measure(count: int, runs: int) -> dict[str, tuple[float, float]]:
    """Each step's median seconds on the clock and of this process's CPU. Requests go through no socket."""
    from annotation.actions.jobs import runner
    from annotation.models import Job

    batch = seed(count)
    api, pages = scale.client_of(ADMIN, True), scale.client_of(ADMIN, False)
    times: dict[str, list[tuple[float, float]]] = {}

    def timed(row, step, *arguments):
        wall, cpu = time.perf_counter(), time.process_time()
        result = step(*arguments)
        times.setdefault(row, []).append((time.perf_counter() - wall, time.process_time() - cpu))
        return result

    def send(method, path, body):
        reply = method(API + path, body, content_type="application/json")
        if reply.status_code != 200:
            raise RuntimeError(f"{path} answered {reply.status_code}: {reply.content[:300]!r}")
        return reply.json()

    def apply(settings):
        send(api.patch, "filters/", settings)
        for job in Job.objects.filter(kind=Job.Kind.FILTERS, state=Job.State.QUEUED):
            runner.run(job.pk)

    for number in range(runs):
        timed(BASELINE, pages.get, f"{PAGE}videos/")
        timed("The Pool page", pages.get, f"{PAGE}pool/")
        first = timed("Its histograms, read afresh", send, api.post, "filters/preview/", {"batch": batch})
        dragged = {"batch": batch, "snapshot": first["snapshot"], **FILTERS, "threshold": number / runs}
        timed("One step of a drag, with six filters on", send, api.post, "filters/preview/", dragged)
    shown = send(api.post, "filters/preview/", FILTERS)
    timed(f"Applying filters that reject {shown['together']:,}", apply, FILTERS)
    timed("Undoing them", apply, dict.fromkeys(FILTERS))
    return {
        row: (median(one[0] for one in each), median(one[1] for one in each)) for row, each in times.items()
    }


def on_database(name: str, measure: Callable[..., T], *arguments: int) -> T:
    with ExitStack() as stack:
        variables = embedded(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="benchmark-pool-"))))
        if name == "PostgreSQL":
            variables["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        run(variables, "migrate")
        spawn = multiprocessing.get_context("spawn")
        process = stack.enter_context(ProcessPoolExecutor(1, spawn, scale.enter, (variables,)))
        return process.submit(measure, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.filters", description=__doc__)
    parser.add_argument("--videos", type=int, default=70_000, metavar="N")
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    parser.add_argument("--only", choices=["SQLite", "PostgreSQL"])
    options = parser.parse_args()
    if options.videos < 1 or options.runs < 1:
        parser.error("--videos and --runs must be at least 1")
    print("| Database | Step | Time | The server's CPU | Time, against the list |\n|" + " --- |" * 5)
    for name in [options.only] if options.only else ["SQLite", "PostgreSQL"]:
        rows = on_database(name, measure, options.videos, options.runs)
        for row, (wall, cpu) in rows.items():
            ratio = wall / rows[BASELINE][0]
            print(
                f"| {name} | {row} | {wall * 1000:,.0f} ms | {cpu * 1000:,.0f} ms | {ratio:.1f}x |",
                flush=True,
            )
    print(f"\n{describe_hardware()}")


if __name__ == "__main__":
    main()
