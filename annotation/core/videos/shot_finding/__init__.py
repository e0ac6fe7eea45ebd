"""Finds the shot changes of a video in a small copy of each of its frames."""

import numpy as np
from numpy.typing import NDArray

from annotation.core.time import FrameTable
from annotation.core.videos.bars import Bars
from annotation.core.videos.shot_finding.cuts import find_cuts
from annotation.core.videos.shot_finding.dissolves import find_dissolves
from annotation.core.videos.shot_finding.fades import find_fades
from annotation.core.videos.shot_finding.flicker import Flicker
from annotation.core.videos.shot_finding.footage import Footage
from annotation.core.videos.shots import ShotChange, Transition

WIDTH, HEIGHT = 64, 36


def find_shot_changes(pictures: NDArray[np.uint8], frames: FrameTable, bars: Bars) -> list[ShotChange]:
    """`pictures` holds each frame's Y, U and V planes, of HEIGHT by WIDTH and in limited range.

    It is only ever sliced, a bounded number of frames at a time, so it may be a map of a large file. The
    changes come in order, with at least one frame between any two.
    """
    footage = Footage(pictures, frames, bars)
    cuts, flicker = find_cuts(footage), Flicker(footage)
    taken = np.zeros(len(frames) + 1, bool)
    changes = []

    def keep(found: list[ShotChange]) -> None:
        for change in found:
            touched = slice(change.end_frame, change.start_frame + 1)
            if not taken[touched].any() and not flicker.explains(change):
                taken[touched] = True
                changes.append(change)

    # A fade is also a dissolve to black, and one step of either can look like a cut.
    keep(find_fades(footage, cuts))
    keep(find_dissolves(footage, cuts, taken))
    keep([ShotChange(Transition.HARD_CUT, frame, frame) for frame in cuts])
    return sorted(changes, key=lambda change: change.end_frame)
