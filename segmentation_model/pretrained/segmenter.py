"""The pretrained segmenter: the CPU segmenter's head with DINOv2's cues added. Run this to train it."""

from pathlib import Path

import numpy as np

from segmentation_model.cpu import train
from segmentation_model.cpu.head import CPU, Design, ReadCues
from segmentation_model.cpu.measuring import RATE
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.interface import Footage, OnProgress, Spec
from segmentation_model.pretrained import cues
from segmentation_model.pretrained.features import features_of
from segmentation_model.sampling import sample_count

CUES = (*CPU.cues, *cues.CUES, "pace changes", "pace changes at an edge")
CPU_SHARE = 0.2  # of the work of computing the features

# benchmarks/pretrained_settings.py compares these with other choices.
SLOWING = 0.75  # people mark the start of a movement more often than its end
HALF_SURE = 0.08  # the evidence at which "pace changes" is a half
# Until it is trained, the head listens equally to optical flow and to DINOv2 about actions.
SHARED = {
    "action changes, camera still": "pace changes",
    "action changes at an edge": "pace changes at an edge",
}
BUILT_IN_WEIGHTS = dict(CPU.built_in_weights) | {
    cue: CPU.built_in_weights[pair[0]] / 2 for pair in SHARED.items() for cue in pair
}
# Cues of change are as noisy here as there. Those of content vary little, and so need room for large weights.
STIFFNESS = dict(CPU.stiffness) | dict.fromkeys([*cues.CHANGES, *SHARED.values()], CPU.stiffness["unsteady"])
STIFFNESS |= dict.fromkeys(cues.CONTENT, 1.0)


def _reader(footage: Footage, on_progress: OnProgress) -> ReadCues:
    read_motion = CPU.reader(footage, lambda share: on_progress(CPU_SHARE * share))
    features = features_of(footage, lambda share: on_progress(CPU_SHARE + (1 - CPU_SHARE) * share))
    count = sample_count(footage.frames, RATE)

    def read(start: int, stop: int) -> np.ndarray:
        found = dict(zip(CPU.cues, read_motion(start, stop).T, strict=True))
        found |= cues.read_cues(features, start, stop)
        evidence = np.maximum(found["patches speed up"], SLOWING * found["patches slow down"])
        evidence *= found["unsteady"] * found["camera at rest"]
        found["pace changes"] = evidence**2 / (evidence**2 + HALF_SURE**2)
        found["pace changes at an edge"] = found["pace changes"] * found["edge"]
        table, rows = np.array([found[cue] for cue in CUES], np.float32).T, np.arange(start, stop)
        table[(rows < 0) | (rows >= count)] = 0
        return table

    return read


PRETRAINED = Design(CUES, _reader, BUILT_IN_WEIGHTS, STIFFNESS)


class PretrainedSegmenter(CpuSegmenter):
    design = PRETRAINED


def load(spec: Spec) -> PretrainedSegmenter:
    return PretrainedSegmenter(Path(spec.source) if spec.source else None)


if __name__ == "__main__":
    train.main(PRETRAINED)
