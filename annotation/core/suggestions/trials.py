"""Scores a kind of suggestion against the trivial guess, or against another model, on the same videos."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from annotation.core.boundaries.scores import Pair
from annotation.core.labels.questions import CAMERA
from annotation.core.segmenters import promotion
from annotation.core.time import SECOND

if TYPE_CHECKING:
    from numpy import ndarray as Array

SPACINGS_S = (0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 20, 30, 60)
# The shares of the resamples in which a suggestion must win: to stay, to be proven, and to come back.
TO_STAY, TO_PROVE, TO_RETURN = SURENESSES = 0.8, promotion.SURENESS, 0.99
# A rare answer is judged once this many videos have it, in the team's view or the model's. If it is still
# rarer than that after many videos, the suggestion adds nothing to the trivial guess.
MIN_TELLING, ALWAYS_ENOUGH = 5, 100
# Below this, a model that mostly cries wolf would pass once there were enough videos.
KAPPA_MARGIN = 0.2


class Answered(NamedTuple):
    suggested: Hashable
    settled: Hashable


# One model's answers to one question: by video, and then by event.
Answers = Mapping[int, Mapping[int, Answered]]


@dataclass(frozen=True)
class Trial:
    videos: int
    rival: str  # in words
    score: float
    rival_score: float
    margin: float  # the least gain that counts
    least_gains: Sequence[float]  # those that each of `SURENESSES` of the resamples reach
    telling: int | None = None  # for an attribute, the videos with any answer other than the commonest

    @property
    def has_enough(self) -> bool:
        is_told = self.telling is None or self.telling >= MIN_TELLING or self.videos >= ALWAYS_ENOUGH
        return self.videos >= promotion.MIN_HELD_OUT and is_told

    def least_gain(self, sureness: float) -> float:
        return self.least_gains[SURENESSES.index(sureness)]

    def wins(self, sureness: float) -> bool:
        return self.has_enough and self.least_gain(sureness) >= self.margin


def of_boundaries(pairs: Sequence[Pair]) -> Trial | None:
    """F1, against whichever does best on these videos: an even spacing, or no boundary at all."""
    if not pairs:
        return None
    seconds = best_spacing(pairs, (None, *SPACINGS_S))
    guessed = [_counts(evenly_spaced(pair, seconds)) for pair in pairs]
    return _trial(list(map(_counts, pairs)), guessed, promotion.ratio_of, spacing_in_words(seconds))


def best_spacing(pairs: Sequence[Pair], choices: Sequence[float | None] = SPACINGS_S) -> float | None:
    """The seconds between marks that give the highest F1 on these videos. None stands for no mark."""

    def f1(seconds: float | None) -> float:
        counts = [_counts(evenly_spaced(pair, seconds)) for pair in pairs]
        return sum(right for right, _ in counts) / sum(total for _, total in counts)

    return max(choices, key=f1)


def evenly_spaced(pair: Pair, seconds: float | None) -> Pair:
    step_us = round(seconds * SECOND) if seconds else pair.duration_us
    return replace(pair, predicted_us=range(step_us, pair.duration_us, step_us))


def spacing_in_words(seconds: float | None) -> str:
    return f"a boundary every {seconds:g} s" if seconds else "no boundary at all"


def _counts(pair: Pair) -> tuple[int, int]:
    """A single event that is left uncut counts as one match. Otherwise never cutting could not score."""
    return pair.f1_counts() if pair.reference_us or pair.predicted_us else (2, 2)


def of_answers(key: str, answers: Answers) -> Trial | None:
    """Against always giving the answer that is commonest on these videos."""
    videos = [list(events.values()) for events in answers.values()]
    if not videos:
        return None
    counts = Counter(one.settled for events in videos for one in events)
    commonest = max(sorted(counts, key=repr), key=counts.__getitem__)
    guessed = [[Answered(commonest, one.settled) for one in events] for events in videos]
    trial = _of_rivals(key, videos, guessed, f"always answering “{_in_words(commonest)}”")
    if key == CAMERA:
        return trial
    telling = sum(any(one != (commonest, commonest) for one in events) for events in videos)
    return replace(trial, margin=KAPPA_MARGIN, telling=telling)


def between_models(key: str, ours: Answers, theirs: Answers, rival: str) -> Trial | None:
    """On the events that both models answered."""
    shared = {video: events.keys() & theirs.get(video, {}).keys() for video, events in ours.items()}
    one, other = (
        [[answers[video][event] for event in events] for video, events in shared.items() if events]
        for answers in (ours, theirs)
    )
    return _of_rivals(key, one, other, rival) if one else None


def _of_rivals(key: str, ours: list[list[Answered]], theirs: list[list[Answered]], rival: str) -> Trial:
    """The camera is scored by the events whose whole set of moves is right, and an attribute by kappa."""
    values = {value for events in (*ours, *theirs) for one in events for value in one}
    counted = [] if key == CAMERA else sorted(values, key=repr)

    def counts(events: list[Answered]) -> list[int]:
        right = sum(suggested == settled for suggested, settled in events)
        sides = zip(*events, strict=True)
        return [right, len(events), *(side.count(value) for side in sides for value in counted)]

    measure = promotion.ratio_of if key == CAMERA else _kappa
    return _trial(list(map(counts, ours)), list(map(counts, theirs)), measure, rival)


def _kappa(sums: "Array") -> "Array":
    """Cohen's kappa. Any guess that ignores the video gets 0, however rare or common the answer is."""
    right, events, middle = sums[:, 0], sums[:, 1], sums.shape[1] // 2 + 1
    by_chance = (sums[:, 2:middle] * sums[:, middle:]).sum(axis=1) / events
    kappas: Array = (right - by_chance) / (events - by_chance + (events == by_chance))
    return kappas


def _trial(
    ours: Sequence[Sequence[int]],
    theirs: Sequence[Sequence[int]],
    measure: Callable[["Array"], "Array"],
    rival: str,
) -> Trial:
    one, other = promotion.resampled([[*a, *b] for a, b in zip(ours, theirs, strict=True)], measure)
    least_gains = [promotion.reached(one - other, sureness) for sureness in SURENESSES]
    return Trial(len(ours), rival, float(one[0]), float(other[0]), promotion.MARGIN, least_gains)


def comparable(answer: Any) -> Hashable:
    """A camera's moves are equal in any order."""
    return tuple(sorted(answer)) if isinstance(answer, list) else answer


def _in_words(answer: Hashable) -> str:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return ", ".join(answer) if isinstance(answer, tuple) else str(answer)
