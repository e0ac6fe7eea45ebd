"""Comparing the time before each moment with the time after it."""

import numpy as np
from scipy.ndimage import correlate1d

from segmentation_model.cpu.measuring import RATE


def sides(values: np.ndarray, seconds: float, edges: str = "nearest") -> tuple[np.ndarray, np.ndarray]:
    """The means up to each row, and after it."""
    count = round(seconds * RATE)
    early = np.repeat([1 / count, 0], count)
    before, after = (correlate1d(values, k, axis=0, mode=edges, origin=-1) for k in (early, early[::-1]))
    return before, after
