"""Choosing what to believe of each span: travel, a turn, or only the shift of the picture as a whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segmentation_model.camera.adjusting import USUAL_LENS, ZOOM, Z
from segmentation_model.camera.parallax import LENIENCE, Rivals, chance_of_travel, rivals_in
from segmentation_model.camera.readings import flow_of, travelling
from segmentation_model.camera.shifts import Shift, shift_in
from segmentation_model.camera.spans import PIXEL, Span
from segmentation_model.feature_files import Features

FEWEST_POINTS = 15  # fewer fit some rigid motion by chance
# The support that each reading needs. Travel has had to prove itself already.
TURN_SUPPORT, SECONDED_SUPPORT, TRAVEL_SUPPORT = 0.65, 0.3, 0.13
PICTURE_SUPPORT = 0.2  # what the shift of the whole picture is taken to have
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
    lost: float = 0  # the share of the time in which the picture changed and nothing could follow it


def motions_in(spans: Sequence[Span], features: Features) -> Iterator[Motion]:
    tracked = [span for span in spans if len(span.start) >= FEWEST_POINTS]
    rivals = {one.turn.span.first: one for one in rivals_in(tracked)}
    shifts = [shift_in(span, features) for span in spans]
    lost = np.average([shift.lost for shift in shifts], weights=[span.steps for span in spans])
    travel = chance_of_travel(list(rivals.values()), float(lost))
    for span, shift in zip(spans, shifts, strict=True):
        if span.first in rivals and (motion := _from_tracks(rivals[span.first], travel, shift)):
            yield motion
            continue
        poses, missed = shift.clear.copy(), shift.lost
        if travel > 0.5:
            poses[:, [ZOOM, Z]] = poses[:, [Z, ZOOM]]
            missed = 1  # near and far can slide opposite ways, so a small shift does not show a still camera
        flow = flow_of(shift.clear)
        yield Motion(span.rows, span.steps, poses, USUAL_LENS[0], travel, PICTURE_SUPPORT, flow, lost=missed)


def _from_tracks(rivals: Rivals, travel: float, shift: Shift) -> Motion | None:
    turn, span, flow = rivals.turn, rivals.turn.span, flow_of(rivals.turn.poses)
    keystone = flow > CLEAR_FLOW and turn.lens[0] > USUAL_LENS[0] / 2
    # A turn that only part of the picture bears out may be a large subject's, so it needs a second opinion.
    seconded = flow_of((turn.poses - shift.every)[-1:]) < 4 * PIXEL + 0.25 * flow
    choices = [(turn, SECONDED_SUPPORT if seconded else TURN_SUPPORT, flow)]
    if travel > 0.5 and (rivals.travel or flow > PIXEL):
        choices.insert(0, (rivals.travel or travelling(turn), TRAVEL_SUPPORT, span.flow))
    for reading, needed, moved in choices:
        fits = reading.errors < 1.5 * reading.tolerance
        support = span.weights @ fits * span.coverage(fits)
        if support > needed * (1 - LENIENCE * shift.lost):
            return Motion(
                span.rows, span.steps, reading.poses, reading.lens[0], travel, support, moved, keystone
            )
    return None
