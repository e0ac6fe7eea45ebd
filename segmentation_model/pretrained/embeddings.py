"""A video's SigLIP 2 embeddings, computed once, and the description of any stretch of the video from them.

It imports torch only when it has to compute.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from itertools import islice

import numpy as np

from annotation.core.heads.descriptions import EMBEDDING, describe
from annotation.core.time import SECOND
from segmentation_model.feature_files import Features, cached
from segmentation_model.interface import Footage, OnProgress
from segmentation_model.pretrained.pictures import EVERY_US, MOST, NAME, picture_times_us
from segmentation_model.sampling import sample

ROW = np.dtype(("<f2", EMBEDDING))
SIZE = 224, 224  # SigLIP was trained on pictures that were squeezed into a square


def embeddings_of(
    footage: Footage, on_progress: OnProgress = lambda share: None, most: int = MOST
) -> Features:
    """A unit vector for each of `picture_times_us`."""
    duration_us = footage.frames.duration_us
    count = len(picture_times_us(duration_us, most))

    def compute() -> Iterator[np.ndarray]:
        from segmentation_model.pretrained.siglip import embed_pictures

        with closing(sample(footage, Fraction(2 * count * SECOND, duration_us), SIZE)) as pictures:
            for row in embed_pictures(islice(pictures, 1, None, 2)):
                yield row.astype(ROW.base)

    return cached(Features(footage.cache / NAME, ROW, count), compute, on_progress)


def descriptions(
    footage: Footage, spans_us: Sequence[Sequence[int]], on_progress: OnProgress, most: int = MOST
) -> list[np.ndarray | None]:
    """Describes each stretch by the pictures in it, or else by the nearest one.

    In a very long video even the nearest may be too far off to show the same, which gives None.
    """
    features = embeddings_of(footage, on_progress, most)
    rows, times_us = features.read(0, features.count), picture_times_us(footage.frames.duration_us, most)
    found = []
    for start_us, end_us in spans_us:
        away_us = np.maximum(start_us - times_us, times_us - (end_us - 1)).clip(0)
        found.append(describe(rows[away_us == away_us.min()]) if away_us.min() <= EVERY_US else None)
    return found
