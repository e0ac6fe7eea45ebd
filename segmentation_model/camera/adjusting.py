"""Robust bundle adjustment of one span: the camera's pose in each view, its lens, and each point's depth.

A pose is seven numbers, each in what it does to the picture, so that they keep their meaning as the lens
changes. Pan, tilt, x and y are in long sides, roll is in radians, zoom is a logarithm, and z is in depths.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, sqrt

import numpy as np

from segmentation_model.camera.spans import PIXEL, Span

PAN, TILT, ROLL, ZOOM, X, Y, Z = range(7)
TURNING, TRAVELLING = [PAN, TILT, ROLL, ZOOM], [PAN, TILT, ROLL, X, Y, Z]
# A lens is its width of view (the long side over the focal length) and its radial distortion.
USUAL_LENS, LENS_SPREAD = np.array([1.1, 0]), (0.45, 0.03)
LENS_RANGE = np.array([0.1, -0.3]), np.array([2.6, 1.5])
WITNESSES = 100  # neighbouring tracks err alike, so all of them count as this many independent ones
# A turn and sideways travel past a flat scene look alike, so two expectations share the picture's motion out.
SIMPLICITY = 0.7  # how firmly a camera is expected not to turn as well
DEPTH = 5.0  # how firmly a scene is expected not to be flat
FIRMNESS = np.repeat([SIMPLICITY, DEPTH, 0], [4, 2, 1])
USUAL_RELIEF = 0.3  # the standard deviation of inverse depth in a scene, over its mean
NEAREST = 8  # nothing is nearer than an eighth of the scenery's usual depth
SETTLED = 1  # a step that lowers the cost by less is the last
NUDGE = 1e-6
# Rows that nudge one number each for its derivative: a pose's seven, the lens's two, the depth, and none.
NUDGES = NUDGE * np.eye(11)
IDENTITY = np.eye(3)
CROSS_PRODUCT = np.cross(IDENTITY, IDENTITY[:, None]).reshape(3, 9)


@dataclass(frozen=True)
class Reading:
    """One explanation of a span's tracks."""

    span: Span
    poses: np.ndarray  # for each view
    lens: np.ndarray
    nearness: np.ndarray  # each point's inverse depth, where 1 is usual and 0 is infinitely far
    tolerance: float  # by how much a good track may be missed
    lens_spread: tuple[float, float] = LENS_SPREAD  # how far from the usual one the lens is expected to be

    @cached_property
    def misses(self) -> np.ndarray:
        """From where each point is seen in each view to where it is expected."""
        return np.asarray(_misses(self.span, self.poses[None], self.lens[None], self.nearness[None])[0])

    @cached_property
    def errors(self) -> np.ndarray:
        """By how much each point is missed, as the root mean square over the views."""
        return np.asarray(np.sqrt((abs(self.misses) ** 2).sum(axis=0) / len(self.poses)))

    @cached_property
    def trust(self) -> np.ndarray:
        """Each point's share in what the reading explains."""
        trust = self.span.weights / (1 + (self.errors / self.tolerance) ** 2) ** 2
        return np.asarray(trust / trust.sum())

    def cost(self, slack: float = 1) -> float:
        """Lower is likelier. Past `slack` tolerances, it hardly matters by how much a point is missed."""
        squares = (self.errors / self.tolerance) ** 2
        misfit = WITNESSES * self.span.weights @ (squares / (1 + squares / slack**2))
        return float(misfit + self._surprise)

    @cached_property
    def slight(self) -> np.ndarray:
        """For each axis, the size of move that is expected with FIRMNESS."""
        mean = self.trust @ self.nearness + 1e-9
        relief = sqrt(self.trust @ (self.nearness - mean) ** 2) / mean
        travel = hypot(*self.poses[-1, X:]) * relief / USUAL_RELIEF + 0.1 * PIXEL
        return np.array([0.05 * self.span.flow + PIXEL] * 4 + [travel] * 3)

    @cached_property
    def _surprise(self) -> float:
        lens = (self.lens - USUAL_LENS) / self.lens_spread
        return float(lens @ lens / 2 + FIRMNESS @ np.log1p((self.poses[-1] / self.slight) ** 2))


def rotations(poses: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    """Each pose's rotation matrix, by Rodrigues' formula. SciPy's is slow for so few."""
    angles = poses[..., [TILT, PAN, ROLL]]
    angles[..., :2] *= width
    size = np.sqrt((angles**2).sum(axis=-1))[..., None, None] + 1e-12
    cross = (angles @ CROSS_PRODUCT).reshape(*angles.shape, 3) / size
    return np.asarray(IDENTITY + np.sin(size) * cross + (1 - np.cos(size)) * (cross @ cross))


def adjusted(reading: Reading, axes: list[int], slacks: Sequence[float]) -> Reading:
    """Takes one damped Gauss-Newton step for each slack. Wide ones first let a rough start find its way."""
    damping = 1e-4
    for slack in slacks:
        trial = _step(reading, axes, slack, damping)
        gain = reading.cost(slack) - trial.cost(slack)
        reading, damping = (trial, damping / 5) if gain >= 0 else (reading, damping * 30)
        if slack == 1 and 0 <= gain < SETTLED:
            break
    return reading


def with_depths(reading: Reading) -> Reading:
    """Gives each point the depth that suits these poses, to first order."""
    nearness = reading.nearness + np.array([[0], [NUDGE]])
    misses, nudged = _misses(reading.span, reading.poses[None], reading.lens[None], nearness)
    slopes = (nudged - misses) / NUDGE
    change = (slopes.conj() * misses).real.sum(axis=0) / ((abs(slopes) ** 2).sum(axis=0) + 1e-9)
    return replace(reading, nearness=np.clip(reading.nearness - change, 0, NEAREST))


def _misses(span: Span, poses: np.ndarray, lenses: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """`Reading.misses` for several readings at once."""
    width, bend = lenses[:, 0, None, None], lenses[:, 1, None, None]
    start = span.start * (1 + bend * abs(span.start) ** 2)
    # Each point is its place in the first view and its nearness, and one matrix takes that into another view.
    points = np.empty((max(len(lenses), len(nearness)), 1, 4, len(span.start)))
    points[:, :, 0], points[:, :, 1] = (width * start).real, (width * start).imag
    points[:, :, 2], points[:, 0, 3] = 1, nearness
    places = poses[..., X:].copy()
    places[..., :2] *= width
    back = rotations(poses, width).swapaxes(2, 3)
    seen = np.concatenate([back, -back @ places[..., None]], axis=3) @ points
    scale = np.exp(poses[..., ZOOM, None]) / (width * np.maximum(seen[:, :, 2], 0.05))
    stretch = 1 + bend * abs(span.places) ** 2
    return np.asarray((seen[:, :, 0] + 1j * seen[:, :, 1]) * (scale / stretch) - span.places)


def _step(reading: Reading, axes: list[int], slack: float, damping: float) -> Reading:
    span, views, count = reading.span, len(reading.poses), len(axes)
    # A view depends only on its own pose and a point on its own depth, so one nudge serves all of them.
    nudges = NUDGES[[*axes, 7, 8, 9]]
    poses, lenses = reading.poses + nudges[:, None, :7], reading.lens + nudges[:, 7:9]
    nudged = _misses(span, poses, lenses, reading.nearness + nudges[:, 9:10])
    softness = reading.tolerance / ((reading.errors / slack) ** 2 + reading.tolerance**2)
    weights = softness * np.sqrt(2 * WITNESSES * span.weights / views)
    misses, slopes = reading.misses * weights, (nudged - reading.misses) * (weights / NUDGE)

    # The unknowns are the poses, the lens, and a Lagrange multiplier that holds the scene's mean depth.
    jacobian = np.zeros((views * count + 3, *span.places.shape), complex)
    for view in range(views):
        jacobian[view * count : (view + 1) * count, view] = slopes[:count, view]
    jacobian[-3:-1] = slopes[count:-1]
    flat = jacobian.view(float).reshape(len(jacobian), -1)
    hessian, gradient = flat @ flat.T, flat @ misses.view(float).ravel()

    stiffness = np.zeros(len(jacobian))
    stiffness[-3 - count : -3] = (2 * FIRMNESS / (reading.slight**2 + reading.poses[-1] ** 2))[axes]
    stiffness[-3:-1] = 1 / np.square(reading.lens_spread)
    gradient[:-1] += stiffness[:-1] * np.append(reading.poses[:, axes], reading.lens - USUAL_LENS)
    hessian += np.diag(stiffness + damping * hessian.diagonal() + 1e-9)

    # The depths are eliminated (the Schur complement), except those that are held at an end of their range.
    pull = (slopes[-1].conj() * misses).real.sum(axis=0)
    free = ~((reading.nearness <= 0) & (pull > 0) | (reading.nearness >= NEAREST) & (pull < 0))
    give = free / ((1 + damping) * (abs(slopes[-1]) ** 2).sum(axis=0) + 1e-3)
    coupling = (jacobian * slopes[-1].conj()).real.sum(axis=1)
    coupling[-1] = reading.trust
    change = np.linalg.solve(hessian - (coupling * give) @ coupling.T, coupling @ (give * pull) - gradient)

    moved = reading.poses.copy()
    moved[:, axes] += change[:-3].reshape(views, count)
    lens = np.clip(reading.lens + change[-3:-1], *LENS_RANGE)
    nearness = np.clip(reading.nearness - give * (pull + change @ coupling), 0, NEAREST)
    return replace(reading, poses=moved, lens=lens, nearness=nearness)
