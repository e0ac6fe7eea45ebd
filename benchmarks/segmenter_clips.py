"""Real footage with known boundaries, prepared as Longtake prepares it."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.adapters.ffmpeg import probe, proxy
from annotation.adapters.segmenters import prepare_input
from annotation.core.boundaries.scores import Pair
from annotation.core.time import SECOND, FrameTable
from segmentation_model.cpu.features import features_of
from segmentation_model.interface import Footage, LoadedModel


@dataclass(frozen=True)
class Clip:
    original: Path
    footage: Footage
    times_us: list[int]
    camera: list[str]  # each event's move, where a script made it
    source: str

    def against(self, predicted_us: Sequence[int]) -> Pair:
        return Pair(self.footage.frames.duration_us, self.times_us, predicted_us)

    def suggested_us(self, segmenter: LoadedModel) -> list[int]:
        return [self.footage.frames.start_us(frame) for frame in segmenter.segment(self.footage).frames]


@dataclass(frozen=True)
class Library:
    data: Path
    maker: Path
    work: Path  # what is already here is used again

    def takes(self, sources: Sequence[str], count: int, seed: int, as_proxy: bool = False) -> list[Clip]:
        """Videos of `long_takes`, filmed again through a scripted camera."""
        folder = self.work / f"takes-{seed}-{count}"
        if not (folder / "labels.jsonl").exists():
            print(f"Filming {count} takes", file=sys.stderr)
            paths = [self.data / "long_takes" / f"{source}.mp4" for source in sources]
            options = ["--count", str(count), "--seed", str(seed)]
            subprocess.run([sys.executable, self.maker, folder, *paths, *options], check=True)
        return self.labelled(folder, folder / "labels.jsonl", as_proxy)

    def labelled(self, folder: Path, labels: Path, as_proxy: bool = False) -> list[Clip]:
        return labelled(folder, labels, self.work, as_proxy)


def labelled(folder: Path, labels: Path, work: Path, as_proxy: bool = False) -> list[Clip]:
    clips = []
    for row in map(json.loads, labels.read_text().splitlines()):
        video = folder / row["video"]
        kept = work / ("proxies" if as_proxy else "read") / folder.name / video.name
        times_us = [round(time * SECOND) for time in row["boundaries"]]
        footage = prepared(video, kept, as_proxy)
        clips.append(Clip(video, footage, times_us, row.get("camera", []), row.get("source", video.name)))
    return clips


def prepared(
    video: Path, folder: Path, as_proxy: bool = False, measure: prepare_input.Measure = features_of
) -> Footage:
    """As `longtake segment` reads it, or as a worker does."""
    table = folder / "frames"
    if not table.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if as_proxy:
            (folder / "original").symlink_to(video.absolute())
            probed = probe.read_source(folder, "original")
            frames = proxy.make_rendition(probed, lambda share: None).frames
        else:
            frames = prepare_input.measured(video, folder, lambda share: None, measure).frames
        table.write_bytes(frames.pack())
    path = folder / proxy.PROXY if (folder / proxy.PROXY).exists() else folder / prepare_input.OFFERED
    return Footage(path, FrameTable.unpack(table.read_bytes()), folder)


def add_library_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--maker", type=Path, help="make_camera_takes.py (in ../tools beside the data)")
    parser.add_argument(
        "--work", type=Path, help="a folder in which to keep takes and features for next time"
    )


def open_library(parser: argparse.ArgumentParser, options: argparse.Namespace, scratch: Path) -> Library:
    data = Path(os.environ.get("LONGTAKE_TEST_DATA", "")).absolute()
    if not (data / "long_takes").is_dir():
        parser.error("LONGTAKE_TEST_DATA must name the folder that holds long_takes")
    maker = options.maker or data.parent / "tools" / "make_camera_takes.py"
    if not maker.is_file():
        parser.error(f"{maker} is not a file: give --maker")
    return Library(data, maker, (options.work or scratch).absolute())
