"""The camera's move from dense optical flow, for when blur or parallax has defeated the tracker.

Dense flow follows far faster moves than tracked corners do, but a large subject drags it along more easily.
"""

import cv2
import numpy as np

from segmentation_model.cpu.tracking import FAINT, Move

PATCH_PX = 7
# A patch agrees with a move to within these pixels, plus this share of the flow, which allows for parallax.
FIT_PX, PARALLAX = 0.2, 0.3


def swept(before: np.ndarray, after: np.ndarray, flow: cv2.DISOpticalFlow) -> Move:
    """Its `support` is the share of the picture's texture that agrees with it."""
    field = patches(flow.calc(after, before, np.zeros((*after.shape, 2), np.float32)))
    steps = -(field[..., 0] + 1j * field[..., 1]).ravel()
    rows, columns = np.indices(field.shape[:2]).reshape(2, -1)
    points = PATCH_PX * (columns - columns.mean() + 1j * (rows - rows.mean()))
    texture = patches(abs(cv2.Laplacian(after, cv2.CV_32F))).ravel()
    texture /= texture + FAINT
    tolerance = FIT_PX + PARALLAX * np.median(abs(steps))

    def backing(growth: complex, shift: complex) -> np.ndarray:
        return np.asarray(texture / (1 + abs((steps - shift - growth * points) / tolerance) ** 2) ** 2)

    growth, shift = 0j, complex(np.median(steps.real), np.median(steps.imag))
    for _ in range(4):
        weights = backing(growth, shift) + 1e-9
        middle, step = np.average(points, weights=weights), np.average(steps, weights=weights)
        arms = weights / weights.sum() * (points - middle).conj()
        growth = (arms * (steps - step)).sum() / ((arms * (points - middle)).sum().real + 1)
        shift = step - growth * middle
    return Move(1 + growth, shift, float(backing(growth, shift).sum() / (texture.sum() + 1)))


def patches(picture: np.ndarray) -> np.ndarray:
    """The mean of each patch."""
    size = picture.shape[1] // PATCH_PX, picture.shape[0] // PATCH_PX
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
