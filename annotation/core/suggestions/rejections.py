"""Which suggestions a person's rejections apply to.

A rejection belongs to a place in the video, so it outlasts the round and the model that it was made in.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.core.labels.label_sets import counterparts

BOUNDARIES = ""  # stands where a question's key would, and so can never be one


class Place(NamedTuple):
    """What one suggestion is about: a question and an event, or a boundary, whose two times are equal."""

    key: str
    start_us: int
    end_us: int


def boundary_at(time_us: int) -> Place:
    return Place(BOUNDARIES, time_us, time_us)


def applied(rejections: Iterable[Place], suggested: Sequence[Place], tolerance_us: int) -> dict[Place, Place]:
    """For each rejected suggestion, its rejection. Each applies to one at most: the nearest within δ."""
    by_key = defaultdict(list)
    for rejection in sorted(rejections):
        by_key[rejection.key].append(rejection)
    found: dict[Place, Place] = {}
    for key, own in by_key.items():
        places = [place for place in suggested if place.key == key]
        matches = counterparts([one[1:] for one in own], [one[1:] for one in places], tolerance_us)
        found |= {place: own[was] for place, was in zip(places, matches, strict=True) if was is not None}
    return found
