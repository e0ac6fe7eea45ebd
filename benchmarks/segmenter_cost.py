"""What a segmenter costs in time and memory. benchmarks.segmenter prints the same for the default one."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from uuid import uuid4

from annotation.core.time import SECOND, FrameTable
from benchmarks.segmenter_clips import Library, add_library_options, open_library, prepared
from segmentation_model import catalogue
from segmentation_model.camera.measurements import measurements_of
from segmentation_model.camera.moves import camera_moves
from segmentation_model.cpu.changes import change_curve
from segmentation_model.interface import Footage, Spec

FPS, PIECE_S, RUNS = 30, 9, 5
SOURCES = ("sam2_01_dog", "sam2_02_cups", "sam2_04_coffee", "sam2_05_default_juggle", "gmdcsa_walk_sit_eat")
LENGTHS_MIN = (1, 10, 60)
DEFAULT = Spec(catalogue.BUILT_IN.name)

Peers = Mapping[str, Callable[[Path], object]]


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def joined(library: Library, target: Path, size: str) -> Path:
    """PIECE_S seconds of each of SOURCES."""
    inputs = [part for name in SOURCES for part in ("-i", library.data / "long_takes" / f"{name}.mp4")]
    shape = f"fps={FPS},trim=end_frame={PIECE_S * FPS},scale={size},setsar=1"
    pieces = range(len(SOURCES))
    graph = "".join(f"[{n}:v]{shape}[p{n}];" for n in pieces) + "".join(f"[p{n}]" for n in pieces)
    codec = ["-pix_fmt", "yuv420p", "-r", FPS]
    ffmpeg(*inputs, "-filter_complex", f"{graph}concat=n={len(pieces)}", "-an", *codec, target)
    return target


def hand_held(library: Library, target: Path, seconds: int) -> Path:
    """The costliest kind of video, since its camera travels throughout and its tracks are short."""
    clips = sorted((library.data / "camera" / "tum_xyz").glob("*.mp4")) * 3
    inputs = [part for clip in clips for part in ("-i", clip)]
    graph = f"concat=n={len(clips)},fps={FPS},scale=854:480,setsar=1"
    ffmpeg(*inputs, "-filter_complex", graph, "-frames:v", seconds * FPS, "-pix_fmt", "yuv420p", target)
    return target


def uncached(video: Path, seconds: int) -> Footage:
    lengths_us = ((n + 1) * SECOND // FPS - n * SECOND // FPS for n in range(seconds * FPS))
    return Footage(video, FrameTable(lengths_us), video.with_name(uuid4().hex))


def print_speed(
    library: Library, scratch: Path, peers: Peers, spec: Spec = DEFAULT, runs: int = RUNS
) -> None:
    video = joined(library, scratch / "480p.mp4", "854:480")
    segment, seconds = catalogue.load(spec).segment, PIECE_S * len(SOURCES)
    segment(uncached(video, 1))  # a worker keeps its model loaded
    proxy, other = prepared(video, scratch / "proxy", as_proxy=True).path, scratch / "480p.mkv"
    ffmpeg("-i", video, "-c", "copy", other)
    shaky = hand_held(library, scratch / "hand-held.mp4", seconds)

    def with_moves(footage: Footage) -> None:
        camera_moves(footage, list(map(footage.frames.start_us, segment(footage).frames)))

    def from_file(video: Path) -> None:
        with_moves(prepared(video, scratch / uuid4().hex, measure=measurements_of))

    rows = {
        "A worker, from the proxy: boundaries": lambda video: segment(uncached(proxy, seconds)),
        "– and then camera moves": lambda video: with_moves(uncached(proxy, seconds)),
        "`longtake segment`, with camera moves: a plain MP4": from_file,
        "– any other file": lambda video: from_file(other),
        "– a plain MP4 from a fast hand-held camera": lambda video: from_file(shaky),
        "ffmpeg, only decoding": lambda video: ffmpeg("-i", video, "-f", "null", "-"),
        **peers,
    }
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in rows}
    for _ in range(runs):
        for name, work in rows.items():
            wall, cpu = time.monotonic(), sum(os.times()[:4])
            work(video)
            times[name].append((time.monotonic() - wall, sum(os.times()[:4]) - cpu))
    megabits = 8e-6 * video.stat().st_size / seconds
    title = f"{seconds} s of 854×480 at {FPS} fps ({megabits:.1f} Mbit/s)"
    print(f"\n| {title} | Times real time | Seconds of video a CPU second |")
    print("|---|---|---|")
    for name, taken in times.items():
        wall, cpu = map(median, zip(*taken, strict=True))
        print(f"| {name} | {seconds / wall:.1f} | {seconds / cpu:.1f} |", flush=True)


def peaks_mib(spec: Spec, video: Path, seconds: int) -> list[float]:
    """Of this process, and of ffmpeg."""
    footage = uncached(video, seconds)
    found = catalogue.load(spec).segment(footage)
    camera_moves(footage, list(map(footage.frames.start_us, found.frames)))
    change_curve(footage)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return [
        resource.getrusage(who).ru_maxrss / unit for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    ]


def print_memory(
    library: Library, scratch: Path, spec: Spec = DEFAULT, lengths_min: Sequence[int] = LENGTHS_MIN
) -> None:
    piece, video = joined(library, scratch / "240p.mp4", "426:240"), scratch / "long.mp4"
    print("\n| Minutes of video | Peak memory, MiB | ffmpeg's |\n|---|---|---|")
    for minutes in lengths_min:
        ffmpeg("-stream_loop", -1, "-i", piece, "-frames:v", 60 * minutes * FPS, "-c", "copy", video)
        # A process that is started from this one would inherit its peak.
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            own, child = fresh.submit(peaks_mib, spec, video, 60 * minutes).result()
        print(f"| {minutes} | {own:.0f} | {child:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.segmenter_cost", description=__doc__)
    parser.add_argument(
        "--family", choices=(DEFAULT.family, catalogue.PRETRAINED.name), default=DEFAULT.family
    )
    parser.add_argument("--runs", type=int, default=RUNS, metavar="N", help="of each timing (%(default)s)")
    parser.add_argument("--minutes", type=int, nargs="+", default=LENGTHS_MIN, metavar="N", help="for memory")
    parser.add_argument("--only", choices=("speed", "memory"))
    add_library_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as name:
        scratch, spec = Path(name), Spec(options.family)
        library = open_library(parser, options, scratch)
        if options.only != "memory":
            print_speed(library, scratch, {}, spec, options.runs)
        if options.only != "speed":
            print_memory(library, scratch, spec, options.minutes)


if __name__ == "__main__":
    main()
