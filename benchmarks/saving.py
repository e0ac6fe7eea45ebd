"""What triage and asking less save on an MEV-shaped pool, and what they lose, with simulated people."""

import argparse
import gc
import multiprocessing
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import installation
from benchmarks.saving_costs import QUEUES, Cost, Outcome, cost_of
from benchmarks.saving_people import CAREFUL, CARELESS, Take, make_pool
from benchmarks.saving_variants import closing_early, in_grid, two_in_triage
from benchmarks.scale import enter

TODAY, NEW = "Defaults", "New"
EARLY, TWO = "Defaults, closing early", "New, two in triage"
GRID = "New, in the grid"
WAYS: dict[str, dict[str, Any]] = {
    TODAY: {},
    NEW: {"triage_annotators": 1, "skip_settled": True, "caption_review_percent": 20},
}
TEAMS = {"Careful": CAREFUL, "Careless": CARELESS}
RESAMPLES = 2000

Outcomes = Mapping[tuple[str, str], Outcome]  # by team and way


def set_up(folder: str) -> None:
    """Gives this process a database of its own."""
    gc.set_threshold(50_000)  # as the command does
    enter(installation.embedded(Path(tempfile.mkdtemp(dir=folder))))
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    setup_test_environment()
    call_command("migrate", verbosity=0)


def run(pool: Sequence[Take], team: str, way: str) -> Outcome:
    from benchmarks.saving_project import carry_out

    return carry_out(pool, TEAMS[team], WAYS[way])


def costs(pool: Sequence[Take], outcome: Outcome, counts: Callable[[str, Take], bool]) -> np.ndarray:
    """A row for each video, with the summed `Cost` of those of its answers that count."""
    rows, found = {take.name: row for row, take in enumerate(pool)}, np.zeros((len(pool), len(Cost._fields)))
    for answer in outcome.answers:
        take = pool[row := rows[answer.video]]
        if counts(answer.kind, take):
            found[row] += cost_of(answer, take)
    return found


def shares(new: np.ndarray, old: np.ndarray) -> list[str]:
    """Each measure's ratio, with a 95% interval from resampling the videos."""
    weights = np.random.default_rng(0).multinomial(len(old), [1 / len(old)] * len(old), RESAMPLES)
    low, high = np.quantile((weights @ new) / (weights @ old), [0.025, 0.975], axis=0)
    ratios = zip(new.sum(0) / old.sum(0), low, high, strict=True)
    return [f"{ratio:.0%} ({100 * least:.0f}–{100 * most:.0f})" for ratio, least, most in ratios]


def rejecting(kind: str, take: Take) -> bool:
    """All that is spent on a video that should be rejected, however far it gets."""
    return not take.good


def whole_project(kind: str, take: Take) -> bool:
    return True


PARTS = {"Rejecting": rejecting, "Whole project": whole_project}
MEASURES = ("Answers", "Key presses", "Footage shown", "Time watching")


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def print_stages(pool: Sequence[Take], outcomes: Outcomes, team: str) -> None:
    stages = {stage: lambda kind, take, stage=stage: kind == stage for stage in QUEUES}
    rows = []
    for name, counts in (stages | PARTS).items():
        old, new = (costs(pool, outcomes[team, way], counts).sum(0) for way in (TODAY, NEW))
        rows.append([name, *(f"{was:,.0f} → {now:,.0f}" for was, now in zip(old, new, strict=True))])
    table(f"{team} people, from the defaults to the new way, in seconds", ["Stage", *MEASURES], rows)


def print_shares(pool: Sequence[Take], outcomes: Outcomes) -> None:
    rows = []
    for part, counts in PARTS.items():
        for team in TEAMS:
            for new, old in ((NEW, TODAY), (NEW, EARLY), (GRID, TODAY), (TWO, TODAY)):
                both = (costs(pool, outcomes[team, way], counts) for way in (new, old))
                rows.append([part, team, new, old, *shares(*both)])
    table("One way's share of another", ["Work", "People", "Way", "Against", *MEASURES], rows)


def print_losses(pool: Sequence[Take], outcomes: Outcomes) -> None:
    good = {take.name for take in pool if take.good}
    rows = [
        [
            *key,
            len(good - one.released),
            len(good & one.rejected_in_triage),
            len(one.released - good),
            len(one.faulty),
        ]
        for key, one in sorted(outcomes.items())
    ]
    columns = ["People", "Way", "Good lost", "Of those, in triage", "Others released", "Faulty captions"]
    table(f"Of {len(good)} good videos", columns, rows)


def print_estimates(pool: Sequence[Take], outcomes: Outcomes) -> None:
    """The page calls a video good if the timeline would release it, which the run without triage shows."""
    good, rows = {take.name for take in pool if take.good}, []
    for team in TEAMS:
        new, released = outcomes[team, NEW], outcomes[team, TODAY].released
        low, high = new.estimates.get("lost_in_all_interval", (None, None))
        truths = (len(new.rejected_in_triage & videos) for videos in (released, good))
        rows.append([team, f"{new.estimates['lost_in_all']} ({low} to {high})", *truths])
    columns = ["People", "The page's estimate", "Released without triage", "Truly good"]
    table("Videos that triage lost", columns, rows)


def print_forecasts(outcomes: Outcomes) -> None:
    rows = []
    for key, one in outcomes.items():
        later = [answer.kind for answer in one.answers[one.half_way :]]
        rows.append([*key, *(f"{one.forecast.get(stage, 0)}, {later.count(stage)}" for stage in QUEUES)])
    table("Answers left half-way: the forecast, and what came", ["People", "Way", *QUEUES], rows)


def report(pool: Sequence[Take], runs: Outcomes) -> None:
    outcomes = dict(runs)
    for team in TEAMS:
        today, new = runs[team, TODAY], runs[team, NEW]
        outcomes[team, EARLY] = closing_early(pool, today)
        outcomes[team, TWO] = two_in_triage(pool, new, today)
        outcomes[team, GRID] = in_grid(new)
        print_stages(pool, outcomes, team)
    print_shares(pool, outcomes)
    print_losses(pool, outcomes)
    print_estimates(pool, outcomes)
    print_forecasts(runs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.saving", description=__doc__)
    parser.add_argument("--videos", type=int, default=1000, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    options = parser.parse_args()
    pool, keys = make_pool(options.videos, options.seed), [(team, way) for team in TEAMS for way in WAYS]
    spawning = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(None, spawning, set_up, (folder,)) as processes,
    ):
        runs = {key: processes.submit(run, pool, *key) for key in keys}
        report(pool, {key: one.result() for key, one in runs.items()})


if __name__ == "__main__":
    main()
