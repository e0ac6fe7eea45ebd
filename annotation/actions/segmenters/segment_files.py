"""Running the active version on files that are in no project. Nothing is stored."""

from pathlib import Path
from typing import Any

from annotation.actions.jobs import queueing
from annotation.actions.segmenters import segmenter_versions
from annotation.adapters.segmenters import prepare_input
from annotation.adapters.storage import media_files
from annotation.adapters.user_files import reading
from annotation.core.labels.camera import STATIC, to_label
from annotation.core.text import printable
from annotation.core.time import SECOND
from annotation.models import Project, Segmenter
from segmentation_model import catalogue
from segmentation_model.camera.measurements import measurements_of
from segmentation_model.camera.moves import camera_moves
from segmentation_model.cpu.changes import snap

DECODING_SHARE = 0.8
UNKNOWN = "unknown"  # the camera of an event in which nothing can be followed


class FileSegmenter:
    """Loads the model once, in this process, and gives a segmentation line for each file."""

    def __init__(self, project: Project) -> None:
        self.version: Segmenter = segmenter_versions.active(project.pk)
        self._model = catalogue.load(segmenter_versions.spec_of(self.version))

    def line(self, source: Path, on_progress: queueing.OnProgress) -> dict[str, Any]:
        reading.check_readable(source)
        with media_files.work_folder("segment") as folder:
            footage = prepare_input.measured(
                source, folder, lambda share: on_progress(DECODING_SHARE * share), measurements_of
            )
            frames = footage.frames
            found = self._model.segment(
                footage, lambda share: on_progress(DECODING_SHARE + (1 - DECODING_SHARE) * share)
            )
            found = snap(footage, found) if self.version.snaps else found
            times_us = list(map(frames.start_us, found.frames))
            moves = camera_moves(footage, times_us)
        return {
            "video": printable(source.name),
            "duration": frames.duration_us / SECOND,
            "boundaries": [time_us / SECOND for time_us in times_us],
            "verdict": found.verdict,
            "confidence": [round(confidence, 3) for confidence in found.confidences],
            "camera": [UNKNOWN if event.unknown else to_label(event.moves) or STATIC for event in moves],
            "model": self.version.name,
        }
