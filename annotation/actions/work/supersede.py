"""Superseding a work item with a new one, and undoing that. Callers hold the transaction."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

from django.db.models import QuerySet

from annotation.actions.work import slots
from annotation.core.labels import label_sets
from annotation.models import (
    Answer,
    Assignment,
    Item,
    LabelAnswer,
    LockedAnswer,
    Rating,
    TriageAnswer,
    Video,
    Vote,
)
from annotation.queries.labels.label_queries import scope_of

# An answer of any kind, with its content as a submit would give it.
Carried = tuple[Answer | LabelAnswer | Vote | Rating | TriageAnswer, Any]


def withdraw(items: QuerySet[Item]) -> None:
    """Takes the unfinished items out of their queue. Their answers and drafts stay."""
    if pks := [pk for pk, missing in items.values_list("pk", "missing") if missing]:
        slots.release(Assignment.objects.filter(item__in=pks))
        Item.objects.filter(pk__in=pks).update(state=Item.State.SHELVED)


def supersede(items: QuerySet[Item]) -> None:
    withdraw(items)
    items.update(superseded=True)


def open_successor(
    old: Item,
    video: Video,
    carried: Sequence[Carried],
    replace: bool,
    with_drafts: bool = True,
    **fields: Any,
) -> Item:
    """Supersedes `old` with an item that has the `carried` answers. `replace` asks again for the others."""
    supersede(Item.objects.filter(pk=old.pk))
    kind, people = old.kind, len(carried) if carried and not replace and not old.missing else old.slots
    if old.work_kind.is_benchmark:
        subject = {name: getattr(old, name) for name in ("benchmark_item_version_id", "model_output_id")}
        item = slots.open_side_item(video, kind, people, replaces=old, doubt=old.doubt, **subject)
    else:
        number = slots.next_round(video, kind)
        item = slots.open_item(video, kind, people, replaces=old, round=number, note=old.note, **fields)
    _add_answers(item, carried)
    if with_drafts:
        _carry_drafts(old, item)
    slots.resume(item, video)
    return item


def reinstate(old: Item, successor: Item, answers: Iterable[Carried], with_drafts: bool = True) -> None:
    """Brings `old` back, with as many of its successor's `answers` as it has room for.

    The caller supersedes the successor, and resumes the item.
    """
    old.refresh_from_db()
    old.superseded = False
    old.save(update_fields=["superseded"])
    if old.missing:
        _add_answers(old, answers)
        if with_drafts:
            _carry_drafts(successor, old)


def _add_answers(item: Item, carried: Iterable[Carried]) -> None:
    """Nobody may hold a lease on the item. A person's newer answer revises the one that they have there."""
    parts = {part.user_id: part for part in item.assignments.all()}
    free = sorted(set(range(item.slots)) - {part.slot for part in parts.values()})
    for answer, content in carried:
        source = answer.assignment
        assert source, "a judge model's ratings belong to no item"
        part = parts.get(source.user_id) or Assignment(item=item, user_id=source.user_id)
        if part.submitted == content or (part.slot is None and not free):
            continue
        if part.slot is None:
            part.state, part.slot, part.slots = Assignment.State.SUBMITTED, free.pop(0), item.slots
        part.draft, part.submitted, part.active_ms = None, content, source.active_ms
        part.prelabel_id, part.shown_id = source.prelabel_id, source.shown_id  # a revision is assisted too
        part.not_asked = source.not_asked and label_sets.without(scope_of(item), content)
        part.save()
        _copy(answer, part, **{"content": content} if isinstance(answer, LabelAnswer) else {})
        _carry_locked_answer(source, part)
    item.missing = item.free = len(free)
    item.save(update_fields=["missing", "free"])


def _carry_drafts(old: Item, new: Item) -> None:
    """Carries drafts, locked answers and skips over, so that nobody is asked again for what they skipped."""
    parts = {part.user_id: part for part in new.assignments.all()}
    for begun in old.assignments.select_related("locked_answer"):
        part = parts.get(begun.user_id) or Assignment(item=new, user_id=begun.user_id)
        if bool(begun.submitted) != bool(part.submitted):
            continue  # one of the two answers is voided or set aside
        skipped = begun.state == Assignment.State.SKIPPED
        edited = begun.draft and begun.draft != part.draft and (begun.revision or not part.draft)
        if edited:
            part.draft, part.prelabel_id, part.shown_id = begun.draft, begun.prelabel_id, begun.shown_id
            part.revision += bool(part.pk)  # so that an open tab learns that it is stale
        if skipped:
            part.state, part.skip_reason = begun.state, begun.skip_reason
        if edited or skipped or hasattr(begun, "locked_answer"):
            part.save()
            _carry_locked_answer(begun, part)


def _carry_locked_answer(source: Assignment, target: Assignment) -> None:
    locked = target.item.work_kind.locks_answer and LockedAnswer.objects.filter(assignment=source).first()
    if locked and not LockedAnswer.objects.filter(assignment=target).exists():
        _copy(locked, target)


def _copy(row: Any, assignment: Assignment, **changes: Any) -> None:
    """The copy keeps the time at which it was first given."""
    again = copy(row)
    again.pk, again._state.adding, again.assignment = None, True, assignment
    again.save()
    type(row).objects.filter(pk=again.pk).update(created_at=row.created_at, **changes)
