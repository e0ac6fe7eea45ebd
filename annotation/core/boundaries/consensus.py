"""Combines several annotators' verdicts and marks into one result, and decides whether it needs review."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.grouping import Group, Mark, group_marks, middle_pair
from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_ANNOTATORS
from annotation.core.time import MILLISECOND, FrameTable

DEFAULT_TOLERANCE_MS = 500
USUAL_ANNOTATORS = 3
# Fifteen frames at 29.97 fps last 500.5 ms, and should agree as they do at 30 fps.
FRAME_SLACK_US = MILLISECOND


class Dispute(StrEnum):
    VERDICTS_DIFFER = "verdicts-differ"
    NEAR_MISS = "near-miss"
    NOTHING_SURVIVED = "nothing-survived"
    SHORT_EVENT = "short-event"
    OVERRUN = "overrun"

    @property
    def label(self) -> str:
        return {
            Dispute.VERDICTS_DIFFER: "The verdicts differ",
            Dispute.NEAR_MISS: "Two people nearly agree on a boundary",
            Dispute.NOTHING_SURVIVED: "No boundary has a majority",
            Dispute.SHORT_EVENT: "An event is shorter than δ",
            Dispute.OVERRUN: "The marks are too dense to match exactly",
        }[self]


class ReviewPolicy(StrEnum):
    CONTESTED = "contested"
    ALL = "all"
    NONE = "none"


@dataclass(frozen=True)
class Vote:
    verdict: Verdict
    times_us: Sequence[int]  # in ascending order


@dataclass(frozen=True)
class Boundary:
    time_us: int
    frame: int | None
    support: int


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    boundaries: list[Boundary]
    leftovers_us: list[list[int]]  # each annotator's marks that are in no group
    near_misses_us: list[tuple[int, int]]
    disputes: list[Dispute]

    @property
    def contested(self) -> bool:
        return bool(self.disputes)


def check_annotator_count(count: int) -> None:
    if not 1 <= count <= MAX_ANNOTATORS:
        raise InvalidInput(f"Consensus takes 1 to {MAX_ANNOTATORS} annotators, not {count}.")


def bare_majority(people: int) -> int:
    return people // 2 + 1


def find_consensus(
    votes: Sequence[Vote], duration_us: int, tolerance_us: int, frames: FrameTable | None = None
) -> Result:
    check_annotator_count(len(votes))
    slack_us = FRAME_SLACK_US if frames else 0
    groups, overran = group_marks([vote.times_us for vote in votes], tolerance_us + slack_us)

    # Smaller groups come first, so where boundaries coincide, the best supported one stays.
    by_time = {b.time_us: b for b in (_boundary(group, frames) for group in sorted(groups, key=len))}
    boundaries = [by_time[time_us] for time_us in sorted(by_time)]

    grouped = {mark for group in groups for mark in group}
    leftovers = [[t for t in vote.times_us if (t, who) not in grouped] for who, vote in enumerate(votes)]
    near_misses = _near_misses(leftovers, 2 * tolerance_us + slack_us)

    verdicts = {vote.verdict for vote in votes}
    shortest_us = min(end - start for start, end in pairwise([0, *sorted(by_time), duration_us]))
    found = {
        Dispute.VERDICTS_DIFFER: len(verdicts) > 1,
        Dispute.NEAR_MISS: bool(near_misses),
        Dispute.NOTHING_SURVIVED: any(leftovers) and not boundaries,
        Dispute.SHORT_EVENT: bool(boundaries) and shortest_us < tolerance_us - slack_us,
        Dispute.OVERRUN: overran,
    }
    if boundaries:
        verdict = Verdict.MULTI
    else:
        verdict = Verdict.SINGLE if verdicts == {Verdict.SINGLE} else Verdict.DIFFICULT
    return Result(verdict, boundaries, leftovers, near_misses, [d for d, holds in found.items() if holds])


def needs_review(result: Result, votes: Sequence[Vote], policy: ReviewPolicy) -> bool:
    if Dispute.OVERRUN in result.disputes:
        return True  # the groups are only approximate, so a person must check them
    if policy != ReviewPolicy.CONTESTED:
        return policy == ReviewPolicy.ALL
    return result.contested and 2 * sum(vote.verdict == Verdict.MULTI for vote in votes) >= len(votes)


def is_settled(votes: Sequence[Vote], people: int, duration_us: int, tolerance_us: int) -> bool:
    """Whether a majority of `people` has rejected the video, or has marked the same boundaries and no others.

    The other people could then neither add a boundary nor remove one.
    """
    if sum(vote.verdict != Verdict.MULTI for vote in votes) >= bare_majority(people):
        return True
    if len(votes) < bare_majority(people):
        return False
    result = find_consensus(votes, duration_us, tolerance_us)
    is_unanimous = all(boundary.support == len(votes) for boundary in result.boundaries)
    return is_unanimous and not result.contested and not any(result.leftovers_us)


def _boundary(group: Group, frames: FrameTable | None) -> Boundary:
    early_us, late_us = middle_pair(group)
    time_us = early_us
    if len(group) % 2 == 0:
        time_us = (early_us + late_us) // (2 * MILLISECOND) * MILLISECOND
    if frames is None:
        return Boundary(time_us or early_us, None, len(group))  # rounding down must not reach time zero
    # At very high frame rates, rounding down could otherwise leave the frames that people chose.
    frame = frames.nearest(max(time_us, early_us))
    return Boundary(frames.start_us(frame), frame, len(group))


def _near_misses(leftovers: list[list[int]], reach_us: int) -> list[tuple[int, int]]:
    """Finds the stretches in which different people's leftover marks are within `reach_us` of each other."""
    marks = sorted(Mark(time_us, who) for who, times in enumerate(leftovers) for time_us in times)
    latest: dict[int, int] = {}
    spans: list[tuple[int, int]] = []
    for time_us, who in marks:
        near = [t for other, t in latest.items() if other != who and time_us - t <= reach_us]
        if near:
            start_us = min(near)
            while spans and spans[-1][1] >= start_us:
                start_us = min(start_us, spans.pop()[0])
            spans.append((start_us, time_us))
        latest[who] = time_us
    return spans
