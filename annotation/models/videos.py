import uuid
from typing import Any

from django.db import models

from annotation.models.accounts import User
from annotation.models.pool import AddedFolder, Located
from annotation.models.projects import Project
from annotation.models.steering import Batch, Rank

SOURCE_FIELDS = ("source", "url", "licence", "credit")


class Media(models.Model):
    """One file's bytes and what was made from them, shared by every project that holds it."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size_bytes = models.BigIntegerField()
    width = models.PositiveIntegerField()  # as displayed
    height = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    duration_us = models.BigIntegerField()
    # Its `Margins`. They are null for a video from version 0.1.0, until `actions.videos.margins` measures
    # them.
    lead_us = models.BigIntegerField(null=True, default=0)
    tail_us = models.BigIntegerField(null=True, default=0)
    filmstrip = models.JSONField()
    held_out = models.BooleanField()
    # Read both through `queries.videos.shots`. An older video has only the times of its first 100 hard cuts.
    shot_changes = models.JSONField(null=True)
    hard_cuts_us = models.JSONField(null=True)
    erased = models.BooleanField(default=False)  # its files are gone

    # Which of its files are in storage. A video in the pool has only its preview until it is kept.
    has_original = models.BooleanField(default=True)
    has_proxy = models.BooleanField(default=True)
    has_preview = models.BooleanField(default=False)

    # Its `Quality`. They are null for a video from version 0.1.0.
    darkness = models.FloatField(null=True)
    blur = models.FloatField(null=True)
    frozen = models.FloatField(null=True)
    motion = models.FloatField(null=True)

    # A take has no file of its own. It is a range of the frames of its parent, which is never a take.
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="takes")
    start_frame = models.PositiveIntegerField(default=0)
    offset_us = models.BigIntegerField(default=0)

    @property
    def file(self) -> "Media":
        """The media whose original holds these frames."""
        return self.parent or self

    @property
    def frames_in_file(self) -> range:
        return range(self.start_frame, self.start_frame + self.frame_count)


class FrameTimes(models.Model):
    """What grows with a video's length. It is kept apart from `Media` so that lists never load it."""

    media = models.OneToOneField(Media, models.CASCADE, primary_key=True)
    packed = models.BinaryField()  # its `FrameTable`
    readings = models.BinaryField(default=b"")  # its quality over time, from which its takes are measured


class Video(models.Model):
    """One file's place in one project, and how far the work on it has come."""

    class Stage(models.TextChoices):
        TRIAGE = "triage", "In triage"
        REJECTED = "rejected", "Rejected in triage"
        PREPARING = "preparing", "Being prepared"  # it waits for its original and its proxy
        LABELLING = "labelling", "Being labelled"
        CONSENSUS = "consensus", "Finding consensus"
        REVIEW = "review", "In review"
        FINAL = "final", "Final"

    BEFORE_TIMELINE = (Stage.TRIAGE, Stage.REJECTED, Stage.PREPARING)

    class Hold(models.TextChoices):
        """Why it is out of the queues."""

        REPORTED = "reported"
        REMOVED = "removed"
        SCREENED = "screened", "Rejected by the model"
        FILTERED = "filtered", "Rejected by a filter"
        SPLIT = "split", "Split into takes"
        REPLACED = "replaced", "Replaced take"  # its parent is no longer split there

    class Screening(models.TextChoices):
        """What became of it in a model-first batch, or that it is kept whatever a filter or a model says."""

        KEPT = "kept"  # for one person to verify
        REJECTED = "rejected"
        OVERRULED = "overruled"  # an admin put it back

    class Gold(models.TextChoices):
        PRACTICE = "practice"
        HIDDEN = "hidden"

    class Phase(models.TextChoices):
        """How far the labels of final events have come."""

        QUESTIONS = "questions", "Questions being answered"
        QUESTIONS_REVIEW = "questions-review", "Answers in review"
        CAPTIONS = "captions", "Captions being written"
        CAPTIONS_REVIEW = "captions-review", "Captions in review"
        NO_FOOTAGE = "no-footage", "Lacks labels and footage"
        COMPLETE = "complete", "Fully labelled"

    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.PROTECT, related_name="videos")
    # An imported release may come without its footage.
    media = models.ForeignKey(Media, models.PROTECT, null=True, related_name="videos")
    name = models.TextField()
    folder = models.TextField(blank=True)
    search_text = models.TextField()  # folder and name, folded
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.LABELLING)
    hold = models.CharField(max_length=16, choices=Hold, blank=True)
    triage_verdict = models.CharField(max_length=16, blank=True)  # keep, single-event or difficult
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="takes")
    withdrawn_with_parent = models.BooleanField(default=False)  # and so it is put back with its parent
    group_key = models.CharField(max_length=64, blank=True)  # see `actions.videos.sides`
    final = models.ForeignKey("Segmentation", models.PROTECT, null=True, related_name="+")
    phase = models.CharField(max_length=24, choices=Phase, blank=True)
    task = models.ForeignKey("Item", models.PROTECT, null=True, related_name="+")  # the phase's work item
    labels = models.ForeignKey("Labels", models.PROTECT, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="videos")
    rank = models.PositiveSmallIntegerField(choices=Rank, default=Rank.USUAL)
    flags = models.TextField(blank=True)  # why it may not be worth labelling, until an admin has looked
    gold = models.CharField(max_length=16, choices=Gold, blank=True)
    screening = models.CharField(max_length=16, choices=Screening, blank=True)
    screened_by = models.ForeignKey("Prelabel", models.PROTECT, null=True, related_name="+")
    filtered_by = models.CharField(max_length=24, blank=True)  # a name in `core.pool.filters.TITLES`
    pooled = models.BooleanField(default=False)  # it was linked, or added for triage
    generated = models.BooleanField(default=False)  # it is only ever rated
    freed = models.BooleanField(default=False)  # if it is put back, it must get its files again first
    erased_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    source = models.TextField(blank=True)
    url = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    match_score = models.TextField(blank=True)  # how well it matches its source's caption, by that source
    desirable = models.TextField(blank=True)  # its source's label for its quality
    source_typed = models.BooleanField(default=False)  # someone typed its source, so no table overrides it

    # What an import said. Its UUID is kept apart because another project may hold the same release.
    origin = models.ForeignKey("Origin", models.PROTECT, null=True, related_name="videos")
    given_uuid = models.TextField(blank=True)
    given_digest = models.CharField(max_length=64, blank=True)
    given_duration_us = models.BigIntegerField(default=0)
    given_held_out = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_given_uuid", fields=["project", "given_uuid"], condition=~models.Q(given_uuid="")
            ),
            models.UniqueConstraint(name="same_bytes_one_video", fields=["project", "media"]),
            models.CheckConstraint(
                name="final_has_segmentation",
                condition=models.Q(stage="final", final__isnull=False)
                | (~models.Q(stage="final") & models.Q(final__isnull=True)),
            ),
        ]
        indexes = [
            models.Index(name="video_hold", fields=["project", "hold", "id"]),
            models.Index(name="video_stage", fields=["project", "hold", "stage", "id"]),
            models.Index(name="video_phase", fields=["project", "hold", "phase", "id"]),
            models.Index(name="video_batch", fields=["project", "batch", "id"]),
            models.Index(
                name="video_preparing",
                fields=["project", "hold", "stage", "rank", "id"],
                condition=models.Q(stage="preparing"),
            ),
            models.Index(
                name="video_freed", fields=["project", "hold", "stage"], condition=models.Q(freed=True)
            ),
            models.Index(name="video_group", fields=["group_key"]),
            models.Index(name="video_gold", fields=["project", "gold", "hold", "stage"]),
            models.Index(
                name="video_flagged", fields=["project", "hold", "stage", "id"], condition=~models.Q(flags="")
            ),
        ]

    @property
    def footage(self) -> Media:
        assert self.media, "only videos with media are worked on"
        return self.media

    @property
    def sha256(self) -> str:
        return self.media_id or ""

    @property
    def withdrawn(self) -> bool:
        return self.hold in (Video.Hold.REPORTED, Video.Hold.REMOVED)

    @property
    def has_files(self) -> bool:
        return bool(self.media_id) and not self.erased_at

    @property
    def has_proxy(self) -> bool:
        """Whether it can be labelled. A video in the pool has only a preview, and a freed one has none."""
        return self.has_files and self.footage.has_proxy

    @property
    def duration_us(self) -> int:
        return self.media.duration_us if self.media else self.given_duration_us

    @property
    def held_out(self) -> bool:
        return self.media.held_out if self.media else self.given_held_out

    @property
    def metadata(self) -> dict[str, Any]:
        """`select_related("known")` saves the query. `actions.videos.metadata` changes it."""
        known = getattr(self, "known", None)
        return known.values if known else {}

    @property
    def release_uuid(self) -> str:
        return self.given_uuid or str(self.uuid)


class IngestRecord(Located):
    """One file offered to a project, from a folder or an upload, and what became of it."""

    class Status(models.TextChoices):
        RECEIVING = "receiving"
        WAITING = "waiting"
        READY = "ready"
        DUPLICATE = "duplicate"
        REFUSED = "refused"
        SOURCES = "sources", "Metadata"  # a table of sources, or an .info.json

    class Fault(models.TextChoices):
        """Why the file no longer gives its video's bytes."""

        MISSING = "missing", "It was moved or deleted."
        CHANGED = "changed", "It has been changed."
        UNREADABLE = "unreadable", "It cannot be read."
        FREED = "freed", "It was uploaded, and its only copy was freed."

    project = models.ForeignKey(Project, models.PROTECT, related_name="ingest_records")
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    name = models.TextField()
    folder = models.TextField(blank=True)
    path = models.BinaryField(default=b"")  # bytes, since a name need not be UTF-8; empty for an upload
    size_bytes = models.BigIntegerField()
    changed_ns = models.BigIntegerField(default=0)
    root = models.ForeignKey(AddedFolder, models.PROTECT, null=True, related_name="ingest_records")
    fault = models.CharField(max_length=16, choices=Fault, blank=True)
    link = models.BooleanField(default=False)  # the file is left where it is until its video is kept
    triage = models.BooleanField(default=False)
    split_shots = models.BooleanField(default=False)
    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING)
    reason = models.TextField(blank=True)
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="+")
    # What a table says of the video that it will become, or what it says itself if it is an .info.json.
    source = models.JSONField(default=dict)
    # Once it has been read, a digest that a video shares with its .info.json.
    stem_key = models.CharField(max_length=32, blank=True, default="", db_index=True)
    video = models.ForeignKey(Video, models.PROTECT, null=True, related_name="ingest_records")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "annotation_intake"
        indexes = [
            models.Index(name="intake_status", fields=["status", "project"]),
            models.Index(name="intake_fault", fields=["project", "id"], condition=~models.Q(fault="")),
        ]


class Report(models.Model):
    """A person's complaint about a video."""

    class Reason(models.TextChoices):
        UNUSABLE = "unusable"
        SENSITIVE = "sensitive"
        TAKEDOWN = "takedown"

    video = models.ForeignKey(Video, models.PROTECT, related_name="reports")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=16, choices=Reason)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    decided_at = models.DateTimeField(null=True)


class TakePlan(models.Model):
    """The takes that a video is split into. Rows are only added, and a video's newest one is in force."""

    video = models.ForeignKey(Video, models.PROTECT, related_name="take_plans")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Each take's first frame and the frame after its last, in order. With none, the video is whole again.
    frames = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def ranges(self) -> list[range]:
        return [range(start, end) for start, end in self.frames]
