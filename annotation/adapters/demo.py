"""Draws the demo's videos from their script in fixtures/demo.json."""

import json
import math
from bisect import bisect_right
from pathlib import Path
from typing import Any

import ffmpeg
from django.conf import settings
from PIL import Image, ImageColor, ImageDraw

from annotation.adapters.ffmpeg.process import run
from annotation.adapters.ffmpeg.proxy import FFMPEG

WIDTH, HEIGHT, RATE = 960, 540, 30
OVERSAMPLE = 2
SKY_BANDS = 90


def read_script() -> dict[str, Any]:
    script = json.loads((settings.FIXTURES_DIR / "demo.json").read_text(encoding="utf-8"))
    videos = script["videos"]
    for changed in (videos, script["generated"]["methods"]):
        for name, changes in changed.items():
            changed[name] = videos.get(changes.get("like"), {}) | changes
    return dict(script)


def render(video: dict[str, Any], sprites: dict[str, list[list[Any]]], folder: Path) -> Path:
    """An edited video has several shots, which are joined by hard cuts."""
    scale = video.get("height", HEIGHT) * OVERSAMPLE / HEIGHT
    with (folder / "frames").open("wb") as frames:
        for shot in video.get("shots", [video]):
            for frame in range(round(shot["seconds"] * RATE)):
                _draw(shot, sprites, frame / RATE, scale).save(frames, "JPEG", quality=90)
    command = ffmpeg.input("frames", f="mjpeg", framerate=RATE).output("take.mov", c="copy").compile(FFMPEG)
    run(command, folder).check("The demo could not be drawn")
    return folder / "take.mov"


def _draw(
    shot: dict[str, Any], sprites: dict[str, list[list[Any]]], time_s: float, scale: float
) -> Image.Image:
    picture = Image.new("RGB", (round(WIDTH * scale), round(HEIGHT * scale)))
    pen = ImageDraw.Draw(picture)
    top, bottom = map(ImageColor.getrgb, shot["sky"])
    for band in range(SKY_BANDS):
        colour = tuple(round(a + (b - a) * band / SKY_BANDS) for a, b in zip(top, bottom, strict=True))
        upper, lower = (picture.height * edge // SKY_BANDS for edge in (band, band + 1))
        pen.rectangle((0, upper, picture.width, lower), colour)

    camera_x, camera_y, zoom = _between(shot["camera"], time_s)
    for actor in shot["actors"]:
        x, y = _between(actor["path"], time_s)
        for start_s, end_s, hops, height in actor.get("hops", []):
            if start_s <= time_s <= end_s:
                y -= height * abs(math.sin(math.pi * hops * (time_s - start_s) / (end_s - start_s)))
        turn = x / actor["rolls"] if "rolls" in actor else 0
        cos, sin, size = math.cos(turn), math.sin(turn), actor.get("size", 1)
        for shape, fill, *numbers in sprites[actor["sprite"]]:
            radius = numbers.pop() * size * zoom * scale if shape == "disc" else 0
            points = [
                (
                    ((x + (u * cos - v * sin) * size - camera_x) * zoom + WIDTH / 2) * scale,
                    ((y + (u * sin + v * cos) * size - camera_y) * zoom + HEIGHT / 2) * scale,
                )
                for u, v in zip(numbers[::2], numbers[1::2], strict=True)
            ]
            if shape == "disc":
                pen.circle(points[0], radius, fill)
            elif shape == "box":
                pen.rectangle(points, fill)
            else:
                pen.polygon(points, fill)
    return picture.reduce(OVERSAMPLE)


def _between(keys: list[list[float]], time_s: float) -> list[float]:
    """Interpolates linearly between key frames, each of which is a time followed by its values."""
    index = bisect_right(keys, time_s, key=lambda key: key[0])
    if index == len(keys):
        return keys[-1][1:]
    (start_s, *before), (end_s, *after) = keys[index - 1], keys[index]
    share = (time_s - start_s) / (end_s - start_s)
    return [a + (b - a) * share for a, b in zip(before, after, strict=True)]
