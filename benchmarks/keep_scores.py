"""What the learnt chance of being worth keeping costs with 70,000 videos, once they are described."""

import argparse
import time
from collections.abc import Callable

import numpy as np

from annotation.core.heads.descriptions import LENGTH, packed
from annotation.core.heads.fitting import Head
from benchmarks.filters import on_database, seed
from benchmarks.hardware import describe_hardware


def measure(count: int) -> dict[str, float]:
    """This process's CPU seconds for each step. The descriptions and the head are random."""
    from annotation.actions.heads import keep_scores
    from annotation.actions.pool import screening
    from annotation.models import Batch, KeepScore
    from annotation.queries.segmenters.chances import chances_of

    batch, random, seconds = Batch.objects.get(pk=seed(count)), np.random.default_rng(0), {}
    project = batch.project
    Batch.objects.filter(pk=batch.pk).update(threshold=0)

    def timed(row: str, step: Callable[..., object], *arguments: object) -> None:
        began = time.process_time()
        step(project.pk, *arguments)
        seconds[row] = time.process_time() - began

    timed("Reading the segmenter's chances, for comparison", chances_of)
    described = (
        KeepScore(video_id=pk, project=project, description=packed(random.normal(0, 0.03, LENGTH)))
        for pk in project.videos.values_list("pk", flat=True)
    )
    KeepScore.objects.bulk_create(described, 1000)
    project.heads.create(number=1, weights=Head(1, random.normal(size=(2, LENGTH)), np.zeros(2)).to_json())
    timed("Scoring the pool with a new head", keep_scores.follow_head, lambda share: None)
    timed("Ordering the triage queue by it", screening.screen_all, lambda share: None)
    timed("Reading the learnt chances", chances_of)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.keep_scores", description=__doc__)
    parser.add_argument("--videos", type=int, default=70_000, metavar="N")
    parser.add_argument("--database", choices=["SQLite", "PostgreSQL"], default="SQLite")
    options = parser.parse_args()
    print("| Step | CPU |\n| --- | --- |")
    for row, seconds in on_database(options.database, measure, options.videos).items():
        print(f"| {row} | {seconds:.2f} s |")
    print(f"\n{describe_hardware()}")


if __name__ == "__main__":
    main()
