"""Calibrating a fitted head: which peaks to suggest, and how confident to be of each."""

from array import array
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.matching import matched_pairs
from annotation.core.boundaries.scores import TOLERANCE_US
from annotation.core.time import SECOND
from segmentation_model.cpu.fitting import fit
from segmentation_model.cpu.head import NO_PEAK, Head, Line
from segmentation_model.cpu.measuring import RATE
from segmentation_model.interface import Example

STIFFNESS = np.array([2.0, 0.3])  # keeps chances away from 0 and 1 if all examples have one verdict
FLATTEST = 0.1


def calibrated(head: Head, examples: Iterable[Example]) -> Head:
    peaks, videos, wanted = array("f"), array("f"), 0.0  # each is a score, whether it is right, and a weight
    for example in examples:
        found = [peak for peak in head.peaks(example.footage) if peak[1] > NO_PEAK]
        highest = max((score for _, score in found), default=NO_PEAK)
        videos.extend([highest, example.verdict == Verdict.MULTI, example.weight])
        if example.verdict == Verdict.DIFFICULT:
            continue
        marks = dict(
            matched_pairs([row * SECOND // RATE for row, _ in found], example.times_us, TOLERANCE_US)
        )
        wanted += sum(example.boundary_weights)
        for number, (_, score) in enumerate(found):
            weight = example.boundary_weights[marks[number]] if number in marks else example.weight
            peaks.extend([score, number in marks, weight])
    by_peak, by_video = (np.array(values, float).reshape(-1, 3) for values in (peaks, videos))
    confidence = _line(by_peak, head.confidence)
    threshold = _threshold(by_peak, wanted, confidence) if wanted else head.threshold
    return replace(head, threshold=threshold, confidence=confidence, multi=_line(by_video, head.multi))


def _line(table: np.ndarray, prior: Line) -> Line:
    scores, right, weights = table.T
    slope, intercept = fit(scores[:, None], right, weights, np.array(prior), STIFFNESS)
    if slope < FLATTEST:  # a higher peak must never get a lower chance
        slope, intercept = fit(scores[:, None], right, weights, np.array([FLATTEST, 0]), STIFFNESS * [1e9, 1])
    return float(slope), float(intercept)


def _threshold(peaks: np.ndarray, wanted: float, confidence: Line) -> float:
    """Suggesting a boundary raises F1 when its chance is above half the best F1.

    With few examples, that threshold is steadier than the score at which they happen to reach their best F1.
    """
    _, right, weights = peaks[np.argsort(-peaks[:, 0], kind="stable")].T
    best = np.max(2 * np.cumsum(right * weights) / (np.cumsum(weights) + wanted), initial=0.2)
    chance = best / 2
    return max(float((np.log(chance / (1 - chance)) - confidence[1]) / confidence[0]), NO_PEAK)
