"""Renders slow, smooth shots like stock footage, with known camera moves, for `benchmarks.camera`."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import cv2
import numpy as np

from annotation.core.labels.camera import AXES, STATIC, checked_moves
from tests.support.rendered_scenes import Shot, film

PAIRS = (
    ("dolly", "truck"),
    ("dolly", "pedestal"),
    ("dolly", "pan"),
    ("dolly", "tilt"),
    ("truck", "pedestal"),
    ("pan", "tilt"),
    ("pan", "zoom"),
    ("arc", "pedestal"),
)
# Shots take these in turn, so each kind has its share of a set of any size.
KINDS = (
    "plain",
    "subject",
    "combined",
    "followed",
    "static",
    "subject",
    "combined",
    "shallow",
    "distant",
    "held",
)
FOCALS = (0.6, 0.75, 0.9, 1.2, 1.6)  # 22 to 58 mm on a full frame


def planned(kind: str, random: np.random.Generator) -> Shot:
    def moves(*choices: Sequence[str]) -> tuple[str, ...]:
        axes = choices[random.integers(len(choices))]
        return tuple(f"{axis}-{random.choice(AXES[axis])}" for axis in axes)

    def one_of(*axes: str) -> tuple[str, ...]:
        return moves(*([axis] for axis in axes))

    shot = Shot(
        moves=one_of(*AXES),
        seed=int(random.integers(2**31)),
        travel=round(random.uniform(0.07, 0.22), 3),
        focal=float(random.choice(FOCALS)),
        subject=str(random.choice(["swaying", "crossing"])),
        subject_width=round(random.uniform(0.25, 0.5), 2),
    )
    if kind in ("static", "held"):
        return replace(shot, moves=(), wobble=0.008 if kind == "held" else 0.0)
    if kind == "followed":
        return replace(shot, moves=one_of("pan", "truck", "dolly"), subject="followed")
    if kind == "distant":
        return replace(
            shot, moves=one_of("pan", "truck", "pedestal", "dolly", "zoom"), subject="none", distant=True
        )
    if kind == "combined":
        return replace(shot, moves=moves(*PAIRS), subject=str(random.choice(["none", "swaying"])))
    if kind == "shallow":
        return replace(shot, blur=round(random.uniform(2, 4), 1), focal=FOCALS[-1])
    return replace(shot, subject="none") if kind == "plain" else shot


def photos_of(videos: Sequence[Path]) -> list[np.ndarray]:
    """Each video's first frame, 360 pixels high."""
    photos = []
    for video in videos:
        found, frame = cv2.VideoCapture(str(video)).read()
        if not found:
            raise SystemExit(f"{video} cannot be read as a video")
        scale = 360 / len(frame)
        photos.append(cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return photos


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rendered_scenes", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the clips and labels.jsonl")
    parser.add_argument("videos", type=Path, nargs="*", help="their frames are the textures of most shots")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    photos, random = photos_of(options.videos), np.random.default_rng(options.seed)
    options.folder.mkdir(parents=True, exist_ok=True)
    with (options.folder / "labels.jsonl").open("w") as labels:
        for number in range(options.count):
            kind = KINDS[number % len(KINDS)]
            shot, name = planned(kind, random), f"{number:03}_{kind}.mp4"
            film(options.folder / name, shot, photos=photos if number % 3 else ())
            camera = checked_moves(list(shot.moves) or [STATIC])
            row = {
                "video": name,
                "duration": shot.seconds,
                "camera": camera,
                "kind": kind,
                "raw": asdict(shot),
            }
            print(json.dumps(row), file=labels, flush=True)


if __name__ == "__main__":
    main()
