"""Choosing what to believe of each span: travel, a turn, or only the shift of the picture as a whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segmentation_model.camera.adjusting import ROLL, TURNING, USUAL_LENS, ZOOM, Z
from segmentation_model.camera.parallax import Rivals, chance_of_travel, rivals_in
from segmentation_model.camera.readings import flow_of, travelling
from segmentation_model.camera.spans import PIXEL, Span
from segmentation_model.camera.tracks import RATE
from segmentation_model.cpu.camera import REACH, directions, steady_speeds
from segmentation_model.cpu.measuring import RATE as FEATURE_RATE
from segmentation_model.feature_files import Features

FEWEST_POINTS = 15  # fewer fit some rigid motion by chance
# The support that each reading needs. Travel has had to prove itself already.
TURN_SUPPORT, SECONDED_SUPPORT, TRAVEL_SUPPORT = 0.65, 0.3, 0.13
PICTURE_SUPPORT = 0.2  # what the shift of the whole picture is taken to have
ROLL_LASTS = 0.7
CLEAR_FLOW = 15 * PIXEL


@dataclass(frozen=True)
class Motion:
    """What the camera did in one span."""

    rows: np.ndarray
    steps: int  # from the span's first row to its last
    poses: np.ndarray  # as in a Reading
    width: float  # of the view
    travel: float  # the chance that the camera travelled
    support: float  # how much of the picture bears the poses out, from 0 to 1
    flow: float  # how far the picture moved, in long sides
    keystone: bool = False  # whether the picture's edges moved faster than its middle, as in a true turn


def motions_in(spans: Sequence[Span], features: Features) -> Iterator[Motion]:
    tracked = [span for span in spans if len(span.start) >= FEWEST_POINTS]
    rivals = {one.turn.span.first: one for one in rivals_in(tracked)}
    travel = chance_of_travel(list(rivals.values()))
    for span in spans:
        every, clear = _picture_poses(span, features)
        if span.first in rivals and (motion := _from_tracks(rivals[span.first], travel, every)):
            yield motion
            continue
        flow = flow_of(clear)
        if travel > 0.5:
            clear[:, [ZOOM, Z]] = clear[:, [Z, ZOOM]]
        yield Motion(span.rows, span.steps, clear, USUAL_LENS[0], travel, PICTURE_SUPPORT, flow)


def _from_tracks(rivals: Rivals, travel: float, picture_poses: np.ndarray) -> Motion | None:
    turn, span, flow = rivals.turn, rivals.turn.span, flow_of(rivals.turn.poses)
    keystone = flow > CLEAR_FLOW and turn.lens[0] > USUAL_LENS[0] / 2
    # A turn that only part of the picture bears out may be a large subject's, so it needs a second opinion.
    seconded = flow_of((turn.poses - picture_poses)[-1:]) < 4 * PIXEL + 0.25 * flow
    choices = [(turn, SECONDED_SUPPORT if seconded else TURN_SUPPORT, flow)]
    if travel > 0.5 and (rivals.travel or flow > PIXEL):
        choices.insert(0, (rivals.travel or travelling(turn), TRAVEL_SUPPORT, span.flow))
    for reading, needed, moved in choices:
        fits = reading.errors < 1.5 * reading.tolerance
        if (support := span.weights @ fits * span.coverage(fits)) > needed:
            return Motion(
                span.rows, span.steps, reading.poses, reading.lens[0], travel, support, moved, keystone
            )
    return None


def _picture_poses(span: Span, features: Features) -> tuple[np.ndarray, np.ndarray]:
    """The segmenter's own estimate, which needs little texture and no track that lasts, but sees no depth.

    The first poses have all of its motion, and the second only what is clearly more than its noise.
    """
    times = np.append(span.first, span.rows) * FEATURE_RATE / RATE
    start = max(int(times[0]) - REACH, 0)
    rows = features.read(start, min(int(times[-1]) + REACH + 2, features.count))
    every, ways = steady_speeds(rows), directions(rows)
    clear = abs(every) * ways
    clear[:, ROLL] *= abs(ways[:, ROLL].mean()) > ROLL_LASTS  # a roll that does not last is the subject's
    speeds = np.where(rows["sweep"].any(axis=1, keepdims=True), rows["sweep"], [every, clear])
    gone = (speeds * [1, -1, 1, 1]).cumsum(axis=1) / FEATURE_RATE
    reached = np.apply_along_axis(lambda axis: np.interp(times - start, np.arange(len(rows)), axis), 1, gone)
    poses = np.zeros((2, len(span.rows), 7))
    poses[..., TURNING] = reached[:, 1:] - reached[:, :1]
    return poses[0], poses[1]
