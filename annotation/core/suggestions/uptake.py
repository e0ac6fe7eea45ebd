"""What people did with the suggestions that they were shown. The answer that they gave decides."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.core.boundaries.consensus import FRAME_SLACK_US
from annotation.core.boundaries.matching import count_matches
from annotation.core.suggestions.answers import SuggestedAnswer


@dataclass(frozen=True)
class Uptake:
    accepted: int = 0
    moved: int = 0  # a boundary was put near it, or only some of the camera's moves were changed
    rejected: int = 0
    outright: int = 0  # those of the rejected that have a `Rejection`, and were not just passed over

    @property
    def shown(self) -> int:
        return self.accepted + self.moved + self.rejected

    def __add__(self, other: "Uptake") -> "Uptake":
        return Uptake(
            self.accepted + other.accepted,
            self.moved + other.moved,
            self.rejected + other.rejected,
            self.outright + other.outright,
        )


def of_boundaries(
    suggested_us: Sequence[int], marked_us: Sequence[int], rejected_us: Collection[int], tolerance_us: int
) -> Uptake:
    """A mark within 2δ, which is a near miss in a consensus, counts as the suggestion moved."""
    exact = set(suggested_us).intersection(marked_us)
    left, marks = set(suggested_us) - exact, sorted(set(marked_us) - exact)
    moved = count_matches(sorted(left), marks, 2 * tolerance_us + FRAME_SLACK_US)
    rejected = len(left) - moved
    return Uptake(len(exact), moved, rejected, min(rejected, len(left.intersection(rejected_us))))


def of_answer(suggested: SuggestedAnswer, given: Any, rejected: bool) -> Uptake:
    """Where two moves were offered because the picture cannot tell them apart, either one is accepted."""
    moves = set()
    if isinstance(given, list):
        offered = {other: first for first, other in (suggested.evidence or {}).get("alternatives", ())}
        moves = {offered.get(move, move) for move in given}
    if given == suggested.value or (moves and moves == set(suggested.value)):
        return Uptake(accepted=1)
    if moves and not moves.isdisjoint(suggested.value):
        return Uptake(moved=1)
    return Uptake(rejected=1, outright=int(rejected))
