"""The suggestions that people rejected, and how each kind of suggestion has scored."""

from django.db import models

from annotation.core.suggestions.earning import Status
from annotation.models.accounts import User
from annotation.models.projects import Project
from annotation.models.videos import Video


class Rejection(models.Model):
    """One person's rejection of a suggestion. Its key and times are a `core.suggestions.rejections.Place`."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    video = models.ForeignKey(Video, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=60, blank=True)
    start_us = models.BigIntegerField()
    end_us = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_rejection", fields=["video", "user", "key", "start_us", "end_us"]
            )
        ]


class TrackRecord(models.Model):
    """How one model's suggestions of one kind compare with the trivial guess. A job keeps it up to date."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="track_records", db_index=False)
    key = models.CharField(max_length=60, blank=True)  # a question's, or empty for boundaries
    model = models.TextField()  # its name, which says which version
    is_local = models.BooleanField(default=True)  # false for the endpoint's answers to questions
    status = models.CharField(max_length=16, default=Status.UNPROVEN.value)
    leads = models.BooleanField(default=False)  # it is better than the model that is usually shown
    trial = models.JSONField(null=True)  # a `Trial` against the trivial guess
    contest = models.JSONField(null=True)  # and one against the model that is usually shown
    awaited = models.PositiveIntegerField(default=0)  # held-out videos that it has yet to be run on
    uptake = models.JSONField(default=dict)  # an `Uptake`

    class Meta:
        constraints = [models.UniqueConstraint(name="one_track_record", fields=["project", "key", "model"])]
