"""The base classes and checks that the commands share."""

import re
import sys
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from textwrap import fill
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser, call_command
from filelock import FileLock, Timeout
from tqdm import tqdm

from annotation.actions.backups import upgrades
from annotation.actions.jobs.queueing import OnProgress
from annotation.actions.projects import DEFAULT_PROJECT
from annotation.adapters import locks, schema
from annotation.config import pretrained
from annotation.core.backups.manifest import Header
from annotation.core.errors import LongtakeError
from annotation.core.format_options import Format, options_by_name
from annotation.core.text import counted, harmless
from annotation.models import Project, Role
from annotation.queries.accounts import workers
from segmentation_model.catalogue import FAMILIES
from segmentation_model.pretrained import weights

BAR_FORMAT = "{percentage:3.0f}% {bar} {elapsed}, {remaining} left"
NEEDS_ML = (
    "needs the ml extra. In a clone, run scripts/setup --ml and use .venv-ml/bin/longtake; "
    "otherwise pip install '.[ml]'."
)
REPAIR_MODELS = "In a clone, scripts/start --models installs them; otherwise run `longtake models on`."

MAX_LISTED = 20


class DataCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def tell(self, text: str) -> None:
        """Progress and remarks go to standard error, so that standard output holds only the result."""
        self.stderr.write(harmless(text), style_func=str)

    def say(self, line: str) -> None:
        """Prints a line of the result at once, above any progress bar."""
        with tqdm.external_write_mode():
            self.stdout.write(line)
            self.stdout.flush()


class ProjectCommand(DataCommand):
    """A command that takes `--project`. It migrates the database before it runs."""

    takes_project = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        if self.takes_project:
            about = "the project's name (default: default)"
            parser.add_argument("--project", default=DEFAULT_PROJECT, help=about)
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        migrate()
        upgrades.check_media_store()
        return super().execute(*args, **options)

    def suggest_admin(self, project: Project) -> None:
        if not workers(project, Role.ADMIN).exists():
            self.tell(
                f"To give the project an admin: longtake adduser NAME --role admin --project {project.slug}"
            )


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar on standard error. If that is no terminal, slow work prints a line for each tenth instead."""
    started, tenths = time.monotonic(), 0
    with tqdm(total=1, bar_format=BAR_FORMAT, leave=False, disable=None) as bar:

        def advance(share: float) -> None:
            nonlocal tenths
            bar.update(share - bar.n)
            if bar.disable and int(share * 10) > tenths and time.monotonic() - started > 2:
                tenths = int(share * 10)
                print(f"{tenths * 10}%", file=sys.stderr)

        yield advance


def migrate() -> None:
    with locks.held(schema.LOCK):  # which a restore holds too
        upgrades.check_database()
        pending = schema.pending()
    if pending:
        call_command("migrate", verbosity=0, skip_checks=True)


def refuse_empty_database(what: str) -> None:
    """A timer may run a command without the server's variables, and so against a new, empty database."""
    upgrades.check_database()
    if not schema.applied():
        raise LongtakeError(
            f"{schema.database_name()} is empty: there is nothing to {what}. "
            "Check LONGTAKE_DATA and DATABASE_URL."
        )


def is_serving() -> bool:
    try:
        with FileLock(settings.DATA_DIR / "serve.lock", timeout=0):
            return False
    except Timeout:
        return True


def require_segmenter() -> None:
    """Checks the segmenter's settings, so that a mistake shows at the start and not in the night's jobs."""
    family = FAMILIES[settings.SEGMENTER]
    family.check(family.spec(settings.SEGMENTER_MODEL, settings))
    if family.needs_ml:
        require_ml(f"LONGTAKE_SEGMENTER={family.name}")


def require_pretrained() -> None:
    """Checks that this machine can run the pretrained models, if they are asked for."""
    if settings.PRETRAINED and (obstacle := weights.obstacle()):
        raise LongtakeError(f"The pretrained models cannot run. {obstacle} {REPAIR_MODELS}")
    if settings.PRETRAINED_OBSTACLE:
        remark = f"Going on without the pretrained models. {settings.PRETRAINED_OBSTACLE} {REPAIR_MODELS}"
        print(remark, file=sys.stderr)


def require_team_setting() -> None:
    """Machines that disagree about the pretrained models would keep queueing what the others never make."""
    if pretrained.rests_on_switch(settings.DATA_DIR):
        raise LongtakeError(
            "The pretrained models are switched on in this data folder, which other machines cannot see. "
            f"Set {pretrained.VARIABLE}=1 for every server and worker, even those without the models."
        )


def require_ml(what: str) -> None:
    if not weights.packages_installed():
        raise LongtakeError(f"{what} {NEEDS_ML}")


def describe_contents(header: Header, files: int, media: bool) -> str:
    answers = header.count(
        "annotation_answer", "annotation_labelanswer", "annotation_vote", "annotation_triageanswer"
    )
    stored = counted(files, "file") if media else "no media"
    return f"{counted(header.count('annotation_video'), 'video')}, {counted(answers, 'answer')}, {stored}"


def indented_list(lines: list[str]) -> str:
    more = [f"and {len(lines) - MAX_LISTED:,} more"] if len(lines) > MAX_LISTED else []
    return "\n".join(f"  {line}" for line in [*lines[:MAX_LISTED], *more])


def add_format_arguments(parser: ArgumentParser, formats: Mapping[str, Format]) -> None:
    """Adds the format, which may be written in any case and with or without hyphens, and every option."""
    names = {_letters(name): name for name in formats}
    parser.add_argument("format", type=lambda text: names.get(_letters(text), text), choices=list(formats))
    for option, uses in options_by_name(formats.values(), for_command=True):
        switch = "store_false" if option.ticked else "store_true"
        action = switch if option.value_type is bool else "store"
        parser.add_argument(option.flag, dest=option.name, action=action, help=uses.replace("%", "%%"))
    lines = [
        fill(f"  {name:17} {format.description}", 79, subsequent_indent=" " * 20)
        for name, format in formats.items()
    ]
    parser.formatter_class, parser.epilog = RawDescriptionHelpFormatter, "\n".join(["formats:", *lines])


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
