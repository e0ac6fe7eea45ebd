"""The CSV tables of a release: every verdict, what filters and the model rejected, and near-duplicates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from annotation.core.time import to_milliseconds
from annotation.formats.csv_input import text_cell
from annotation.formats.exports.mev import FinalVideo

Row = Sequence[object]
VERDICT_COLUMNS: dict[str, Callable[[FinalVideo], object]] = {
    "uuid": lambda video: video.uuid,
    "name": lambda video: text_cell(video.name),
    "folder": lambda video: text_cell(video.folder),
    "sha256": lambda video: video.sha256,
    "verdict": lambda video: video.verdict,
    "events": lambda video: "" if video.verdict == "difficult" else len(video.times_us) + 1,
    "duration": lambda video: to_milliseconds(video.duration_us) / 1000,
    "frames": lambda video: video.frame_count,
    "boundary_times": lambda video: " ".join(str(to_milliseconds(t) / 1000) for t in video.times_us),
    "boundary_frames": lambda video: " ".join(map(str, video.frames)),
    "annotators": lambda video: video.annotators,
    "tolerance": lambda video: video.tolerance_ms and video.tolerance_ms / 1000,
    "reviewed": lambda video: str(video.reviewed).lower(),
    "split": lambda video: video.split,
    "boundaries_by": lambda video: video.boundaries_by,
    "suggested_by": lambda video: text_cell(video.assisted_by or ""),
    "parent_uuid": lambda video: video.parent_uuid,
    "parent_name": lambda video: text_cell(video.parent_name or ""),
    "parent_sha256": lambda video: video.parent_sha256,
    "start_frame": lambda video: video.start_frame,
    "offset": lambda video: video.offset,
    "decided_in": lambda video: video.decided_in,
}
REJECTED_COLUMNS = (
    *("uuid", "name", "folder", "sha256", "model", "multi_event_chance"),
    *("rejected_by", "filter", "value", "threshold"),
)
LOOK_ALIKE_COLUMNS = ("train_uuid", "test_uuid")
NEAR_DUPLICATE_COLUMNS = ("group", "uuid", "name", "folder", "split")


@dataclass(slots=True)
class Rejection:
    """A video that a filter or the model rejected. That is no person's verdict."""

    uuid: str
    name: str
    folder: str
    sha256: str
    filter: str = ""  # empty if it was the model
    model: str = ""
    value: float | str | None = None  # what was measured or found
    threshold: float | None = None


def verdict_row(video: FinalVideo) -> Row:
    return [cell(video) for cell in VERDICT_COLUMNS.values()]


def rejected_row(one: Rejection) -> Row:
    chance = round(one.value, 3) if isinstance(one.value, float) and not one.filter else None
    value = text_cell(one.value) if isinstance(one.value, str) else one.value and round(one.value, 6)
    named = one.uuid, text_cell(one.name), text_cell(one.folder), one.sha256, text_cell(one.model)
    return *named, chance, "filter" if one.filter else "model", one.filter, value, one.threshold


def near_duplicate_row(group: int, uuid: str, name: str, folder: str, held_out: bool) -> Row:
    return group, uuid, text_cell(name), text_cell(folder), "test" if held_out else "train"
