"""The camera's moves in each event of a video."""

from collections.abc import Sequence
from itertools import islice, pairwise

from annotation.core.labels.camera_evidence import CameraEvidence
from annotation.core.time import SECOND
from segmentation_model.camera.measurements import measurements_of
from segmentation_model.camera.motions import Motion, motions_in
from segmentation_model.camera.naming import evidence_from
from segmentation_model.camera.paths import joined
from segmentation_model.camera.spans import spans_of
from segmentation_model.camera.tracks import RATE
from segmentation_model.feature_files import Features
from segmentation_model.interface import Footage

MARGIN_S = 0.25  # a boundary is seldom exact, so the neighbouring event's move may reach this far in
SHORTEST = 3  # steps. A shorter event is judged with its surroundings.
SPANS_AT_ONCE = 12


def camera_moves(footage: Footage, boundaries_us: Sequence[int]) -> list[CameraEvidence]:
    tracks, features = measurements_of(footage)
    end = tracks.count - 1
    edges = [0, *(min(time_us * RATE / SECOND, end) for time_us in boundaries_us), end]
    return [_evidence(tracks, features, *_rows_within(start, stop, end)) for start, stop in pairwise(edges)]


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
