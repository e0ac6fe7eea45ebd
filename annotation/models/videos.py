import uuid

from django.db import models

from annotation.models.people import User
from annotation.models.projects import Project


class Media(models.Model):
    """One file's bytes and what was made from them, shared by every project that holds it."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size_bytes = models.BigIntegerField()
    width = models.PositiveIntegerField()  # as displayed
    height = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    duration_us = models.BigIntegerField()
    filmstrip = models.JSONField()
    held_out = models.BooleanField()


class FrameTimes(models.Model):
    """A packed `FrameTable`, apart from `Media` so that lists never load it."""

    media = models.OneToOneField(Media, models.CASCADE, primary_key=True)
    packed = models.BinaryField()


class Video(models.Model):
    class Stage(models.TextChoices):
        LABELLING = "labelling", "Being labelled"
        CONSENSUS = "consensus", "Finding consensus"
        REVIEW = "review", "In review"
        FINAL = "final", "Final"

    class Hold(models.TextChoices):
        REPORTED = "reported"
        REMOVED = "removed"

    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.PROTECT, related_name="videos")
    media = models.ForeignKey(Media, models.PROTECT, related_name="videos")
    name = models.TextField()
    folder = models.TextField(blank=True)
    search_text = models.TextField()  # folder and name, folded
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.LABELLING)
    hold = models.CharField(max_length=16, choices=Hold, blank=True)
    final = models.ForeignKey("Segmentation", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="same_bytes_one_video", fields=["project", "media"]),
            models.CheckConstraint(
                name="final_has_segmentation",
                condition=models.Q(stage="final", final__isnull=False)
                | (~models.Q(stage="final") & models.Q(final__isnull=True)),
            ),
        ]
        indexes = [models.Index(name="video_progress", fields=["project", "hold", "stage"])]


class Intake(models.Model):
    """One file offered to a project, from a folder or an upload, and what became of it."""

    class Status(models.TextChoices):
        RECEIVING = "receiving"
        WAITING = "waiting"
        READY = "ready"
        DUPLICATE = "duplicate"
        REFUSED = "refused"

    project = models.ForeignKey(Project, models.PROTECT, related_name="intakes")
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    name = models.TextField()
    folder = models.TextField(blank=True)
    path = models.BinaryField(default=b"")  # bytes, since a name need not be UTF-8; empty for an upload
    size_bytes = models.BigIntegerField()
    changed_ns = models.BigIntegerField(default=0)
    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING)
    reason = models.TextField(blank=True)
    video = models.ForeignKey(Video, models.PROTECT, null=True, related_name="intakes")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(name="intake_status", fields=["status", "project"])]


class Report(models.Model):
    class Reason(models.TextChoices):
        UNUSABLE = "unusable"
        SENSITIVE = "sensitive"

    video = models.ForeignKey(Video, models.PROTECT, related_name="reports")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=16, choices=Reason)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    decided_at = models.DateTimeField(null=True)
