"""The small models on SigLIP 2's embeddings, and what one of them makes of each video in the pool."""

from django.db import models

from annotation.models.projects import Project
from annotation.models.videos import Video
from segmentation_model.pretrained.weights import SIGLIP

KEEPING = ""  # the key of the head that judges whether a video is worth keeping


def head_name(number: int) -> str:
    return f"{SIGLIP.title} v{number}"


class StoredHead(models.Model):
    """A project's head for one question. The weights are JSON, as `core.heads.fitting.Head` writes them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="heads", db_index=False)
    key = models.CharField(max_length=60, blank=True)  # the question's, or KEEPING
    number = models.PositiveIntegerField(default=0)  # it rises whenever other weights are put in use
    outcome = models.TextField(blank=True)  # what came of the last attempt to learn
    learnt_from = models.JSONField(default=list)  # the ids of the videos behind `weights`
    weights = models.JSONField(null=True)  # those in use, if any
    phrases = models.JSONField(null=True)
    wording = models.JSONField(null=True)  # the weights that the phrases give
    tried = models.JSONField(default=list)  # a checksum of each video's labels at that attempt

    class Meta:
        constraints = [models.UniqueConstraint(name="one_head", fields=["project", "key"])]

    @property
    def name(self) -> str:
        return head_name(self.number)


class KeepScore(models.Model):
    """A video's description, and what the head in use makes of it.

    The description is kept here, so that a new head scores a whole pool without reading a file, and can learn
    from rejected videos whose files were freed.
    """

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="keep_score")
    project = models.ForeignKey(Project, models.CASCADE, related_name="keep_scores", db_index=False)
    number = models.PositiveIntegerField(null=True)  # the head's, or null while none is in use
    trust = models.FloatField(default=1)  # see `core.heads.ranking.learnt_chance`
    lean = models.FloatField(default=0)
    description = models.BinaryField()

    class Meta:
        # With all that a chance needs, so that reading a pool's chances passes over the descriptions.
        indexes = [models.Index(name="keep_scores", fields=["project", "number", "video", "trust", "lean"])]
