import uuid

from django.db import models


class Export(models.Model):
    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    project = models.ForeignKey("Project", models.PROTECT, related_name="exports")
    author = models.ForeignKey("User", models.PROTECT, related_name="+")
    partial = models.BooleanField()
    summary = models.JSONField(null=True)  # set once the files are whole
    created_at = models.DateTimeField(auto_now_add=True)
