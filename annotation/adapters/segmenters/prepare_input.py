"""Preparing a file that is in no project for a segmenter, with as little transcoding as possible."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from annotation.adapters.ffmpeg import probe, proxy, tonemap
from annotation.adapters.ffmpeg.process import output_of
from annotation.adapters.ffmpeg.streams import FFPROBE, Source
from annotation.core.time import MIN_FRAME_US, SECOND, FrameTable
from segmentation_model.cpu.features import features_of
from segmentation_model.interface import Footage, OnProgress, Unavailable

OFFERED = "offered"
SMALL_PROXY_SHARE = 0.7

Measure = Callable[[Footage, OnProgress], object]


def measured(file: Path, folder: Path, on_progress: OnProgress, measure: Measure = features_of) -> Footage:
    """Computes the file's features into `folder`. An unusual or damaged file is first made a small proxy."""
    (folder / OFFERED).symlink_to(file.absolute())
    source = probe.read_source(folder, OFFERED)
    if frames := own_frames(source):
        with suppress(Unavailable):
            measure(footage := Footage(folder / OFFERED, frames, folder), on_progress)
            return footage
    frames = proxy.make_small_proxy(source, lambda share: on_progress(SMALL_PROXY_SHARE * share))
    footage = Footage(folder / proxy.PROXY, frames, folder)
    measure(footage, lambda share: on_progress(SMALL_PROXY_SHARE + (1 - SMALL_PROXY_SHARE) * share))
    return footage


def _is_plain(source: Source) -> bool:
    """Whether the file is already like a proxy in all but its size and its keyframes."""
    streams, packets = source.streams, source.packets
    video, container = streams.video, streams.container
    return (
        streams.kind == "mov"
        and container["nb_streams"] == 1 + bool(streams.sounds)
        and float(container.get("start_time", 1)) == packets.first_s == 0
        and (video["codec_name"], video.get("pix_fmt")) == ("h264", "yuv420p")
        and video.get("color_transfer") not in tonemap.TRANSFERS
        and not (streams.interlaced or video.get("side_data_list"))
        and streams.display_size == (video["width"], video["height"])
        and (packets.shown, packets.before_first_key) == (packets.stored, 0)
    )


def own_frames(source: Source) -> FrameTable | None:
    if not _is_plain(source):
        return None
    entries = ["-select_streams", "v", "-show_entries", "packet=pts_time", "-of", "default=nw=1:nk=1"]
    lines = output_of([*FFPROBE, *entries, f"file:{source.name}"], source.folder).splitlines()
    with suppress(ValueError):  # a frame has no time
        starts_us = sorted(round(float(line) * SECOND) for line in lines)
        lengths_us = [*(end - start for start, end in pairwise(starts_us)), source.packets.final_length_us]
        if min(lengths_us) >= MIN_FRAME_US:
            return FrameTable(lengths_us)
    return None
