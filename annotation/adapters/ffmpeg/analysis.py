"""One decode of a video gives its preview, filmstrip, fingerprint, shot changes and quality."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotation.adapters.ffmpeg import preview, proxy, small_pictures
from annotation.adapters.ffmpeg.streams import Source
from annotation.core.time import FrameTable
from annotation.core.videos import quality
from annotation.core.videos.fingerprints import fingerprint
from annotation.core.videos.shot_finding import find_shot_changes
from annotation.core.videos.shots import ShotChange


@dataclass(frozen=True)
class Analysis:
    frames: FrameTable
    filmstrip: proxy.Filmstrip
    fingerprint: bytes
    shot_changes: list[ShotChange]
    quality: quality.Quality
    readings: bytes  # what `quality` was measured from, to be given back for the video's takes


def analyse(source: Source, on_progress: Callable[[float], object], with_proxy: bool = False) -> Analysis:
    """Writes FILMSTRIP, POSTER and either PROXY or PREVIEW into the source's folder."""
    size = source.streams.display_size
    further = small_pictures.outputs(size, source.packets.shown, source.expected_us)
    if with_proxy:
        shrunk = preview.unwritten(size, [*further, proxy.tiles_output(source)])
        frames = proxy.make_proxy(source, on_progress, [shrunk])
        return _conclude(source.folder / proxy.TILES, frames, size, source.folder)
    frames = preview.make(source, on_progress, further)
    return _conclude(source.folder / proxy.PREVIEW, frames, size, source.folder)


def analyse_take(
    video: Path,
    frames: FrameTable,
    start_frame: int,
    end_frame: int,
    size: tuple[int, int],
    folder: Path,
    readings: bytes = b"",
) -> Analysis:
    """Writes a take's PREVIEW, FILMSTRIP and POSTER into `folder`, from its parent's preview or proxy.

    `frames` and `readings` are the parent's.
    """
    own, start_us = FrameTable(frames.lengths_us()[start_frame:end_frame]), frames.start_us(start_frame)
    further = small_pictures.outputs(size, len(own), own.duration_us)
    preview.cut(video, start_us, own, size, own.duration_us / frames.duration_us, further, folder)
    found = _conclude(folder / proxy.PREVIEW, own, size, folder)
    # A preview is too compressed to tell a frozen picture from a quiet scene, so its own measures come last.
    every = np.frombuffer(readings, quality.READING)
    inside = quality.within(every, start_us, start_us + own.duration_us, frames.duration_us)
    if len(inside) < 2:
        return found
    return replace(found, quality=quality.measure(inside, frames.duration_us / len(every)))


def analyse_stored(video: Path, frames: FrameTable, size: tuple[int, int], folder: Path) -> Analysis:
    """Reads a stored proxy, and writes FILMSTRIP and POSTER into `folder`."""
    small_pictures.take(video, size, frames, folder)
    return _conclude(video, frames, size, folder)


def fingerprint_stored(video: Path, frames: FrameTable, size: tuple[int, int], folder: Path) -> bytes:
    small_pictures.take(video, size, frames, folder)
    pictures = small_pictures.read(folder, size, frames)
    return fingerprint(pictures.every_frame[:, 0], frames, pictures.bars)


def _conclude(video: Path, frames: FrameTable, size: tuple[int, int], folder: Path) -> Analysis:
    pictures = small_pictures.read(folder, size, frames)
    readings = quality.read_samples(pictures.samples, pictures.bars)
    return Analysis(
        frames,
        # Its layout depends on the true number of frames, which only the decode has told.
        proxy.make_filmstrip(video, frames, size, folder),
        fingerprint(pictures.every_frame[:, 0], frames, pictures.bars),
        find_shot_changes(pictures.every_frame, frames, pictures.bars),
        quality.measure(readings, frames.duration_us / len(readings)),
        readings.tobytes(),
    )
