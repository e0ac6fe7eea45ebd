"""The two readings of a span: a camera that stays in its place, and one that travels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from segmentation_model.camera.adjusting import (
    TRAVELLING,
    TURNING,
    USUAL_LENS,
    Reading,
    X,
    adjusted,
    with_depths,
)
from segmentation_model.camera.spans import PIXEL, Span, quantile

GUESSES = 100
STILL_FAVOUR = 2.0  # a subject is never perfectly still on screen, so points that are must be scenery
GROUND_FAVOUR = 8  # in the units of a reading's cost
WIDTHS = USUAL_LENS[0], 1.9  # the lenses to start from, while nothing is known of the true one
HOPELESS = 20  # a start that costs this much more than the best one is given up
BARREL_SPREAD = 0.45, 0.6  # of an action camera's lens, whose distortion is not corrected
BENT = 0.005  # the distortion that hints at such a lens, in a reading that expects none
BARREL_GAIN = 1  # by how much it must lower the cost
MIDDLE = 0.6  # a little nearer than the median track, since near points are the first to be lost


def tolerance_for(flow: float) -> float:
    """By how much a good track may be missed. It drifts further the further it goes."""
    return 0.4 * PIXEL + 0.01 * flow


def turning(span: Span) -> Reading:
    """The rotation and zoom that most of the scenery agrees with."""
    weights = span.weights * _agreement(span) + 1e-12
    middle, moved = np.average(span.start, weights=weights), np.average(span.places, 1, weights)
    arms = weights * (span.start - middle).conj()
    scale = ((span.places - moved[:, None]) @ arms + 1e-9) / ((span.start - middle) @ arms + 1e-9)
    shift, turn = moved / scale - middle, np.log(scale)
    poses = np.zeros((len(scale), 7))
    poses[:, TURNING] = np.column_stack([-shift.real, shift.imag, -turn.imag, turn.real])
    start = Reading(span, poses, USUAL_LENS, np.ones(len(span.start)), tolerance_for(flow_of(poses)))
    return adjusted(start, TURNING, [3, 1, 1])


def flow_of(poses: np.ndarray) -> float:
    """About how far a rotation and zoom move the picture's points."""
    return float(np.linalg.norm(poses[:, TURNING] * [1, 1, 0.3, 0.3], axis=1).max())


def _agreement(span: Span) -> np.ndarray:
    """How well each point follows the best shift, turn and scaling. OpenCV's RANSAC takes no weights."""
    start, end = span.start, span.places[-1]
    one, other = np.random.default_rng(0).choice(len(start), (2, GUESSES), p=span.weights)
    one, other = (points[start[one] != start[other]] for points in (one, other))
    scales = np.append((end[one] - end[other]) / (start[one] - start[other]), 1)
    shifts = np.append(end[one] - scales[:-1] * start[one], 0)
    expected = scales[:, None] * start + shifts[:, None]
    reach = PIXEL + 0.03 * abs(expected - start).mean(axis=1, keepdims=True)
    votes = 1 / (1 + (abs(expected - end) / reach) ** 2) ** 2
    # Scenery surrounds its subject, so votes from all over the picture count for more.
    total, middle, squares = np.array([start**0, start, abs(start) ** 2]) @ (votes * span.weights).T
    backing = np.sqrt(np.maximum((total * squares).real - abs(middle) ** 2, 0))
    backing[-1] *= STILL_FAVOUR
    return np.asarray(votes[backing.argmax()])


def travelling(turn: Reading, widths: Sequence[float] = WIDTHS) -> Reading:
    """The likeliest rigid motion. It has local optima, so the last view is fitted from several starts."""
    span = turn.span
    last = replace(span, places=span.places[-1:])
    ones, tolerance = np.ones(len(span.start)), tolerance_for(span.flow)
    starts = (
        Reading(last, np.array([pose]), np.array([width, 0]), ones, tolerance)
        for width in widths
        for pose in _starts(turn, width)
    )
    tried = sorted((adjusted(with_depths(start), TRAVELLING, [10, 4]) for start in starts), key=_doubt)
    hopeful = [reading for reading in tried[:2] if _doubt(reading) < _doubt(tried[0]) + HOPELESS]
    best = min((adjusted(reading, TRAVELLING, [4, 2, 1]) for reading in hopeful), key=_doubt)
    if len(span.places) > 1:
        best = adjusted(replace(best, span=span, poses=_on_the_way(span, best)), TRAVELLING, [5, 2])
    return _in_scene_depths(_with_barrel(adjusted(best, TRAVELLING, [1, 1])))


def _with_barrel(reading: Reading) -> Reading:
    """Frees a wide lens's distortion if that fits clearly better. Left out, it passes for turn and relief."""
    if reading.lens[0] < USUAL_LENS[0] or reading.lens[1] < BENT:
        return reading
    freed = adjusted(replace(reading, lens_spread=BARREL_SPREAD), TRAVELLING, [10, 6, 4, 4, 2, 2, 2, 2, 1, 1])
    return freed if freed.cost() < reading.cost() - BARREL_GAIN else reading


def _starts(turn: Reading, width: float) -> Iterator[list[float]]:
    pan, tilt, roll, zoom = turn.poses[-1, TURNING]
    forward, span = 1 - np.exp(-zoom), turn.span
    yield [0, 0, roll, 0, pan, -tilt, forward]

    # The turn as it stands, with travel to either side along what it leaves unexplained.
    misses = turn.misses[-1]
    size = quantile(abs(misses), span.weights, 0.8) + PIXEL
    along = np.sqrt(span.weights @ (misses / np.maximum(abs(misses), size)) ** 2 + 1e-12)
    for side in 2 * size * along / abs(along) * np.array([1, -1]):
        yield [pan - side.real, tilt + side.imag, roll, 0, side.real, side.imag, forward]

    start, end = (np.column_stack([z.real, z.imag]) * width for z in (span.start, span.places[-1]))
    reach = tolerance_for(span.flow) * width
    essential, fits = cv2.findEssentialMat(start, end, np.eye(3), cv2.USAC_FAST, 0.99, reach, 200)
    if essential is not None and essential.shape == (3, 3):
        matrix, shift = cv2.recoverPose(essential, start, end, np.eye(3), distanceThresh=1e4, mask=fits)[1:3]
        tilt, pan, roll = cv2.Rodrigues(matrix.T)[0].ravel().tolist()
        right, down, forward = -matrix.T @ shift.ravel() * (span.flow + PIXEL)
        yield [pan / width, tilt / width, roll, 0, right / width, down / width, forward]


def _doubt(reading: Reading) -> float:
    return reading.cost() - GROUND_FAVOUR * _grounded(reading)


def _grounded(reading: Reading) -> float:
    """From -1 to 1: how well lower in the picture goes with nearer, as it does wherever there is ground.

    Through a long lens, a scene turned inside out and passed on the other side fits the tracks just as well.
    """
    moments = np.cov(reading.span.start.imag, reading.nearness, aweights=reading.trust, ddof=0)
    return float(moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1] + 1e-12))


def _on_the_way(span: Span, last: Reading) -> np.ndarray:
    """The pose in each view, from the points that the last view's reading explains."""
    steps = span.places - span.start
    shares = (steps * steps[-1].conj()).real @ last.trust / (abs(steps[-1]) ** 2 @ last.trust + 1e-12)
    guess = replace(
        last, span=replace(span, weights=last.trust), poses=np.clip(shares, -1, 2)[:, None] * last.poses
    )
    return adjusted(guess, TRAVELLING, [30]).poses


def _in_scene_depths(reading: Reading) -> Reading:
    """Scales the travel so that the scenery's middle depth is 1, unless most of it is too far to count."""
    middle, near = (quantile(reading.nearness, reading.trust, share) for share in (MIDDLE, 0.85))
    usual = max(middle, near / 2, 1e-3)
    poses = reading.poses.copy()
    poses[:, X:] *= usual
    return replace(reading, poses=poses, nearness=reading.nearness / usual)
