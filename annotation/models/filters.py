from django.db import models

from annotation.models.projects import Project
from annotation.models.steering import Batch


class FilterSet(models.Model):
    """The filters of one batch, or without a batch, those of the whole project."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="filter_sets")
    batch = models.OneToOneField(Batch, models.PROTECT, null=True, related_name="+")
    # As in `core.pool.filters.Settings`, except that the model's threshold is `Batch.threshold`. A filter
    # that was undone stays, switched off, so that a default is never set a second time.
    settings = models.JSONField(default=dict)
    # The filter of black and frozen videos is on by default, so it spares those that are not `Video.pooled`.
    blank_by_default = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_project_filter_set", fields=["project"], condition=models.Q(batch=None)
            )
        ]
