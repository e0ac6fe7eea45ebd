import signal
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.storage import media_files
from annotation.config import logs
from annotation.core.errors import InvalidInput, LongtakeError
from annotation.management import supervisor
from annotation.management.base import (
    ProjectCommand,
    require_pretrained,
    require_segmenter,
    require_team_setting,
)
from segmentation_model.catalogue import FAMILIES


class Command(ProjectCommand):
    help = "Run workers or the scheduler without the web server, on any machine that reaches the database."
    takes_project = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = f"any of {', '.join(supervisor.ROLES)} (default: those that serve starts)"
        parser.add_argument("roles", nargs="*", metavar="ROLE", help=about)
        parser.add_argument("--threads", type=int, help="jobs at once in each role (default: by role)")

    def handle(self, *args: Any, roles: list[str], threads: int | None, **options: Any) -> None:
        roles = list(dict.fromkeys(roles)) or supervisor.usual_roles()
        if unknown := [role for role in roles if role not in supervisor.ROLES]:
            raise InvalidInput(f"{unknown[0]} is not a role. Choose from {', '.join(supervisor.ROLES)}.")
        if threads is not None and not 1 <= threads <= 64:
            raise InvalidInput("--threads must be from 1 to 64.")
        if not settings.REDIS_URL:
            raise LongtakeError("Separate workers need REDIS_URL. Without it, longtake serve runs them.")
        require_team_setting()
        require_ffmpeg()
        if FAMILIES[settings.SEGMENTER].queue in roles:
            require_segmenter()
        if "segment" in roles:
            require_pretrained()
        media_files.check()
        connection.close()
        with supervisor.running(roles, threads):
            logs.announce(f"Running {', '.join(roles)}. Ctrl+C stops it.")
            while True:
                signal.pause()
