"""Setting, changing and undoing filters. `screening` applies them."""

from typing import Any

from django.db import transaction

from annotation.actions import audit, long_writes
from annotation.actions.jobs import queueing
from annotation.actions.pool import screening
from annotation.core.errors import InvalidInput
from annotation.core.pool.filters import BLANK, MODEL, Settings
from annotation.models import Batch, FilterSet, Job, Membership


def change(admin: Membership, batch: Batch | None, **settings: Any) -> None:
    """Changes the named filters of a batch, or of the whole project. None undoes a filter."""
    check_scope(batch, settings)
    with transaction.atomic():
        if batch and MODEL in settings:
            batch.threshold = settings[MODEL]
            batch.save(update_fields=["threshold"])
        if others := {name: value for name, value in settings.items() if name != MODEL}:
            stored, _ = FilterSet.objects.get_or_create(project=admin.project, batch=batch)
            stored.settings |= others
            stored.blank_by_default &= bool(stored.settings.get(BLANK))
            stored.save()
        audit.record(admin.user, "changed-filters", admin.project, batch=batch and batch.name, **settings)
        job = queueing.renew(Job.Kind.FILTERS, admin.project_id, admin.project_id)
    long_writes.begin(job, screening.screen_all)


def check_scope(batch: Batch | None, settings: Settings) -> None:
    if batch is None and settings.get(MODEL) is not None:
        raise InvalidInput("The model's threshold belongs to one batch. Choose a batch first.")


def add_default(batch: Batch) -> None:
    """Has a batch reject its pooled videos that are entirely black or frozen, unless an admin has chosen."""
    stored, _ = FilterSet.objects.get_or_create(project_id=batch.project_id, batch=batch)
    if BLANK not in stored.settings:
        stored.settings[BLANK] = stored.blank_by_default = True
        stored.save()


def apply_threshold(batch_id: int, on_progress: queueing.OnProgress) -> None:
    """Finishes a job that version 0.1.0 queued."""
    screening.screen_all(Batch.objects.get(pk=batch_id).project_id, on_progress)
