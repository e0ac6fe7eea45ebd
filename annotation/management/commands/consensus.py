from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from annotation.actions.projects import DEFAULT_PROJECT
from annotation.core.consensus import DEFAULT_TOLERANCE_MS, find_consensus
from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_MARKS_FILE_CHARACTERS
from annotation.core.time import MILLISECOND
from annotation.formats.marks import read_marks, segmentation_line
from annotation.management.base import ProjectCommand, existing_project
from annotation.models import Project


class Command(ProjectCommand):
    help = "Print a segmentation line for each line of a marks file, at the project's δ."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("marks", metavar="MARKS", help="a JSON Lines file, or - for standard input")
        super().add_arguments(parser)

    def handle(self, *args: Any, marks: str, project: str, **options: Any) -> None:
        usual = project == DEFAULT_PROJECT and not Project.objects.filter(slug=project).exists()
        tolerance_us = (
            DEFAULT_TOLERANCE_MS if usual else existing_project(project).tolerance_ms
        ) * MILLISECOND
        text, results = _read(marks), []
        try:
            for line in tqdm(read_marks(text), unit=" videos", leave=False, disable=None, delay=1):
                result = find_consensus(line.votes, line.duration_us, tolerance_us)
                results.append(segmentation_line(line.video, line.duration_us, result))
        except InvalidInput as error:
            raise InvalidInput(f"{marks}, {error}") from None
        if not results:
            raise InvalidInput(f"{marks} has no lines.")
        # Only now, so that a bad line never leaves half a result behind.
        self.stdout.write("\n".join(results))


def _read(name: str) -> str:
    try:
        with Path("/dev/stdin" if name == "-" else name).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_MARKS_FILE_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InvalidInput(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
    if len(text) > MAX_MARKS_FILE_CHARACTERS:
        raise InvalidInput(
            f"{name} is larger than the limit of {MAX_MARKS_FILE_CHARACTERS // 10**6} MB. Split it."
        )
    return text
