"""Which way the picture as a whole moves. Without depth, a truck looks like a pan and a dolly like a zoom."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segmentation_model.cpu.measuring import RATE

AXES = {"pan": ("left", "right"), "tilt": ("up", "down"), "roll": ("ccw", "cw"), "zoom": ("out", "in")}
SLOWEST = np.array([0.02, 0.018, 0.035, 0.03])  # the speed on each axis at which a drift becomes a move
MINOR = 0.3  # beside a faster move, an axis needs this share of its speed
FULL_SUPPORT = 0.1
REACH = 2 * RATE
NEIGHBOURS = np.exp(-abs(np.arange(-REACH, REACH + 1)) / (RATE / 2))  # what each row nearby counts for


def directions(rows: np.ndarray, slowest: np.ndarray = SLOWEST) -> np.ndarray:
    """For each row and axis, from -1 to 1: which way the camera goes, whatever its speed."""
    speeds = steady_speeds(rows) / np.maximum(SLOWEST, slowest)
    speeds /= np.maximum(MINOR * abs(speeds).max(axis=1, keepdims=True), 1)
    return np.asarray(speeds**3 / (1 + abs(speeds) ** 3))


def steady_speeds(rows: np.ndarray) -> np.ndarray:
    """A weighted running median, which keeps a change sharp, drops a wobble and bridges a blocked view."""
    size = len(NEIGHBOURS)
    trust = np.clip(rows["support"].astype(np.float32) / FULL_SUPPORT, 0.01, 1)
    weights = sliding_window_view(np.pad(trust, REACH), size) * NEIGHBOURS
    speeds = sliding_window_view(
        np.pad(rows["camera"].T.astype(np.float32), ((0, 0), (REACH, REACH))), size, 1
    )
    order = speeds.argsort(axis=2)
    reached = np.take_along_axis(weights[None], order, 2).cumsum(axis=2)
    middle = (reached < reached[..., -1:] / 2).sum(axis=2, keepdims=True)
    return np.take_along_axis(speeds, np.take_along_axis(order, middle, 2), 2)[..., 0].T
