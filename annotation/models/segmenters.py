"""Models that suggest boundaries, what they suggested, and the runs that train them."""

import uuid

from django.db import models
from django.db.models import Q

from annotation.core.segmenters.promotion import F1Comparison
from annotation.models.accounts import User
from annotation.models.boundaries import BoundarySet, Segmentation
from annotation.models.projects import Project
from annotation.models.videos import Video
from segmentation_model.catalogue import BUILT_IN, FAMILIES, Family

CPU_NAME = BUILT_IN.title


class Segmenter(models.Model):
    """One version of a segmenter: the model that the settings name, or what a training run made of it."""

    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.PROTECT, related_name="segmenters", db_index=False)
    number = models.PositiveIntegerField()
    family = models.CharField(max_length=32)  # a key of `catalogue.FAMILIES`
    base = models.TextField(blank=True)  # a name on the hub or at the endpoint, or a folder
    revision = models.PositiveSmallIntegerField(default=0)  # its family's when it was made, if untrained
    trained = models.BooleanField(default=False)
    trained_on = models.ManyToManyField(Segmentation, related_name="+")
    has_weights = models.BooleanField(default=True)
    snaps = models.BooleanField(default=False)  # its boundaries move to the nearest visual change
    activated_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="segmenter_number", fields=["project", "number"])]

    @property
    def traits(self) -> Family:
        return FAMILIES[self.family]

    @property
    def name(self) -> str:
        return f"{self.base.rstrip('/').rpartition('/')[2] or self.traits.title} v{self.number}"


class Prelabel(BoundarySet):
    """The boundaries that one version suggests for one video. It has no verdict if the model failed."""

    video = models.ForeignKey(Video, models.PROTECT, related_name="prelabels", db_index=False)
    segmenter = models.ForeignKey(Segmenter, models.PROTECT, related_name="prelabels")
    confidences = models.JSONField(default=list)
    multi = models.FloatField(null=True)  # how likely the video is to be multi-event
    reason = models.TextField(blank=True)  # the model's own, or the cause of the failure
    snapped = models.JSONField(null=True)  # `frames`, `times_us` and `confidences` after snapping
    curve = models.BinaryField(default=b"")  # how much the picture changes, evenly over the video

    class Meta:
        constraints = [models.UniqueConstraint(name="one_prelabel", fields=["video", "segmenter"])]


class PreviewScore(models.Model):
    """What a segmenter made of a pool video's preview. It is no pre-label, and has no boundaries to show."""

    video = models.OneToOneField(Video, models.PROTECT, primary_key=True, related_name="preview_score")
    segmenter = models.ForeignKey(Segmenter, models.PROTECT, related_name="preview_scores")
    multi = models.FloatField(null=True)  # as in a pre-label; null if the model failed


class TrainingRun(models.Model):
    """One attempt at a better model."""

    class State(models.TextChoices):
        WAITING = "waiting"
        TRAINING = "training"
        SCORING = "scoring"
        SKIPPED = "skipped"
        PROMOTED = "promoted", "Took over"
        TURNED_DOWN = "turned-down", "Turned down"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.WAITING, State.TRAINING, State.SCORING)

    project = models.ForeignKey(Project, models.PROTECT, related_name="runs")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    forced = models.BooleanField(default=False)  # train even if few labels are new
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    reason = models.TextField(blank=True)
    candidate = models.OneToOneField(Segmenter, models.PROTECT, null=True, related_name="run")
    rival = models.ForeignKey(Segmenter, models.PROTECT, null=True, related_name="+")
    data = models.JSONField(default=dict)  # counts of what was used and left out
    losses = models.JSONField(default=list)  # each with the share of the training that was done
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "annotation_run"
        constraints = [
            models.UniqueConstraint(name="one_run_at_a_time", fields=["project"], condition=Q(ended_at=None))
        ]

    @property
    def comparison(self) -> F1Comparison | None:
        """How its candidate compared with the active version, if the run got that far."""
        result = self.result
        return F1Comparison(result["videos"], result["gain"], result["least_gain"]) if result else None

    def was_rolled_back(self, active: Segmenter) -> bool:
        """Whether its candidate was activated, and an earlier version has since been activated again."""
        candidate = self.candidate
        return bool(self.state == self.State.PROMOTED and candidate and candidate.number > active.number)
