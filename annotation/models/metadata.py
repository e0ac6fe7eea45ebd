from django.db import models

from annotation.models.accounts import User
from annotation.models.projects import Project
from annotation.models.videos import IngestRecord, Video


class VideoMetadata(models.Model):
    """What tables and an .info.json say of a video. It is kept apart so that lists never load it."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="known")
    values = models.JSONField()
    table_keys = models.JSONField(default=list)  # those that a table gave, which no .info.json overrides
    search_text = models.TextField()


class MetadataKey(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="metadata_keys")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="key_once_a_project", fields=["project", "name"])]


class MetadataValue(models.Model):
    """An entry of the index that filters read: a `Comparable` of one value, or of one member of a list."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    key = models.ForeignKey(MetadataKey, models.CASCADE, related_name="+", db_index=False)
    text = models.TextField()
    number = models.FloatField(null=True)
    day = models.DateField(null=True)

    class Meta:
        indexes = [
            models.Index(name="metadata_text", fields=["key", "text", "video"]),
            models.Index(
                name="metadata_number",
                fields=["key", "number", "video"],
                condition=models.Q(number__isnull=False),
            ),
            models.Index(
                name="metadata_day", fields=["key", "day", "video"], condition=models.Q(day__isnull=False)
            ),
        ]


class WaitingRow(models.Model):
    """A row of a table beside the videos, whose own video has not been added yet."""

    table = models.ForeignKey(IngestRecord, models.CASCADE, related_name="waiting_rows")
    name = models.TextField()
    # A digest of the project, the table's folder and the end of the name, by which a new file finds the row.
    key = models.CharField(max_length=32, db_index=True)
    source = models.JSONField()  # as in `IngestRecord`


class ImportedPart(models.Model):
    """What an import says of a few videos, until a job has applied it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    of_files = models.BooleanField(default=False)  # the ids are of ingest records, and not of videos
    # By id, what tables and what .info.json files say, each as in `IngestRecord.source`.
    rows = models.JSONField(default=dict)
    infos = models.JSONField(default=dict)
