"""The camera's moves in each event of a video."""

from collections.abc import Sequence

from annotation.core.labels.camera_evidence import CameraEvidence, Pose
from segmentation_model.cpu import camera
from segmentation_model.interface import Footage


def camera_moves(footage: Footage, boundaries_us: Sequence[int]) -> list[CameraEvidence]:
    return [
        CameraEvidence(moves, dict.fromkeys(moves, 0.5), [], [Pose(), Pose()])
        for moves in camera.camera_moves(footage, boundaries_us)
    ]
