"""Keeps related videos on one side of the train/test split. Callers hold the transaction.

Near-duplicates are related, as are a parent and its takes, and a project's videos that have the same `group`
in their metadata. Related videos are on one side already, so joining two sets of them reads one video of
each, and reads a whole set only if it has to move.
"""

import hashlib
from collections.abc import Collection

from annotation.actions import triage
from annotation.models import Media, Video
from annotation.queries.videos.sides import batches, is_untouched, related_to, saw_suggestion


def join(sha256: str, others: Collection[str], may_follow: bool) -> bool:
    """Puts a file on one side with `others`, before they become related. Returns whether that is held out.

    The test side wins. But a file that `may_follow` takes the side of the others, provided that nobody has
    worked on it or on any relative of it. Otherwise nearly every large group would end up held out.
    """
    sides = dict(Media.objects.filter(pk__in={sha256, *others}).values_list("pk", "held_out"))
    held_out = {member for member, side in sides.items() if side}
    if held_out in (set(), set(sides)):
        return bool(held_out)
    if may_follow and held_out == {sha256} and is_untouched(own := related_to([sha256])):
        _move(own, held_out=False)
        return False
    _move(related_to(set(sides) - held_out), held_out=True)
    return True


def join_late(sha256: str, other: str) -> None:
    """Like `join`, for two files on either of which work may have begun."""
    _spare_suggested(other, sha256)
    _spare_suggested(sha256, other)
    join(sha256, [other], may_follow=True)


def hold_out(sha256: str) -> None:
    _move(related_to([sha256]), held_out=True)


def set_group(video: Video, name: str) -> None:
    """Moves the video into the group of this name, or with an empty name into none."""
    key = hashlib.sha256(f"{video.project_id} {name}".encode()).hexdigest() if name else ""
    own = Video.objects.filter(pk=video.pk)
    if not own.exclude(group_key=key).update(group_key=""):
        return
    if key and video.media_id:
        member = Video.objects.filter(group_key=key, media__isnull=False).values_list("media", flat=True)[:1]
        for other in member:
            _spare_suggested(video.media_id, other)
            join(video.media_id, [other], may_follow=True)
    own.update(group_key=key)
    video.group_key = key


def _spare_suggested(sha256: str, member: str) -> None:
    """Moves a held-out group that nobody has worked on to the side of a file that had a suggestion shown.

    A table can be read after work has begun, and that file's answers would not be blind on the test side.
    """
    sides = dict(Media.objects.filter(pk__in=[sha256, member]).values_list("pk", "held_out"))
    if sides[sha256] or not sides[member]:
        return
    if saw_suggestion(related_to([sha256])) and is_untouched(group := related_to([member])):
        _move(group, held_out=False)


def _move(hashes: set[str], held_out: bool) -> None:
    for some in batches(hashes):
        moving = list(
            Media.objects.filter(pk__in=some).exclude(held_out=held_out).values_list("pk", flat=True)
        )
        Media.objects.filter(pk__in=moving).update(held_out=held_out)
        triage.follow_sides(moving)
