"""Small generated videos in which every frame shows its own index: ten bars, lowest bit on the left."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

BARS, WIDTH, HEIGHT = 10, 160, 96
H264 = "-c:v libx264 -pix_fmt yuv420p -g 60"
# Thirty frames a second, then five, then thirty again.
# A still, patterned strip along the top. Without it, nothing shows that the camera is static.
WITH_SCENERY = H264 + " -vf geq=lum='if(lt(Y\\,H/3)\\,128+100*sin(X/2)*sin(Y/2)\\,p(X\\,Y))'"
VARIABLE = "-vf settb=1/90000,setpts='(N+5*clip(N-30\\,0\\,20))/30/TB' -fps_mode passthrough"
# Every tenth frame has the same time as the one before it.
REPEATED = "-c:v libvpx -bsf:v setts=ts='if(eq(mod(N\\,10)\\,9)\\,PREV_OUTPTS\\,PTS)'"


def ffmpeg(arguments, *more, stdin=None):
    command = ["ffmpeg", "-v", "error", "-y", *shlex.split(arguments), *map(str, more)]
    done = subprocess.run(command, input=stdin or b"", capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def ffprobe(path):
    command = ["ffprobe", "-v", "error", "-show_streams", "-show_format", "-of", "json", path]
    return json.loads(subprocess.check_output(command))


def numbered(path, frames=50, rate="25", options=H264, first=0):
    def picture(index):
        return (
            b"".join((b"\xff" if index >> bit & 1 else b"\0") * (WIDTH // BARS) for bit in range(BARS))
            * HEIGHT
        )

    pictures = b"".join(picture(first + index) for index in range(frames))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    source = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {rate} -i -"
    ffmpeg(f"{source} {options}", f"file:{path}", stdin=pictures)
    return Path(path)


def read_numbers(path, first_filter="null"):
    raw = ffmpeg(
        "-i", path, "-vf", f"{first_filter},scale={BARS}:1:flags=area", "-fps_mode", "passthrough",
        "-enc_time_base", "1/1000000", "-f", "rawvideo", "-pix_fmt", "gray", "-",
    )  # fmt: skip
    rows = [raw[start : start + BARS] for start in range(0, len(raw), BARS)]
    return [sum(1 << bit for bit, value in enumerate(row) if value > 110) for row in rows]


def sample_data(folder):
    if not os.environ.get("LONGTAKE_TEST_DATA"):
        pytest.skip("LONGTAKE_TEST_DATA is not set")
    return Path(os.environ["LONGTAKE_TEST_DATA"]) / folder
