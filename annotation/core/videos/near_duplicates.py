"""Tells whether two fingerprints show the same footage, and chooses which are worth comparing.

Takes from one fixed camera share nearly all of their picture, so the evidence is how the picture changes.
Each moment of motion is hashed to a key by random projections, and only videos that share keys are compared.
"""

import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

# A fingerprint is RATE grey pictures a second, each SIDE × SIDE cells. Those of another version match
# nothing, and the index keys are part of the version.
VERSION = b"\x01"
RATE, SIDE = 5, 8
CELLS = SIDE * SIDE

Pictures = NDArray[np.uint8]  # a row of CELLS for each picture

Floats = NDArray[np.floating]

MIN_SHARE = 0.8

# A moment is three pictures, SPAN apart. Positions and lengths count pictures, and levels run from 0 to 255.
SPAN = 2
MARGIN = SPAN + 0.5
SHORTEST = 8
MOST_MOMENTS = 2000
SEARCHED = 60 * RATE
ALIGNMENTS = 4
COVERED_CELLS, COVERED_LEVELS = 6, 4.0  # how many cells a watermark may cover, and by how much they differ
MOST_GAIN = 1.5
FLAT_LEVELS = 2.0
MOVING_LEVELS = 1.2
MOTION_ERROR, MOTION_NOISE_LEVELS = 0.35, 0.8
PICTURE_ERROR, PICTURE_NOISE_LEVELS = 0.12, 1.0
FEWEST_DISTINCTIVE, FEWEST_DRAWN_CELLS = 3, 13
# Someone who repeats a movement can keep close to it for a second, but drifts from it as it goes on, and a
# copy does not. So with fewer moving moments than this, the motion may differ less, down to half as much.
ENOUGH_MOVING = 2 * RATE
FRAMED_SHARE = 0.25

KEY_BITS, DOUBTFUL_BITS = 32, 4
KEYS_WANTED = 32
CANDIDATES = 16
BLOCK = 256
# From a hash, since numpy does not promise that a seed gives the same numbers in every release.
_NOISE = np.frombuffer(hashlib.shake_128(b"longtake").digest(2 * CELLS * KEY_BITS), np.uint8)
_PLANES = _NOISE.reshape(2 * CELLS, KEY_BITS) - 127.5
_BIT_VALUES = 1 << np.arange(KEY_BITS, dtype=np.int64)
_FLIPS = np.array(list(product((0, 1), repeat=DOUBTFUL_BITS)))


def pack(pictures: Pictures) -> bytes:
    """The version, then each picture's difference from the one before, modulo 256 and deflated."""
    steps = np.diff(pictures, axis=0, prepend=np.zeros((1, CELLS), np.uint8))
    return VERSION + zlib.compress(steps.tobytes())


def unpack(packed: bytes) -> Pictures:
    steps = zlib.decompress(packed[1:]) if packed[:1] == VERSION else b""
    return np.frombuffer(steps, np.uint8).reshape(-1, CELLS).cumsum(axis=0, dtype=np.uint8)


def share(first: Pictures, second: Pictures, near: int = 0) -> float:
    """The share of the shorter video that matches the longer.

    Only alignments at which `second` starts within a minute of position `near` in `first` are tried.
    """
    if len(second) > len(first):
        first, second, near = second, first, -near
    first = first[max(0, near - SEARCHED) : max(0, near + len(second) + SEARCHED)]
    if min(len(first), len(second)) < SHORTEST:
        return 0.0
    return max((_share_at(first, second, offset) for offset in _alignments(first, second)), default=0.0)


def framed_alike(first: Pictures, second: Pictures, offset: float) -> bool:
    """Whether the two often show the same picture, where `second` starts at position `offset` in `first`.

    A crop or a mirror changes every picture. Takes from a fixed camera differ only while someone is in view.
    """
    ours, theirs, _ = _overlap(first, second, offset)
    if not len(ours):
        return False
    ours, theirs = _normalised(ours, theirs)
    contrast = np.maximum(_rms(ours), _rms(theirs))
    return bool((_looks_same(ours, theirs, contrast) & (contrast > FLAT_LEVELS)).mean() >= FRAMED_SHARE)


def index_keys(pictures: Pictures) -> dict[int, int]:
    """The keys to index a video by, each with its position: one a second, and more for a short video."""
    step = min(max(len(pictures) // KEYS_WANTED, 1), RATE)
    keys: dict[int, int] = {}
    surest: dict[int, tuple[float, int, int]] = {}
    for positions, sides in _projections(pictures, 1):
        sureness = np.sort(abs(sides), axis=1)[:, :DOUBTFUL_BITS].sum(axis=1)
        moments = zip(positions.tolist(), sureness.tolist(), _keys(sides).tolist(), strict=True)
        for position, sure, key in moments:
            surest[position // step] = max(surest.get(position // step, (0, 0, 0)), (sure, key, position))
    for _, key, position in surest.values():
        keys.setdefault(key, position)
    return keys


def search_keys(pictures: Pictures) -> Iterator[dict[int, int]]:
    """The keys by which a near-duplicate may be indexed, each with its position, a block at a time."""
    # A near-duplicate's pictures may fall between ours. A long video gets enough hits without trying those.
    for positions, sides in _projections(pictures, 0.5 if len(pictures) < MOST_MOMENTS else 1):
        doubtful = _BIT_VALUES[np.argsort(abs(sides), axis=1)[:, :DOUBTFUL_BITS]]
        variants = _keys(sides)[:, None] ^ (doubtful @ _FLIPS.T)
        yield dict(zip(variants.ravel().tolist(), positions.repeat(len(_FLIPS)).tolist(), strict=True))


def candidates(hits: Iterable[tuple[str, int]], length: int) -> dict[str, int]:
    """The videos to compare with, each with its likeliest offset. A hit is a video and an offset.

    A longer video gets more candidates, because it may be the source of many clips.
    """
    votes = Counter((video, round(offset / RATE) * RATE) for video, offset in hits)
    chosen: dict[str, int] = {}
    for (video, offset), _ in votes.most_common():
        if len(chosen) == CANDIDATES + length // (2 * RATE):
            break
        chosen.setdefault(video, offset)
    return chosen


def connected(pairs: Iterable[tuple[str, str]]) -> list[set[str]]:
    """Groups the pairs into connected components, so videos that are linked indirectly share a group."""
    neighbours = defaultdict(set)
    for one, other in pairs:
        neighbours[one].add(other)
        neighbours[other].add(one)
    groups = []
    while neighbours:
        group, edge = set[str](), {next(iter(neighbours))}
        while edge:
            group |= edge
            edge = {other for one in edge for other in neighbours.pop(one)} - group
        groups.append(group)
    return groups


def _alignments(longer: Pictures, shorter: Pictures) -> list[int]:
    """The likeliest positions in `longer` at which `shorter` starts."""
    size = 1 << (len(longer) + len(shorter)).bit_length()
    spectrum = np.zeros(size // 2 + 1, complex)
    lengths = len(longer) - SPAN, len(shorter) - SPAN
    energies = [np.zeros(length + 1) for length in lengths]
    means = [pictures.mean(axis=1, keepdims=True) for pictures in (longer, shorter)]
    width = max(1, 2**18 // size)  # cells at a time, to bound the memory
    for cell in range(0, CELLS, width):
        spectra = []
        for pictures, mean, energy in zip((longer, shorter), means, energies, strict=True):
            levels = pictures[:, cell : cell + width] - mean
            # Some of the picture is left in, to tell repeats of one movement apart.
            changes = levels[SPAN:] - 0.75 * levels[:-SPAN]
            energy[1:] += (changes**2).sum(axis=1).cumsum()
            spectra.append(np.fft.rfft(changes, size, axis=0))
        spectrum += (spectra[0] * spectra[1].conj()).sum(axis=1)
    overhang = int(len(shorter) * (1 - MIN_SHARE)) + 1
    offsets = np.arange(-overhang, len(longer) - len(shorter) + overhang + 1)
    if not len(offsets):
        return []
    start, end = np.maximum(offsets, 0), np.minimum(offsets + lengths[1], lengths[0])
    ours, theirs = energies
    both = (ours[end] - ours[start]) * (theirs[end - offsets] - theirs[start - offsets])
    scores = np.fft.irfft(spectrum, size)[offsets] / np.sqrt(both + 1)
    around = np.pad(scores, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((scores >= around[:-2]) & (scores >= around[2:]))
    return [int(offsets[peak]) for peak in peaks[np.argsort(-scores[peaks])[:ALIGNMENTS]]]


def _share_at(longer: Pictures, shorter: Pictures, offset: int) -> float:
    if not _roughly_alike(*_overlap(longer, shorter, offset)[:2]):
        return 0.0
    overlaps = (_overlap(longer, shorter, offset + quarters / 4) for quarters in range(-3, 4))
    return max((_agreement(ours, theirs) * part for ours, theirs, part in overlaps if len(ours)), default=0.0)


def _overlap(longer: Pictures, shorter: Pictures, offset: float) -> tuple[Floats, Floats, float]:
    """The moments of each video where the two overlap, and the share of the shorter that they cover."""
    start, end = max(0, -offset), min(len(shorter), len(longer) - offset)
    count = min(int(end - start - 2 * MARGIN), MOST_MOMENTS) if end - start >= SHORTEST - 1 else 0
    positions = np.linspace(start + MARGIN, end - 1 - MARGIN, count)
    return (
        moments_at(longer, positions + offset),
        moments_at(shorter, positions),
        (end - start) / len(shorter),
    )


def _roughly_alike(ours: Floats, theirs: Floats) -> bool:
    """A cheap test that rejects most wrong alignments before the full comparison."""
    our_motion, their_motion = (np.diff(m - m.mean(axis=2, keepdims=True), axis=1) for m in (ours, theirs))
    motion = np.maximum(_rms(our_motion), _rms(their_motion))
    alike = (_rms(our_motion - their_motion) < 2 * MOTION_ERROR * motion)[motion > MOVING_LEVELS]
    return bool(2 * alike.sum() > len(alike))


def _agreement(ours: Floats, theirs: Floats) -> float:
    """The share of non-blank moments that agree, or of moving ones if that is lower."""
    ours, theirs = _without_watermark(*_normalised(ours, theirs))
    ours, theirs = _normalised(ours, theirs)
    contrast = np.maximum(_rms(ours), _rms(theirs))
    our_motion, their_motion = np.diff(ours, axis=1), np.diff(theirs, axis=1)
    motion = np.maximum(_rms(our_motion), _rms(their_motion))
    shown = contrast > FLAT_LEVELS
    moving = shown & (motion > MOVING_LEVELS)
    error = np.interp(moving.sum(), (FEWEST_DISTINCTIVE, ENOUGH_MOVING), (MOTION_ERROR / 2, MOTION_ERROR))
    moves_same = _rms(our_motion - their_motion) <= np.hypot(error * motion, MOTION_NOISE_LEVELS)
    agrees = _looks_same(ours, theirs, contrast) & (moves_same | ~moving)
    if is_distinctive(ours[agrees & moving]).sum() < FEWEST_DISTINCTIVE:
        return 0.0
    return float(min(agrees[shown].mean(), agrees[moving].mean()))


def _looks_same(ours: Floats, theirs: Floats, contrast: Floats) -> NDArray[np.bool_]:
    return _rms(ours - theirs) <= PICTURE_ERROR * contrast + PICTURE_NOISE_LEVELS


def is_distinctive(moments: Floats) -> NDArray[np.bool_]:
    """Which moments are evidence. A fade, or a few words on a plain ground, looks alike in any video."""
    picture, motion = moments.mean(axis=1, keepdims=True), np.diff(moments, axis=1)
    drawn = (abs(picture - np.median(picture, axis=2, keepdims=True)) > FLAT_LEVELS).sum(axis=(1, 2))
    fading = (motion * picture).sum(axis=2, keepdims=True) / ((picture**2).sum(axis=2, keepdims=True) + 1)
    moves = _rms(motion - fading * picture) > np.maximum(MOVING_LEVELS, _rms(motion) / 4)
    distinctive: NDArray[np.bool_] = moves & (drawn >= FEWEST_DRAWN_CELLS)
    return distinctive


def _normalised(ours: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    """Brings both to the same brightness and, up to MOST_GAIN, the same contrast."""
    ours, theirs = (moments - moments.mean(axis=2, keepdims=True) for moments in (ours, theirs))
    gain = np.clip((_rms(ours).mean() + 0.01) / (_rms(theirs).mean() + 0.01), 1 / MOST_GAIN, MOST_GAIN)
    return ours / gain**0.5, theirs * gain**0.5


def _without_watermark(ours: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    """Drops the few cells that differ throughout. A cell that differs only for a while is evidence."""
    lasting = np.median(abs(ours - theirs), axis=(0, 1))
    kept = lasting <= max(COVERED_LEVELS, np.sort(lasting)[-COVERED_CELLS - 1])
    return ours[..., kept], theirs[..., kept]


def _projections(pictures: Pictures, step: float) -> Iterator[tuple[NDArray[np.int64], Floats]]:
    """Each moment that moves: its position, and how far its motion is to one side of each plane."""
    every = np.arange(SPAN + 1, len(pictures) - SPAN - 1, step) if len(pictures) >= SHORTEST else np.empty(0)
    for start in range(0, len(every), BLOCK):
        positions = every[start : start + BLOCK]
        motion = np.diff(moments_at(pictures, positions), axis=1)
        motion -= motion.mean(axis=2, keepdims=True)
        moving = _rms(motion) > MOVING_LEVELS
        yield positions[moving].astype(np.int64), motion[moving].reshape(-1, 2 * CELLS) @ _PLANES


def _keys(sides: Floats) -> NDArray[np.int64]:
    return (sides > 0) @ _BIT_VALUES


def moments_at(pictures: Pictures, positions: Floats) -> Floats:
    """Positions × 3 × CELLS. A quadratic spline blurs about as much between pictures as on them."""
    wanted = positions[:, None] + (-SPAN, 0, SPAN)
    nearest = wanted.round().astype(int)
    past = (wanted - nearest)[..., None].astype(np.float32)
    before, at, after = (pictures.take(nearest + step, axis=0, mode="clip") for step in (-1, 0, 1))
    blurred: Floats = before * (0.5 - past) ** 2 / 2 + at * (0.75 - past**2) + after * (0.5 + past) ** 2 / 2
    return blurred


def _rms(moments: Floats) -> Floats:
    """The root mean square of each moment."""
    sizes: Floats = np.sqrt((moments**2).mean(axis=(1, 2)))
    return sizes
