"""Handing out work: one mechanism for every kind."""

from uuid import UUID

from django.db import transaction

from annotation.actions import audit, slots
from annotation.actions.kinds import RULES
from annotation.core.errors import Conflict, Forbidden, InvalidInput
from annotation.models import Assignment, Item, Kind, Membership, User
from annotation.queries.people import member_of, memberships_of
from annotation.queries.work import WITH_VIDEO, open_items, own_assignment

State = Assignment.State


@transaction.atomic
def claim(
    user: User, kind: Kind, project: str | None = None, ahead_of: int | None = None, video: UUID | None = None
) -> Assignment | None:
    """The person's own lease, or else a new one on the item nearest completion.

    `ahead_of` passes over that one assignment, so a page can hold the next too, but never a third.
    `video` asks for that video's item alone.
    """
    members = [member_of(user, project, kind.role)] if project else _memberships_for(user, kind)
    unfinished = list(
        Assignment.objects.filter(
            user=user,
            state__in=[State.LEASED, State.LAPSED],
            item__kind=kind,
            item__state=Item.State.OPEN,
            item__project__in=[member.project_id for member in members],
        )
        .select_related(*WITH_VIDEO)
        .order_by("leased_at")
    )
    leases = [held for held in unfinished if held.state == State.LEASED]
    for lease in leases:
        if lease.pk != ahead_of and video in (None, lease.item.video.uuid):
            slots.extend(lease)
            lease.save(update_fields=["expires_at"])
            return lease

    slots.release_expired()
    earlier = {held.item_id: held for held in unfinished if held.state == State.LAPSED}
    passed = [held.item_id for held in unfinished if held.pk == ahead_of or held.state == State.LEASED]
    drafted = [item_id for item_id, held in earlier.items() if held.draft]
    item = _next_item(members, kind, passed, drafted, video)
    if item is None:
        return None
    if len(leases) > 1:
        slots.release(Assignment.objects.filter(pk__in=[lease.pk for lease in leases[1:]]))
    assignment = earlier.get(item.pk) or Assignment()
    assignment.item, assignment.user = item, user
    slots.take_slot(assignment)
    RULES[kind].begin(assignment)
    assignment.save()
    return assignment


@transaction.atomic
def skip(user: User, assignment_id: int, reason: str) -> None:
    if not reason.strip():
        raise InvalidInput("Say why you are skipping it, so that an admin can help.")
    assignment = own_assignment(user, assignment_id, lock=True)
    if assignment.state == State.SUBMITTED:
        raise Conflict("You have already answered this one.")
    if assignment.state == State.SKIPPED:
        return
    mine = Assignment.objects.filter(pk=assignment.pk)
    slots.release(mine)
    mine.update(state=State.SKIPPED, skip_reason=reason.strip())
    audit.record(user, "skipped", assignment.item.video, note=reason.strip())


def _memberships_for(user: User, kind: Kind) -> list[Membership]:
    members = [member for member in memberships_of(user) if member.role in kind.role.and_above()]
    if not members:
        raise Forbidden(f"This queue needs the {kind.role} role in a project.")
    return members


def _next_item(
    members: list[Membership], kind: Kind, passed: list[int], drafted: list[int], video: UUID | None
) -> Item | None:
    found = []
    for member in members:
        items = open_items(member, kind).filter(free__gt=0).select_for_update(of=["self"])
        items = items.select_related("video__media")
        if passed:
            items = items.exclude(pk__in=passed)
        if video:
            items = items.filter(video__uuid=video)
        # What someone had begun comes back to them first.
        item = (items.filter(pk__in=drafted).first() if drafted else None) or items.first()
        if item:
            item.project = member.project
            found.append(item)
    return min(found, key=lambda item: (item.pk not in drafted, item.missing, item.pk), default=None)
