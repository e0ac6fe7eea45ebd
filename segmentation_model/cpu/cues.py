"""What changes at each moment: curves from 0 to 1, which mostly compare the time before and after."""

import numpy as np
from scipy.ndimage import grey_closing, maximum_filter, maximum_filter1d, median_filter, minimum_filter1d

from segmentation_model.cpu import bursts
from segmentation_model.cpu.camera import AXES, FULL_SUPPORT, directions
from segmentation_model.cpu.features import Features
from segmentation_model.cpu.measuring import RATE
from segmentation_model.cpu.windows import sides

REACH = 13 * RATE  # no cue looks further than this
REST = 0.0002  # flow below this is no movement to speak of
FIDGET = 0.02  # nor is this share of the most flow nearby
NEARBY = 8 * RATE + 1
SWAY = 1.5  # in a camera that sways, a move is this many times faster than the sway
CLEAR_JUMP = 0.4
BRIEF_S, LASTING_S = 1, 2
COURSE_S = 1.25  # long enough to see one change in a camera that slows down and turns back

# Trained models store their weights under these names, so a cue never changes: a better one gets a new name.
FIRST_ACTION_CUES = (
    "action starts",
    "action stops",
    "action starts, camera still",
    "action stops, camera still",
    "activity",
    "heading changes",
    "place changes",
    "look changes",
)
FIRST_CUES = (
    "camera changes",
    "camera moving",
    *(f"{axis} {turn}" for axis in AXES for turn in ("changes", "starts", "stops")),
    "cut",  # a hard cut
    *FIRST_ACTION_CUES,
    "light changes",
    "edge",
)
LATER_ACTION_CUES = ("camera at rest", *bursts.CUES, "action changes at an edge")
LATER_CUES = ("course changes", *LATER_ACTION_CUES)
ACTION_CUES = FIRST_ACTION_CUES + LATER_ACTION_CUES
CUES = FIRST_CUES + LATER_CUES


def read_cues(features: Features, start: int, stop: int) -> np.ndarray:
    """A column for each of CUES, with zeros where the range lies outside the video."""
    first, last = max(start - REACH, 0), min(stop + REACH, features.count)
    rows, numbers = features.read(first, last), np.arange(first, last)
    found = _camera(rows) | _action(rows) | _appearance(rows)
    # A moving camera brings things into view and takes them out, which looks like action.
    still = 1 - maximum_filter1d(found["camera moving"], NEARBY)
    found |= {f"{cue}, camera still": found[cue] * still for cue in ("action starts", "action stops")}
    found["course changes"], moving = _course(rows)
    found["camera at rest"] = _at_rest(moving)
    found |= bursts.cues(rows, found["camera at rest"])
    found["edge"] = np.clip(1.5 - np.minimum(numbers, features.count - numbers) / (0.75 * RATE), 0, 1)
    found["action changes at an edge"] = found["action changes, camera still"] * found["edge"]
    table = np.column_stack([found[name] for name in CUES]).astype(np.float32)
    padded = np.pad(table, ((max(-start, 0), max(stop - features.count, 0)), (0, 0)))
    return padded[max(start, 0) - first :][: stop - start]


def _camera(rows: np.ndarray) -> dict[str, np.ndarray]:
    heading = directions(rows, SWAY * _sway(rows))
    before, after = sides(heading, BRIEF_S)
    found = {
        "camera changes": np.tanh(1.2 * np.linalg.norm(after - before, axis=1)),
        "camera moving": abs(heading).max(axis=1),
    }
    for axis, old, new in zip(AXES, before.T, after.T, strict=True):
        found[f"{axis} changes"] = np.tanh(1.2 * abs(new - old))
        found[f"{axis} starts"] = np.maximum(abs(new) - abs(old), 0)
        found[f"{axis} stops"] = np.maximum(abs(old) - abs(new), 0)
    return found


def _course(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much the camera's direction changes, and whether it moves. Both follow it through fast sweeps."""
    rows, swept = rows.copy(), rows["sweep"].any(axis=1)
    rows["camera"][swept], rows["support"][swept] = rows["sweep"][swept], 1
    heading = directions(rows, SWAY * _sway(rows))
    moving = abs(heading).max(axis=1)
    before, after = sides(heading / np.maximum(np.linalg.norm(heading, axis=1, keepdims=True), 1), COURSE_S)
    # Where a subject hides most of the scenery, its own movement passes for the camera's.
    trust = np.minimum(
        *sides(np.clip(rows["support"].astype(float) / FULL_SUPPORT, 0, 1), COURSE_S, "reflect")
    )
    return np.tanh(1.2 * np.linalg.norm(after - before, axis=1) * np.sqrt(trust)), moving


def _at_rest(moving: np.ndarray) -> np.ndarray:
    """Any movement of the camera counts for 2 s each way, and one that lasts a second for 8 s."""
    briefly = maximum_filter1d(moving, 4 * RATE + 1)
    lastingly = maximum_filter1d(minimum_filter1d(moving, RATE + 1), bursts.WIDELY)
    return np.asarray((1 - 1.5 * briefly).clip(0, 1) * (3 * (0.9 - lastingly)).clip(0, 1))


def _sway(rows: np.ndarray) -> np.ndarray:
    """By how much the speed usually changes in half a second, as it does all the time in a hand."""
    speeds = np.pad(rows["camera"].astype(np.float32), ((2, 2), (0, 0)), mode="edge")
    return np.asarray(median_filter(abs(speeds[4:] - speeds[:-4]), (NEARBY, 1), mode="reflect"))


def _action(rows: np.ndarray) -> dict[str, np.ndarray]:
    flow = rows["flow"].astype(float)
    # Closing bridges repeated pictures, and the median drops a flash or a hard cut.
    energy = median_filter(grey_closing(flow.sum(axis=1), 3), 5, mode="mirror")
    floor = REST + FIDGET * maximum_filter1d(energy, NEARBY)
    level = np.log1p(energy / floor)
    before, after = sides(level, BRIEF_S, "reflect")
    long_before, long_after = sides(level, LASTING_S, "reflect")

    def shift(amounts: np.ndarray) -> np.ndarray:
        """How far the middle of the movement shifts, where there is movement on both sides."""
        (old, new), (weight, next_weight) = sides(amounts, BRIEF_S), sides(flow.sum(axis=1), BRIEF_S)
        change = new / (next_weight + floor)[:, None] - old / (weight + floor)[:, None]
        return np.asarray(np.tanh(np.linalg.norm(change, axis=1) * np.tanh(np.minimum(before, after))))

    # The calm has to last, so that a pause within one activity is no boundary.
    return {
        "action starts": np.tanh(np.maximum(after - np.maximum(before, long_before), 0) / 2),
        "action stops": np.tanh(np.maximum(before - np.maximum(after, long_after), 0) / 2),
        "activity": np.tanh(np.log1p(energy / REST) / 4),
        "heading changes": shift(flow),
        "place changes": shift(rows["place"] * flow.sum(axis=1, keepdims=True)),
    }


def _appearance(rows: np.ndarray) -> dict[str, np.ndarray]:
    cut, fresh = np.zeros(len(rows)), ~np.isnan(rows["jump"])
    jumps = rows["jump"][fresh].astype(float)
    # Fast motion and flashes change much too, but more than once.
    cut[fresh] = jumps - maximum_filter(jumps, footprint=[1, 1, 0, 1, 1], mode="constant")
    colours = rows["colours"].astype(float)
    before, after = sides(colours, BRIEF_S)
    squares = sum(sides(colours**2, BRIEF_S))
    unrest = np.sqrt(np.maximum(squares - before**2 - after**2, 0).sum(axis=1))
    return {
        "cut": np.clip(cut / CLEAR_JUMP, 0, 1) ** 2,
        "look changes": np.tanh(np.linalg.norm(after - before, axis=1) / (6 * unrest + 0.1)),
        "light changes": np.tanh(abs((after - before)[:, ::3].mean(axis=1)) / (2 * unrest + 0.12)) ** 2,
    }
