"""Cues for changes of action: where a burst of movement starts, turns or ends, unless the activity is steady.

Movement is measured against the most that there is nearby, so a distant figure counts as much as a close one.
"""

import numpy as np
from scipy.ndimage import (
    grey_closing,
    maximum_filter1d,
    median_filter,
    percentile_filter,
    uniform_filter1d,
)

from segmentation_model.cpu.measuring import RATE
from segmentation_model.cpu.windows import sides

CUES = (
    "speeds up",
    "slows down",
    "turns",
    "outlines change",
    "unsteady",
    "action changes",
    "action changes, camera still",
)

AROUND, WIDELY = 6 * RATE + 1, 16 * RATE + 1  # the rows with which a moment is compared
# About as much as a talking head gives, which is no action.
SMALL_FLOW, SMALL_AREA, SMALL_OUTLINES = 0.006, 0.01, 0.004
LEAD = RATE // 4  # an action starts this many rows before its movement grows fastest
# In a steady activity, the area that moves is usually over USUAL of its largest, and the flow is seldom
# under LULL of its most.
USUAL, LULL = 0.6, 0.1
HALF_SURE = 0.28  # the evidence at which "action changes" is a half


def cues(rows: np.ndarray, still: np.ndarray) -> dict[str, np.ndarray]:
    """Each of CUES, from 0 to 1. `still` says how far the camera is at rest."""
    flow = rows["flow"].astype(float)
    amount = _smoothed(flow.sum(axis=1))
    most = maximum_filter1d(uniform_filter1d(amount, 5), AROUND) + SMALL_FLOW
    before, after = sides(np.sqrt((amount + SMALL_FLOW / 15) / most), 1, "reflect")
    rise = 1.3 * (after - before)
    # Movement to and fro cancels out in the net flow.
    before, after = sides(median_filter(flow[:, ::2] - flow[:, 1::2], (3, 1), mode="mirror"), 1, "reflect")
    found = {
        "speeds up": np.pad(rise, (0, LEAD))[LEAD:].clip(0, 1),
        "slows down": (-rise).clip(0, 1),
        "turns": (1.5 * np.linalg.norm(after - before, axis=1) / most).clip(0, 1),
        "outlines change": _novelty(rows["outlines"].astype(float)),
        "unsteady": _unsteadiness(_smoothed(rows["area"].astype(float)), amount),
    }
    # People mark the start of a movement more often than its end.
    evidence = np.maximum(found["speeds up"], found["slows down"] / 2)
    evidence += (found["turns"] + found["outlines change"]) / 2
    evidence *= found["unsteady"]
    for name, given in {"action changes": evidence, "action changes, camera still": evidence * still}.items():
        found[name] = given**2 / (given**2 + HALF_SURE**2)
    return found


def _smoothed(values: np.ndarray) -> np.ndarray:
    """Closing bridges repeated pictures, and the median drops a flash or a hard cut."""
    return np.asarray(median_filter(grey_closing(values, 3), 5, mode="mirror"))


def _novelty(outlines: np.ndarray) -> np.ndarray:
    """How far the look after a moment is from the look before it, beside how much each of them varies."""
    before, after = sides(outlines, 1.25)
    apart = ((after - before) ** 2).mean(axis=1)
    varying = sum(sides((outlines**2).mean(axis=1), 1.25)) - (before**2 + after**2).mean(axis=1)
    both = apart + np.maximum(varying, 0)
    return np.asarray(apart / (both + 0.3 * maximum_filter1d(both, AROUND) + SMALL_OUTLINES))


def _unsteadiness(area: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Whether the area that moves is at times far above its usual size, or the movement nearly dies down.

    Juggling or waving varies much in speed, but little in extent, and never stops for long.
    """

    def share_of_most(values: np.ndarray, percentile: int) -> np.ndarray:
        most = maximum_filter1d(uniform_filter1d(values, RATE + 1), WIDELY)
        return np.asarray(percentile_filter(values, percentile, WIDELY, mode="reflect") / most)

    swells = 10 * (USUAL - share_of_most(area + SMALL_AREA, 40))
    lulls = 20 * (LULL - share_of_most(flow + SMALL_FLOW / 6, 10))
    return np.asarray(np.maximum(swells, lulls).clip(0, 1))
