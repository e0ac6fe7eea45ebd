"""Naming the moves on a path, and saying how sure each is. Sizes are degrees, as `Path.amounts` has them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from annotation.core.labels.camera import STATIC, checked_moves
from annotation.core.labels.camera_evidence import CameraEvidence
from segmentation_model.camera.adjusting import PAN, ROLL, TILT, ZOOM, X, Y, Z
from segmentation_model.camera.motions import Motion
from segmentation_model.camera.paths import Path
from segmentation_model.camera.spans import PIXEL
from segmentation_model.camera.tracks import RATE

NAMES = (  # for each axis, against it and along it
    ("pan-left", "pan-right"),
    ("tilt-down", "tilt-up"),
    ("roll-ccw", "roll-cw"),
    ("zoom-out", "zoom-in"),
    ("truck-left", "truck-right"),
    ("pedestal-up", "pedestal-down"),
    ("dolly-out", "dolly-in"),
)
LOOKALIKES = (PAN, X, 1), (TILT, Y, -1), (ZOOM, Z, 1)  # axes that move a flat picture alike, and the sign
SMALLEST, SMALLEST_BY_HAND = 1.4, 3.3
SLOWEST = 0.25  # a second
MINOR = 0.24  # beside a larger move, an axis needs this share of its size
MOSTLY = 0.6
# A tripod, a slider or a gimbal strays from its course by less than this share of the move, for each second.
# A hand can be that steady only for a moment.
STEADY = 0.02
CIRCLED = 0.9, 4.5  # pan over truck, which is the scene's depth over the depth of what stays centred
LONG_ARC_S = 4  # by this time, even an unsteady camera that keeps something centred does so on purpose
FULL_SUPPORT = 0.5
FLAT_DOUBT = 0.3  # the chance of the lookalike, where nothing in the picture speaks against it
FAIR_CHANCE = 0.1


def evidence_from(path: Path, motions: Sequence[Motion]) -> CameraEvidence:
    seconds = (path.rows[-1] - path.rows[0]) / RATE
    own = path.amounts(widest=0)  # in the camera's own axes, where a steady arc is a straight line
    steady = _wobble(own) < STEADY * min(seconds, LONG_ARC_S) * np.linalg.norm(own[-1])
    circling = (steady or seconds > LONG_ARC_S) and _circles(own[-1])
    amounts = own if circling else path.amounts()
    net = amounts[-1].copy()
    if not circling:  # travel counts as the angle at which the scenery sees it
        net[X:] = np.degrees(np.arctan(np.radians(net[X:])))
    if steady and _level(own[-1]):
        net[ROLL] = 0

    margins = _margins(net, amounts, seconds)
    if sum(motion.steps for motion in motions if motion.flow < PIXEL) > MOSTLY * RATE * seconds:
        margins = np.minimum(margins, 0.6)
    support = sum(motion.steps * motion.support for motion in motions) / max(RATE * seconds, 1)
    trust, chances = 0.7 + 0.28 * min(support / FULL_SUPPORT, 1), expit(5 * np.log(margins + 1e-6))
    names = [_name(axis, amount) for axis, amount in enumerate(net)]
    moves = [name for name, margin in zip(names, margins, strict=True) if margin > 1]
    confidences = dict(zip(names, trust * chances, strict=True))

    alternatives = []
    for move, rival, doubt in _doubts(net, margins > 1, motions):
        confidences[rival] = max(confidences.get(rival, 0), doubt * confidences[move])
        confidences[move] *= 1 - doubt
        if doubt >= FLAT_DOUBT:
            alternatives.append((move, rival))
    if names[PAN] in moves and _circles(own[-1]):
        arc, parts = names[X].replace("truck", "arc"), (names[X], names[PAN])
        confidences[arc] = confidences[names[PAN]] * (0.75 if circling else 0.25)
        if circling:
            moves = [arc, *(move for move in moves if move not in parts)]
            alternatives = [pair for pair in alternatives if pair[0] in moves]
            confidences |= {part: 0.25 * confidences[part] for part in parts}

    fair = {name: chance for name, chance in confidences.items() if name in moves or chance > FAIR_CHANCE}
    lost = sum(motion.steps * motion.lost for motion in motions) / max(RATE * seconds, 1)
    fair[STATIC] = trust * (1 - chances.max()) * (1 - lost) ** 2
    rounded = {name: round(float(chance), 2) for name, chance in fair.items()}
    return CameraEvidence(checked_moves(moves or [STATIC]), rounded, alternatives, path.poses())


def _name(axis: int, amount: float) -> str:
    return NAMES[axis][int(amount > 0)]


def _doubts(
    net: np.ndarray, named: np.ndarray, motions: Sequence[Motion]
) -> Iterator[tuple[str, str, float]]:
    """Each move that is named without its lookalike, the lookalike, and the chance that it is the truth."""
    shares = np.array([motion.flow for motion in motions]) + 1e-9
    shares /= shares.sum()
    travel = float(shares @ [motion.travel for motion in motions])
    keystone = shares @ [motion.keystone for motion in motions] > 0.5
    for turning, travelling, sign in LOOKALIKES:
        if named[travelling] and not named[turning]:
            yield _name(travelling, net[travelling]), _name(turning, sign * net[travelling]), 1 - travel
        elif named[turning] and not named[travelling]:
            # Parallax on another axis shows that the scene has depth, so this one would have shown it too.
            told = (keystone and turning != ZOOM) or named[X:].any()
            doubt = max(travel if travel < 0.5 else 0, 0 if told else FLAT_DOUBT)
            yield _name(turning, net[turning]), _name(travelling, sign * net[turning]), doubt


def _margins(net: np.ndarray, amounts: np.ndarray, seconds: float) -> np.ndarray:
    """Each move's size, over the size from which it counts. No move counts unless one is clear."""
    least = max(min(SMALLEST + 3 * _wobble(amounts), SMALLEST_BY_HAND), SLOWEST * seconds)
    undone = np.ptp(amounts, axis=0) - abs(amounts[-1])  # by going there and back
    clearest = (abs(net) / np.maximum(least, undone)).max()
    beside_it = np.maximum(max(0.9 * least, MINOR * abs(net).max()), undone / 2)
    return np.asarray(np.minimum(abs(net) / beside_it, clearest))


def _wobble(amounts: np.ndarray) -> float:
    """How far the path strays from the straight way between its ends."""
    net = amounts[-1]
    along = np.clip(amounts @ net / (net @ net + 1e-9), 0, 1)
    return float(np.linalg.norm(amounts - along[:, None] * net, axis=1).max())


def _circles(net: np.ndarray) -> bool:
    """Whether the camera pans against its truck, by enough to keep something in the scene centred."""
    return bool(abs(net[X]) > abs(net[Z]) and CIRCLED[0] < -net[PAN] / net[X] < CIRCLED[1])


def _level(net: np.ndarray) -> bool:
    """Whether the roll is only that of a camera that looks down while it turns about the vertical."""
    return bool(0 < net[ROLL] * net[PAN] < net[PAN] ** 2 and abs(net[TILT]) < MINOR * abs(net[PAN]))
