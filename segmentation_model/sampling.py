"""A video's pictures at an even rate, one at a time."""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Generator
from contextlib import suppress
from fractions import Fraction

import cv2
import ffmpeg
import numpy as np
from numpy.typing import NDArray

from annotation.core.time import SECOND, FrameTable
from segmentation_model.interface import Footage, Unavailable

Picture = NDArray[np.uint8]
PIPE_BYTES = 2**20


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


def sample(footage: Footage, rate: int | Fraction, size: tuple[int, int]) -> Generator[Picture]:
    """Picture k, in RGB, is the frame on screen at k / `rate` seconds. There are `sample_count` of them."""
    width, height = size
    count = sample_count(footage.frames, rate)
    source = ffmpeg.input(f"file:{footage.path.absolute()}", f="mp4").video
    even = source.filter("fps", rate, round="up").filter("scale", width, height, flags="area")
    output = even.output("-", f="rawvideo", pix_fmt="rgb24", fps_mode="passthrough", vframes=count)
    command = output.compile(["ffmpeg", "-nostdin", "-v", "error"])
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        assert process.stdout
        _widen(process.stdout.fileno())
        try:
            for _ in range(count):
                data = process.stdout.read(3 * width * height)
                if len(data) < 3 * width * height or os.fstat(log.fileno()).st_size:
                    log.seek(0)
                    raise unreadable(log.read())
                yield np.frombuffer(data, np.uint8).reshape(height, width, 3)
        finally:
            process.kill()


def unreadable(ffmpeg_log: bytes) -> Unavailable:
    cause = ffmpeg_log[:300].decode(errors="replace").strip() or "it ends early"
    return Unavailable(f"The video could not be read: {cause}")


def _widen(pipe: int) -> None:
    """Enlarges the pipe. The default holds less than one picture, so ffmpeg would wait for its reader."""
    if sys.platform == "linux":
        with suppress(OSError):  # the system may allow less
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
