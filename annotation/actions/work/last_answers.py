"""With `skip_settled`, an item goes to a bare majority first, and to one more person only while that can
change its result. Callers hold the transaction.

The further slots are added one at a time. Were they there from the start, people who work at the same time
would take them before anything is settled.
"""

from collections import defaultdict
from collections.abc import Sequence

from annotation.actions.jobs import queueing
from annotation.actions.work import slots
from annotation.models import Assignment, Item, Job


def add_slot_if_needed(assignment: Assignment) -> None:
    """Call it once an answer is recorded that would finish the item, before the item counts it."""
    item = assignment.item
    if not (item.work_kind.can_settle_early and item.project.skip_settled):
        return
    if (wanted := _slots_needed(item, item.answered + 1)) > item.slots:
        slots.resize(item.project_id, item.kind, [item.pk], wanted)
        item.refresh_from_db(fields=["slots", "missing", "free"])
        assignment.refresh_from_db(fields=["slot", "slots"])
        if item.project.is_demo:
            queueing.renew(Job.Kind.SIMULATE, item.project_id, item.pk, send=True)


def fit(project_id: int, kind: str, item_ids: Sequence[int]) -> None:
    """Gives unfinished items as many slots as the project's settings and their answers now ask for."""
    by_size = defaultdict[int, list[int]](list)
    for item in Item.objects.filter(pk__in=item_ids).select_related("video__project", "video__media"):
        if (wanted := _slots_needed(item, item.answered)) != item.slots:
            by_size[wanted].append(item.pk)
    for wanted, alike in by_size.items():
        slots.resize(project_id, kind, alike, wanted)


def _slots_needed(item: Item, answered: int) -> int:
    kind = item.work_kind
    most = kind.most_people(item)
    first = min(kind.people_for(item.video), most)
    if answered < first or answered >= most:
        return max(first, answered)
    return answered + (not kind.is_settled(item))
