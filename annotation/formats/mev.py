"""Writing MEV's `mev.json`, and the table of verdicts beside it."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TextIO

from annotation.core.time import to_milliseconds

GLOBAL_FIELDS = (
    "background",
    "theme",
    "style",
    "shot_type",
    "camera_movement",
    "lighting",
    "atmosphere",
    "subject_profile",
    "short_caption",
    "middle_caption",
    "long_caption",
)
EVENT_LABELS = (
    "caption",
    "has_camera_motion",
    "camera_motion_label",
    "camera_motion_desc",
    "focus_shift",
    "has_appearance",
    "has_disappearance",
    "is_multi_person",
    "has_environmental_change",
    "has_lighting_change",
    "has_animal",
    "has_cooking",
    "has_sports",
    "has_travel",
    "has_child",
)
VERDICT_COLUMNS = (
    "uuid",
    "name",
    "folder",
    "sha256",
    "verdict",
    "events",
    "duration",
    "frames",
    "boundary_times",
    "boundary_frames",
    "annotators",
    "tolerance",
    "reviewed",
    "split",
)


@dataclass(frozen=True)
class FinalVideo:
    uuid: str
    name: str
    folder: str
    sha256: str
    duration_us: int
    frame_count: int
    held_out: bool
    verdict: str
    times_us: Sequence[int]
    frames: Sequence[int]
    annotators: int
    tolerance_ms: int
    reviewed: bool


def write_mev(out: TextIO, videos: Sequence[FinalVideo]) -> None:
    """A video to a line, so that the file streams out and two exports can be compared line by line."""
    out.write(f'{{"total_videos": {len(videos)}, "videos": [')
    for index, video in enumerate(videos):
        out.write(",\n" if index else "\n")
        out.write(json.dumps(_record(video)))
    out.write("\n]}\n")


def write_verdicts(out: TextIO, videos: Iterable[FinalVideo]) -> None:
    table = csv.writer(out)
    table.writerow(VERDICT_COLUMNS)
    for video in videos:
        table.writerow(
            (
                video.uuid,
                _text_cell(video.name),
                _text_cell(video.folder),
                video.sha256,
                video.verdict,
                "" if video.verdict == "difficult" else len(video.frames) + 1,
                to_milliseconds(video.duration_us) / 1000,
                video.frame_count,
                " ".join(str(to_milliseconds(time_us) / 1000) for time_us in video.times_us),
                " ".join(map(str, video.frames)),
                video.annotators,
                video.tolerance_ms / 1000,
                str(video.reviewed).lower(),
                "test" if video.held_out else "train",
            )
        )


def _record(video: FinalVideo) -> dict[str, Any]:
    edges_ms = [to_milliseconds(time_us) for time_us in (0, *video.times_us, video.duration_us)]
    events = [
        {
            "event_id": number,
            "start_time": start_ms / 1000,
            "end_time": end_ms / 1000,
            "duration": (end_ms - start_ms) / 1000,
            "filename": f"{video.uuid}-{_stamp(start_ms)}-{_stamp(end_ms)}-seg{number}.mp4",
            **dict.fromkeys(EVENT_LABELS),
        }
        for number, (start_ms, end_ms) in enumerate(pairwise(edges_ms), 1)
    ]
    return {
        "uuid": video.uuid,
        "total_events": len(events),
        "global_prompt": dict.fromkeys(GLOBAL_FIELDS),
        "events": events,
    }


def _stamp(time_ms: int) -> str:
    seconds = time_ms // 1000
    return f"{seconds // 3600:02}.{seconds // 60 % 60:02}.{seconds % 60:02}.{time_ms % 1000:03}"


def _text_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
