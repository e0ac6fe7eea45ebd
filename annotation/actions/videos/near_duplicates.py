"""Finds each video's near-duplicates, and puts it on their side of the train/test split."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import transaction
from django.db.models import Count, Q

from annotation.actions.jobs.queueing import OnProgress
from annotation.actions.videos import sides
from annotation.adapters.ffmpeg import analysis, small_pictures
from annotation.adapters.storage import media_files
from annotation.adapters.storage.video_parts import playable
from annotation.core.videos import near_duplicates
from annotation.core.videos.near_duplicates import Pictures, unpack
from annotation.models import Media
from annotation.models.near_duplicates import Appearance, Fingerprint, FingerprintKey, NearDuplicate
from annotation.queries.videos.near_duplicates import family_of, fingerprint_of
from annotation.queries.videos.sides import batches
from annotation.queries.videos.video_list import frame_table

# A key that this many videos share says little. Indexing no more by it bounds what a search reads.
MAX_VIDEOS_PER_KEY = 16


def find(packed: bytes) -> dict[str, float]:
    """The hash of each near-duplicate of a fingerprint, with the share of the shorter video that matches."""
    pictures = unpack(packed)
    shares = {}
    for sha256, near in near_duplicates.candidates(_hits(pictures), len(pictures)).items():
        shares[sha256] = near_duplicates.share(fingerprint_of(sha256), pictures, near)
    return {sha256: share for sha256, share in shares.items() if share >= near_duplicates.MIN_SHARE}


def record(media: Media, packed: bytes, new: bool) -> None:
    """Indexes a fingerprint and links its near-duplicates. Call it outside any transaction.

    Only a `new` file, which nothing has used yet, may leave the test side. Keys are committed before the
    search, so of two near-duplicates that are recorded at once, at least one finds the other.
    """
    with transaction.atomic():
        # If the job is running for a second time, the file may have been used since the first.
        new = new and not Fingerprint.objects.filter(media=media, pending=False).exists()
        Fingerprint.objects.update_or_create(
            media=media, defaults={"packed": packed, "pending": True, "failed_on": ""}
        )
    _index(media, unpack(packed))
    shares = find(packed)
    for sha256 in family_of(media) & shares.keys():
        del shares[sha256]
    with transaction.atomic():
        held_out = sides.join(media.pk, shares, may_follow=new)
        link(media, shares)
        Fingerprint.objects.filter(media=media).update(pending=False)
    media.held_out = held_out


def link(media: Media, shares: dict[str, float]) -> list[NearDuplicate]:
    """Stores the pairs, and returns those that are new. The caller has put them on one side."""
    pairs = [
        NearDuplicate(media_id=min(media.pk, s), other_id=max(media.pk, s), share=shares[s]) for s in shares
    ]
    if pairs:
        known = set(
            NearDuplicate.objects.filter(Q(media=media) | Q(other=media)).values_list("media", "other")
        )
        pairs = [pair for pair in pairs if (pair.media_id, pair.other_id) not in known]
    return NearDuplicate.objects.bulk_create(pairs, ignore_conflicts=True)


def catch_up(project_id: int, on_progress: OnProgress) -> None:
    """Records the project's files that have no fingerprint, or for which `record` was interrupted.

    A freed file is passed over until it has its pictures again, and a damaged one until it has been replaced.
    """
    is_stored = Q(has_proxy=True) | Q(has_preview=True)
    unfinished = Media.objects.filter(Q(is_stored, fingerprint__isnull=True) | Q(fingerprint__pending=True))
    waiting = list(unfinished.filter(videos__project=project_id).values_list("pk", flat=True))
    for done, sha256 in enumerate(waiting, 1):
        with media_files.content_lock(sha256):
            media = unfinished.filter(pk=sha256).first()  # another worker may have got there first
            if media and (packed := _fingerprint_stored(media)):
                record(media, packed, new=False)
        on_progress(done / len(waiting))


@transaction.atomic
def hold_out(media: Media) -> None:
    """Moves a file and its whole group to the test side, as when an imported release has it there."""
    sides.hold_out(media.pk)
    media.held_out = True


@transaction.atomic
def forget(media: Media) -> None:
    """Deletes the fingerprint. Its pairs stay, so that the videos which it linked remain one group."""
    Fingerprint.objects.update_or_create(media=media, defaults={"packed": b"", "pending": False})
    FingerprintKey.objects.filter(media=media).delete()
    Appearance.objects.filter(media=media).delete()


def _hits(pictures: Pictures) -> Iterator[tuple[str, int]]:
    for positions in near_duplicates.search_keys(pictures):
        for keys in batches(positions):
            rows = FingerprintKey.objects.filter(key__in=keys).values_list("key", "media", "position")
            yield from ((sha256, position - positions[key]) for key, sha256, position in rows)


def _index(media: Media, pictures: Pictures) -> None:
    positions = near_duplicates.index_keys(pictures)
    for keys in batches(positions):
        counts = FingerprintKey.objects.filter(key__in=keys).values_list("key").annotate(videos=Count("*"))
        full = {key for key, videos in counts if videos >= MAX_VIDEOS_PER_KEY}
        rows = [FingerprintKey(media=media, key=key, position=positions[key]) for key in set(keys) - full]
        FingerprintKey.objects.bulk_create(rows, ignore_conflicts=True)


def _fingerprint_stored(media: Media) -> bytes | None:
    """Returns None for a lost or damaged proxy or preview, which must not stop the other videos."""
    earlier = Fingerprint.objects.filter(media=media).first()
    if earlier and earlier.packed:  # only the search was interrupted
        return bytes(earlier.packed)
    name = media_files.media_name(media.pk, playable(media))
    files = media_files.listing(media_files.media_name(media.pk, ""))
    state = next((f"{one.size_bytes} {one.changed_s}" for one in files if one.name == name), None)
    if state is None or (earlier and earlier.failed_on == state):
        return None
    with media_files.work_folder("fingerprint") as folder, suppress(small_pictures.Undecodable):
        video, size = media_files.fetch(name, folder), (media.width, media.height)
        return analysis.fingerprint_stored(video, frame_table(media.pk), size, folder)
    Fingerprint.objects.update_or_create(media=media, defaults={"pending": True, "failed_on": state})
    return None
