"""The uncompressed small pictures in which a video's fingerprint, shot changes and quality are found.

They are taken before any encoder has seen the frames, because compression hides noise and faint movement.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotation.adapters.ffmpeg import decoding, preview
from annotation.adapters.ffmpeg.outputs import Output
from annotation.adapters.ffmpeg.process import run
from annotation.core.errors import ToolFailure
from annotation.core.time import MIN_FRAME_US, SECOND, FrameTable
from annotation.core.videos.bars import Bars, find_bars
from annotation.core.videos.shot_finding import HEIGHT, WIDTH

EVERY_FRAME, SAMPLES = "frames.raw", "samples.raw"
SAMPLES_A_SECOND, MOST_SAMPLES = 2, 3600


class Undecodable(ToolFailure):
    """ffmpeg ran to its end, and did not give the video's frames."""


@dataclass(frozen=True)
class SmallPictures:
    every_frame: NDArray[np.uint8]  # frames × 3 × HEIGHT × WIDTH
    samples: NDArray[np.uint8]  # grey, and evenly spaced
    bars: Bars


def outputs(size: tuple[int, int], frame_count: int, duration_us: int) -> list[Output]:
    """The count and the length only space the samples, so estimates will do."""
    wanted = min(max(SAMPLES_A_SECOND * duration_us / SECOND, 2), MOST_SAMPLES)
    every = max(1, round(frame_count / wanted))
    grey = "scale={}:{},format=yuv420p,extractplanes=y".format(*_sample_size(size))
    raw = {"f": "rawvideo", "threads": 1, **decoding.timing_options(MIN_FRAME_US)}
    return [
        Output(EVERY_FRAME, f"scale={WIDTH}:{HEIGHT}:flags=area,format=yuv444p", raw),
        Output(SAMPLES, f"select='not(mod(n,{every}))',{grey}", raw),
    ]


def take(proxy: Path, size: tuple[int, int], frames: FrameTable, folder: Path) -> None:
    """Writes the `outputs` of a stored proxy into `folder`."""
    output = preview.unwritten(size, outputs(size, len(frames), frames.duration_us))
    command = [*decoding.FFMPEG, "-f", "mp4", "-i", f"file:{proxy.absolute()}", *output.arguments("0:v")]
    run(command, folder).check("The proxy could not be read", Undecodable)


def read(folder: Path, size: tuple[int, int], frames: FrameTable) -> SmallPictures:
    """Maps the files that `outputs` wrote, so a long video takes little memory, and removes their names."""
    width, height = _sample_size(size)
    every_frame = _mapped(folder / EVERY_FRAME, 3, HEIGHT, WIDTH)
    if len(every_frame) != len(frames):
        raise Undecodable(f"ffmpeg gave {len(every_frame)} frames where {len(frames)} were expected.")
    samples = _mapped(folder / SAMPLES, height, width)
    return SmallPictures(every_frame, samples, find_bars(samples, every_frame[:, 0]))


def _sample_size(size: tuple[int, int]) -> tuple[int, int]:
    """A smaller video is enlarged, as a screen would enlarge it."""
    scale = min(preview.SIDES[0] / max(size), preview.SIDES[1] / min(size))
    return max(WIDTH, round(size[0] * scale / 2) * 2), max(WIDTH, round(size[1] * scale / 2) * 2)


def _mapped(path: Path, *shape: int) -> NDArray[np.uint8]:
    if not path.stat().st_size:
        raise Undecodable("ffmpeg gave no frames.")
    pictures = np.asarray(np.memmap(path, np.uint8, "r")).reshape(-1, *shape)
    path.unlink()
    return pictures
