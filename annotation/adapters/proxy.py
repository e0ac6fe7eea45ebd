"""Making what the browser plays: a proxy with one frame for each source frame, its times, and a filmstrip."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypedDict

import ffmpeg

from annotation.adapters import tonemap
from annotation.adapters.probe import SAFE_INPUT, STILL, Packets, Streams, check_length
from annotation.adapters.process import ToolFailure, run
from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_SIDE_PIXELS
from annotation.core.time import MIN_FRAME_US, SECOND, FrameTable

PROXY, FILMSTRIP, POSTER = "proxy.mp4", "filmstrip.jpg", "poster.jpg"

# Short groups without B-frames let a browser reach any frame within one refresh.
KEYFRAME_INTERVAL = 8
LONG_SIDE, SHORT_SIDE = 1280, 720
TILE_WIDTH, TILE_HEIGHT, TILE_COLUMNS = 192, 72, 20
FEWEST_TILES, MOST_TILES, TILES_A_SECOND = 30, 600, 2
# A few glitches still leave a video worth labelling.
TOLERATED_DAMAGE = 0.01
DECODE_FAILURE = re.compile(
    r"Error while decoding stream #0:(\d+)|corrupt decoded frame in stream (\d+)"
    r"|vist#0:(\d+).*(?:Decoding error|Error submitting packet|corrupt decoded frame)"
)
FFMPEG = ["ffmpeg", "-nostdin", "-nostats", "-v", "repeat+warning", "-progress", "pipe:1", "-y"]


class Filmstrip(TypedDict):
    """Tile n of the sheet shows frame n × `every`."""

    every: int
    tiles: int
    columns: int
    width: int
    height: int


@dataclass(frozen=True)
class Rendition:
    frames: FrameTable
    filmstrip: Filmstrip


def make_rendition(
    folder: Path, name: str, streams: Streams, packets: Packets, on_progress: Callable[[float], object]
) -> Rendition:
    """Writes PROXY, FILMSTRIP and POSTER into `folder`."""
    span_s = packets.last_s - (packets.first_s or 0)
    # Where a file gives the last frame no length, ffprobe may report one tick of its clock.
    known = packets.last_length_s * SECOND >= MIN_FRAME_US
    last_length_s = packets.last_length_s if known else span_s / (packets.shown - 1)
    last_length_us = max(MIN_FRAME_US, round(last_length_s * SECOND))

    def follow(line: str) -> None:
        if line.startswith("frame="):
            on_progress(min(1, int(line[6:]) / packets.shown))

    # Sound that cannot be decoded is no reason to lose the pictures.
    for with_sound in (True, False) if streams.audio else (False,):
        options = _picture_options(folder, streams, last_length_us)
        source = ffmpeg.input(f"file:{name}", max_pixels=MAX_SIDE_PIXELS**2 * 2, **SAFE_INPUT)
        chosen = [source[str(streams.video["index"])]]
        if with_sound and streams.audio:
            chosen.append(source[str(streams.audio["index"])])
            options |= _sound_options(streams, packets, span_s + last_length_s)
        outcome = run(ffmpeg.output(*chosen, PROXY, **options).compile(FFMPEG), folder, follow)
        if outcome.ok:
            break
    else:
        raise InvalidInput(f"Its pictures cannot be decoded ({outcome.last_complaint}).")

    index = str(streams.video["index"])
    failures = sum(index in match.groups() for match in DECODE_FAILURE.finditer(outcome.log))
    # A recording may start between keyframes and stop inside a frame.
    if failures - packets.before_first_key - 1 > TOLERATED_DAMAGE * packets.shown:
        raise InvalidInput(f"It is damaged: {failures} of its {packets.shown} frames do not decode cleanly.")
    frames = _read_frames(folder, last_length_us)
    return Rendition(frames, _make_filmstrip(folder, frames, streams.display_size))


def _picture_options(folder: Path, streams: Streams, last_length_us: int) -> dict[str, Any]:
    shown_width, shown_height = streams.display_size
    box = (LONG_SIDE, SHORT_SIDE) if shown_width >= shown_height else (SHORT_SIDE, LONG_SIDE)
    width, height = _fit(streams.display_size, *box)

    # One field of each frame. Cleverer deinterlacers hold a frame back, and lose it when the size changes.
    filters = ["field=top", "setsar=sar/2:max=65535"] if streams.interlaced else []
    if streams.turned and streams.interlaced:  # ffmpeg has already turned the fields into columns
        filters = ["transpose=cclock_flip", *filters, "transpose=cclock_flip"]
    # A recording may change shape midway, as when a phone turns during a call. Those frames get bars.
    change = f"dar/{shown_width / shown_height}"
    scale = (
        f"scale=w='if(lt({change},0.95),2*ceil({width}*{change}/2),{width})'"
        f":h='if(gt({change},1.05),2*ceil({height}/({change})/2),{height})'"
    )
    transfer = streams.video.get("color_transfer")
    if transfer in tonemap.TRANSFERS:
        (folder / "tone.cube").write_text(tonemap.cube(transfer))
        filters += [f"{scale}:in_color_matrix=bt2020", "format=gbrp12le", "lut3d=tone.cube"]
        filters += ["scale=out_color_matrix=bt709:out_range=tv", "format=yuv420p", "sidedata=delete"]
        filters.append("setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv")
    else:
        filters += [f"{scale}:out_range=tv", "format=yuv420p", "setparams=range=tv"]
    filters += [f"pad={width}:{height}:-1:-1", "setsar=1"]

    # Times are set on the encoded packets because filters start afresh whenever the picture changes size.
    # The muxer takes each frame's length from the next one's start, so `duration` only decides the last.
    rising = f"if(eq(N\\,0)\\,0\\,max(PTS-STARTPTS\\,PREV_OUTPTS+{MIN_FRAME_US}))"
    return {
        "vf": ",".join(filters),
        "fps_mode:v": "passthrough",
        "enc_time_base:v": f"1/{SECOND}",
        "video_track_timescale": SECOND,
        "bsf:v": f"setts=ts={rising}:duration={last_length_us}",
        "c:v": "libx264",
        "preset": "veryfast",
        "crf": 22,
        # The rate here only steers quality. Left alone, x264 would read it off the microsecond clock.
        "x264-params": f"keyint={KEYFRAME_INTERVAL}:scenecut=0:bframes=0:force-cfr=1:fps=30",
        "force_key_frames": f"expr:eq(mod(n,{KEYFRAME_INTERVAL}),0)",
        "a53cc": 0,
        "map_metadata": -1,
        "map_chapters": -1,
        "max_muxing_queue_size": 100_000,
        "movflags": "+faststart",
    }


def _sound_options(streams: Streams, packets: Packets, length_s: float) -> dict[str, Any]:
    # ffmpeg counts from the start of the file, and the proxy from its first picture.
    lead_s = (packets.first_s or 0) - float(streams.container.get("start_time", 0))
    trim = "atrim=start=0" if streams.clock_jumps else f"atrim=start=0:end={length_s:.6f}"
    return {"af": f"asetpts=PTS-({lead_s:.6f})/TB,{trim},aresample=48000:async=1", "ac": 2, "c:a": "aac"}


def _read_frames(folder: Path, last_length_us: int) -> FrameTable:
    """The table comes from the finished proxy, so that it is exactly what the browser will report."""
    starts_us: list[int] = []
    entries = ["-select_streams", "v", "-show_entries", "packet=pts", "-of", "default=nw=1:nk=1"]
    run(["ffprobe", "-v", "error", *entries, PROXY], folder, lambda line: starts_us.append(int(line)))
    if len(starts_us) < 2:
        raise InvalidInput(STILL if starts_us else "None of its frames can be decoded.")
    check_length(len(starts_us), starts_us[-1] / SECOND)
    if starts_us[0] != 0:
        raise ToolFailure("ffmpeg made a proxy that does not start at zero.")
    lengths_us = [*(end - start for start, end in pairwise(starts_us)), last_length_us]
    # MP4 has 31 bits for a frame's length, and ffmpeg collapses a longer one.
    if min(lengths_us) < MIN_FRAME_US:
        raise InvalidInput("One of its frames lasts past the limit of 35 minutes. Split it at the gap.")
    return FrameTable(lengths_us)


def _make_filmstrip(folder: Path, frames: FrameTable, size: tuple[int, int]) -> Filmstrip:
    wanted = min(max(FEWEST_TILES, TILES_A_SECOND * frames.duration_us // SECOND), MOST_TILES)
    # Where keyframes are enough, only they are decoded.
    stride = KEYFRAME_INTERVAL if len(frames) >= KEYFRAME_INTERVAL * wanted else 1
    step = math.ceil(len(frames) / stride / wanted)
    tiles = math.ceil(len(frames) / (stride * step))
    columns = min(tiles, TILE_COLUMNS)
    width, height = _fit(size, TILE_WIDTH, TILE_HEIGHT)

    source = ffmpeg.input(PROXY, skip_frame="nokey" if stride > 1 else "default")
    small = source.video.filter("select", f"not(mod(n,{step}))").filter("scale", width, height).split()
    sheet = small[0].filter("tile", f"{columns}x{math.ceil(tiles / columns)}")
    poster = small[1].filter("select", f"eq(n,{tiles // 2})")
    picture = {"frames:v": 1, "q:v": 4, "update": 1, "fps_mode": "passthrough"}
    outputs = ffmpeg.merge_outputs(sheet.output(FILMSTRIP, **picture), poster.output(POSTER, **picture))
    outcome = run(outputs.compile(FFMPEG), folder)
    if not outcome.ok:
        raise ToolFailure(f"The filmstrip could not be made ({outcome.last_complaint}).")
    return Filmstrip(every=stride * step, tiles=tiles, columns=columns, width=width, height=height)


def _fit(size: tuple[int, int], most_width: int, most_height: int) -> tuple[int, int]:
    """The size shrunk into a box, with the even sides that H.264 needs."""
    scale = min(1, most_width / size[0], most_height / size[1])
    return max(2, round(size[0] * scale / 2) * 2), max(2, round(size[1] * scale / 2) * 2)
