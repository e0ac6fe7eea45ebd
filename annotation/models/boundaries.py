"""Boundary answers, their consensus, reviewers' decisions and final events. Rows are only ever added."""

from django.db import models

from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.consensus import Dispute
from annotation.models.accounts import User
from annotation.models.videos import Video
from annotation.models.work import Assignment, Item

VERDICTS = [(verdict.value, verdict.value) for verdict in Verdict]


class BoundarySet(models.Model):
    """A verdict and its boundaries, each as the first frame of an event and that frame's time."""

    verdict = models.CharField(max_length=16, choices=VERDICTS)
    frames = models.JSONField()
    times_us = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Answer(BoundarySet):
    """One person's boundaries. A revision adds a row, and an assignment's newest one counts."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="answers")
    author = models.ForeignKey(User, models.PROTECT, related_name="answers")
    guidelines_version = models.PositiveIntegerField()
    blind = models.BooleanField()
    breaks_tie = models.BooleanField(default=False)  # it was asked for only because the others differed
    voided = models.ForeignKey("Rework", models.PROTECT, null=True, related_name="answers")
    prelabel = models.ForeignKey("Prelabel", models.PROTECT, null=True, related_name="+")  # that was shown
    imported_from = models.TextField(blank=True)  # the tool and the file, if it was not given here


class Consensus(BoundarySet):
    item = models.OneToOneField(Item, models.PROTECT, related_name="result")
    tolerance_ms = models.PositiveIntegerField()
    annotators = models.PositiveSmallIntegerField()
    guidelines_version = models.PositiveIntegerField()
    support = models.JSONField()
    disputes = models.JSONField()
    near_misses_us = models.JSONField()
    leftovers_us = models.JSONField()  # by answer id

    @property
    def dispute_labels(self) -> list[str]:
        return [Dispute(dispute).label for dispute in self.disputes]


class Segmentation(BoundarySet):
    """A version of a video's final events."""

    video = models.ForeignKey(Video, models.PROTECT, related_name="segmentations", db_index=False)
    version = models.PositiveIntegerField()
    # None where the events were imported, and nobody has marked them here since.
    consensus = models.ForeignKey(Consensus, models.PROTECT, null=True, related_name="segmentations")

    class Meta:
        constraints = [models.UniqueConstraint(name="segmentation_version", fields=["video", "version"])]


class Decision(models.Model):
    class Action(models.TextChoices):
        APPROVE = "approve"
        EDIT = "edit"
        SEND_BACK = "send-back"

    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="decision")
    author = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    consensus = models.ForeignKey(Consensus, models.PROTECT, null=True, related_name="decisions")
    action = models.CharField(max_length=16, choices=Action)
    segmentation = models.ForeignKey(Segmentation, models.PROTECT, null=True, related_name="decisions")
    note = models.TextField(blank=True)
    self_review = models.BooleanField()  # the reviewer was one of the annotators
    bulk = models.BooleanField(default=False)  # approved from a list, without opening it
    guidelines_version = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)


class Exposure(models.Model):
    """This person has seen others' answers to this video, or its end, so their next answer is not blind."""

    class Topic(models.TextChoices):
        TRIAGE = "triage"
        BOUNDARIES = "boundaries"
        QUESTIONS = "questions"
        # These two matter only to FutureBench.
        FOOTAGE = "footage"
        KEY = "key"

    topic = models.CharField(max_length=16, choices=Topic, default=Topic.BOUNDARIES)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    video = models.ForeignKey(Video, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_exposure", fields=["user", "video", "topic"])]
