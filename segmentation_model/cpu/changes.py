"""How much the picture changes at each moment, and moving boundaries onto such changes."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from segmentation_model.cpu.cues import CUES, read_cues
from segmentation_model.cpu.features import features_of
from segmentation_model.cpu.head import frame_at
from segmentation_model.cpu.measuring import RATE as RATE
from segmentation_model.interface import Footage, Prediction

SHOWN = [CUES.index(cue) for cue in ("course changes", "cut", "action changes", "light changes")]
CLEAR = 0.45
SNAP_US = 750_000


def change_curve(footage: Footage) -> bytes:
    """Value k, from 0 to 255, is the change at k / RATE seconds."""
    features = features_of(footage)
    parts = (read_cues(features, *chunk)[:, SHOWN].max(axis=1) for chunk in features.chunks())
    return b"".join((255 * part).round().astype(np.uint8).tobytes() for part in parts)


def snap(footage: Footage, prediction: Prediction) -> Prediction:
    """Moves each boundary to the nearest clear change within SNAP_US. Two that land together are merged."""
    curve = np.frombuffer(change_curve(footage), np.uint8)
    tops = (curve == maximum_filter1d(curve, RATE + 1)) & (curve >= 255 * CLEAR)
    changes = np.array(
        [frame for row in np.flatnonzero(tops) if (frame := frame_at(footage.frames, int(row)))]
    )
    if not len(changes):
        return prediction
    changes_us = np.array([footage.frames.start_us(frame) for frame in changes])
    snapped: dict[int, float] = {}
    for frame, confidence in zip(prediction.frames, prediction.confidences, strict=True):
        distances_us = abs(changes_us - footage.frames.start_us(frame))
        target = int(changes[distances_us.argmin()]) if distances_us.min() <= SNAP_US else frame
        snapped[target] = max(confidence, snapped.get(target, 0))
    frames = sorted(snapped)
    return replace(prediction, frames=frames, confidences=[snapped[frame] for frame in frames])
