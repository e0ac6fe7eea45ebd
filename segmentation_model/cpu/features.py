"""A video's measurements, computed once."""

from segmentation_model.cpu.measuring import RATE, ROW, measure
from segmentation_model.feature_files import Features as Features
from segmentation_model.feature_files import cached
from segmentation_model.interface import Footage, OnProgress
from segmentation_model.sampling import sample_count

NAME = "cpu-features-6.bin"  # the number rises whenever the measurements change


def features_of(footage: Footage, on_progress: OnProgress = lambda share: None) -> Features:
    features = Features(footage.cache / NAME, ROW, sample_count(footage.frames, RATE))
    return cached(features, lambda: measure(footage), on_progress)
