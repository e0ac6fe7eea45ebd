"""A video's DINOv2 features, computed once. Reading them again needs no torch."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from segmentation_model.catalogue import DINO_FEATURES
from segmentation_model.feature_files import Features, cached
from segmentation_model.interface import Footage, OnProgress
from segmentation_model.sampling import picture_size, sample, sample_count

NAME = DINO_FEATURES
RATE = 4
WIDTH = 384  # of a token
PATCH_PX, PATCHES, FEWEST_ACROSS = 14, 88, 4
BATCH = 8
EARLIER = 3 * RATE  # how many pictures each one is compared with

# The patches' tokens would take 68 kB a picture, and the cues need only the distances between them.
ROW = np.dtype(
    [
        ("summary", "<f2", WIDTH),  # the class token, which describes the whole picture
        ("distances", "<f2", EARLIER),  # squared, mean over patches, latest first; NaN before the video
    ]
)


def features_of(footage: Footage, on_progress: OnProgress = lambda share: None) -> Features:
    features = Features(footage.cache / NAME, ROW, sample_count(footage.frames, RATE))
    return cached(features, lambda: rows_of(_tokens(footage)), on_progress)


def summaries(
    footage: Footage, on_progress: OnProgress = lambda share: None, rate: int = 1
) -> Iterator[np.ndarray]:
    """The class token, of length 1, for `rate` pictures a second. That rate must divide RATE."""
    features = features_of(footage, on_progress)
    every = (row for chunk in features.chunks() for row in features.read(*chunk)["summary"])
    return (row.astype(np.float32) for row in islice(every, 0, None, RATE // rate))


def rows_of(pictures_tokens: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """A ROW for each picture, from its class token and its patches' tokens."""
    earlier: deque[np.ndarray] = deque(maxlen=EARLIER)
    for tokens in pictures_tokens:
        summary, patches, distances = tokens[0], tokens[1:], np.full(EARLIER, np.nan)
        distances[: len(earlier)] = [((patches - other) ** 2).sum(axis=1).mean() for other in earlier]
        earlier.appendleft(patches)
        yield np.array((summary, distances), ROW)


def _tokens(footage: Footage) -> Iterator[np.ndarray]:
    from segmentation_model.pretrained import dinov2  # torch takes seconds to load

    with closing(sample(footage, RATE, _working_size(footage))) as pictures:
        while batch := list(islice(pictures, BATCH)):
            yield from dinov2.tokens(np.stack(batch))


def _working_size(footage: Footage) -> tuple[int, int]:
    """At most PATCHES patches, in about the picture's own shape."""
    width, height = picture_size(footage)
    down = min(max(round((PATCHES * height / width) ** 0.5), FEWEST_ACROSS), PATCHES // FEWEST_ACROSS)
    return PATCH_PX * (PATCHES // down), PATCH_PX * down
