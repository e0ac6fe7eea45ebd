"""Tells whether one fingerprint is a cropped or mirrored view of another.

It tries every crop on a grid, with and without a mirror, and asks whether the motion in that part of one
video predicts the motion in the other. Takes from one fixed camera look alike, but do not move alike.
"""

from dataclasses import dataclass

import numpy as np

from annotation.core.videos import near_duplicates
from annotation.core.videos.near_duplicates import (
    CELLS,
    MIN_SHARE,
    MOVING_LEVELS,
    RATE,
    SIDE,
    SPAN,
    Floats,
    Pictures,
    is_distinctive,
    moments_at,
)

# Cells do not line up after a crop, so both videos are compared as fewer and softer ones.
SOFT_SIDE, SOFTNESS = 5, 0.45
KEPT_SHARES, STEP = (1, 0.9, 0.8, 0.7, 0.6, 0.5), 0.05  # of each side
SEARCHED, MOST_MOMENTS = 30 * RATE, 60 * RATE
FEWEST_MOVING = 8
MIN_CORRELATION, MOMENT_CORRELATION = 0.87, 0.7
# One brief movement, such as a fall, can be much like another. So with few moments the correlation must be
# nearer to 1: it may fall short by this much for each.
SLACK = 0.006
# Some crop or mirror maps one crossing of a room onto almost any other. So a fit of fewer moments than this
# counts only if the pictures differ as they are, which shows that there is a crop or a mirror to explain.
BRIEF = 3 * RATE


def _soften() -> Floats:
    distances = (np.arange(SIDE) + 0.5) * SOFT_SIDE / SIDE - (np.arange(SOFT_SIDE)[:, None] + 0.5)
    weights = np.exp(-((distances / SOFTNESS) ** 2) / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _crop(start: float, kept: float) -> Floats:
    """The weights by which a line of cells gives the cells of a crop of it."""
    fine = 20

    def between_cells(start: float, kept: float) -> Floats:
        places = (start + kept * (np.arange(SIDE * fine) + 0.5) / (SIDE * fine)) * SIDE - 0.5
        nearness = np.maximum(0, 1 - abs(places.clip(0, SIDE - 1)[:, None] - np.arange(SIDE)))
        return np.asarray(nearness.reshape(SIDE, fine, SIDE).mean(axis=1))

    # Interpolating blurs. Undo as much of that as it does to the whole line.
    return np.asarray(between_cells(start, kept) @ np.linalg.inv(between_cells(0, 1)), np.float32)


class _Crops:
    """The ways to crop one axis, and the sums of their weights with which all are scored at once."""

    def __init__(self, weights: Floats) -> None:
        self.weights, self.flat = weights, weights.reshape(len(weights), -1)
        totals = weights.sum(axis=1)
        self.squares = (weights.transpose(0, 2, 1) @ weights).reshape(-1, CELLS)
        self.means = (totals[:, :, None] * totals[:, None]).reshape(-1, CELLS) / SOFT_SIDE


_SOFT = _soften()
_DOWN = _Crops(
    np.array(
        [_SOFT @ _crop(start, kept) for kept in KEPT_SHARES for start in np.arange(0, 1.001 - kept, STEP)]
    )
)
_ACROSS = _Crops(np.concatenate([_DOWN.weights, _DOWN.weights[:, ::-1]]))


@dataclass(frozen=True, order=True)
class Fit:
    correlation: float = 0.0
    share: float = 0.0  # of the shorter video
    moments: int = 0  # that move, and were compared
    offset: float = 0.0  # the position in the whole video at which the cropped one starts


def share(first: Pictures, second: Pictures, near: int = 0) -> float:
    """The share of the shorter video that matches the longer, once either has been cropped or mirrored.

    Only alignments at which `second` starts within half a minute of position `near` in `first` are tried.
    """
    return max(_share_as_crop(first, second, near), _share_as_crop(second, first, -near))


def _share_as_crop(whole: Pictures, part: Pictures, near: int) -> float:
    fit = _best_fit(whole, part, near)
    if fit.correlation < max(MIN_CORRELATION, 1 - SLACK * fit.moments):
        return 0.0
    if fit.moments < BRIEF and near_duplicates.framed_alike(whole, part, fit.offset):
        return near_duplicates.share(whole, part, near)
    return fit.share


def _best_fit(whole: Pictures, part: Pictures, near: int) -> Fit:
    """The best fit of `part` as a crop of `whole`."""
    shorter = min(len(whole), len(part))
    overhang, spare = int(shorter * (1 - MIN_SHARE)), len(whole) - len(part)
    first, last = (
        max(min(spare, 0) - overhang, near - SEARCHED),
        min(max(spare, 0) + overhang, near + SEARCHED),
    )
    if first > last or shorter < FEWEST_MOVING:
        return Fit()
    start, end = max(1, -last), min(len(part), len(whole) - first) - SPAN - 1
    positions = np.arange(start, end, max(1, -((start - end) // MOST_MOMENTS)))
    if len(positions) < FEWEST_MOVING:
        return Fit()
    moments = moments_at(part, positions.astype(float))
    moments -= moments.mean(axis=2, keepdims=True)
    positions = positions[is_distinctive(moments)]
    if len(positions) < FEWEST_MOVING:
        return Fit()
    wanted = _centred(_SOFT @ _motion(part, positions) @ _SOFT.T)
    sizes = _size(wanted)
    # So that one violent moment does not decide.
    weights = (1 / (sizes + np.median(sizes) + MOVING_LEVELS))[:, None, None]

    def fit(offset: float) -> Fit:
        inside = (positions + offset >= 0.5) & (positions + offset < len(whole) - SPAN - 1)
        if inside.sum() < FEWEST_MOVING:
            return Fit()
        motion = _motion(whole, positions[inside] + offset)
        correlation, each = _best_crop(motion * weights[inside], (wanted * weights)[inside])
        covered = (min(len(part), len(whole) - offset) - max(0, -offset)) / shorter
        agreeing = float((each >= MOMENT_CORRELATION).mean())
        return Fit(correlation, min(covered, 1) * agreeing, len(each), offset)

    rough = max(range(first, last + 1), key=fit)
    return max(fit(rough + quarters / 4) for quarters in range(-2, 3))


def _motion(pictures: Pictures, positions: np.ndarray) -> Floats:
    moments = moments_at(pictures, positions.astype(float))
    return (moments[:, 2] - moments[:, 1]).reshape(-1, SIDE, SIDE)


def _best_crop(motion: Floats, wanted: Floats) -> tuple[float, Floats]:
    """How well the best crop of `motion` correlates with `wanted`: over all moments, and at each."""

    def by_axis(one: Floats, other: Floats) -> Floats:
        """Sums of products over time, with a row for each pair of rows and a column for each of columns."""
        side = one.shape[1]
        products = one.reshape(len(one), -1).T @ other.reshape(len(other), -1)
        return products.reshape(side, side, SIDE, SIDE).transpose(0, 2, 1, 3).reshape(side * SIDE, -1)

    together, own = by_axis(wanted, motion), by_axis(motion, motion)
    energies = _DOWN.squares @ own @ _ACROSS.squares.T - _DOWN.means @ own @ _ACROSS.means.T
    scores = _DOWN.flat @ together @ _ACROSS.flat.T / np.sqrt(energies.clip(1e-4) * (wanted**2).sum() + 1e-9)
    down, across = np.unravel_index(scores.argmax(), scores.shape)
    found = _centred(_DOWN.weights[down] @ motion @ _ACROSS.weights[across].T)
    return float(scores.max()), (found * wanted).mean(axis=(1, 2)) / (_size(found) * _size(wanted) + 1e-9)


def _centred(motion: Floats) -> Floats:
    """Without what happens to the whole picture alike, as when the exposure changes."""
    return np.asarray(motion - motion.mean(axis=(1, 2), keepdims=True))


def _size(motion: Floats) -> Floats:
    return np.asarray(np.sqrt((motion**2).mean(axis=(1, 2))))
