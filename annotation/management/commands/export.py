from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.actions import exports, runner
from annotation.management.base import ProjectCommand, existing_project
from annotation.models import Job
from annotation.queries.exports import UNLABELLED
from annotation.queries.jobs import unfinished_jobs


class Command(ProjectCommand):
    help = "Write final work to FOLDER/annotations: mev.json, and every verdict in verdicts.csv."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("format", type=str.lower, choices=["mev"])
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--partial", action="store_true", help="add videos that have boundaries but no labels"
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, folder: Path, partial: bool, **options: Any) -> None:
        project = existing_project(options["project"])
        for job in unfinished_jobs(project, Job.Kind.CONSENSUS):
            runner.finish(job)
        summary = exports.export_to_folder(project, folder, partial)
        written = folder / exports.FOLDER
        self.stdout.write(
            f"{written / exports.MEV}: {summary['videos']:,} videos, {summary['events']:,} events"
        )
        self.stdout.write(f"{written / exports.VERDICTS}: {summary['verdicts']:,} verdicts")
        for reason, count in summary["left_out"].items():
            advice = " (--partial adds these)" if reason == UNLABELLED else ""
            self.stdout.write(f"Left out of {exports.MEV}: {count:,} {reason}{advice}")
