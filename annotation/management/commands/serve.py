import socket
import threading
from argparse import ArgumentParser
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from annotation.actions import accounts, demo, projects
from annotation.actions.jobs import queueing
from annotation.actions.pool import preparing
from annotation.actions.videos import folders
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.links import DEFAULT_PORT, address, is_local, join_link, remember_address
from annotation.adapters.storage import media_files
from annotation.adapters.user_files import reading
from annotation.config.environment import url_host
from annotation.config.logs import announce
from annotation.core.errors import InvalidInput, LongtakeError
from annotation.management import supervisor, web
from annotation.management.base import (
    ProjectCommand,
    require_pretrained,
    require_segmenter,
    require_team_setting,
)
from annotation.management.pool_options import add_pool_arguments, pool_options
from annotation.models import Project, Role, User

EVERYWHERE = ("0.0.0.0", "::")
FIRST_VIDEO_WAIT_S = 20


class Command(ProjectCommand):
    help = "Start the web server, the workers and the scheduler. Ctrl+C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("folder", nargs="?", help="a folder or an S3 prefix of videos to add in the background")
        add_pool_arguments(parser)
        add("--demo", action="store_true", help="add a project of cartoon videos to try")
        add("--host", default="127.0.0.1", help="0.0.0.0 lets colleagues in (default: 127.0.0.1)")
        add("--port", type=int, default=DEFAULT_PORT, help=f"default: {DEFAULT_PORT}")
        add("--web-only", action="store_true", help="leave the jobs to `longtake worker`; needs REDIS_URL")

    def handle(self, *args: Any, folder: str | None, host: str, port: int, **options: Any) -> None:
        how = pool_options(options)
        if how and not folder:
            raise InvalidInput("--link, --triage and --split-shots need a folder to add.")
        if folder and not reading.on_s3(reading.locate(folder)) and not Path(folder).exists():
            raise InvalidInput(f"{folder} does not exist.")
        web_only = options["web_only"]
        if web_only and not settings.REDIS_URL:
            raise InvalidInput("--web-only needs REDIS_URL, through which the workers receive their jobs.")
        require_ffmpeg()
        if web_only:
            require_team_setting()
        else:
            require_segmenter()
            require_pretrained()
        media_files.check()
        with nullcontext() if web_only else _only_server():
            listener = web.listen(host, port)
            _publish_address(host, listener.getsockname()[1])
            media_files.sweep()
            queueing.restart_broker()
            opened = [demo.ensure_demo()] if options["demo"] else []
            if folder or options["project"] != projects.DEFAULT_PROJECT or not Project.objects.exists():
                opened.append(projects.ensure_project(options["project"]))
            # JSON logs are collected and kept, which is no place for a link that makes its reader an admin.
            withheld = settings.JSON_LOGS and not _an_admin_has_signed_up()
            link = None if withheld else accounts.first_admin_link(opened)
            with supervisor.running([] if web_only else supervisor.usual_roles()):
                server = web.make_server(listener, urlsplit(address()).scheme)
                self._announce(host, link)
                if folder:
                    threading.Thread(target=self._add, args=(opened[-1], folder, how), daemon=True).start()
                preparing.wait_for_first(FIRST_VIDEO_WAIT_S)
                server.run()
        self._remark("\nStopped.")

    def _announce(self, host: str, link: str | None) -> None:
        announce(f"Longtake is running at {address()} and keeps its data in {settings.DATA_DIR}")
        if link:
            announce(f"\nSign in as the first admin:\n\n  {join_link(link)}\n")
        elif _an_admin_has_signed_up():
            announce("Lost your password? `longtake adduser NAME --role admin` prints a new link.")
        else:
            announce("`longtake adduser NAME --role admin` prints the first admin's sign-in link.")
        if is_local(f"//{url_host(host)}") and not settings.BEHIND_NGINX:
            announce("Only this machine can connect. To let colleagues in, add --host 0.0.0.0")
        announce("Ctrl+C stops it.")

    def _add(self, project: Project, folder: str, how: folders.Options) -> None:
        try:
            fresh, total = folders.queue_folder(project, folder, how)
        except LongtakeError as error:
            self._remark(f"{folder} was not added. {error}")
            return
        finally:
            connection.close()
        if fresh:
            self._remark(f"Adding {fresh:,} of the {total:,} files in {folder} in the background.")
        else:
            self._remark(f"Nothing new in {folder}." if total else f"There are no files in {folder}.")

    def _remark(self, text: str) -> None:
        (announce if settings.JSON_LOGS else self.tell)(text)


def _an_admin_has_signed_up() -> bool:
    admins = User.objects.filter(memberships__role=Role.ADMIN, memberships__active=True)
    return any(admin.has_usable_password() for admin in admins)


def _only_server() -> AbstractContextManager[object]:
    try:
        return FileLock(settings.DATA_DIR / "serve.lock", timeout=0).acquire()
    except Timeout:
        raise LongtakeError(f"Longtake is already running on this data folder, at {address()}") from None


def _publish_address(host: str, port: int) -> None:
    name = url_host(socket.gethostname().lower() if host in EVERYWHERE else host)
    settings.ALLOWED_HOSTS.append(name)
    remember_address(settings.PUBLIC_URL or f"http://{name}:{port}")
