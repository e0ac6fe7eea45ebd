"""Cues from DINOv2's features: how the picture changes at each moment, and what it shows.

Changes are measured against the most that there is nearby, so a distant figure counts as much as a close one.
"""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np
from scipy.ndimage import correlate1d, maximum_filter1d, uniform_filter1d

from segmentation_model.cpu.measuring import RATE as ROW_RATE
from segmentation_model.feature_files import Features
from segmentation_model.pretrained.features import EARLIER, RATE

# Trained models store their weights under these names, so a cue never changes: a better one gets a new name.
CHANGES = ("patches speed up", "patches slow down", "content changes", "eventful")
CONTENT = tuple(f"content {number}" for number in range(32))
CUES = CHANGES + CONTENT

AROUND, WIDELY = 8 * RATE + 1, 16 * RATE + 1  # the pictures with which a moment is compared
REACH = 16 * RATE  # no cue looks further than this
NOISE = 0.03  # the distance between two pictures of a still scene
MINOR = 0.3  # a change of this share of the largest nearby counts little
PACE = np.array([1, 1, 1, 0.5, 0, 0, 0])  # weighs the steps before one, and half of that one
BRIEF, LASTING = RATE, EARLIER // 2  # pictures on each side of a moment
STEADY, EVENTFUL = 0.4, 0.6  # the logarithm of how much more one side varies than the other


def read_cues(features: Features, start: int, stop: int) -> dict[str, np.ndarray]:
    """Each of CUES for these rows of the head, which has more rows a second than there are pictures."""
    wanted = np.arange(start, stop) * RATE / ROW_RATE
    first, last = max(int(wanted[0]) - REACH, 0), min(int(wanted[-1]) + REACH, features.count)
    rows, pictures = features.read(first, last), np.arange(first, last)
    summaries = rows["summary"].astype(float)
    found = {
        name: np.interp(wanted, pictures, values)
        for name, values in zip(CONTENT, _content(summaries).T, strict=True)
    }
    if len(rows) < 2:
        return found | dict.fromkeys(CHANGES, np.zeros(len(wanted)))
    changes = _changes(rows["distances"].astype(float), _distances(summaries))
    return found | {name: np.interp(wanted, pictures[1:] - 0.5, values) for name, values in changes.items()}


def _changes(patches: np.ndarray, wholes: np.ndarray) -> dict[str, np.ndarray]:
    """A value from 0 to 1 for each step between two pictures. Both tables are like a ROW's distances."""
    speed = patches[1:, 0]
    level = np.log(speed + MINOR * maximum_filter1d(speed, AROUND) + NOISE)
    before, after = (correlate1d(level, side / side.sum(), mode="reflect") for side in (PACE, PACE[::-1]))
    rise = (after - before) / np.log1p(1 / MINOR)

    across, before, after = _spreads(wholes, BRIEF)
    contrast = (across - (before + after) / 2) / (across + MINOR * maximum_filter1d(across, AROUND) + NOISE)

    # In a steady activity, however lively, the picture varies as much after any moment as before it.
    upset = abs(_unevenness(patches) + _unevenness(wholes)) / 2
    eventful = (maximum_filter1d(upset, WIDELY) - STEADY) / (EVENTFUL - STEADY)
    values = rise, -rise, contrast * (1 + MINOR), eventful
    return {name: one.clip(0, 1) for name, one in zip(CHANGES, values, strict=True)}


def _unevenness(distances: np.ndarray) -> np.ndarray:
    across, before, after = _spreads(distances, LASTING)
    floor = 0.2 * maximum_filter1d(across, AROUND) + NOISE
    return np.asarray(np.log((after + floor) / (before + floor)))


def _spreads(distances: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each step, the mean distance between pictures on opposite sides, before it, and after it."""
    padded = np.pad(distances, ((count, count), (0, 0)), constant_values=np.nan)

    def mean(pairs: Iterable[tuple[int, int]]) -> np.ma.MaskedArray:
        table = [padded[count + 1 + late :, late - early - 1][: len(distances) - 1] for early, late in pairs]
        return np.ma.asarray(np.ma.masked_invalid(table).mean(axis=0))

    earlier, later = range(-count, 0), range(count)
    across = mean(product(earlier, later)).filled(0)
    before, after = mean(combinations(earlier, 2)), mean(combinations(later, 2))
    # At an end of the video, a side of one picture is taken to vary as the other side does.
    early, late = before.filled(0), after.filled(0)
    return across, np.where(before.mask, late, early), np.where(after.mask, early, late)


def _distances(summaries: np.ndarray) -> np.ndarray:
    table = np.full((len(summaries), EARLIER), np.nan)
    for back in range(1, EARLIER + 1):
        table[back:, back - 1] = ((summaries[back:] - summaries[:-back]) ** 2).sum(axis=1)
    return table


def _content(summaries: np.ndarray) -> np.ndarray:
    """What sets each picture apart from those around it. Leaving the scene out lets an idea fit others."""
    # The class token's numbers have no order, so adding them in groups roughly keeps its distances.
    fewer = summaries.reshape(len(summaries), len(CONTENT), -1).sum(axis=2)
    return np.asarray(fewer - uniform_filter1d(fewer, WIDELY, axis=0, mode="reflect"))
