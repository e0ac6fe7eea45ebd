"""Which of a video's pictures SigLIP 2 is shown. The application imports this, so it must not need torch."""

import numpy as np

from annotation.core.time import SECOND

NAME = "siglip-1.bin"  # the number rises whenever the weights or the choice of pictures change
EVERY_US = 2 * SECOND
FEWEST, MOST = 3, 300
MOST_OF_A_PREVIEW = 3  # a pool is large, and only each video as a whole is described


def picture_times_us(duration_us: int, most: int = MOST) -> np.ndarray:
    """The video is divided evenly, and a picture is taken from the middle of each part."""
    count = min(max(-(-duration_us // EVERY_US), FEWEST), most)
    return (2 * np.arange(count) + 1) * duration_us // (2 * count)
