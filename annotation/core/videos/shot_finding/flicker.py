"""Flicker: footage that changes abruptly all the time, as under a strobe, or with a counter or a screen.

A quick montage does so too, but each of its cuts replaces the whole picture for good.
"""

import numpy as np

from annotation.core.videos.shot_finding import likeness
from annotation.core.videos.shot_finding.footage import FLASH_S, PLAIN_CONTRAST, Footage
from annotation.core.videos.shot_finding.likeness import UNRELATED
from annotation.core.videos.shots import ShotChange

FEWEST_STEPS, MAX_PAUSE_S = 6, 0.55  # how many abrupt steps make a run, and the longest time between two
ABRUPT_RATIO, ABRUPT_LEVELS = 1.5, 2  # how far such a step stands above the smaller one next to it
LIKE_SHARE = 1 / 3  # a step counts only if it has this share of the size of the change in question
STAYING_AREA, STAYING_SHARE = 0.25, 0.1  # so much of the picture changes by at most this share of the mean
RETURNED = UNRELATED / 2  # bars or a logo give any two pictures some edges in common
MOST_COMPARED = 12  # frames on each side


class Flicker:
    def __init__(self, footage: Footage) -> None:
        self.footage = footage
        self._sizes = footage.step + footage.recolouring
        around = np.pad(self._sizes, 1, constant_values=np.inf)
        calmer = np.minimum(around[:-2], around[2:])
        self._abrupt = np.flatnonzero(self._sizes > ABRUPT_RATIO * calmer + ABRUPT_LEVELS)

    def explains(self, change: ShotChange) -> bool:
        """Whether it is one of a run of abrupt changes, and the same scene goes on after it."""
        footage, before, after = self.footage, change.end_frame - 1, change.start_frame
        if footage.seconds(change.end_frame, after) > FLASH_S or not self._in_run(change):
            return False
        if before < 0 or after == footage.count:
            return True
        return self._part_stays(before, after) or self._picture_returns(before, after)

    def _in_run(self, change: ShotChange) -> bool:
        starts_s, frame = self.footage.starts_s, change.end_frame
        nearby = [self.footage.away_from(frame, side, FEWEST_STEPS * MAX_PAUSE_S).stop for side in (-1, 1)]
        steps = self._abrupt[slice(*np.searchsorted(self._abrupt, nearby))]
        size = self._sizes[frame : change.start_frame + 1].max()
        steps = np.union1d(steps[self._sizes[steps] >= LIKE_SHARE * size], [frame])
        runs = np.cumsum(np.diff(starts_s[steps], prepend=0) > MAX_PAUSE_S)
        return bool((runs == runs[steps == frame]).sum() >= FEWEST_STEPS)

    def _part_stays(self, before: int, after: int) -> bool:
        first, second = (self.footage.planes(frame, frame + 1)[0] for frame in (before, after))
        change = np.abs(first.astype(np.int16) - second).sum(axis=0)
        stays = change <= STAYING_SHARE * change.mean()
        # Plain bars on opposite sides may frame only this part of the video, and say nothing of the scene.
        plain = stays & (np.abs(first[0] - first[0, 0, 0].astype(np.int16)) <= PLAIN_CONTRAST)
        rows, columns = (~(bar & bar[::-1]) for bar in (plain.all(axis=1), plain.all(axis=0)))
        inside = stays[rows][:, columns]
        return bool(inside.sum() >= STAYING_AREA * inside.size)

    def _picture_returns(self, before: int, after: int) -> bool:
        """Whether a picture from just before is seen just after, in whatever light."""
        footage = self.footage
        sides = [
            np.array([at, *footage.away_from(at, way, FLASH_S)]) for at, way in ((before, -1), (after, 1))
        ]
        sides = [side[:: len(side) // MOST_COMPARED + 1] for side in sides]
        earlier, later = (side[footage.contrast[side] > PLAIN_CONTRAST] for side in sides)
        if not len(earlier) or not len(later):  # only a colour can return
            return any(footage.same_picture(first, after, UNRELATED) for first in sides[0]) or any(
                footage.same_picture(before, second, UNRELATED) for second in sides[1]
            )
        firsts, seconds = (np.stack([footage.edges(frame) for frame in side]) for side in (earlier, later))
        mismatches = likeness.mismatch_in_place(firsts[:, None], seconds[None])[1]
        first, second = np.unravel_index(mismatches.argmin(), mismatches.shape)
        pairs = {(earlier[first], later[second]), (earlier[0], later[0])}
        return any(footage.mismatch_after_motion(*pair) < RETURNED for pair in pairs)
