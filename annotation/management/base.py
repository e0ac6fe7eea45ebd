"""What the commands that use the data folder share."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotation.actions.projects import DEFAULT_PROJECT, ensure_project, slug_of
from annotation.core.errors import LongtakeError
from annotation.models import Project


class ProjectCommand(BaseCommand):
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

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--project", default=DEFAULT_PROJECT, help="the project's name (default: default)"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        migrate()
        return super().execute(*args, **options)

    def tell(self, text: str) -> None:
        """Progress and remarks go to standard error, so that standard output holds only the result."""
        self.stderr.write(text, style_func=str)


def migrate() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        known = executor.loader.graph.nodes
        if any(key[0] == "annotation" and key not in known for key in executor.loader.applied_migrations):
            raise LongtakeError(f"{settings.DATA_DIR} was last used by a newer Longtake. Upgrade to open it.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def existing_project(name: str) -> Project:
    """For commands that only read, where a mistyped name should not make a project."""
    if project := Project.objects.filter(slug=slug_of(name)).first():
        return project
    others = list(Project.objects.order_by("slug").values_list("slug", flat=True))
    if name == DEFAULT_PROJECT and len(others) <= 1:
        return Project.objects.first() or ensure_project(name)
    raise LongtakeError(f"There is no project called {name}. Use --project with one of: {', '.join(others)}")
