import json
import os
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from annotation.actions.projects import existing_project
from annotation.actions.segmenters.segment_files import FileSegmenter
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.user_files.listing import files_in_folder
from annotation.core.errors import InvalidInput
from annotation.core.text import printable
from annotation.management.base import ProjectCommand, progress_bar, require_pretrained, require_segmenter
from segmentation_model.interface import BadPrediction


class Command(ProjectCommand):
    help = "Print a segmentation line for each video, from the active model. Exits with 1 if any fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="VIDEO", help="files, or folders of them")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        require_ffmpeg()
        require_segmenter()
        require_pretrained()
        files: list[Path] = []
        for path in paths:
            files += files_in_folder(path) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not files:
            raise InvalidInput(f"There are no files in {', '.join(map(str, paths))}.")
        segmenter, failed = FileSegmenter(existing_project(options["project"])), 0
        with progress_bar() as on_progress:

            def advance(done: int, share: float) -> None:
                on_progress((done + share) / len(files))

            for done, file in enumerate(files):
                try:
                    self.say(json.dumps(segmenter.line(file, partial(advance, done))))
                except (InvalidInput, BadPrediction) as error:
                    failed += 1
                    with tqdm.external_write_mode():
                        self.tell(printable(f"{file}: {error}"))
        if failed:
            raise InvalidInput(
                f"{failed} of {len(files)} files could not be segmented. See the causes above."
            )
