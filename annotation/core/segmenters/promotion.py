"""Whether a candidate is better than the active version, and so may replace it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.core.boundaries.scores import Pair

if TYPE_CHECKING:
    from numpy import ndarray as Array

MIN_HELD_OUT = 20
MARGIN = 0.01
SURENESS = 0.95
RESAMPLES = 2000
# A failure counts as no boundaries, which is right for a single-event video. This stops that from winning.
MOST_FAILED_SHARE = 0.1


@dataclass(frozen=True)
class F1Comparison:
    videos: int
    gain: float  # in boundary F1
    least_gain: float  # the gain that a share SURENESS of the resamples reach

    @property
    def won(self) -> bool:
        return self.videos >= MIN_HELD_OUT and self.least_gain >= MARGIN

    def outcome(self, candidate: str, rival: str, candidate_f1: float | None, rival_f1: float | None) -> str:
        if self.videos < MIN_HELD_OUT:
            return f"Only {self.videos} held-out videos were left to compare, and {MIN_HELD_OUT} are needed."
        known = candidate_f1 is not None and rival_f1 is not None
        scores = f" (F1 {candidate_f1:.2f}, against {rival_f1:.2f})" if known else ""
        if self.won:
            return f"{candidate} is clearly better than {rival}{scores}, and was put in use."
        return f"{candidate} is not clearly better than {rival}{scores}, so it was not put in use."

    @property
    def details(self) -> str:
        return (
            f"On {self.videos:,} held-out videos, the candidate's F1 minus the active version's is "
            f"{self.gain:+z.3f}. In {SURENESS:.0%} of random resamples of those videos, the difference is at "
            f"least {self.least_gain:+z.3f}. To be clearly better, a candidate needs {MARGIN:+.2f} there."
        )


def compare(candidate: Sequence[Pair], active: Sequence[Pair]) -> F1Comparison:
    """A paired bootstrap. Both lists must have the same videos in the same order."""
    rows = [[*one.f1_counts(), *other.f1_counts()] for one, other in zip(candidate, active, strict=True)]
    if not rows:
        return F1Comparison(0, 0.0, 0.0)
    ours, theirs = resampled(rows, ratio_of)
    gains = ours - theirs
    return F1Comparison(len(rows), float(gains[0]), reached(gains, SURENESS))


def resampled(
    rows: Sequence[Sequence[int]], measure: Callable[["Array"], "Array"]
) -> tuple["Array", "Array"]:
    """Two rivals' scores: first on all the videos, and then on each resample of them.

    A video's row has one rival's counts and then the other's. `measure` turns sums of counts into scores.
    """
    import numpy as np  # here, because the web process needs only the rest of this module

    kinds, counts = np.unique(rows, axis=0, return_counts=True)  # so that the videos' order is irrelevant
    drawn = np.random.default_rng(0).multinomial(len(rows), counts / len(rows), RESAMPLES)
    ours, theirs = np.hsplit(np.vstack([counts, drawn]) @ kinds.astype(float), 2)
    return measure(ours), measure(theirs)


def ratio_of(sums: "Array") -> "Array":
    """The first count over the second. With nothing to find and nothing suggested, a model is right."""
    empty = sums[:, 1] == 0
    ratios: Array = (sums[:, 0] + empty) / (sums[:, 1] + empty)
    return ratios


def reached(gains: "Array", sureness: float) -> float:
    """The gain that this share of the resamples reach."""
    import numpy as np

    return float(np.quantile(gains[1:], 1 - sureness))
