"""Questions, people's answers and captions, models' suggestions, and the label sets that result.

`core.labels.label_sets` describes the JSON.
"""

from django.db import models
from django.db.models import Q

from annotation.core.labels.questions import Asked, Form
from annotation.core.suggestions.answers import SuggestedAnswers, unpacked
from annotation.models.accounts import User
from annotation.models.boundaries import Segmentation
from annotation.models.projects import Project
from annotation.models.segmenters import CPU_NAME
from annotation.models.videos import Video
from annotation.models.work import Assignment, Item

FORMS = [(form.value, form.value) for form in Form]


class Question(models.Model):
    """Its key, wording and options never change, so that old answers keep their meaning."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="questions", db_index=False)
    key = models.CharField(max_length=60)
    label = models.CharField(max_length=60)
    help = models.TextField(blank=True)
    form = models.CharField(max_length=16, choices=FORMS, default=Form.YES_NO.value)
    options = models.JSONField(default=list)
    retired = models.BooleanField(default=False)
    backfill = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="question_key", fields=["project", "key"])]

    @property
    def asked(self) -> Asked:
        return Asked(self.key, self.label, self.help, self.form, self.options, self.retired, self.backfill)


class Suggestion(models.Model):
    """What a model suggests for an item. It is never an answer.

    An item has one from the local models and one from the endpoint. An answer to questions refers to neither,
    but to a copy of just the parts that were shown.
    """

    item = models.ForeignKey(
        Item, models.PROTECT, related_name="suggestions", related_query_name="suggestion"
    )
    model = models.TextField()
    content = models.JSONField()
    # What a local suggestion rests on. Under "camera" is each event's `CameraEvidence`, or null.
    details = models.JSONField(default=dict)
    edition = models.CharField(max_length=16, blank=True, default="")  # of the local methods that made it
    is_copy = models.BooleanField(default=False)
    failures = models.JSONField(default=list)  # why some parts have no suggestion
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_suggestion", fields=["item", "model"], condition=Q(is_copy=False)
            )
        ]

    @property
    def is_local(self) -> bool:
        return self.model == CPU_NAME and not self.is_copy

    @property
    def answers(self) -> SuggestedAnswers:
        return unpacked(self.model, self.content, self.details)


class LabelAnswer(models.Model):
    """One person's answers or captions. A revision adds a row; an assignment's newest one counts."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="label_answers")
    author = models.ForeignKey(User, models.PROTECT, related_name="label_answers")
    content = models.JSONField()
    shown = models.ForeignKey(Suggestion, models.PROTECT, null=True, related_name="+")
    guidelines_version = models.PositiveIntegerField()
    blind = models.BooleanField()
    voided = models.ForeignKey("Rework", models.PROTECT, null=True, related_name="label_answers")
    created_at = models.DateTimeField(auto_now_add=True)


class Labels(models.Model):
    """A version of a video's label set. These rows are only ever added, and the newest counts."""

    class Cause(models.TextChoices):
        MAJORITY = "majority"
        REVIEW = "review"
        UNREVIEWED = "unreviewed"  # captions that were not drawn for review
        CARRIED = "carried"  # over to new boundaries
        RESTORED = "restored"  # by undoing a rework
        IMPORT = "import"

    video = models.ForeignKey(Video, models.PROTECT, related_name="label_sets")
    segmentation = models.ForeignKey(Segmentation, models.PROTECT, related_name="+")
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")  # whose result it is
    cause = models.CharField(max_length=16, choices=Cause)
    label_set = models.JSONField(db_column="sheet")
    created_at = models.DateTimeField(auto_now_add=True)


class LabelDecision(models.Model):
    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="label_decision")
    author = models.ForeignKey(User, models.PROTECT, related_name="label_decisions")
    captioner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # for captions
    edited = models.BooleanField()  # the reviewer changed what was proposed
    labels = models.ForeignKey(Labels, models.PROTECT, related_name="+")
    note = models.TextField(blank=True)
    self_review = models.BooleanField()
    guidelines_version = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
