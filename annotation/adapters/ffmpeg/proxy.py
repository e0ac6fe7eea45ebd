"""Makes what the browser plays: a proxy with one frame for each source frame, its times, and a filmstrip."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypedDict

import ffmpeg

from annotation.adapters.ffmpeg import decoding, sound
from annotation.adapters.ffmpeg.decoding import FFMPEG as FFMPEG
from annotation.adapters.ffmpeg.outputs import Output
from annotation.adapters.ffmpeg.probe import LONG_FRAME, STILL, check_length
from annotation.adapters.ffmpeg.process import output_of, run
from annotation.adapters.ffmpeg.streams import Source
from annotation.core.errors import InvalidInput, ToolFailure
from annotation.core.time import MIN_FRAME_US, SECOND, FrameTable

RENDITION = PROXY, FILMSTRIP, POSTER = "proxy.mp4", "filmstrip.jpg", "poster.jpg"
# A small, silent video with the proxy's frames. Triage plays it.
PREVIEW = "preview.mp4"
PREVIEW_RENDITION = PREVIEW, FILMSTRIP, POSTER
TILES = "tiles.mp4"

# Frequent keyframes and no B-frames let a browser seek to any frame within one screen refresh.
KEYFRAME_INTERVAL = 8
ENCODER = {
    "c:v": "libx264",
    "preset": "veryfast",
    "crf": 22,
    # The rate here only steers quality. Left alone, x264 would read it off the microsecond clock.
    # Without CABAC the file is 7% larger, and much quicker to decode for a browser and a segmenter.
    "x264-params": f"keyint={KEYFRAME_INTERVAL}:scenecut=0:bframes=0:cabac=0:force-cfr=1:fps=30",
    "force_key_frames": f"expr:eq(mod(n,{KEYFRAME_INTERVAL}),0)",
}
LONG_SIDE, SHORT_SIDE = 1280, 720
SMALL_PROXY_SIDES = 426, 240
TILE_WIDTH, TILE_HEIGHT, TILE_COLUMNS = 192, 72, 20
JPEG_COLOUR = {"out_color_matrix": "bt601"}  # JPEG has no other colour matrix
FEWEST_TILES, MOST_TILES, TILES_A_SECOND = 30, 600, 2


class Filmstrip(TypedDict):
    """The layout of the filmstrip's image, in which tile n shows frame n × `every`."""

    every: int
    tiles: int
    columns: int
    width: int
    height: int


@dataclass(frozen=True)
class Rendition:
    frames: FrameTable
    filmstrip: Filmstrip


def make_rendition(source: Source, on_progress: Callable[[float], object]) -> Rendition:
    """Writes PROXY, FILMSTRIP and POSTER into the source's folder."""
    frames = make_proxy(source, on_progress)
    return Rendition(
        frames, make_filmstrip(source.folder / PROXY, frames, source.streams.display_size, source.folder)
    )


def make_proxy(
    source: Source, on_progress: Callable[[float], object], further: Sequence[Output] = ()
) -> FrameTable:
    """Writes PROXY into the source's folder, and the `further` outputs from the same decode."""
    filters = filters_for(source, proxy_size(source.streams.display_size))
    output = Output(PROXY, filters, picture_options(source.packets.final_length_us, ENCODER), further)
    return transcode(source, output, on_progress, with_sound=bool(source.streams.sounds))


def make_small_proxy(source: Source, on_progress: Callable[[float], object]) -> FrameTable:
    """Writes a small, silent PROXY for a model to look at. It has the same frames, and is quick to make."""
    filters = filters_for(source, fit_turning(source.streams.display_size, SMALL_PROXY_SIDES))
    options = picture_options(source.packets.final_length_us, ENCODER | {"preset": "ultrafast", "crf": 14})
    return transcode(source, Output(PROXY, filters, options), on_progress)


def transcode(
    source: Source,
    output: Output,
    on_progress: Callable[[float], object],
    with_sound: bool = False,
    decoder: Sequence[str] = (),
) -> FrameTable:
    """Decodes every frame of the source into `output`, and refuses a source that is damaged."""
    audio = [*sound.output_arguments(source), "-c:a", "aac"] if with_sound else []
    command = [*FFMPEG, *decoder, *decoding.timed_input(source)]
    command += output.arguments(f"0:{source.streams.video['index']}", audio)
    result = run(command, source.folder, decoding.progress_reader(source.packets.shown, on_progress))
    if with_sound and not result.ok:  # sound that cannot be decoded is no reason to lose the pictures
        return transcode(source, output, on_progress, decoder=decoder)
    decoding.check_decoded(result, source)
    return _read_frames(source, output.name)


def proxy_size(size: tuple[int, int]) -> tuple[int, int]:
    return fit_turning(size, (LONG_SIDE, SHORT_SIDE))


def fit_turning(size: tuple[int, int], sides: tuple[int, int]) -> tuple[int, int]:
    """Shrinks `size` into a box with these long and short sides, which is turned for an upright video."""
    return decoding.fit(size, *(sides if size[0] >= size[1] else sides[::-1]))


def filters_for(source: Source, size: tuple[int, int], scaler: str = "bicubic") -> str:
    width, height = source.streams.display_size
    return decoding.picture_filters(source.folder, source.streams, size, width / height, scaler)


def picture_options(last_length_us: int, encoder: Mapping[str, object]) -> dict[str, Any]:
    return {
        **decoding.timing_options(last_length_us),
        "video_track_timescale": SECOND,
        **encoder,
        "a53cc": 0,
        "map_metadata": -1,
        "map_chapters": -1,
        "max_muxing_queue_size": 100_000,
        "movflags": "+faststart",
    }


def steering_rate(frame_count: int, duration_us: int) -> int:
    """The frames a second that x264 must be told, if it is to keep to a bit rate."""
    return max(1, round(frame_count * SECOND / duration_us))


def frame_starts(folder: Path, name: str = PROXY) -> list[int]:
    """When each frame of the proxy or preview in `folder` starts, in microseconds."""
    entries = ["-select_streams", "v", "-show_entries", "packet=pts", "-of", "default=nw=1:nk=1"]
    return list(map(int, output_of(["ffprobe", "-v", "error", *entries, name], folder).split()))


def check_frames(folder: Path, name: str, frames: FrameTable) -> None:
    if frame_starts(folder, name) != list(map(frames.start_us, range(len(frames)))):
        raise ToolFailure(f"ffmpeg gave {name} other frames than the video has.")


def _read_frames(source: Source, name: str) -> FrameTable:
    """The table comes from the finished proxy, so that it is exactly what the browser will report."""
    starts_us = frame_starts(source.folder, name)
    if len(starts_us) < 2:
        raise InvalidInput(STILL if starts_us else "None of its frames can be decoded.")
    check_length(len(starts_us), starts_us[-1] / SECOND)
    if starts_us[0] != 0:
        raise ToolFailure("ffmpeg made a proxy that does not start at zero.")
    lengths_us = [*(end - start for start, end in pairwise(starts_us)), source.packets.final_length_us]
    # MP4 has 31 bits for a frame's length, and ffmpeg collapses a longer one.
    if min(lengths_us) < MIN_FRAME_US:
        raise InvalidInput(LONG_FRAME)
    return FrameTable(lengths_us)


def plan_filmstrip(frames: FrameTable, size: tuple[int, int]) -> Filmstrip:
    wanted = min(max(FEWEST_TILES, TILES_A_SECOND * frames.duration_us // SECOND), MOST_TILES)
    every = math.ceil(len(frames) / wanted)
    tiles = math.ceil(len(frames) / every)
    width, height = decoding.fit(size, TILE_WIDTH, TILE_HEIGHT)
    return Filmstrip(every=every, tiles=tiles, columns=min(tiles, TILE_COLUMNS), width=width, height=height)


def tiles_output(source: Source) -> Output:
    """Every frame at the size of a filmstrip's tile, which is much quicker to read back than the proxy."""
    size = decoding.fit(source.streams.display_size, TILE_WIDTH, TILE_HEIGHT)
    quick = ENCODER | {"preset": "ultrafast", "crf": 14, "threads": 1}
    filters = "scale={}:{}:flags=area,setsar=1".format(*size)
    return Output(TILES, filters, picture_options(source.packets.final_length_us, quick))


def make_filmstrip(video: Path, frames: FrameTable, size: tuple[int, int], folder: Path) -> Filmstrip:
    """Writes FILMSTRIP and POSTER into `folder`, from a proxy, a preview or TILES."""
    plan = plan_filmstrip(frames, size)
    pictures = ffmpeg.input(f"file:{video.absolute()}", f="mp4", threads=1).video
    chosen = pictures.filter("select", f"not(mod(n,{plan['every']}))")
    # ffmpeg prints no progress until the filmstrip is whole, and `run` kills a silent program as hung.
    noted = chosen.filter("metadata", mode="add", key="tile", value=1).filter(
        "metadata", mode="print", file="-"
    )
    shrunk = noted.filter("scale", plan["width"], plan["height"], **JPEG_COLOUR).filter("format", "yuvj420p")
    small = shrunk.filter("setsar", 1).split()
    sprite = small[0].filter("tile", f"{plan['columns']}x{math.ceil(plan['tiles'] / plan['columns'])}")
    poster = small[1].filter("select", f"eq(n,{plan['tiles'] // 2})")
    picture = {"frames:v": 1, "q:v": 4, "update": 1, "fps_mode": "passthrough"}
    outputs = ffmpeg.merge_outputs(sprite.output(FILMSTRIP, **picture), poster.output(POSTER, **picture))
    run(outputs.compile(FFMPEG), folder).check("The filmstrip could not be made")
    return plan
