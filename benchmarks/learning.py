"""What the CPU segmenter learns from simulated annotators on real footage, in Markdown tables."""

import argparse
import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from annotation.core.boundaries.scores import Pair, score
from annotation.core.segmenters.prelabels import MIN_EXAMPLES, MIN_WEIGHT
from annotation.core.segmenters.promotion import compare
from benchmarks.learning_team import Answered, Idea, Team, references, weighed
from benchmarks.segmenter import FIRST_SOURCES, OTHER_SOURCES
from benchmarks.segmenter_clips import Clip, add_library_options, open_library
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.cpu.train import train
from segmentation_model.interface import Example

TAKES, TRAINING_SOURCES = 90, 4
ROUNDS = (25, 50, 90)  # videos answered so far
ZOOMS = Idea(lambda before, after: "zoom" in before + after)
LATER = Idea(lambda before, after: True, 800_000)
IDEAS = {
    "Only where a zoom starts or ends": ZOOMS,
    "Only where the camera sets off or comes to rest": Idea(lambda *moves: "static" in moves),
    "Every change, 0.8 s after it": LATER,
    "Only where a move left or up starts": Idea(lambda before, after: after in ("pan-left", "tilt-up")),
}
TEAMS = {
    "All careful, three answers a video": Team(),
    "One marks at random, three answers": Team(("careful", "careful", "random")),
    "One over-cuts, three answers": Team(("careful", "careful", "over-cutting")),
    "One marks at random, one answer": Team(("careful", "careful", "random"), answers=1),
    "One over-cuts, one answer": Team(("careful", "careful", "over-cutting"), answers=1),
}
CANDIDATES = {
    "Three people who mark at random": (ZOOMS, Team(("random",) * 3)),
    "A team with another idea": (LATER, Team()),
    "The same team, 0.5 s late": (replace(ZOOMS, delay_us=500_000), Team()),
    "The same team again (an equal model)": (ZOOMS, Team()),
}
PARTS = ("rounds", "weights", "candidates")


@dataclass(frozen=True)
class Split:
    """No source of `training` is among the others. `held_out` compares versions, and `test` is reported."""

    seed: int
    training: list[Clip]
    held_out: list[Clip]
    test: list[Clip]

    @classmethod
    def drawn(cls, clips: Sequence[Clip], seed: int) -> "Split":
        rng = random.Random(seed)
        sources = rng.sample(sorted({clip.source for clip in clips}), TRAINING_SOURCES)
        mixed = rng.sample(clips, len(clips))
        others = [clip for clip in mixed if clip.source not in sources]
        training = [clip for clip in mixed if clip.source in sources][: ROUNDS[-1]]
        return cls(seed, training, others[::2], others[1::2])

    def answers(self, idea: Idea, team: Team, again: bool = False) -> tuple[list[Answered], list[Answered]]:
        """About `training`, and about `held_out`."""
        rng = random.Random(f"{self.seed} {again}")
        training, held_out = (list(map(idea.applied, clips)) for clips in (self.training, self.held_out))
        return team.answer(training, rng), team.answer(held_out, rng, held_out=True)

    def f1(self, segmenter: CpuSegmenter, idea: Idea) -> float:
        return score(tried(segmenter, list(map(idea.applied, self.test))))["boundary_f1"] or 0


def tried(segmenter: CpuSegmenter, clips: Sequence[Clip]) -> list[Pair]:
    return [clip.against(clip.suggested_us(segmenter)) for clip in clips]


def trained(examples: Sequence[Example]) -> CpuSegmenter:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        train(lambda: examples, Path(folder))
        return CpuSegmenter(Path(folder))


def trusted(training: Sequence[Answered], held_out: Sequence[Answered]) -> list[Example]:
    return [example for example in weighed(training, held_out) if example.weight >= MIN_WEIGHT]


def levelled(examples: Sequence[Example]) -> list[Example]:
    """At their mean weight and not at 1, so that the day-one weights pull as hard as they otherwise do."""
    mean = fmean(example.weight for example in examples)
    return [replace(e, weight=mean, boundary_weights=[mean] * len(e.times_us)) for e in examples]


def wins(candidate: CpuSegmenter, active: CpuSegmenter, held_out: Sequence[Answered]) -> bool:
    clips = references(held_out)
    return compare(tried(candidate, clips), tried(active, clips)).won


def interval(values: np.ndarray, form: str = ".2f") -> str:
    """The mean over the splits, and the middle 95% of their resamples."""
    means = np.random.default_rng(0).choice(values, (5000, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return f"{values.mean():{form}} ({low:{form}} to {high:{form}})"


def print_header(*cells: str) -> None:
    print("\n|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def active_f1s(split: Split, idea: Idea) -> list[float]:
    """On day one, and after each round's comparison."""
    training, held_out = split.answers(idea, Team())
    active = CpuSegmenter()
    f1s = [split.f1(active, idea)]
    for count in ROUNDS:
        examples = trusted(training[:count], held_out)
        if len(examples) >= MIN_EXAMPLES and wins(candidate := trained(examples), active, held_out):
            active = candidate
            f1s.append(split.f1(active, idea))
        else:
            f1s.append(f1s[-1])
    return f1s


def print_rounds(splits: Sequence[Split]) -> None:
    print_header("The team's boundaries", "Day one", *(f"{n} videos" for n in ROUNDS), "Takeovers that hurt")
    for name, idea in IDEAS.items():
        f1s = np.array([active_f1s(split, idea) for split in splits])
        steps = np.diff(f1s)
        print_row(name, *map(interval, f1s.T), f"{(steps < 0).sum()} of {(steps != 0).sum()}")


def print_weights(splits: Sequence[Split]) -> None:
    print_header("Team of three", "Equal weights", "By agreement", "Gain")
    for name, team in TEAMS.items():
        f1s = []
        for split in splits:
            answers = split.answers(ZOOMS, team)
            both = levelled(weighed(*answers)), trusted(*answers)
            f1s.append([split.f1(trained(examples), ZOOMS) for examples in both])
        plain, weighted = np.array(f1s).T
        print_row(name, f"{plain.mean():.2f}", f"{weighted.mean():.2f}", interval(weighted - plain, "+z.3f"))


def print_candidates(splits: Sequence[Split]) -> None:
    print_header("The candidate learnt from", "Its F1", "The active model's", "Turned down")
    answers = [split.answers(ZOOMS, Team()) for split in splits]
    actives = [trained(trusted(*own)) for own in answers]
    usual = np.mean([split.f1(active, ZOOMS) for split, active in zip(splits, actives, strict=True)])
    for name, (idea, team) in CANDIDATES.items():
        f1s, lost = [], 0
        for split, active, (_, held_out) in zip(splits, actives, answers, strict=True):
            # No label is dropped, or the worst of these would never be trained.
            candidate = trained(weighed(*split.answers(idea, team, again=True)))
            f1s.append(split.f1(candidate, ZOOMS))
            lost += not wins(candidate, active, held_out)
        print_row(name, f"{np.mean(f1s):.2f}", f"{usual:.2f}", f"{lost} of {len(splits)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learning", description=__doc__)
    parser.add_argument("--splits", type=int, default=30, metavar="N", help="each seeded (%(default)s)")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--only", choices=PARTS)
    add_library_options(parser)
    options = parser.parse_args()
    if options.splits < 2:
        parser.error("--splits must be at least 2")
    with tempfile.TemporaryDirectory(prefix="benchmark-") as name:
        library, seed = open_library(parser, options, Path(name)), options.seed
        clips = library.takes(FIRST_SOURCES, TAKES, seed) + library.takes(OTHER_SOURCES, TAKES, seed + 1)
        splits = [Split.drawn(clips, seed + number) for number in range(options.splits)]
        for part, show in zip(PARTS, (print_rounds, print_weights, print_candidates), strict=True):
            if options.only in (None, part):
                show(splits)


if __name__ == "__main__":
    main()
