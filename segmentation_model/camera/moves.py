"""The camera's moves in each event of a video."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import islice, pairwise
from threading import Event

from annotation.core.labels.camera_evidence import CameraEvidence
from annotation.core.time import SECOND
from segmentation_model.camera.motions import Motion, motions_in
from segmentation_model.camera.naming import evidence_from
from segmentation_model.camera.paths import joined
from segmentation_model.camera.spans import spans_of
from segmentation_model.camera.tracks import RATE, tracks_of
from segmentation_model.cpu.features import features_of
from segmentation_model.feature_files import Features
from segmentation_model.interface import Footage, OnProgress

MARGIN_S = 0.25  # a boundary is seldom exact, so the neighbouring event's move may reach this far in
SHORTEST = 3  # steps. A shorter event is judged with its surroundings.
SPANS_AT_ONCE = 12


def camera_moves(footage: Footage, boundaries_us: Sequence[int]) -> list[CameraEvidence]:
    tracks, features = measurements_of(footage)
    end = tracks.count - 1
    edges = [0, *(min(time_us * RATE / SECOND, end) for time_us in boundaries_us), end]
    return [_evidence(tracks, features, *_rows_within(start, stop, end)) for start, stop in pairwise(edges)]


def measurements_of(
    footage: Footage, on_progress: OnProgress = lambda share: None
) -> tuple[Features, Features]:
    """The video's tracks and the CPU segmenter's features. What is not cached is measured on two cores."""
    abandoned = Event()

    def unless_abandoned(share: float) -> None:
        if abandoned.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        features = pool.submit(features_of, footage, unless_abandoned)
        try:
            return tracks_of(footage, on_progress), features.result()
        finally:
            abandoned.set()


def _rows_within(start: float, stop: float, end: int) -> tuple[int, int]:
    margin = min(MARGIN_S * RATE, (stop - start - SHORTEST) / 2)
    first = round(start + margin) if start else 0
    last = round(stop - margin) if stop < end else end
    return max(first, 0), min(last, end)


def _evidence(tracks: Features, features: Features, first: int, last: int) -> CameraEvidence:
    spans = spans_of(tracks, first, last)
    motions: list[Motion] = []
    while some := list(islice(spans, SPANS_AT_ONCE)):
        motions += motions_in(some, features)
    return evidence_from(joined(first, motions), motions)
