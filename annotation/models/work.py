from django.db import models
from django.db.models import F, Q

from annotation.core.limits import MAX_ANNOTATORS
from annotation.models.people import Role, User
from annotation.models.projects import Project
from annotation.models.videos import Video


class Kind(models.TextChoices):
    BOUNDARIES = "boundaries"
    REVIEW = "review"

    @property
    def role(self) -> Role:
        return Role.REVIEWER if self == Kind.REVIEW else Role.ANNOTATOR


class Item(models.Model):
    """One piece of work: a kind, a version of its subject, and a round."""

    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"  # its video is reported or removed
        COMPLETE = "complete"

    project = models.ForeignKey(Project, models.PROTECT, related_name="items", db_index=False)
    video = models.ForeignKey(Video, models.PROTECT, related_name="items", db_index=False)
    kind = models.CharField(max_length=24, choices=Kind)
    version = models.PositiveIntegerField(default=1)
    round = models.PositiveIntegerField(default=1)
    consensus = models.ForeignKey("Consensus", models.PROTECT, null=True, related_name="reviews")  # to review
    note = models.TextField(blank=True)  # why it was sent back
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    slots = models.PositiveSmallIntegerField()
    # Counted here so that the item nearest completion comes straight off an index.
    missing = models.PositiveSmallIntegerField()  # slots without an answer
    free = models.PositiveSmallIntegerField()  # slots without an answer or a lease
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_item", fields=["video", "kind", "version", "round"]),
            models.CheckConstraint(
                name="item_slots",
                condition=Q(
                    slots__range=(1, MAX_ANNOTATORS), missing__lte=F("slots"), free__lte=F("missing")
                ),
            ),
        ]
        indexes = [models.Index(name="item_queue", fields=["project", "kind", "state", "missing", "id"])]

    @property
    def answered(self) -> int:
        return self.slots - self.missing


class Assignment(models.Model):
    """One person's part in an item, and their draft."""

    class State(models.TextChoices):
        LEASED = "leased"
        SUBMITTED = "submitted"
        LAPSED = "lapsed"
        SKIPPED = "skipped"

    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="assignments", db_index=False)
    state = models.CharField(max_length=16, choices=State, default=State.LAPSED)
    slot = models.PositiveSmallIntegerField(null=True)
    slots = models.PositiveSmallIntegerField(default=0)  # the item's, here because a check sees only one row
    leased_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    skip_reason = models.TextField(blank=True)

    draft = models.JSONField(null=True)
    submitted = models.JSONField(null=True)
    revision = models.PositiveIntegerField(default=0)  # counts every change to either
    editor = models.CharField(max_length=64, blank=True)  # the tab that made the last change
    sequence = models.PositiveIntegerField(default=0)  # that tab's own count
    active_ms = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="different_people", fields=["item", "user"]),
            models.UniqueConstraint(name="one_person_a_slot", fields=["item", "slot"]),
            models.CheckConstraint(
                name="no_slot_too_many",
                condition=Q(state__in=["leased", "submitted"], slot__isnull=False, slot__lt=F("slots"))
                | Q(state__in=["lapsed", "skipped"], slot__isnull=True),
            ),
        ]
        indexes = [
            models.Index(name="assignment_own", fields=["user", "state"]),
            models.Index(name="assignment_expiry", fields=["state", "expires_at"]),
        ]


class KeptDraft(models.Model):
    """A tab's work that another tab's overtook."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="kept_drafts")
    editor = models.CharField(max_length=64, blank=True)
    content = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_kept_draft_a_tab", fields=["assignment", "editor"])]
