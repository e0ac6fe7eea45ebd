"""What DINOv2's features say about two videos: whether they look alike, and MEV's test of overlap.

A *summary* is the class token of one picture, of length 1. A video's *appearance* is the mean summary of each
piece of it, which is small enough to be compared with that of every other video.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from annotation.core.videos.near_duplicates import MIN_SHARE, RATE, Floats

T = TypeVar("T")

WIDTH, PIECE_S = 384, 8
PAPER_COSINE = 0.95  # Appendix G of MEV's paper
MOST_TESTED = 1000  # pictures of the shorter video
# Of two pieces: from these cosines on, one may be a crop of the other, and the paper's test may pass.
SHORTLIST_COSINE, TESTED_COSINE = 0.65, 0.9
SHORTLISTED = 48
PIECES_AT_ONCE = 4096


@dataclass(frozen=True, order=True)
class Candidate:
    cosine: float  # of the two pieces that are most alike
    video: str
    near: int  # the likeliest position in its fingerprint at which the new video starts


def appearance(summaries: Iterable[Floats], rate: int) -> bytes:
    """WIDTH signed bytes for each piece."""
    means = (np.mean(piece, axis=0) for piece in _blocks(summaries, PIECE_S * rate))
    return b"".join((127 * mean / abs(mean).max()).round().astype(np.int8).tobytes() for mean in means)


def shortlist(own: bytes, others: Iterable[tuple[str, bytes]]) -> list[Candidate]:
    """The videos that look most like this one, best first. `others` is read once, a block at a time.

    A longer video gets more candidates, because it may be the source of many clips.
    """
    pieces = _unpack(own)

    def alike() -> Iterator[tuple[float, str, bytes]]:
        for block in _by_size(others):
            starts = np.cumsum([0, *(len(packed) // WIDTH for _, packed in block[:-1])])
            cosines = (_unpack(b"".join(packed for _, packed in block)) @ pieces.T).max(axis=1)
            best = np.maximum.reduceat(cosines, starts)
            yield from ((float(best[at]), *block[at]) for at in np.flatnonzero(best >= SHORTLIST_COSINE))

    chosen = heapq.nlargest(SHORTLISTED + len(pieces), alike())
    return [Candidate(cosine, video, _offset(_unpack(packed), pieces)) for cosine, video, packed in chosen]


def paper_share(shorter: Iterable[Floats], seconds: int, longer: Iterable[Floats]) -> float:
    """The share of the shorter video's pictures that have matches in the longer, in their order.

    `shorter` has a picture for each of its `seconds`. No picture of `longer` is used twice.
    """
    wanted = np.array(list(islice(shorter, 0, None, -(-seconds // MOST_TESTED))))
    matched = np.zeros(len(wanted) + 1, int)  # the most matches so far among the first 0, 1, 2... pictures
    for block in _blocks(longer, 256):
        matches = np.array(block) @ wanted.T >= PAPER_COSINE
        for match in matches[matches.any(axis=1)]:
            matched[1:] = np.maximum.accumulate(np.maximum(matched[1:], matched[:-1] + match))
    return float(matched[-1] / len(wanted))


def is_flagged(share: float) -> bool:
    return share >= MIN_SHARE


def _offset(stored: Floats, new: Floats) -> int:
    cosines = new @ stored.T
    spare, overhang = len(stored) - len(new), int(min(cosines.shape) * (1 - MIN_SHARE))
    offsets = range(min(spare, 0) - overhang, max(spare, 0) + overhang + 1)
    return max(offsets, key=lambda offset: cosines.diagonal(offset).mean()) * PIECE_S * RATE


def _unpack(packed: bytes) -> Floats:
    pieces = np.frombuffer(packed, np.int8).reshape(-1, WIDTH).astype(np.float32)
    return np.asarray(pieces / np.sqrt(np.einsum("ij,ij->i", pieces, pieces))[:, None])


def _blocks(values: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(values)
    while block := list(islice(rest, size)):
        yield block


def _by_size(others: Iterable[tuple[str, bytes]]) -> Iterator[list[tuple[str, bytes]]]:
    block, size = [], 0
    for video, packed in others:
        block.append((video, packed))
        size += len(packed)
        if size >= PIECES_AT_ONCE * WIDTH:
            yield block
            block, size = [], 0
    if block:
        yield block
