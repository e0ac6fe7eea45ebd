"""The untrained pretrained segmenter, with its settings chosen without the source that is scored."""

import argparse
import tempfile
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.boundaries import print_scores, read_sources
from benchmarks.segmenter_clips import Clip
from segmentation_model.cpu.head import CPU, Design, Head, frame_at
from segmentation_model.cpu.measuring import RATE
from segmentation_model.pretrained.segmenter import PRETRAINED, SHARED
from segmentation_model.sampling import sample_count

Cues = dict[str, np.ndarray]

GATES = {
    "optical flow": lambda cues: cues["unsteady"],
    "DINOv2": lambda cues: cues["eventful"],
    "their mean": lambda cues: (cues["unsteady"] + cues["eventful"]) / 2,
    "their product": lambda cues: cues["unsteady"] * cues["eventful"],
}
PADDING = 4 * RATE  # more rows than the head reads beyond a video's ends


@dataclass(frozen=True)
class Setting:
    share: float  # DINOv2's, of the weight that changes of action have
    half_sure: float
    slowing: float
    content: float  # how much a change of content adds to a change of pace
    gate: str  # what tells that the activity is not steady

    def marks(self, clip: Clip, cues: Cues) -> list[int]:
        evidence = np.maximum(cues["patches speed up"], self.slowing * cues["patches slow down"])
        evidence = (evidence + self.content * cues["content changes"]) / (1 + 2 * self.content)
        evidence *= GATES[self.gate](cues) * cues["camera at rest"]
        sure = evidence**2 / (evidence**2 + self.half_sure**2)
        mixed = cues | {
            cue: (1 - self.share) * cues[cue] + self.share * own
            for cue, own in zip(SHARED, (sure, sure * cues["edge"]), strict=True)
        }
        score = sum(weight * mixed[cue] for cue, weight in CPU.built_in_weights.items())[:, None]
        design = Design(("score",), lambda *_: lambda a, b: score[a + PADDING : b + PADDING], {"score": 1})
        head, frames = Head.built_in(design), clip.footage.frames
        rows = [row for row, height in head.peaks(clip.footage) if height >= head.threshold]
        return [frames.start_us(frame_at(frames, row)) for row in rows]


CHOICES = (0.5, 0.75, 1), (0.04, 0.06, 0.08, 0.1, 0.12), (0.5, 0.75, 1), (0, 0.33), GATES
SETTINGS = [Setting(*values) for values in product(*CHOICES)]


def cues_of(clip: Clip) -> Cues:
    read = PRETRAINED.reader(clip.footage, lambda share: None)
    table = read(-PADDING, sample_count(clip.footage.frames, RATE) + PADDING)
    return dict(zip(PRETRAINED.cues, table.T, strict=True))


def f1(clips: list[Clip], marks: list[list[int]]) -> float:
    matched, total = np.sum([c.against(m).f1_counts() for c, m in zip(clips, marks, strict=True)], axis=0)
    return float(matched / total)


def print_choices(sources: dict[str, list[Clip]]) -> None:
    """A setting may cut no more clips of the sources without boundaries than the CPU segmenter does."""
    cues = {name: list(map(cues_of, clips)) for name, clips in sources.items()}
    scored = {name: clips for name, clips in sources.items() if any(clip.times_us for clip in clips)}

    def marks(setting: Setting, name: str) -> list[list[int]]:
        return list(map(setting.marks, sources[name], cues[name]))

    def cut(setting: Setting) -> int:
        return sum(bool(given) for name in sources.keys() - scored for given in marks(setting, name))

    most = cut(replace(SETTINGS[0], share=0))
    allowed = [setting for setting in SETTINGS if cut(setting) <= most]
    f1s = np.array([[f1(scored[name], marks(setting, name)) for name in scored] for setting in allowed])
    print(f"{len(allowed)} of {len(SETTINGS)} settings cut at most {most} steady clips.")
    print(f"On all sources, the best is {allowed[f1s.mean(axis=1).argmax()]}.")
    chosen = {}
    for number, name in enumerate(scored):
        setting = allowed[np.delete(f1s, number, axis=1).mean(axis=1).argmax()]
        print(f"Without {name}, it is {setting}.")
        chosen[name] = marks(setting, name)
    print()
    print_scores(scored, chosen)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pretrained_settings", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help=read_sources.__doc__)
    parser.add_argument("--work", type=Path, help="a folder in which to keep the features for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        sources = read_sources(options.folders, (options.work or Path(scratch)).absolute())
        if sum(any(clip.times_us for clip in clips) for clips in sources.values()) < 2:
            parser.error("these folders must hold at least two sources with boundaries")
        print_choices(sources)


if __name__ == "__main__":
    main()
