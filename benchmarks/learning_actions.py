"""What a segmenter learns about actions from people's labels, scored on clips that it was not trained on."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotation.core.boundaries.answers import Verdict
from annotation.core.time import SECOND
from benchmarks.boundaries import SPACINGS_S, evenly, read_sources, resampled_f1, with_interval
from benchmarks.learning import print_header, print_row
from benchmarks.segmenter_clips import Clip
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.cpu.train import train
from segmentation_model.interface import Example
from segmentation_model.pretrained.segmenter import PretrainedSegmenter

FOLDS = 3
IDEAS = {"All": slice(None), "Only the first": slice(1), "Only the last": slice(-1, None)}
OFFSETS_US = range(-8 * SECOND, 8 * SECOND, SECOND // 4)

Marks = list[list[int]]  # by clip, in microseconds


def example(clip: Clip) -> Example:
    verdict = Verdict.MULTI if clip.times_us else Verdict.SINGLE
    return Example(clip.source, clip.footage, verdict, clip.times_us, 1, [1] * len(clip.times_us))


def trained(kind: type[CpuSegmenter], clips: Sequence[Clip]) -> CpuSegmenter:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        train(lambda: map(example, clips), Path(folder), design=kind.design)
        return kind(Path(folder))


def kept_apart(kind: type[CpuSegmenter], clips: list[Clip]) -> Marks:
    """Each run of neighbouring clips is marked by a model that was trained on the other runs."""
    marks = []
    for fold in range(FOLDS):
        start, stop = fold * len(clips) // FOLDS, (fold + 1) * len(clips) // FOLDS
        marks += map(suggesting(trained(kind, clips[:start] + clips[stop:])), clips[start:stop])
    return marks


def suggesting(segmenter: CpuSegmenter) -> Callable[[Clip], list[int]]:
    return lambda clip: clip.suggested_us(segmenter)


def best_blind_guesses(clips: Sequence[Clip]) -> list[np.ndarray]:
    """Even spacing, and one mark at a fixed time from the start or the end. Both are tuned on these clips."""
    spaced = [evenly(clips, spacing_s) for spacing_s in SPACINGS_S]
    fixed = [[[at_us % clip.footage.frames.duration_us] for clip in clips] for at_us in OFFSETS_US]
    return [
        max((resampled_f1(clips, marks) for marks in guesses), key=lambda f1s: f1s[0])
        for guesses in (spaced, fixed)
    ]


def print_source(name: str, labelled: list[Clip], ideas: Sequence[str]) -> None:
    for idea in ideas:
        clips = [replace(clip, times_us=clip.times_us[IDEAS[idea]]) for clip in labelled]
        untrained = resampled_f1(clips, list(map(suggesting(PretrainedSegmenter()), clips)))
        own, cpu = (resampled_f1(clips, kept_apart(k, clips)) for k in (PretrainedSegmenter, CpuSegmenter))
        figures = [*map(with_interval, (untrained, own)), with_interval(own - untrained, "+")]
        others = [f"{f1s[0]:.2f}" for f1s in (cpu, *best_blind_guesses(clips))]
        print_row(f"{name} ({len(clips)})", idea, *figures, *others)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learning_actions", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help=read_sources.__doc__)
    parser.add_argument("--ends", action="store_true", help="also learn only first and only last boundaries")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the features for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        sources = read_sources(options.folders, (options.work or Path(scratch)).absolute())
        baselines = "The CPU segmenter, trained", "Best even spacing", "Best fixed time"
        print_header("Source (clips)", "Boundaries", "Untrained", "Trained", "Gain", *baselines)
        for name, clips in sources.items():
            if len(clips) >= FOLDS and any(clip.times_us for clip in clips):
                print_source(name, clips, list(IDEAS)[: None if options.ends else 1])


if __name__ == "__main__":
    main()
