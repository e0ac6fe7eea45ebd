"""Cutting an event into spans: stretches that are long enough to show parallax, and keep most tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segmentation_model.camera.tracks import LONG_SIDE_PX, RATE, STEPS_A_PIXEL
from segmentation_model.feature_files import Features

PIXEL = 1 / LONG_SIDE_PX
LONGEST = 3 * RATE  # steps. Tracks drift, and few outlast a passer-by.
FARTHEST = 0.2  # how far the points may move, in long sides
KEPT = 0.6  # the share of the tracks that must last
FEW = 40  # and their least number
MOST_VIEWS = 4
CENTRE_WEIGHT = 0.4
REGIONS = 5  # along each side


@dataclass(frozen=True)
class Span:
    """The tracks that last through it. Places are complex, in long sides right and down from the centre."""

    first: int  # the row at which it starts
    rows: np.ndarray  # the row of each view after that
    start: np.ndarray  # each point's place before the first view
    places: np.ndarray  # and in each view
    weights: np.ndarray  # which add up to 1
    corner: complex  # the place of the picture's lower right corner

    @property
    def steps(self) -> int:
        return int(self.rows[-1]) - self.first

    @cached_property
    def flow(self) -> float:
        """How far a typical point gets from its start."""
        return quantile(abs(self.places - self.start).max(axis=0), self.weights, 0.5)

    def coverage(self, chosen: np.ndarray) -> float:
        """The share of the picture's regions that hold one of the chosen points."""
        places = self.start[chosen] + self.corner
        region = 2 * self.corner / REGIONS
        return len(np.unique(places.real // region.real * REGIONS + places.imag // region.imag)) / REGIONS**2


def spans_of(tracks: Features, first: int, last: int) -> Iterator[Span]:
    while first < last:
        rows = tracks.read(first, min(first + LONGEST, last) + 1)
        places = rows["places"] @ [1, 1j] * PIXEL / STEPS_A_PIXEL
        lasting = np.logical_and.accumulate(rows["followed"][1:])
        steps = _longest(places, lasting, rows["clarity"][0])
        steps = round((last - first) / -(-(last - first) // steps))  # so that no short span is left over
        views = np.linspace(0, steps, min(steps, MOST_VIEWS) + 1)[1:].round().astype(int)
        kept, corner = lasting[steps - 1], complex(*rows["size"][0]) * PIXEL / 2
        start = places[0, kept]
        # The scenery surrounds its subject, so points count for more towards the picture's border.
        outward = np.maximum(abs(start.real) / corner.real, abs(start.imag) / corner.imag)
        weights = rows["clarity"][0, kept] * (CENTRE_WEIGHT + outward**2)
        yield Span(first, first + views, start, places[views][:, kept], weights / weights.sum(), corner)
        first += steps


def _longest(places: np.ndarray, lasting: np.ndarray, clarity: np.ndarray) -> int:
    for step, alive in enumerate(lasting[1:], 2):
        too_few = alive.sum() < FEW or clarity[alive].sum() < KEPT * clarity[lasting[0]].sum()
        if too_few or np.median(abs(places[step] - places[0])[alive]) > FARTHEST:
            return step - 1
    return len(lasting)


def quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = values.argsort()
    reached = weights[order].cumsum()
    return float(values[order[np.searchsorted(reached, share * reached[-1])]])
