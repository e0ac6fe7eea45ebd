from django.db import models

from annotation.models.videos import Media


class Fingerprint(models.Model):
    """Packed by `core.videos.near_duplicates`. An empty one matches nothing."""

    media = models.OneToOneField(Media, models.CASCADE, primary_key=True, related_name="fingerprint")
    packed = models.BinaryField(blank=True)
    pending = models.BooleanField(default=False)  # stored, but not yet searched for near-duplicates
    # The size and the time of change of a stored file that could not be decoded. It stays pending.
    failed_on = models.TextField(blank=True)


class FingerprintKey(models.Model):
    """An entry of the search index: one moment of a video, keyed by a hash of its motion."""

    media = models.ForeignKey(Media, models.CASCADE, related_name="+")
    key = models.BigIntegerField()
    position = models.PositiveIntegerField()  # in the fingerprint's pictures

    class Meta:
        constraints = [models.UniqueConstraint(name="key_once_a_video", fields=["key", "media"])]


class Appearance(models.Model):
    """What DINOv2 saw in a file, packed by `core.videos.overlap`. The overlap audit reads all of these."""

    media = models.OneToOneField(Media, models.CASCADE, primary_key=True, related_name="appearance")
    pending = models.BooleanField(default=True)  # stored, but not yet compared with the others
    # The hashes of earlier files that pass the test of MEV's paper with this one, but do not move alike.
    look_alikes = models.JSONField(default=list)
    packed = models.BinaryField()


class NearDuplicate(models.Model):
    """Two files with the same footage. A pair has one row, in which `media` has the lower hash."""

    media = models.ForeignKey(Media, models.CASCADE, related_name="+")
    other = models.ForeignKey(Media, models.CASCADE, related_name="+")
    share = models.FloatField()  # how much of the shorter video matches

    class Meta:
        db_table = "annotation_copy"
        constraints = [models.UniqueConstraint(name="pair_once", fields=["media", "other"])]
