"""What the camera's moves are worked out from: a video's tracks, and the CPU segmenter's features."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

from segmentation_model.camera import tracks
from segmentation_model.cpu import features, measuring
from segmentation_model.feature_files import Features, cached
from segmentation_model.interface import Footage, OnProgress, Unavailable
from segmentation_model.sampling import Picture, decoding, sample_as


def measurements_of(
    footage: Footage, on_progress: OnProgress = lambda share: None
) -> tuple[Features, Features]:
    """Measures whichever is not cached yet."""
    if not tracks.file_of(footage).intact() and not features.file_of(footage).intact():
        _measure_both(footage, on_progress)
    tracked = cached(
        tracks.file_of(footage),
        lambda: tracks.measure(sample_as(footage, tracks.sampling_of(footage))),
        on_progress,
    )
    return tracked, features.features_of(footage, on_progress)


def _measure_both(footage: Footage, on_progress: OnProgress) -> None:
    """From one decoding, and on two cores."""

    def measure_features(pictures: Generator[Picture]) -> None:
        try:
            cached(features.file_of(footage), lambda: measuring.measure(footage, pictures))
        finally:
            deque(pictures, 0)  # unread if another process was quicker, and ffmpeg would wait for them

    samplings = tracks.sampling_of(footage), measuring.sampling_of(footage)
    with ThreadPoolExecutor(1) as pool, decoding(footage, *samplings) as (greys, colours):
        other = pool.submit(measure_features, colours)
        try:
            cached(tracks.file_of(footage), lambda: tracks.measure(greys), on_progress)
            deque(greys, 0)
        except Unavailable:
            other.result()  # whose failure may be what stopped ffmpeg
            raise
        other.result()
