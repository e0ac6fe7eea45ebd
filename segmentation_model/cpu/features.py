"""A video's measurements, computed once."""

from segmentation_model.cpu.measuring import RATE, ROW, measure, sampling_of
from segmentation_model.feature_files import Features as Features
from segmentation_model.feature_files import cached
from segmentation_model.interface import Footage, OnProgress
from segmentation_model.sampling import sample_as, sample_count

NAME = "cpu-features-6.bin"  # the number rises whenever the measurements change


def file_of(footage: Footage) -> Features:
    """Where the features are, or will be."""
    return Features(footage.cache / NAME, ROW, sample_count(footage.frames, RATE))


def features_of(footage: Footage, on_progress: OnProgress = lambda share: None) -> Features:
    return cached(
        file_of(footage), lambda: measure(footage, sample_as(footage, sampling_of(footage))), on_progress
    )
