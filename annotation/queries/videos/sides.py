"""Which videos must share their side of the train/test split. `actions.videos.sides` keeps them there."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db.models import Exists, OuterRef, Q

from annotation.models import Assignment, Media, NearDuplicate, Video

T = TypeVar("T")
BATCH = 900


def related_to(hashes: Iterable[str]) -> set[str]:
    """These files, their near-duplicates, parents, takes and groups, the same of those, and so on."""
    found, keys, edge = set[str](), {""}, set(hashes)
    while edge:
        found |= edge
        reached = set[str]()
        for some in batches(edge):
            pairs = NearDuplicate.objects.filter(Q(media__in=some) | Q(other__in=some))
            takes = Media.objects.filter(Q(pk__in=some) | Q(parent__in=some))
            reached.update(*pairs.values_list("media", "other"), *takes.values_list("pk", "parent"))
            new_keys = set(Video.objects.filter(media__in=some).values_list("group_key", flat=True)) - keys
            reached.update(Video.objects.filter(group_key__in=new_keys).values_list("media", flat=True))
            keys |= new_keys
        edge = set(filter(None, reached)) - found
    return found


def is_untouched(hashes: Iterable[str]) -> bool:
    """Whether nothing rests on these files' side yet: no answer, no result and no imported release."""
    answers = Assignment.objects.filter(item__video=OuterRef("pk"), state=Assignment.State.SUBMITTED)
    used = Q(Exists(answers)) | Q(final__isnull=False) | Q(origin__isnull=False)
    return not any(Video.objects.filter(used, media__in=some).exists() for some in batches(hashes))


def saw_suggestion(hashes: Iterable[str]) -> bool:
    """Whether anyone was shown a model's suggestion for one of these files, answered or not."""
    shown = Assignment.objects.filter(Q(prelabel__isnull=False) | Q(shown__isnull=False))
    return any(shown.filter(item__video__media__in=some).exists() for some in batches(hashes))


def batches(values: Iterable[T]) -> Iterator[list[T]]:
    """Lists that are short enough for one query."""
    rest = iter(values)
    while batch := list(islice(rest, BATCH)):
        yield batch
