"""Makes the preview: a small, silent video with the proxy's frames, which triage plays fast."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from annotation.adapters.ffmpeg import decoding, proxy
from annotation.adapters.ffmpeg.decoding import FFMPEG
from annotation.adapters.ffmpeg.outputs import Output
from annotation.adapters.ffmpeg.process import run
from annotation.adapters.ffmpeg.streams import Source
from annotation.core.time import FrameTable

SIDES = 480, 270
# At the highest rate, a 2 Mbit/s link carries one preview at 4× speed and the next one ahead of it.
LOWEST_KBITS, HIGHEST_KBITS = 40, 200
SHARE_OF_SOURCE = 0.09  # of its bit rate, which leaves room for the filmstrip within 15% of its size
KEYFRAME_EVERY_S = 2
# Deblocking takes a quarter of a decoder's time, and what it smooths is lost in shrinking this much.
ROUGH_FROM_PIXELS = 4 * min(SIDES)
# Several files of a pool are read at once, and threads beyond their share of the cores only cost time.
DECODER_THREADS = min(max((os.cpu_count() or 1) // 2, 1), 4)


def make(source: Source, on_progress: Callable[[float], object], further: Sequence[Output]) -> FrameTable:
    """Writes PREVIEW and the `further` outputs into the source's folder."""
    size = source.streams.display_size
    source_bits = 8 * (source.folder / source.name).stat().st_size
    encoder = _encoder(SHARE_OF_SOURCE * source_bits, source.packets.shown, source.expected_us)
    options = proxy.picture_options(source.packets.final_length_us, encoder)
    decoder = ["-filter_complex_threads", "1", "-threads", str(DECODER_THREADS)]
    if min(size) >= ROUGH_FROM_PIXELS:
        decoder += ["-skip_loop_filter", "all"]
    output = Output(
        proxy.PREVIEW, proxy.filters_for(source, proxy.fit_turning(size, SIDES), "area"), options, further
    )
    return proxy.transcode(source, output, on_progress, decoder=decoder)


def unwritten(size: tuple[int, int], further: Sequence[Output]) -> Output:
    """Gives the `further` outputs of a proxy pictures of the size that they would get from a preview."""
    return Output("shrunk", shrinking(size), None, further)


def cut(
    video: Path,
    start_us: int,
    frames: FrameTable,
    size: tuple[int, int],
    share: float,
    further: Sequence[Output],
    folder: Path,
) -> None:
    """Writes a take's PREVIEW, from the `frames` that begin at `start_us` in its parent's preview or proxy.

    `share` is the take's share of the parent's length.
    """
    # The frames are chosen by their exact timestamps, so a wrong table gives an error and not nearby frames.
    chosen = f"trim=start_pts={start_us}:end_pts={start_us + frames.duration_us},setpts=PTS-STARTPTS"
    encoder = _encoder(share * 8 * video.stat().st_size, len(frames), frames.duration_us)
    options = proxy.picture_options(frames.lengths_us()[-1], encoder)
    output = Output(proxy.PREVIEW, f"{chosen},{shrinking(size)}", options, further)
    given = {"f": "mp4", "ss": f"{start_us}us", "seek_timestamp": 1, "i": f"file:{video.absolute()}"}
    command = [*FFMPEG, "-copyts", *decoding.as_arguments(given), *output.arguments("0:v")]
    run(command, folder).check("The take's preview could not be made")
    proxy.check_frames(folder, proxy.PREVIEW, frames)


def shrinking(size: tuple[int, int]) -> str:
    """The filters that bring the proxy of a video of `size` to the size of its preview."""
    return "scale={}:{}:flags=area,setsar=1".format(*proxy.fit_turning(size, SIDES))


def _encoder(bits: float, frame_count: int, duration_us: int) -> dict[str, object]:
    """`bits` is what the whole preview may take, unless that would make it too poor or needlessly good."""
    kbits = round(min(max(bits * 1000 / duration_us, LOWEST_KBITS), HIGHEST_KBITS))
    rate = proxy.steering_rate(frame_count, duration_us)
    limits = f"vbv-maxrate={kbits}:vbv-bufsize={KEYFRAME_EVERY_S * kbits}"
    frames = f"keyint={KEYFRAME_EVERY_S * rate}:bframes=0:force-cfr=1:fps={rate}"
    return {
        "c:v": "libx264",
        "preset": "veryfast",
        "crf": 27,
        "threads": 1,
        "x264-params": f"{frames}:{limits}:me=dia:subme=1",
    }
