"""Simulated fingerprints: takes from one fixed camera, in each of which two figures wander another way."""

import numpy as np

from annotation.core.videos.near_duplicates import CELLS, RATE, SIDE
from annotation.core.videos.overlap import WIDTH

ROOM = np.random.default_rng(0).uniform(90, 170, CELLS)
_JITTER = np.random.default_rng(12345)
ROWS, COLUMNS = np.divmod(np.arange(CELLS), SIDE)


def acted(seed, start_s=0.0, end_s=12.0, corner=(0, 0), kept=(1, 1), mirrored=False):
    """`corner` and `kept` crop it, in shares of the width and the height."""
    axes = (SIDE - 1 - COLUMNS if mirrored else COLUMNS, ROWS)
    xs, ys = (
        at * SIDE + (cells + 0.5) * size - 0.5 for at, size, cells in zip(corner, kept, axes, strict=True)
    )
    rng = np.random.default_rng(seed)
    times_s = np.arange(start_s, end_s - 1e-6, 1 / RATE)[:, None]

    def wander():
        waves = np.sin(times_s * rng.uniform(0.2, 2, 3) + rng.uniform(0, 7, 3))
        return 3.5 + 1.5 * waves.sum(axis=1, keepdims=True)

    figures = (tone * np.exp(-((xs - wander()) ** 2 + (ys - wander()) ** 2) / 2) for tone in (60, -60))
    return levels(ROOM + sum(figures))


def crossing(row, length_s=2.0, backwards=False):
    """One figure walks across the room along a row, in the middle `length_s` of 5 seconds."""
    gone = (np.arange(0, 5, 1 / RATE)[:, None] - 2.5) / length_s * (-1 if backwards else 1)
    return levels(ROOM - 80 * np.exp(-((COLUMNS - 3.5 - 10 * gone) ** 2 + (ROWS - row) ** 2) / 2))


def scene(seed, count, restless=0.0):
    """Simulated class tokens of DINOv2. The more restless, the less each resembles any other of the scene."""
    tokens = np.random.default_rng(seed).normal(size=WIDTH) + restless * _JITTER.normal(size=(count, WIDTH))
    return tokens / np.linalg.norm(tokens, axis=1, keepdims=True)


def noisy(pictures):
    return levels(pictures + np.random.default_rng(1).normal(0, 0.5, pictures.shape))


def levels(values):
    return np.clip(values, 0, 255).round().astype(np.uint8)
