"""The learnt chance that a video is worth keeping, and whether it ranks better than the segmenter's."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, tanh

import numpy as np

from annotation.core.segmenters.promotion import MIN_HELD_OUT, RESAMPLES, SURENESS

FEWEST_OF_EACH = 5  # good and rejected videos
SUREST = 0.995  # beyond this, a segmenter's chance is not believed


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - SUREST), SUREST)
    return log(chance / (1 - chance))


def learnt_chance(multi: float, trust: float, lean: float) -> float:
    """`multi` is the segmenter's chance, and `lean` is what the pictures add to the log of the odds."""
    return (1 + tanh((trust * log_odds(multi) + lean) / 2)) / 2


def are_enough(good: Sequence[bool]) -> bool:
    return len(good) >= MIN_HELD_OUT and FEWEST_OF_EACH <= sum(good) <= len(good) - FEWEST_OF_EACH


@dataclass(frozen=True)
class RankingComparison:
    videos: int
    learnt: float  # how often a good video is ranked above a rejected one: the area under the ROC curve
    segmenter: float
    least_gain: float  # the gain that a share SURENESS of the resamples reach

    @property
    def won(self) -> bool:
        return self.least_gain > 0

    @property
    def outcome(self) -> str:
        return (
            f"On {self.videos:,} held-out videos, the learnt chance puts a good video before a rejected one "
            f"{self.learnt:.0%} of the time, and the segmenter's chance {self.segmenter:.0%}. That is "
            f"{'clearly better' if self.won else 'not clearly better'}."
        )


def compare(learnt: Sequence[float], segmenter: Sequence[float], good: Sequence[bool]) -> RankingComparison:
    """A paired bootstrap, which draws the good and the rejected videos apart."""
    is_good, random = np.array(good, bool), np.random.default_rng(0)
    ours, theirs = (
        (1 + np.sign(np.subtract.outer(chances[is_good], chances[~is_good]))) / 2
        for chances in (np.array(learnt), np.array(segmenter))
    )
    rows, columns = (random.multinomial(size, np.full(size, 1 / size), RESAMPLES) for size in ours.shape)
    gains = (rows @ (ours - theirs) * columns).sum(axis=1) / ours.size
    least_gain = float(np.quantile(gains, 1 - SURENESS))
    return RankingComparison(len(good), float(ours.mean()), float(theirs.mean()), least_gain)
