"""Which videos of a pool its filters reject. The model's threshold is one more filter.

A pool is held as columns, so that the same code judges one new video and previews 70,000.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.core.limits import MAX_SIDE_PIXELS, MAX_VIDEO_HOURS

Mask = NDArray[np.bool_]
Values = NDArray[np.float64]  # NaN where nothing was measured, which no threshold rejects
# A filter's value by its name: a threshold, True for BLANK, or conditions for METADATA. None is off.
Settings = Mapping[str, Any]
Scopes = Mapping[int, Settings]  # by the batch's id, or EVERY_BATCH. A video must pass its batch's and those.

EVERY_BATCH = 0
BLANK, METADATA, MODEL, DUPLICATE = "blank", "metadata", "threshold", "max_duplicate"
# Dark footage is not black as long as anything in it moves.
BLACK_DARKNESS, BLACK_MOTION, ALL_FROZEN = 0.99, 0.01, 0.999


@dataclass(frozen=True)
class Threshold:
    """A filter that rejects the videos on one side of a value. A video exactly at the value stays."""

    title: str
    measure: str
    rejects_above: bool
    most: float  # the largest value that it can be given
    meaning: str
    unit: str = ""


LONGEST_S = MAX_VIDEO_HOURS * 3600
THRESHOLDS = {
    "min_length": Threshold("Too short", "length", False, LONGEST_S, "Its length in seconds", "s"),
    "max_length": Threshold("Too long", "length", True, LONGEST_S, "Its length in seconds", "s"),
    "min_resolution": Threshold(
        "Low resolution", "resolution", False, MAX_SIDE_PIXELS, "The shorter side in pixels", "px"
    ),
    "max_darkness": Threshold("Dark", "darkness", True, 1, "0 is bright, and 1 is black"),
    "max_blur": Threshold("Blurred", "blur", True, 1, "0 is sharp, and 1 has no detail"),
    "max_frozen": Threshold("Frozen", "frozen", True, 1, "The share of its length in which nothing moves"),
    "min_motion": Threshold(
        "Little motion", "motion", False, 100, "The percentage of the picture that changes", "%"
    ),
    MODEL: Threshold("The model", "chance", False, 1, "The model's chance that it is multi-event"),
    DUPLICATE: Threshold(
        "Near-duplicate", "duplicate", True, 1, "The share of it that a better video, which stays, also shows"
    ),
}
# A video that several filters reject is counted for the first. Near-duplicates must come last, so that the
# best of a group is chosen from those that nothing else rejects.
TITLES = {
    BLANK: "Entirely black or frozen",
    METADATA: "Metadata",
    **{name: threshold.title for name, threshold in THRESHOLDS.items()},
}


class Copy(NamedTuple):
    """Two near-duplicates, by their rows in the pool."""

    worse: int
    better: int
    share: float  # how much of the worse one is in the better


@dataclass
class Pool:
    """Each array has a row for each video."""

    ids: NDArray[np.int64]  # in rising order
    batches: NDArray[np.int64]
    open: Mask  # filters may reject it. The others are here as the better of two near-duplicates.
    measures: dict[str, Values]
    copies: Sequence[Copy] = ()  # in the order of their worse videos, from the best down
    matches: dict[str, Mask] = field(default_factory=dict)  # by a condition on metadata
    # Added plainly to a batch whose BLANK filter is on only by default. That filter leaves them alone.
    spared: Mask | None = None

    def within(self, batch_id: int) -> Mask:
        return self.open if batch_id == EVERY_BATCH else self.open & (self.batches == batch_id)

    def nothing(self) -> Mask:
        return np.zeros(len(self.ids), bool)


def is_on(value: object) -> bool:
    """Whether a filter with this value is on. A threshold of 0 counts as on."""
    return value is not None and value is not False and value != []


def describe(name: str, value: Any) -> str:
    """A filter that is on, in words."""
    if name == METADATA:
        return f"{TITLES[name]}: {' or '.join(value)}"
    if name == MODEL:
        return "The model orders triage" + (f", and rejects below {value:g}" if value else "")
    if threshold := THRESHOLDS.get(name):
        side = "above" if threshold.rejects_above else "below"
        return f"{threshold.title}: {side} {value:g} {threshold.unit}".strip()
    return TITLES[name]


def is_black(darkness: Any, motion: Any) -> Any:
    """Takes numbers or arrays, as `is_frozen` does."""
    return (darkness >= BLACK_DARKNESS) & (motion < BLACK_MOTION)


def is_frozen(frozen: Any) -> Any:
    return frozen >= ALL_FROZEN


def rejections(pool: Pool, scopes: Scopes) -> dict[str, Mask]:
    """For each filter in the order of `TITLES`, the videos that it rejects."""
    found = {name: pool.nothing() for name in TITLES}
    for batch_id, settings in scopes.items():
        for name, value in settings.items():
            if is_on(value) and name != DUPLICATE:
                failing = _failing(pool, name, value) & pool.within(batch_id)
                if name == BLANK and batch_id != EVERY_BATCH and pool.spared is not None:
                    failing &= ~pool.spared
                found[name] |= failing
    limits = duplicate_limits(pool, scopes)
    if np.isfinite(limits).any():
        found[DUPLICATE] = duplicate_shares(pool, any_of(found), limits)[0] > limits
    return found


def any_of(found: Mapping[str, Mask], but: str = "") -> Mask:
    rejected: Mask = np.logical_or.reduce([mask for name, mask in found.items() if name != but])
    return rejected


def first_causes(found: Mapping[str, Mask]) -> list[str]:
    """For each video, the name of the first filter that rejects it, or else an empty string."""
    return list(np.select(list(found.values()), list(found), "").tolist())


def duplicate_limits(pool: Pool, scopes: Scopes) -> Values:
    """Each video's threshold for near-duplicates, which is infinite where there is none."""
    limits = np.full(len(pool.ids), np.inf)
    for batch_id, settings in scopes.items():
        if (limit := settings.get(DUPLICATE)) is not None:
            limits = np.where(pool.within(batch_id), np.minimum(limits, limit), limits)
    return limits


def duplicate_shares(pool: Pool, rejected: Mask, limits: Values) -> tuple[Values, dict[int, int]]:
    """How much of each video is in a better one that stays, and by row, which one that is.

    A video is never measured against one that is rejected, here or by another filter. So whatever is
    rejected as a near-duplicate has a copy that stays.
    """
    gone, limit_of = rejected.tolist(), limits.tolist()
    largest: dict[int, float] = {}
    keepers = {}
    for worse, better, share in pool.copies:
        if not gone[better] and share > largest.get(worse, 0):
            largest[worse], keepers[worse] = share, better
            gone[worse] |= share > limit_of[worse]
    shares = np.full(len(pool.ids), np.nan)
    shares[list(largest)] = list(largest.values())
    return shares, keepers


def failing_threshold(name: str, values: Values, limit: float) -> Mask:
    return values > limit if THRESHOLDS[name].rejects_above else values < limit


def _failing(pool: Pool, name: str, value: Any) -> Mask:
    measures = pool.measures
    if name == BLANK:
        blank: Mask = is_black(measures["darkness"], measures["motion"]) | is_frozen(measures["frozen"])
        return blank
    if name == METADATA:
        return any_of({condition: pool.matches[condition] for condition in value})
    return failing_threshold(name, measures[THRESHOLDS[name].measure], value)
