import os
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import Error, connection
from redis import Redis, RedisError

from annotation.actions.backups import upgrades
from annotation.adapters.storage import media_files
from annotation.core.errors import LongtakeError
from segmentation_model.pretrained import weights

WAIT_S = 5


class Command(BaseCommand):
    help = "Say whether the database, the broker and the media can be reached. Exits with 1 if any cannot."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        parts = {"database": _ask_database, "broker": _ask_broker, "media": media_files.check}
        failed = [name for name, ask in parts.items() if not self._reaches(name, ask)]
        if settings.PRETRAINED_OBSTACLE:
            self.stdout.write(f"pretrained models: {settings.PRETRAINED_OBSTACLE}")
            failed.append("pretrained models")
        elif settings.PRETRAINED:  # if by a variable, then perhaps for workers elsewhere
            obstacle = weights.obstacle()
            state = f"on, but not on this machine. {obstacle}" if obstacle else "ok"
            self.stdout.write(f"pretrained models: {state}")
        if failed:
            raise LongtakeError(f"Cannot reach the {' or the '.join(failed)}.")

    def _reaches(self, name: str, ask: Callable[[], object]) -> bool:
        try:
            ask()
        except (Error, RedisError, OSError, ValueError, LongtakeError) as error:
            self.stdout.write(f"{name}: {str(error).strip().splitlines()[0]}")
            return False
        self.stdout.write(f"{name}: ok")
        return True


def _ask_database() -> None:
    upgrades.refuse_old_database()
    if "annotation_project" not in connection.introspection.table_names():
        raise LongtakeError("It is empty. Check LONGTAKE_DATA and DATABASE_URL.")


def _ask_broker() -> None:
    if settings.REDIS_URL:
        waits = {"socket_connect_timeout": WAIT_S, "socket_timeout": WAIT_S}
        with Redis.from_url(settings.REDIS_URL, **waits) as redis:
            redis.ping()
    elif not os.access(settings.DATA_DIR, os.W_OK):  # the embedded one is made anew at each start
        raise LongtakeError(f"{settings.DATA_DIR} cannot be written to.")
