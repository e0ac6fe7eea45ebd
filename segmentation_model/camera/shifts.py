"""How the picture moved as a whole, by the CPU segmenter's estimate.

That needs little texture and no track that lasts, but it sees no depth and loses fast moves.
"""

from dataclasses import dataclass

import numpy as np

from segmentation_model.camera.adjusting import ROLL, TURNING
from segmentation_model.camera.spans import Span
from segmentation_model.camera.tracks import RATE
from segmentation_model.cpu.camera import REACH, directions, steady_speeds
from segmentation_model.cpu.measuring import RATE as FEATURE_RATE
from segmentation_model.feature_files import Features

ROLL_LASTS = 0.7  # a roll that goes on for less of the time around a span is the subject's
NO_SUPPORT = 0.02
CHANGING = 0.03  # the share of the picture that must change for there to be anything to lose


@dataclass(frozen=True)
class Shift:
    every: np.ndarray  # the pose in each view, as in a Reading
    clear: np.ndarray  # the same, with only what is clearly more than the estimate's noise
    lost: float  # the share of the time in which the picture changed, and the estimate could not follow


def shift_in(span: Span, features: Features) -> Shift:
    times = np.append(span.first, span.rows) * FEATURE_RATE / RATE
    start = max(int(times[0]) - REACH, 0)
    rows = features.read(start, min(int(times[-1]) + REACH + 2, features.count))
    every, ways = steady_speeds(rows), directions(rows)
    clear = abs(every) * ways
    clear[:, ROLL] *= abs(ways[:, ROLL].mean()) > ROLL_LASTS
    swept = np.asarray(rows["sweep"].any(axis=1))
    speeds = np.where(swept[:, None], rows["sweep"], [every, clear]) * [1, -1, 1, 1] / FEATURE_RATE

    def sums(values: np.ndarray) -> np.ndarray:
        """From the span's start to each view."""
        reached = np.interp(times - start, np.arange(len(rows)), values.cumsum())
        return np.asarray(reached[1:] - reached[0])

    poses = np.zeros((2, len(span.rows), 7))
    poses[..., TURNING] = np.apply_along_axis(sums, 1, speeds)
    lost = (rows["support"] < NO_SUPPORT) & (rows["area"] > CHANGING) & ~swept
    return Shift(poses[0], poses[1], sums(lost)[-1] / (times[-1] - times[0]))
