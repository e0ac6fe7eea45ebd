"""A video's pictures at an even rate, one at a time."""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import BinaryIO

import cv2
import ffmpeg
import numpy as np
from numpy.typing import NDArray

from annotation.core.time import SECOND, FrameTable
from segmentation_model.interface import Footage, Unavailable

Picture = NDArray[np.uint8]
PIPE_BYTES = 2**20
LOG_BYTES = 300


def sample_count(frames: FrameTable, rate: int | Fraction) -> int:
    return -(-frames.duration_us * rate // SECOND)


def picture_size(footage: Footage) -> tuple[int, int]:
    """The width and the height."""
    capture = cv2.VideoCapture(str(footage.path.absolute()), cv2.CAP_FFMPEG)
    width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    capture.release()
    if min(width, height) <= 0:
        raise Unavailable("The video could not be read.")
    return int(width), int(height)


@dataclass(frozen=True)
class Sampling:
    rate: int | Fraction
    size: tuple[int, int]  # the width and the height
    grey: bool = False  # or else RGB


def sample(footage: Footage, rate: int | Fraction, size: tuple[int, int]) -> Generator[Picture]:
    """Picture k, in RGB, is the frame on screen at k / `rate` seconds. There are `sample_count` of them."""
    return sample_as(footage, Sampling(rate, size))


def sample_as(footage: Footage, sampling: Sampling) -> Generator[Picture]:
    with decoding(footage, sampling) as (pictures,):
        yield from pictures


@contextmanager
def decoding(footage: Footage, *samplings: Sampling) -> Iterator[list[Generator[Picture]]]:
    """Decodes once for several samplings. They wait for each other, so each needs its own thread."""
    source = ffmpeg.input(f"file:{footage.path.absolute()}", f="mp4").video
    counts = [sample_count(footage.frames, sampling.rate) for sampling in samplings]
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())
        pipes, ends, outputs = [], [], []
        with ExitStack() as writers:
            for sampling, count in zip(samplings, counts, strict=True):
                reader, writer = os.pipe()
                pipes.append(stack.enter_context(os.fdopen(reader, "rb")))
                writers.callback(os.close, writer)
                ends.append(writer)
                _widen(reader)
                even = source.filter("fps", sampling.rate, round="up").filter(
                    "scale", *sampling.size, flags="area"
                )
                form = {"f": "rawvideo", "pix_fmt": "gray" if sampling.grey else "rgb24"}
                outputs.append(even.output(f"pipe:{writer}", **form, fps_mode="passthrough", vframes=count))
            command = ffmpeg.merge_outputs(*outputs).compile(["ffmpeg", "-nostdin", "-v", "error"])
            process = stack.enter_context(subprocess.Popen(command, stderr=log, pass_fds=ends))
            stack.callback(process.kill)

        def pictures(pipe: BinaryIO, sampling: Sampling, count: int) -> Generator[Picture]:
            shape = (*sampling.size[::-1], *([] if sampling.grey else [3]))
            try:
                while count:
                    data = pipe.read(prod(shape))
                    if len(data) < prod(shape) or os.fstat(log.fileno()).st_size:
                        raise unreadable(os.pread(log.fileno(), LOG_BYTES, 0))
                    count -= 1
                    yield np.frombuffer(data, np.uint8).reshape(shape)
            finally:
                if count:  # or the other readers would wait for ever
                    process.kill()

        yield list(map(pictures, pipes, samplings, counts))


def unreadable(ffmpeg_log: bytes) -> Unavailable:
    cause = ffmpeg_log[:LOG_BYTES].decode(errors="replace").strip() or "it ends early"
    return Unavailable(f"The video could not be read: {cause}")


def _widen(pipe: int) -> None:
    """Enlarges the pipe. The default holds less than one picture, so ffmpeg would wait for its reader."""
    if sys.platform == "linux":
        with suppress(OSError):  # the system may allow less
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
