"""The camera's path through an event, joined from the motions of its spans."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from annotation.core.labels.camera_evidence import MOST_POSES, Pose
from segmentation_model.camera.adjusting import PAN, ROLL, TILT, ZOOM, X, Y, Z, rotations
from segmentation_model.camera.motions import Motion

NARROWEST = 0.8  # a longer lens is taken for this one, since a viewer judges a move by the picture
WIDEST_TURN = np.radians(60)


@dataclass(frozen=True)
class Path:
    rows: np.ndarray  # of the tracks, at which the poses are known
    turns: np.ndarray  # rotation matrices
    places: np.ndarray  # in scene depths
    zooms: np.ndarray  # as logarithms

    def amounts(self, widest: float = WIDEST_TURN) -> np.ndarray:
        """For each pose, how far each move has gone, in degrees and in the order of a Reading's pose.

        A hundredth of a scene depth, or of zoom, counts as a hundredth of a radian. The axes are the first
        pose's, until the camera has turned so far that its left and its forward are no longer what they were.
        """
        amounts, base = np.zeros((len(self.rows), 7)), 0
        for index in range(1, len(amounts)):
            turn = cv2.Rodrigues(self.turns[base].T @ self.turns[index])[0].ravel()
            travel = self.turns[base].T @ (self.places[index] - self.places[base])
            zoom = self.zooms[index] - self.zooms[base]
            amounts[index] = amounts[base] + [turn[1], turn[0], turn[2], zoom, *travel]
            if np.linalg.norm(turn) > widest:
                base = index
        return np.degrees(amounts)

    def poses(self) -> list[Pose]:
        times = np.linspace(
            self.rows[0], self.rows[-1], np.clip(self.rows[-1] - self.rows[0] + 1, 2, MOST_POSES)
        )
        columns = *self.places.T, *self.amounts()[:, [PAN, TILT, ROLL]].T, np.exp(self.zooms)
        table = np.column_stack([np.interp(times, self.rows, column) for column in columns])
        return [Pose(*row) for row in (table.round(3) + 0.0).tolist()]


def joined(first: int, motions: Sequence[Motion]) -> Path:
    """Composes each span's poses with the last pose before them."""
    rows, turns, places, zooms = [np.array([first])], [np.eye(3)[None]], [np.zeros((1, 3))], [np.zeros(1)]
    for motion in motions:
        poses, width = motion.poses, max(motion.width, NARROWEST)
        rows.append(motion.rows)
        places.append(places[-1][-1] + poses[:, [X, Y, Z]] * [width, width, 1] @ turns[-1][-1].T)
        turns.append(turns[-1][-1] @ rotations(poses, width))
        zooms.append(zooms[-1][-1] + poses[:, ZOOM])
    return Path(*map(np.concatenate, (rows, turns, places, zooms)))
