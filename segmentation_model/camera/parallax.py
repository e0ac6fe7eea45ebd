"""Whether the camera travelled: near things slid past far ones, rigidly, and not only where a subject is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from segmentation_model.camera.adjusting import Reading, X
from segmentation_model.camera.readings import WIDTHS, flow_of, tolerance_for, travelling, turning
from segmentation_model.camera.spans import PIXEL, Span, quantile

SUBJECT_WIDTH = 0.4  # of the picture
UNDER_A_SUBJECT = 0.12  # what a point counts for where a subject may be
SOME = 0.1  # the share of the scenery that must show parallax
SOME_IF_STILL = 0.5  # where the rest stands still, what moves is far more often traffic or water
FLAT = 0.3  # depths that differ by less than this share may be no more than a lens's errors
WARPED = 0.4  # a turn that misses by this share of the picture's motion is not the lens's fault
ONE_LAYER = 0.75  # the share of the sliding points at one depth that makes them a single thing
ENOUGH = 0.17  # the evidence at which travel is as likely as not
LENIENCE = 0.65  # how much less will do where the picture is `lost`, so that no flat reading competes


@dataclass(frozen=True)
class Rivals:
    """A span's two readings."""

    turn: Reading
    travel: Reading | None = None  # None if the turn leaves too little to explain
    evidence: float = 0  # for travel, from 0 to 1


def rivals_in(spans: Iterable[Span]) -> Iterator[Rivals]:
    widths: Sequence[float] = WIDTHS
    for span in spans:
        yield (rivals := _rivals(span, widths))
        if rivals.travel:  # the next search starts from the lens that this one found, if it convinced
            widths = [rivals.travel.lens[0] if rivals.evidence > ENOUGH else widths[0]]


def _rivals(span: Span, widths: Sequence[float]) -> Rivals:
    turn = turning(span)
    missed, flow = turn.errors, flow_of(turn.poses)
    some = SOME_IF_STILL if flow < PIXEL else SOME
    if _shares(span, missed > tolerance_for(flow), missed >= 0).min() < some / 2:
        return Rivals(turn)
    travel = travelling(turn, widths)
    errors = travel.errors
    fits = errors < tolerance_for(span.flow)
    # Scenery is rigid to within the tracks' own noise, which a person, an animal or a tree never is.
    noise = quantile(errors, span.weights * fits, 0.5)
    limit = min(0.1 * PIXEL + 3 * noise, tolerance_for(span.flow))
    turned = missed < limit
    sliding = ~turned & (errors < np.minimum(missed / 3, limit))
    far, near = (quantile(travel.nearness, span.weights * fits, share) for share in (0.05, 0.95))
    scenery = _shares(span, sliding & ~_one_layer(travel, sliding, limit), sliding | turned).min()
    warp = quantile(missed, span.weights, 0.5) / (span.flow + PIXEL)
    evidence = (
        min(scenery / some, 1) ** 2  # the scenery itself shows parallax,
        * _shares(span, sliding, ~turned).max() ** 1.5  # travel explains what the turn misses,
        * span.coverage(fits)  # all over the picture,
        * min(max((near - far) / FLAT, warp / WARPED), 1) ** 2  # by real depths, or a plane's perspective
    )
    return Rivals(turn, travel, float(evidence))


def chance_of_travel(spans: Sequence[Rivals], lost: float) -> float:
    """Judges neighbouring spans together. A camera keeps its course, and what mimics travel does not."""
    lengths = np.array([one.turn.span.steps for one in spans])
    evidence = lengths @ [one.evidence for one in spans] / max(lengths.sum(), 1)
    steps = np.array([one.travel.poses[-1, X:] for one in spans if one.travel]).reshape(-1, 3)
    if len(steps) > 1:
        together, apart = np.linalg.norm(steps[1:] + steps[:-1], axis=1), np.linalg.norm(steps, axis=1)
        evidence *= together.sum() / (apart[1:] + apart[:-1] + 1e-9).sum()
    return float(expit(5 * np.log(evidence / (ENOUGH * (1 - LENIENCE * lost)) + 1e-3)))


def _one_layer(travel: Reading, sliding: np.ndarray, limit: float) -> np.ndarray:
    """The sliding points, if nearly all are at one depth. A bus or a door looks so, however large."""
    weights = travel.span.weights * sliding
    offsets = abs(travel.nearness - quantile(travel.nearness, weights, 0.5))
    layer = offsets * np.linalg.norm(travel.poses[:, X:], axis=1).max() < 2 * limit
    return np.asarray(layer & (weights @ layer > ONE_LAYER * weights.sum()))


def _shares(span: Span, some: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The share of `some` points `among` others, for each place in which an upright subject could stand."""
    across = span.start.real / span.corner.real / 2
    beside = abs(across - np.linspace(-0.3, 0.3, 13)[:, None]) > SUBJECT_WIDTH / 2
    weights = np.where(beside, 1, UNDER_A_SUBJECT) * span.weights
    return np.asarray(weights @ some / (weights @ among + 0.03))
