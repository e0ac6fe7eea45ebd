"""What the overlap audit needs of a video's DINOv2 features."""

from annotation.core.videos import overlap
from segmentation_model.interface import Footage, OnProgress
from segmentation_model.pretrained.features import RATE, summaries
from segmentation_model.sampling import sample_count


def appearance(footage: Footage, on_progress: OnProgress) -> bytes:
    return overlap.appearance(summaries(footage, on_progress, RATE), RATE)


def paper_share(one: Footage, other: Footage) -> float:
    """The longer video offers all its pictures, not one a second, so that trimming hides no match."""
    shorter, longer = sorted((one, other), key=lambda footage: footage.frames.duration_us)
    return overlap.paper_share(
        summaries(shorter), sample_count(shorter.frames, 1), summaries(longer, rate=RATE)
    )
