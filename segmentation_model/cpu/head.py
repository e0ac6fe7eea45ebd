"""The trainable part: a linear score over the cues at a few nearby moments, and its calibration."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import expit

from annotation.core.time import SECOND, FrameTable
from segmentation_model.cpu.cues import ACTION_CUES, CUES, LATER_CUES, read_cues
from segmentation_model.cpu.features import features_of
from segmentation_model.cpu.measuring import RATE
from segmentation_model.feature_files import chunks
from segmentation_model.interface import Footage, OnProgress, Unavailable
from segmentation_model.sampling import sample_count

FILE = "head.json"
LAGS = (-12, -9, -6, -4, -2, 0, 2, 4, 6, 9, 12)  # in rows; a team may mark before a change or after it
APART, FIRST_APART = 5, 7  # a peak has no higher one within this many rows; the second is for older models
MARGIN = 3  # rows at each end of a video that hold no boundary
NO_PEAK = -8.0  # the score of a video that has none

BUILT_IN_WEIGHTS = {
    "course changes": 7.5,
    "cut": 8.0,
    "action changes, camera still": 7.0,
    "light changes": 7.0,
    "edge": -3.0,  # cameras and their exposure often settle as a video starts
    "action changes at an edge": 3.0,  # but clips are often trimmed close to their action
}

Line = tuple[float, float]  # slope and intercept, from a score to log-odds
ReadCues = Callable[[int, int], np.ndarray]  # those rows of one video, with zeros outside it


@dataclass(frozen=True)
class Design:
    """What one family's head looks at, and what it makes of that before it is trained."""

    cues: tuple[str, ...]
    reader: Callable[[Footage, OnProgress], ReadCues]  # computes the features, unless they are stored
    built_in_weights: Mapping[str, float]
    stiffness: Mapping[str, float] = field(default_factory=dict)  # of the cues that need more than the usual


CPU = Design(
    CUES,
    lambda footage, on_progress: partial(read_cues, features_of(footage, on_progress)),
    BUILT_IN_WEIGHTS,
    dict.fromkeys(ACTION_CUES, 4.0),  # they are noisy, and a few labels would otherwise be learnt by heart
)


@dataclass(frozen=True)
class Head:
    design: Design
    weights: np.ndarray  # by cue and lag
    bias: float
    threshold: float  # the lowest peak that is suggested
    confidence: Line  # that a peak is a boundary
    multi: Line  # that a video with this as its highest peak is multi-event
    apart: int = APART

    @classmethod
    def built_in(cls, design: Design) -> "Head":
        weights = np.outer([design.built_in_weights.get(cue, 0) for cue in design.cues], np.equal(LAGS, 0))
        return cls(design, weights, -6.0, -2.0, (1.0, 2.0), (1.0, 2.0))

    @classmethod
    def load(cls, design: Design, folder: Path) -> "Head":
        try:
            saved = json.loads((folder / FILE).read_text(encoding="utf-8"))
            # A model that was trained before a cue existed gives it no weight.
            by_cue = dict.fromkeys(LATER_CUES, [0] * len(LAGS)) | saved["weights"]
            weights = np.array([by_cue[cue] for cue in design.cues], float)
            weights = weights.reshape(len(design.cues), len(LAGS))
            confidence, multi = ((float(a), float(b)) for a, b in (saved["confidence"], saved["multi"]))
            apart = int(saved.get("apart", FIRST_APART))
            return cls(
                design, weights, float(saved["bias"]), float(saved["threshold"]), confidence, multi, apart
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise Unavailable(f"The model in {folder} could not be read: {error!r}") from error

    def save(self, folder: Path) -> None:
        saved = vars(self) | {"weights": dict(zip(self.design.cues, self.weights.tolist(), strict=True))}
        del saved["design"]
        (folder / FILE).write_text(json.dumps(saved, allow_nan=False), encoding="utf-8")

    def peaks(
        self, footage: Footage, on_progress: OnProgress = lambda share: None
    ) -> Iterator[tuple[int, float]]:
        """The row and the score of every candidate boundary, in order."""
        read, count = self.design.reader(footage, on_progress), sample_count(footage.frames, RATE)
        latest = -self.apart - 1
        for start, stop in chunks(MARGIN, count - MARGIN + 1):
            rows = np.arange(start - self.apart - 1, stop + self.apart + 1)
            inputs = read_inputs(read, rows[0], rows[-1] + 1)
            scores = np.einsum("ij,j", inputs, self.weights.ravel()) + self.bias  # `@` would wake threads
            scores[(rows < MARGIN) | (rows > count - MARGIN)] = -np.inf
            tops = 1 + np.flatnonzero((scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:]))
            heights = np.full(len(scores), -np.inf)
            heights[tops] = scores[tops]
            for top in tops[heights[tops] == maximum_filter1d(heights, 2 * self.apart + 1)[tops]]:
                if start <= rows[top] < stop and rows[top] - latest > self.apart:
                    latest = int(rows[top])
                    yield latest, float(scores[top])


def read_inputs(read: ReadCues, start: int, stop: int) -> np.ndarray:
    """The head's inputs for each row: every cue at every lag."""
    cues = read(start + LAGS[0], stop + LAGS[-1])
    lagged = [cues[lag - LAGS[0] :][: stop - start] for lag in LAGS]
    return np.stack(lagged, axis=2).reshape(stop - start, -1)


def probability(line: Line, score: float) -> float:
    return float(expit(line[0] * score + line[1]))


def frame_at(frames: FrameTable, row: int) -> int:
    return frames.nearest(row * SECOND // RATE)
