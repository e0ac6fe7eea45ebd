"""Train a segmenter's head on a manifest of examples, and write it into a folder."""

import argparse
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from annotation.core.boundaries.answers import Verdict
from annotation.core.errors import LongtakeError
from annotation.core.time import SECOND
from segmentation_model import manifest
from segmentation_model.cpu.calibration import calibrated
from segmentation_model.cpu.fitting import MOST_STEPS, fit
from segmentation_model.cpu.head import CPU, LAGS, Design, Head, read_inputs
from segmentation_model.cpu.measuring import RATE
from segmentation_model.feature_files import chunks
from segmentation_model.interface import Example
from segmentation_model.sampling import sample_count

MOST_ROWS = 60_000  # near boundaries, and as many again elsewhere
BLUR_S = 0.2  # how exactly people place a boundary
NEAR_S = 0.5
STIFFNESS = 0.1
READ, FITTED = 0.7, 0.8  # the share of the work that is done by then

Examples = Callable[[], Iterable[Example]]  # read several times, so that they are never all in memory
OnUpdate = Callable[[float, float | None], object]  # takes the share that is done, and the loss


def train(
    examples: Examples, folder: Path, on_update: OnUpdate = lambda share, loss: None, design: Design = CPU
) -> None:
    sizes = np.array([(sample_count(e.footage.frames, RATE), len(e.times_us)) for e in examples()])
    if not len(sizes):
        raise LongtakeError("There are no examples to train on.")

    def followed(first: float, last: float) -> Iterable[Example]:
        for number, example in enumerate(examples()):
            if number % (len(sizes) // 100 + 1) == 0:
                on_update(first + (last - first) * number / len(sizes), None)
            if example.weight > 0:
                yield example

    rows, boundaries = sizes.sum(axis=0)
    shares = MOST_ROWS / np.maximum([rows, boundaries * 2 * NEAR_S * RATE], MOST_ROWS)
    start = Head.built_in(design)
    prior = np.append(start.weights, start.bias)
    stiffness = np.repeat([design.stiffness.get(cue, STIFFNESS) for cue in design.cues], len(LAGS))
    point = fit(
        *_sample_rows(followed(0, READ), shares, design),
        prior,
        np.append(stiffness, STIFFNESS),
        lambda step, loss: on_update(READ + (FITTED - READ) * step / MOST_STEPS, loss),
    )
    head = replace(start, weights=point[:-1].reshape(start.weights.shape), bias=float(point[-1]))
    calibrated(head, followed(FITTED, 1)).save(folder)
    on_update(1.0, None)


def _sample_rows(
    examples: Iterable[Example], shares: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, targets and weights of a sample of rows. `shares` are for those far from and near a mark."""
    random = np.random.default_rng(0)
    # Twice MOST_ROWS are expected at most. Pages that stay empty cost nothing.
    table, filled = np.empty((3 * MOST_ROWS, len(design.cues) * len(LAGS) + 2), np.float32), 0
    for example in examples:
        read = design.reader(example.footage, lambda share: None)
        for start, stop in chunks(0, sample_count(example.footage.frames, RATE)):
            targets, weights, near = _targets(example, np.arange(start, stop) / RATE)
            chances = shares[near.astype(int)]
            drawn = (random.random(stop - start) < chances) & (weights > 0)
            part = np.column_stack([read_inputs(read, start, stop), targets, weights / chances])[drawn]
            table[filled : filled + len(part)] = part
            filled += len(part)
    return table[:filled, :-2], table[:filled, -2], table[:filled, -1]


def _targets(example: Example, times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each time: the target, its weight, and whether a boundary is near."""
    elsewhere = 0.0 if example.verdict == Verdict.DIFFICULT else example.weight
    marks_s = np.array([*example.times_us, np.inf]) / SECOND
    nearest = np.searchsorted((marks_s[:-1] + marks_s[1:]) / 2, times_s)
    distances_s = abs(times_s - marks_s[nearest])
    near = distances_s < NEAR_S
    weights = np.where(near, np.array([*example.boundary_weights, 0])[nearest], elsewhere)
    return np.exp(-((distances_s / BLUR_S) ** 2) / 2), weights, near


def main(design: Design = CPU) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    try:
        train(partial(manifest.read, options.manifest), options.folder, manifest.print_progress, design)
    except (LongtakeError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
