"""What learning an attribute and learning what is worth keeping have in common."""

import json
import logging
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar

from django.db import transaction

from annotation.actions.jobs import queueing
from annotation.core.errors import ToolFailure
from annotation.core.heads.fitting import FOLDS
from annotation.core.segmenters.prelabels import changes_needed
from annotation.models import StoredHead, Video

logger = logging.getLogger(__name__)

T = TypeVar("T")
FAILURES_IN_A_ROW = 5


def checksum(*labels: object) -> int:
    return zlib.crc32(json.dumps(labels).encode())


def lack_of_sources(groups: Iterable[int]) -> str:
    if (count := len(set(groups))) < FOLDS:
        return f"Learning needs videos of {FOLDS} different parents or groups, and has {count}."
    return ""


def is_due(head: StoredHead, labels: Collection[int], usable: Collection[int], forced: bool) -> bool:
    """Whether enough of the labels' checksums are new. Each new version must earn its place afresh.

    `usable` has the ids of the videos that may be learnt from. A head forgets any other without delay.
    """
    before, now = set(head.tried), set(labels)
    changes = max(len(now - before), len(before - now))
    if not before or not set(usable).issuperset(head.learnt_from):
        return True
    return changes >= (1 if forced else changes_needed(len(before)))


def conclude(
    head: StoredHead,
    weights: dict[str, Any] | None,
    outcome: str,
    tried: Collection[int] = (),
    learnt_from: Collection[int] = (),
) -> None:
    """Puts these weights in use, or none."""
    head.number += bool(weights and weights != head.weights)
    head.weights, head.outcome = weights, outcome
    head.tried, head.learnt_from = sorted(tried), sorted(learnt_from)
    with transaction.atomic():
        head.save()


def from_each(
    videos: Sequence[Video], read: Callable[[Video], T], on_progress: queueing.OnProgress
) -> dict[int, T]:
    """By the video's id. A damaged video is left out, but several in a row mean that the model is broken."""
    found, failures = {}, 0
    for done, video in enumerate(videos):
        on_progress(done / len(videos))
        try:
            found[video.pk], failures = read(video), 0
        except ToolFailure as failure:
            if (failures := failures + 1) >= FAILURES_IN_A_ROW:
                raise
            logger.warning("Nothing is learnt from %s: %s", video.uuid, failure)
    return found
