"""What the geometry of one event says about its camera: the moves, how sure each is, and the path."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from annotation.core.labels.camera import STATIC

MOST_POSES = 24
LEAST_FOR_STATIC = 0.3


@dataclass(frozen=True)
class Pose:
    """Where the camera is and where it points, compared with the event's first frame and in its axes."""

    x: float = 0  # to the right, in scene depths: 1 is as far as the middle of the scenery is away
    y: float = 0  # down
    z: float = 0  # forward
    pan: float = 0  # degrees to the right
    tilt: float = 0  # degrees up
    roll: float = 0  # degrees clockwise, as seen from behind the camera
    zoom: float = 1  # the factor by which the lens has magnified the picture


@dataclass(frozen=True)
class CameraEvidence:
    moves: list[str]  # the best single reading, as `checked_moves` gives it
    # From 0 to 1, for each of `moves`, for `static`, and for any other move that has a fair chance.
    confidences: dict[str, float] = field(default_factory=dict)
    # Pairs that the picture cannot tell apart, such as pan-left and truck-left. The first is in `moves`.
    alternatives: list[tuple[str, str]] = field(default_factory=list)
    path: list[Pose] = field(default_factory=list)  # at even times, from the event's start to its end

    @property
    def unknown(self) -> bool:
        """Whether no move was found only because the picture could not be followed. That is no suggestion."""
        return self.moves == [STATIC] and self.confidences.get(STATIC, 1) < LEAST_FOR_STATIC

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"alternatives": [list(pair) for pair in self.alternatives]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        alternatives = [(move, other) for move, other in fields["alternatives"]]
        path = [Pose(**pose) for pose in fields["path"]]
        return cls(fields["moves"], fields["confidences"], alternatives, path)
