"""Following points from one picture to the next, with pyramidal Lucas-Kanade."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

WINDOW = (16, 16)
MARGIN_PX = 5
RETURN_PX = 0.5  # a point that is followed back must return this near to its start
UNLIKE = 0.7  # how much a patch may change on its way, as a share of its contrast
FAST_PX = 12
MOST = 0.6
FEWEST_POINTS = 8

Found = tuple[np.ndarray, np.ndarray]  # where each point arrives, and whether it was found there


@dataclass(frozen=True)
class Picture:
    grey: np.ndarray

    @cached_property
    def detail(self) -> np.ndarray:
        """Without its local brightness, which a change of exposure alters."""
        return cv2.addWeighted(self.grey, 1, cv2.blur(self.grey, WINDOW), -1, 128)

    @cached_property
    def contrast(self) -> np.ndarray:
        return cv2.blur(cv2.convertScaleAbs(self.detail, alpha=4, beta=-512), WINDOW)


def follow(
    before: Picture, halfway: Picture, after: Picture, start: np.ndarray, guesses: np.ndarray
) -> Found:
    """Goes straight to `after` while the motion is slow, which is quicker and drifts less."""
    end, found = start.copy(), np.zeros(len(start), bool)
    if len(start) and np.median(np.hypot(*guesses.T)) < FAST_PX:
        end, found = _checked(before, after, start, guesses, levels=2)
    if found.sum() < len(start) / 2:
        end[~found], found[~found] = _by_way_of(before, halfway, after, start[~found], guesses[~found])
    return end, found


def _by_way_of(
    before: Picture, halfway: Picture, after: Picture, start: np.ndarray, guesses: np.ndarray
) -> Found:
    if np.array_equal(halfway.grey, before.grey) or np.array_equal(
        halfway.grey, after.grey
    ):  # the video has few frames
        return _search(before, after, start, guesses)
    end, found = _search(before, halfway, start, guesses / 2)
    end[found], found[found] = _search(halfway, after, end[found], (end - start)[found])
    return end, found


def _search(before: Picture, after: Picture, start: np.ndarray, guesses: np.ndarray) -> Found:
    """Follows points a long way. Those that are found show where to look again for the rest."""
    end, found = _checked(before, after, start, guesses, levels=4)
    if FEWEST_POINTS <= found.sum() < MOST * len(start):
        matrix, _ = cv2.estimateAffinePartial2D(start[found], end[found], ransacReprojThreshold=6)
        if matrix is not None:
            rest = start[~found]
            guesses = rest @ matrix[:, :2].T + matrix[:, 2] - rest
            end[~found], found[~found] = _checked(before, after, rest, guesses, levels=1)
    return end, found


def _checked(before: Picture, after: Picture, start: np.ndarray, guesses: np.ndarray, levels: int) -> Found:
    """A point counts as found if it is in the picture, looks the same, and can be followed back."""
    if not len(start):
        return start.copy(), np.zeros(0, bool)
    end, found, _ = _flow(before.grey, after.grey, start, start + guesses, levels)
    found &= ((end >= MARGIN_PX) & (end < np.array(after.grey.shape[::-1]) - MARGIN_PX)).all(axis=1)
    if found.any():
        # Starting a little off the mark tells a corner from an edge, along which the point would stay put.
        back, returned, unlike = _flow(after.detail, before.detail, end[found], start[found] + 1, 0)
        reach = RETURN_PX + 0.02 * np.hypot(*(end - start)[found].T)
        columns, rows = end[found].astype(int).T
        alike = unlike < UNLIKE * after.contrast[rows, columns] / 4
        found[found] = returned & alike & (np.hypot(*(back - start[found]).T) < reach)
    return end, found


def _flow(
    before: np.ndarray, after: np.ndarray, start: np.ndarray, guessed: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    end, found, unlike = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        start,
        guessed.astype(np.float32),
        winSize=WINDOW,
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=2e-5,
    )
    return end.reshape(-1, 2), found.ravel().astype(bool), np.where(found, unlike, np.inf).ravel()
