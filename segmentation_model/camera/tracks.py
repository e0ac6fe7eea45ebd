"""Long tracks of corners, spread evenly over the picture. They are measured once for each video."""

from collections.abc import Generator, Iterator
from contextlib import closing

import cv2
import numpy as np

from segmentation_model.camera import NAME
from segmentation_model.camera.following import Picture, follow
from segmentation_model.feature_files import Features
from segmentation_model.interface import Footage
from segmentation_model.sampling import Sampling, picture_size, sample_count

RATE = 5  # rows a second. A picture halfway between two rows helps where the motion is fast.
LONG_SIDE_PX, SHORTEST_SIDE_PX = 480, 48
CELLS, SLOTS = 210, 256
STEPS_A_PIXEL = 64
MARGIN = 3  # at half the size
FAINTEST_CORNER = 4e-5
CLEAR_CORNER = 5e-4  # counts for half. Faint ones are often the codec's blocks, which never move.

ROW = np.dtype(
    [
        ("size", "<u2", 2),  # the picture's width and height
        ("places", "<i2", (SLOTS, 2)),  # right and down from its centre, in STEPS_A_PIXEL
        ("clarity", "u1", SLOTS),  # how clear the corner is; 0 in an empty slot
        ("followed", "?", SLOTS),  # whether the slot holds the same point as in the row before
    ]
)


def file_of(footage: Footage) -> Features:
    """Row k describes the picture at k / RATE seconds, or the last picture if that is past the end."""
    return Features(footage.cache / NAME, ROW, sample_count(footage.frames, 2 * RATE) // 2 + 1)


def sampling_of(footage: Footage) -> Sampling:
    sides = picture_size(footage)
    width, height = (max(round(side / max(sides) * LONG_SIDE_PX), SHORTEST_SIDE_PX) for side in sides)
    return Sampling(2 * RATE, (width, height), grey=True)


def measure(pictures: Generator[np.ndarray]) -> Iterator[np.ndarray]:
    with closing(pictures):
        greys = map(Picture, pictures)
        tracker = _Tracker(next(greys))
        yield tracker.row()
        for halfway in greys:
            tracker.advance(halfway, next(greys, halfway))
            yield tracker.row()


class _Tracker:
    def __init__(self, first: Picture) -> None:
        self._picture = first
        self._size = np.array(first.grey.shape[::-1])
        self._cell_px = 2 * round((first.grey.size / CELLS) ** 0.5 / 2)
        self._places = np.zeros((SLOTS, 2), np.float32)
        self._steps = np.zeros((SLOTS, 2), np.float32)  # from the row before
        self._clarity = np.zeros(SLOTS, np.uint8)
        self._followed = np.zeros(SLOTS, bool)
        self._lost = 0  # since corners were last looked for
        self._replenish()

    def row(self) -> np.ndarray:
        row = np.zeros((), ROW)
        row["size"], row["clarity"], row["followed"] = self._size, self._clarity, self._followed
        row["places"] = np.round((self._places - (self._size - 1) / 2) * STEPS_A_PIXEL)
        return row

    def advance(self, halfway: Picture, after: Picture) -> None:
        slots = np.flatnonzero(self._clarity)
        start, steps = self._places[slots], self._steps[slots]
        end, found = follow(self._picture, halfway, after, start, steps)
        self._followed[:] = False
        self._followed[slots[found]] = True
        self._clarity[~self._followed] = 0
        self._places[slots[found]], self._steps[slots[found]] = end[found], (end - start)[found]
        self._picture = after
        self._lost += int((~found).sum()) + 2  # in time, a still picture is looked at again too
        if self._lost > 0.08 * found.sum():
            self._replenish()

    def _replenish(self) -> None:
        """Gives each empty cell its best corner, so that a patterned shirt counts only by its area."""
        cell, self._lost = self._cell_px // 2, 0  # corners are sought at half the size, which is enough
        columns, rows = -(-self._size // self._cell_px)
        strength = np.zeros((rows * cell, columns * cell), np.float32)
        inner = np.s_[MARGIN : self._size[1] // 2 - MARGIN, MARGIN : self._size[0] // 2 - MARGIN]
        strength[inner] = cv2.cornerMinEigenVal(cv2.pyrDown(self._picture.grey), 3)[inner]
        cells = strength.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows * columns, -1)
        best = cells.max(axis=1)

        alive = np.flatnonzero(self._clarity)
        taken = (self._places[alive] // self._cell_px).astype(int) @ [1, columns]
        best[taken] = 0
        wanted = np.argsort(-best)[: (best > FAINTEST_CORNER).sum()]
        # Where tracks have crowded together, all but the first in each cell can make room.
        crowded = np.delete(alive, np.unique(taken, return_index=True)[1])
        slots = np.concatenate([np.flatnonzero(self._clarity == 0), crowded])[: len(wanted)]
        wanted = wanted[: len(slots)]
        down, across = np.divmod(cells[wanted].argmax(axis=1), cell)
        places = 2 * np.column_stack([wanted % columns * cell + across, wanted // columns * cell + down])
        self._steps[slots] = _like_neighbours(places, self._places[alive], self._steps[alive])
        self._places[slots], self._followed[slots] = places, False
        self._clarity[slots] = 255 * best[wanted] / (best[wanted] + CLEAR_CORNER)


def _like_neighbours(places: np.ndarray, known: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each place, the step of the nearest known point."""
    if not len(known):
        return np.zeros(places.shape, np.float32)
    return np.asarray(steps[abs((places @ [1, 1j])[:, None] - known @ [1, 1j]).argmin(axis=1)])
