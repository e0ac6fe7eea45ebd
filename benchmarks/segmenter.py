"""The CPU segmenter as on day one, beside PySceneDetect and evenly spaced marks, in Markdown tables."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from annotation.core.boundaries.matching import count_matches
from annotation.core.boundaries.scores import TOLERANCE_US, Pair, score
from annotation.core.labels.label_sets import spans_of
from annotation.core.time import SECOND
from benchmarks.segmenter_clips import Clip, Library, add_library_options, open_library
from benchmarks.segmenter_cost import print_memory, print_speed
from segmentation_model.camera.moves import camera_moves
from segmentation_model.cpu.segmenter import CpuSegmenter

OTHER_SOURCES = ("sam2_01_dog", "sam2_02_cups", "intel_bottle-detection", "intel_car-detection")
FIRST_SOURCES = ("sam2_04_coffee", "sam2_05_default_juggle", "mdn_flower")
MODEL_LABELS = Path(__file__).with_name("segmenter_labels.jsonl")
EVERY_US = 2 * SECOND
PARTS = ("accuracy", "speed", "memory")
DETECT = """import json, sys, scenedetect
for path in sys.argv[1:]:
    scenes = scenedetect.detect(path, scenedetect.AdaptiveDetector())
    print(json.dumps([start.frame_num for start, _ in scenes[1:]]))"""

Method = Callable[[Sequence[Clip]], list[list[int]]]


def longtake(clips: Sequence[Clip]) -> list[list[int]]:
    return [clip.suggested_us(CpuSegmenter()) for clip in clips]


def evenly(clips: Sequence[Clip]) -> list[list[int]]:
    return [list(range(EVERY_US, clip.footage.frames.duration_us, EVERY_US)) for clip in clips]


def detected_frames(python: Path, videos: Sequence[Path]) -> list[list[int]]:
    return list(map(json.loads, subprocess.check_output([python, "-c", DETECT, *videos]).splitlines()))


def scenedetect(python: Path) -> Method:
    def method(clips: Sequence[Clip]) -> list[list[int]]:
        found = detected_frames(python, [clip.original for clip in clips])
        return [list(map(c.footage.frames.start_us, frames)) for c, frames in zip(clips, found, strict=True)]

    return method


def f1_with_interval(pairs: Sequence[Pair]) -> str:
    """The middle 95% of resamples of the videos."""
    matches = np.array([count_matches(p.reference_us, p.predicted_us, TOLERANCE_US) for p in pairs])
    marks = np.array([len(p.reference_us) + len(p.predicted_us) for p in pairs])
    drawn = np.random.default_rng(0).integers(len(pairs), size=(5000, len(pairs)))
    low, high = np.quantile(2 * matches[drawn].sum(1) / np.maximum(marks[drawn].sum(1), 1), [0.025, 0.975])
    return f"{score(pairs)['boundary_f1'] or 0:.2f} ({low:.2f} to {high:.2f})"


def labels_right(clips: Sequence[Clip], boundaries_us: Sequence[Sequence[int]]) -> str:
    """Each true event is compared with the given event that overlaps it most."""
    right = []
    for clip, given_us in zip(clips, boundaries_us, strict=True):
        duration_us, moves = clip.footage.frames.duration_us, camera_moves(clip.footage, given_us)
        given = spans_of(given_us, duration_us)
        for (start, end), move in zip(spans_of(clip.times_us, duration_us), clip.camera, strict=True):
            overlaps = [min(end, last) - max(start, first) for first, last in given]
            right.append(moves[np.argmax(overlaps)].moves == [move])
    return f"{sum(right)} of {len(right)} ({np.mean(right):.1%})"


def print_accuracy(library: Library, methods: dict[str, Method], count: int, seed: int) -> None:
    first = library.takes(FIRST_SOURCES, count, seed)
    takes = {"Camera takes of three sources": first}
    takes |= {f"– of {name}": [c for c in first if Path(c.source).stem == name] for name in FIRST_SOURCES}
    takes["– read from proxies, as workers do"] = library.takes(FIRST_SOURCES, count, seed, as_proxy=True)
    takes["Camera takes of four other sources"] = library.takes(OTHER_SOURCES, count, seed + 1)
    actions = {"Long takes, model-labelled": library.labelled(library.data / "long_takes", MODEL_LABELS)}
    print("| Boundary F1 at 0.5 s | Videos | Boundaries |", " | ".join(methods), "|")
    print("|---" * (3 + len(methods)) + "|")
    for name, clips in (takes | actions).items():
        cells = [f1_with_interval(list(map(Clip.against, clips, find(clips)))) for find in methods.values()]
        print(f"| {name} | {len(clips)} | {sum(len(c.times_us) for c in clips)} |", " | ".join(cells), "|")
    print("\n| Camera labels right | On the true events | On the suggested events |\n|---|---|---|")
    for name, clips in takes.items():
        true, suggested = (labels_right(clips, b) for b in ([c.times_us for c in clips], longtake(clips)))
        print(f"| {name} | {true} | {suggested} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.segmenter", description=__doc__)
    parser.add_argument("--scenedetect", type=Path, metavar="PYTHON", help="a Python that has PySceneDetect")
    parser.add_argument("--takes", type=int, default=90, metavar="N", help="in each set (%(default)s)")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--only", choices=PARTS)
    add_library_options(parser)
    options = parser.parse_args()
    if options.takes < len(OTHER_SOURCES):
        parser.error(f"--takes must be at least {len(OTHER_SOURCES)}")
    methods: dict[str, Method] = {"CPU segmenter": longtake, "A mark every 2 s": evenly}
    peers = {}
    if python := options.scenedetect:
        methods["PySceneDetect, adaptive"] = scenedetect(python)
        peers["PySceneDetect, adaptive, with start-up"] = lambda video: detected_frames(python, [video])
    with tempfile.TemporaryDirectory(prefix="benchmark-") as name:
        scratch = Path(name)
        library = open_library(parser, options, scratch)
        if options.only in (None, "accuracy"):
            print_accuracy(library, methods, options.takes, options.seed)
        if options.only in (None, "speed"):
            print_speed(library, scratch, peers)
        if options.only in (None, "memory"):
            print_memory(library, scratch)


if __name__ == "__main__":
    main()
