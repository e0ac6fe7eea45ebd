"""What the queue needs to know about each kind of work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from annotation.actions import boundaries, review
from annotation.models import Assignment, Item, Kind

Content = dict[str, Any]


@dataclass(frozen=True)
class Rules:
    begin: Callable[[Assignment], None]  # on a new lease, before it is saved
    check_draft: Callable[[Assignment, Content], Content]  # both give the content in its one stored form
    check: Callable[[Assignment, Content], Content]
    record: Callable[[Assignment, Content], None]
    complete: Callable[[Item], None] = lambda item: None  # once every slot has an answer


RULES: dict[str, Rules] = {
    Kind.BOUNDARIES: Rules(
        boundaries.begin, boundaries.check_draft, boundaries.check, boundaries.record, boundaries.complete
    ),
    Kind.REVIEW: Rules(review.begin, boundaries.check_draft, review.check, review.record),
}
