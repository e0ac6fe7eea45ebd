"""A segmenter's boundaries on real footage, source by source, beside evenly spaced marks."""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from annotation.core.time import SECOND
from benchmarks.segmenter_clips import Clip, labelled
from segmentation_model import catalogue
from segmentation_model.interface import Spec

SPACINGS_S = (0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 8)
RESAMPLES = 5000

Sources = Mapping[str, Sequence[Clip]]
Marks = Mapping[str, Sequence[Sequence[int]]]  # by source and clip, in microseconds


def read_sources(folders: Sequence[Path], work: Path) -> dict[str, list[Clip]]:
    """Every folder at or below these that has a labels.jsonl with boundaries is one source."""
    files = [file for folder in folders for file in sorted(folder.rglob("labels.jsonl"))]
    wanted = [file for file in files if '"boundaries"' in file.read_text()]
    return {file.parent.name: labelled(file.parent, file, work) for file in wanted}


def evenly(clips: Sequence[Clip], spacing_s: float) -> list[list[int]]:
    step_us = round(spacing_s * SECOND)
    return [list(range(step_us, clip.footage.frames.duration_us, step_us)) for clip in clips]


def resampled_f1(clips: Sequence[Clip], marks: Sequence[Sequence[int]], seed: int = 0) -> np.ndarray:
    """F1 on the clips as they are, and then on each resample. One seed draws the same clips every time."""
    counts = np.array([clip.against(given).f1_counts() for clip, given in zip(clips, marks, strict=True)])
    drawn = np.random.default_rng(seed).integers(len(clips), size=(1 + RESAMPLES, len(clips)))
    drawn[0] = range(len(clips))
    matched, total = counts[drawn].sum(axis=1).T
    return np.asarray(matched / np.maximum(total, 1))


def with_interval(values: np.ndarray, sign: str = "") -> str:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return f"{values[0]:{sign}.2f} ({low:{sign}.2f} to {high:{sign}.2f})"


def print_scores(sources: Sources, marks: Marks) -> None:
    """The intervals resample each source's clips, so they do not say how much other sources would differ."""
    scored = {name: clips for name, clips in sources.items() if any(clip.times_us for clip in clips)}
    if scored:
        _print_f1(scored, marks)
    print("\n| Source | Clips of one event | Left uncut |\n|---|---|---|")
    for name, clips in sources.items():
        if uncut := [not given for clip, given in zip(clips, marks[name], strict=True) if not clip.times_us]:
            print(f"| {name} | {len(uncut)} | {sum(uncut)} ({np.mean(uncut):.0%}) |")


def _print_f1(sources: Sources, marks: Marks) -> None:
    own, even = [], []
    for seed, (name, clips) in enumerate(sources.items()):
        own.append(resampled_f1(clips, marks[name], seed))
        even.append([resampled_f1(clips, evenly(clips, spacing_s), seed) for spacing_s in SPACINGS_S])
    mean, even_means = np.mean(own, axis=0), np.mean(even, axis=0)
    best = even_means[:, 0].argmax()
    print(f"| Source | Clips | Boundaries | F1 at 0.5 s | A mark every {SPACINGS_S[best]} s |", end=" ")
    print("The source's own best spacing |\n|---|---|---|---|---|---|")
    for (name, clips), f1, spaced in zip(sources.items(), own, np.array(even), strict=True):
        cells = [len(clips), sum(len(clip.times_us) for clip in clips), with_interval(f1)]
        cells += [
            f"{spaced[best, 0]:.2f}",
            f"{spaced[:, 0].max():.2f} ({SPACINGS_S[spaced[:, 0].argmax()]} s)",
        ]
        print(f"| {name} |", " | ".join(map(str, cells)), "|")
    each_best = np.array(even)[:, :, 0].max(axis=1).mean()
    print(f"| Mean | | | {with_interval(mean)} | {with_interval(even_means[best])} | {each_best:.2f} |")
    print(f"\nGain over the best even spacing: {with_interval(mean - even_means[best], '+')}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.boundaries", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help=read_sources.__doc__)
    parser.add_argument("--family", choices=catalogue.FAMILIES, default=catalogue.BUILT_IN.name)
    parser.add_argument("--model", default="", help="a folder that training wrote, or the family's model")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the features for next time")
    options = parser.parse_args()
    segmenter = catalogue.load(Spec(options.family, options.model))
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        sources = read_sources(options.folders, (options.work or Path(scratch)).absolute())
        if not sources:
            parser.error("none of these folders holds a labels.jsonl with boundaries")
        marks = {name: [clip.suggested_us(segmenter) for clip in clips] for name, clips in sources.items()}
    print_scores(sources, marks)


if __name__ == "__main__":
    main()
