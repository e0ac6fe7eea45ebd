"""Telling workers about jobs."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings


def send(job_id: int, queue: str) -> None:
    from annotation.config.celery import app  # slow to import, and most commands never send

    app.send_task("longtake.run_job", args=[job_id], queue=queue, ignore_result=True)


def start_afresh(queues: Iterable[str]) -> None:
    """Empties the embedded broker, which never deletes a message by itself."""
    from annotation.config.celery import app

    for suffix in ("", "-wal", "-shm"):
        Path(f"{settings.BROKER_FILE}{suffix}").unlink(missing_ok=True)
    # Made here, once, because processes that start together would race to make the tables.
    with app.connection_for_write() as connection:
        for queue in queues:
            connection.default_channel.queue_declare(queue)
