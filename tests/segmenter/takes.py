"""Small textured scenes, filmed through a scripted camera."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from annotation.core.time import SECOND, FrameTable
from segmentation_model.interface import Footage
from tests.support.clips import ffmpeg

FPS, WIDTH, HEIGHT = 25, 160, 90
# A second: right and down in picture widths, zoom in, and roll clockwise in radians.
SPEEDS = {
    "static": (0, 0, 0, 0),
    "pan-left": (-0.1, 0, 0, 0),
    "pan-right": (0.1, 0, 0, 0),
    "tilt-up": (0, -0.07, 0, 0),
    "tilt-down": (0, 0.07, 0, 0),
    "zoom-in": (0, 0, 0.1, 0),
    "zoom-out": (0, 0, -0.1, 0),
    "roll-cw": (0, 0, 0, 0.12),
    "roll-ccw": (0, 0, 0, -0.12),
}


def scene(seed):
    rng = np.random.default_rng(seed)
    layers = (cv2.resize(rng.random((n, n, 3)), (320, 320), interpolation=cv2.INTER_CUBIC) for n in (7, 60))
    return np.clip(128 * sum(layers), 0, 255).astype(np.uint8)


def views(moves, seed=0):
    """Each frame's picture. A move is a name in SPEEDS, or several joined by `+`, and its seconds."""
    world, centre, step = scene(seed), 160 + 160j, 1 + 0j  # `step` is one pixel to the right, in the scene
    for names, seconds in moves:
        right, down, zoom, roll = np.sum([SPEEDS[name] for name in names.split("+")], axis=0) / FPS
        for _ in range(round(seconds * FPS)):
            corner = centre - step * complex(WIDTH - 1, HEIGHT - 1) / 2
            matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            yield cv2.warpAffine(world, matrix, (WIDTH, HEIGHT), flags=flags, borderMode=cv2.BORDER_REFLECT)
            centre += step * WIDTH * complex(right, down)
            step *= np.exp(complex(-zoom, roll))


def encoded(path, pictures, rate=FPS, options=""):
    pictures = np.array(list(pictures))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    source = f"-f rawvideo -pix_fmt rgb24 -s {pictures.shape[2]}x{pictures.shape[1]} -r {rate} -i -"
    codec = "-c:v libx264 -preset ultrafast -crf 18 -pix_fmt yuv420p -threads 1"
    ffmpeg(f"{source} {codec} {options}", f"file:{path}", stdin=pictures.tobytes())
    return Path(path)


def filmed(path, moves: list[tuple[str, float]], seed=0) -> Path:
    """An MP4 at FPS. Different seeds give unrelated scenes."""
    return encoded(path, views(moves, seed))


def footage_of(path, count, rate=FPS):
    return Footage(path, FrameTable([round(SECOND / rate)] * count), path.with_suffix(".cache"))


def take(path, moves, seed=0):
    return footage_of(filmed(path, moves, seed), sum(round(seconds * FPS) for _, seconds in moves))


def shot(folder, pictures, rate=FPS):
    pictures = list(pictures)
    return footage_of(encoded(folder / "a.mp4", pictures, rate), len(pictures), rate)


def near(*frames):
    return pytest.approx(frames, abs=6)


def with_subject(pictures, left_at, size=(40, 30)):
    subject = scene(9)[: size[0], : size[1]]
    for frame, picture in enumerate(pictures):
        left = round(left_at(frame / FPS))
        picture[-size[0] :, left : left + size[1]] = subject
        yield picture
