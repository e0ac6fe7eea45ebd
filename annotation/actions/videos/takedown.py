"""Erasing a removed video's files. Its answers, its history and the reason stay."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.actions import audit
from annotation.actions.steering import attention
from annotation.actions.videos import erasures, near_duplicates
from annotation.adapters.storage import media_files
from annotation.core.errors import Conflict, InvalidInput
from annotation.models import AuditEntry, KeepScore, Media, Membership, User, Video
from annotation.queries.backups import erasing


def erase(admin: Membership, video: Video, note: str = "") -> bool:
    """Erases the video with all its takes, and returns whether the files were deleted.

    They stay for as long as another project has the same video.
    """
    with media_files.content_lock(video.sha256):
        with transaction.atomic():
            video.refresh_from_db()
            if video.hold != Video.Hold.REMOVED or video.media is None:
                raise Conflict("Only a removed video that has files can be erased.")
            if video.parent:
                raise Conflict(
                    f"A take's frames are in its parent's file. Erase {video.parent.name} instead."
                )
            if not note.strip() and not video.reports.exists():
                raise InvalidInput("Say why it is erased. The reason stays on record.")
            _mark_erased(admin.user, video, note.strip())
        erasures.record()
    try:
        for take in Media.objects.filter(parent=video.media, erased=False):
            _delete_files(take)
        return _delete_files(video.media)
    except media_files.StoreFailure as failure:
        raise media_files.StoreFailure(f"{failure} The files will be erased once that is fixed.") from None


def erase_again(video: Video) -> None:
    """Repeats an erasure inside a restore's transaction. `sweep` deletes the files afterwards."""
    attention.take_out(video)
    _mark_erased(None, video, "It was erased after the restored backup was begun.")


def sweep() -> None:
    """Finishes the erasures that a crash, or a store that could not be reached, interrupted."""
    erasures.record()
    for media in erasing():
        _delete_files(media)


def _mark_erased(actor: User | None, video: Video, note: str) -> None:
    left = Video.objects.filter(Q(pk=video.pk) | Q(parent=video), erased_at=None)
    AuditEntry.objects.bulk_create(audit.entry(actor, "erased", one, note=note) for one in left)
    KeepScore.objects.filter(video__in=left).delete()  # it is made from the pictures
    left.update(erased_at=timezone.now())
    video.refresh_from_db(fields=["erased_at"])


def _delete_files(media: Media) -> bool:
    with media_files.content_lock(media.pk):
        if media.videos.filter(erased_at=None).exists():
            return False
        media_files.discard(media_files.media_name(media.pk, ""))
        with transaction.atomic():
            media.erased = True
            media.save(update_fields=["erased"])
            near_duplicates.forget(media)
        return True
