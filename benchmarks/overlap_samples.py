"""Real videos, altered copies of them, and both kinds of features, for benchmarks/overlap_audit.py."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotation.adapters.ffmpeg import probe, proxy
from annotation.adapters.segmenters.prepare_input import own_frames
from annotation.core.videos.near_duplicates import Pictures, unpack
from benchmarks.near_duplicate_samples import DEVELOPMENT, H264, SMALL, analysed
from segmentation_model.interface import Footage
from segmentation_model.pretrained import features

SOURCES = ("long_takes/*.mp4", "labelled/*.mp4", "boundaries/*/*.mp4")
# The thresholds were chosen on these. Figures are reported on the others.
TUNED_ON = (*DEVELOPMENT, "fall-0", "0", "E")
# Every source is compared with every other, but copies are made of only so many from one fixed camera.
COPIED_OF_A_SERIES = 3
COPIED_S = 8
KINDS = {
    "Low bitrate (CRF 38)": (SMALL, "-crf 38"),
    "Mirrored": (f"hflip,{SMALL}", ""),
    "Cropped to 90% of each side": (f"crop=iw*0.9:ih*0.9,{SMALL}", ""),
    "Cropped to 75%, in a corner": (f"crop=iw*0.75:ih*0.75:0:ih*0.25,{SMALL}", ""),
    "Cropped to a square": ("crop='min(iw,ih)':'min(iw,ih)',scale=240:240", ""),
    "Trimmed, mirrored and cropped to 85%": (
        f"trim=start=0.6,setpts=PTS-STARTPTS,hflip,crop=iw*0.85:ih*0.85,{SMALL}",
        "",
    ),
}


@dataclass(frozen=True)
class Sample:
    fingerprint: Pictures
    summaries: np.ndarray


def sources(data: Path, development: bool) -> list[Path]:
    found = sorted(path for pattern in SOURCES for path in data.glob(pattern))
    return [path for path in found if path.name.startswith(TUNED_ON) == development]


def series(source: Path) -> str:
    """The same for all the takes of one room."""
    return source.name[:3] if source.name.startswith(("s1_", "s3_", "fall-")) else source.stem


def copied(files: list[Path]) -> list[Path]:
    return [
        file
        for place, file in enumerate(files)
        if sum(series(earlier) == series(file) for earlier in files[:place]) < COPIED_OF_A_SERIES
    ]


def sample_of(source: Path, kind: str | None, cache: Path) -> Sample:
    """Of the source itself, or of one kind of copy of its first seconds."""
    target = cache / f"{source.stem} {kind or 'original'}.npz"
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=cache) as name:
            folder = Path(name)
            if kind:
                filters, options = KINDS[kind]
                command = [
                    "ffmpeg",
                    "-v",
                    "error",
                    "-t",
                    str(COPIED_S),
                    "-i",
                    str(source),
                    "-an",
                    "-vf",
                    filters,
                ]
                subprocess.run([*command, *H264.split(), *options.split(), folder / "source"], check=True)
            else:
                (folder / "source").symlink_to(source.absolute())
            fingerprint = unpack(analysed(folder, "source").fingerprint)
            np.savez(target, fingerprint=fingerprint, summaries=_summaries(folder))
    return Sample(**np.load(target))


def _summaries(folder: Path) -> np.ndarray:
    source = probe.read_source(folder, "source")
    if frames := own_frames(source):
        footage = Footage(folder / "source", frames, folder)
    else:
        footage = Footage(folder / proxy.PROXY, proxy.make_small_proxy(source, lambda share: None), folder)
    return np.stack(list(features.summaries(footage, rate=features.RATE)))
