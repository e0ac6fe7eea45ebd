"""The few numbers that are kept of each picture. Lengths are in long sides of the picture."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import repeat

import cv2
import numpy as np

from annotation.core.time import SECOND, FrameTable
from segmentation_model.cpu.sweeps import patches, swept
from segmentation_model.cpu.tracking import CELL_PX, Move, Tracker
from segmentation_model.interface import Footage
from segmentation_model.sampling import Picture, Sampling, picture_size

RATE = 8
LONG_SIDE_PX, SHORTEST_SIDE_PX = 18 * CELL_PX, 4 * CELL_PX
LONGEST_STEP_US = SECOND  # a frame that lasts longer is a still picture
GRAIN = 8  # grey levels by which noise and compression may change a pixel
# Tracks with less support than LOST give way to dense flow, if MOST of the picture moves as one, and FAST.
LOST, MOST, FAST = 0.05, 0.5, 0.2
LAYOUT = 3
OUTLINE_CELLS, OUTLINE_SLANTS = 5, 4

# Row k describes picture k, and the step that led to it.
ROW = np.dtype(
    [
        ("camera", "<f2", 4),  # per second: pan right, tilt down, roll clockwise, zoom in
        ("support", "<f2"),  # how much of the picture agrees with that motion
        ("flow", "<f2", 4),  # per second, without the camera's share: right, left, down, up
        ("area", "<f2"),  # the share of the picture that moves by itself
        ("place", "<f2", 2),  # and its middle, from -1 to 1
        ("jump", "<f2"),  # how much of the picture is replaced; NaN without a new frame
        ("colours", "<f2", 3 * LAYOUT**2),  # L*a*b* in a grid, from 0 to 1
        ("sweep", "<f2", 4),  # as `camera`, where it moved too fast to be tracked; otherwise zeros
        ("outlines", "<f2", OUTLINE_SLANTS * OUTLINE_CELLS**2),  # the strength of edges in a grid, by slant
    ]
)


def measure(footage: Footage, pictures: Generator[Picture]) -> Iterator[np.ndarray]:
    """One ROW for each 1 / RATE seconds, from the pictures of `sampling_of`."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(1)
    with closing(pictures):
        before, held = _look(next(pictures))
        tracker, before_us = Tracker(before), 0
        waiting = 1  # rows of the frame on screen, whose motion is known only once the next frame is
        for number, picture in enumerate(pictures, 1):
            gap_us = _shown_since_us(footage.frames, number * SECOND // RATE) - before_us
            if not gap_us:
                waiting += 1
                continue
            grey, row = _look(picture)
            _compare(row, before, grey, tracker.follow(grey, gap_us / SECOND), flow, gap_us)
            yield from repeat(_between(row, held, gap_us), waiting)
            yield row
            held, before, before_us, waiting = row, grey, before_us + gap_us, 0
    yield from repeat(_between(held, held, footage.frames.duration_us - before_us), waiting)


def _look(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture in grey, and its row as if nothing moved."""
    row = np.zeros((), ROW)
    cells = cv2.resize(picture[::2, ::2], (LAYOUT, LAYOUT), interpolation=cv2.INTER_AREA)
    row["colours"], row["support"] = cv2.cvtColor(cells, cv2.COLOR_RGB2Lab).ravel() / 255, 1
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    row["outlines"] = _outlines(cv2.pyrDown(grey))
    return grey, row


def _outlines(grey: np.ndarray) -> np.ndarray:
    across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    slants = abs(cv2.merge([across, down, (across + down) * 0.5**0.5, (across - down) * 0.5**0.5]))
    # The root keeps a few hard edges from outweighing all the soft ones.
    fine = np.sqrt(1 + patches(slants))
    return np.ravel(cv2.resize(fine, (OUTLINE_CELLS, OUTLINE_CELLS), interpolation=cv2.INTER_AREA))


def _between(moving: np.ndarray, looking: np.ndarray, gap_us: int) -> np.ndarray:
    """A row for which there is no new frame."""
    row = moving.copy()
    row["jump"], row["colours"], row["outlines"] = np.nan, looking["colours"], looking["outlines"]
    if gap_us > LONGEST_STEP_US:
        row["camera"] = row["sweep"] = row["flow"] = row["area"] = row["jump"] = 0
    return row


def _compare(
    row: np.ndarray, before: np.ndarray, after: np.ndarray, move: Move, flow: cv2.DISOpticalFlow, gap_us: int
) -> None:
    # What has just come into view is copied from the new picture, so that it shows no change.
    steadied = cv2.warpAffine(
        before, move.matrix(after.shape), after.shape[::-1], after.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )
    old, new = cv2.pyrDown(steadied), cv2.pyrDown(after)
    difference = new.astype(np.float32) - old
    # A change of exposure keeps the pattern, and a hard cut does not.
    one, other, apart = (cv2.meanStdDev(picture)[1].item() for picture in (old, new, difference))
    likeness = (one**2 + other**2 - apart**2) / (2 * one * other + 1)
    row["jump"] = (abs(difference) > 2 * GRAIN).mean() * (1 - max(likeness, 0))
    if gap_us > LONGEST_STEP_US:
        return
    steps_a_second = SECOND / gap_us
    row["camera"], row["support"] = _camera_step(move, LONG_SIDE_PX) * steps_a_second, move.support
    if move.support < LOST:
        coarse = swept(cv2.pyrDown(before), new, flow)
        speeds = _camera_step(coarse, max(new.shape)) * steps_a_second
        if coarse.support > MOST and np.linalg.norm(speeds) > FAST:
            row["sweep"] = speeds

    # Flow on a blank wall is noise, so it counts only where the picture changed by more than its exposure.
    rows, columns = np.nonzero(abs(difference - np.median(difference[::4, ::4])) > GRAIN)
    if len(rows):
        back = flow.calc(new, old, np.zeros((*new.shape, 2), np.float32))
        across, down = -back[rows, columns].T * steps_a_second / max(new.shape)
        row["flow"] = np.maximum([across, -across, down, -down], 0).sum(axis=1) / new.size
        row["area"] = len(rows) / new.size
        row["place"] = 2 * columns.mean() / new.shape[1] - 1, 2 * rows.mean() / new.shape[0] - 1


def _camera_step(move: Move, long_side_px: int) -> np.ndarray:
    shift, turn = move.shift / long_side_px, np.log(complex(move.scale))
    return np.array([-shift.real, -shift.imag, -turn.imag, turn.real])


def _shown_since_us(frames: FrameTable, time_us: int) -> int:
    nearest = frames.nearest(time_us)
    return frames.start_us(nearest - (frames.start_us(nearest) > time_us))


def sampling_of(footage: Footage) -> Sampling:
    sides = picture_size(footage)
    width, height = (round(side / max(sides) * LONG_SIDE_PX / CELL_PX) * CELL_PX for side in sides)
    return Sampling(RATE, (max(width, SHORTEST_SIDE_PX), max(height, SHORTEST_SIDE_PX)))
