"""The pretrained segmenter: the CPU segmenter's head with DINOv2's cues added. Run this to train it."""

from pathlib import Path

import numpy as np

from segmentation_model.cpu import train
from segmentation_model.cpu.head import CPU, Design, ReadCues
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.interface import Footage, OnProgress, Spec
from segmentation_model.pretrained.features import features_of

CPU_SHARE = 0.2  # of the work of computing the features


def _reader(footage: Footage, on_progress: OnProgress) -> ReadCues:
    motion = CPU.reader(footage, lambda share: on_progress(CPU_SHARE * share))
    features_of(footage, lambda share: on_progress(CPU_SHARE + (1 - CPU_SHARE) * share))
    return lambda start, stop: np.asarray(motion(start, stop))


PRETRAINED = Design(CPU.cues, _reader, CPU.built_in_weights)


class PretrainedSegmenter(CpuSegmenter):
    design = PRETRAINED


def load(spec: Spec) -> PretrainedSegmenter:
    return PretrainedSegmenter(Path(spec.source) if spec.source else None)


if __name__ == "__main__":
    train.main(PRETRAINED)
