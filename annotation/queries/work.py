"""Who can take which item, and which items nobody can finish."""

from datetime import datetime

from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Value

from annotation.core.errors import NotFound
from annotation.models import Assignment, Item, KeptDraft, Kind, Membership, Project, Role, User
from annotation.queries.people import workers
from annotation.queries.prepared import prepared

State = Assignment.State
SPENT = (State.SUBMITTED, State.SKIPPED)
LARGEST_ID = 2**63 - 1
WITH_VIDEO = ("item__project", "item__video__media")


def own_assignment(user: User, assignment_id: int, lock: bool = False) -> Assignment:
    load = _assignment_locked if lock else _assignment
    found = next(iter(load(user.pk, assignment_id)), None) if assignment_id <= LARGEST_ID else None
    if found is None or found.role not in Kind(found.item.kind).role.and_above():  # type: ignore[attr-defined]
        raise NotFound("This assignment is not yours, or an admin has ended your part in it.")
    found.user = user
    return found


def _while_a_member(user_id: int, assignment_id: int) -> QuerySet[Assignment]:
    member = {"item__project__memberships__user": user_id, "item__project__memberships__active": True}
    mine = Assignment.objects.filter(pk=assignment_id, user=user_id, **member)
    return mine.annotate(role=F("item__project__memberships__role")).select_related(*WITH_VIDEO)


_assignment = prepared(_while_a_member)
_assignment_locked = prepared(lambda *ids: _while_a_member(*ids).select_for_update(of=["self", "item"]))


@prepared
def unfinished_assignments(user_id: int, kind: str) -> QuerySet[Assignment]:
    """Leases, and lapsed ones on items that are still open, oldest first."""
    mine = Assignment.objects.filter(user=user_id, state__in=[State.LEASED, State.LAPSED])
    return (
        mine.filter(item__kind=kind, item__state=Item.State.OPEN).select_related("item").order_by("leased_at")
    )


@prepared
def expired_leases(now: datetime) -> QuerySet[Assignment]:
    return Assignment.objects.filter(state=State.LEASED, expires_at__lt=now)


def open_items(member: Membership, kind: Kind) -> QuerySet[Item]:
    """The items that this person may still work on."""
    return _open_items(kind, member.project_id, member.user_id, Q(state__in=SPENT))


def next_item(member: Membership, kind: Kind, passing: int, **only: object) -> Item | None:
    """The item nearest completion with a slot for this person, locked. `passing` is an assignment's id."""
    ids = member.project_id, member.user_id, passing
    return next(
        iter(_claimable(kind, *ids).filter(**only)[:1] if only else _FIRST_CLAIMABLE[kind](*ids)), None
    )


def _claimable(kind: Kind, project_id: int, user_id: int, passing: int) -> QuerySet[Item]:
    items = _open_items(kind, project_id, user_id, ~Q(state=State.LAPSED) | Q(pk=passing)).filter(free__gt=0)
    return items.select_for_update(of=["self"]).select_related("video__media").order_by("missing", "id")


_FIRST_CLAIMABLE = {kind: prepared(lambda *ids, kind=kind: _claimable(kind, *ids)[:1]) for kind in Kind}


def _open_items(kind: Kind, project_id: int, user_id: int, ruling_out: Q) -> QuerySet[Item]:
    ruled_out = Assignment.objects.filter(ruling_out, item=OuterRef("pk"), user=user_id)
    items = Item.objects.filter(~Exists(ruled_out), project=project_id, kind=kind, state=Item.State.OPEN)
    return items.exclude(_better_left_to_others(project_id, user_id)) if kind == Kind.REVIEW else items


def _better_left_to_others(project_id: int, user_id: int) -> Q:
    """This person was one of the annotators, and there is a reviewer who was not and has not skipped it."""
    answered = Assignment.objects.filter(
        item=OuterRef("consensus__item"), user=user_id, state=State.SUBMITTED
    )
    involved = Assignment.objects.filter(
        Q(item=OuterRef(OuterRef("consensus__item")), state=State.SUBMITTED)
        | Q(item=OuterRef(OuterRef("pk")), state=State.SKIPPED),
        user=OuterRef("user"),
    )
    return Q(Exists(answered)) & Q(Exists(workers(project_id, Role.REVIEWER).filter(~Exists(involved))))


def stalled_items(project: Project) -> QuerySet[Item]:
    """Open items that lack more answers than there are people left to give them."""
    items = project.items.filter(state=Item.State.OPEN)
    stalled = Q()
    for kind in Kind:
        people = list(workers(project, kind.role).values_list("user", flat=True))
        spent = Count("assignments", filter=Q(assignments__user__in=people, assignments__state__in=SPENT))
        items = items.alias(**{f"{kind}_left": Value(len(people)) - spent})
        stalled |= Q(kind=kind, missing__gt=F(f"{kind}_left"))
    return project.items.filter(pk__in=items.filter(stalled).values("pk"))


def blocked_items(project: Project) -> QuerySet[Item]:
    """Stalled items, and skipped ones: the only person left for those may be an admin who never labels."""
    skipped = Assignment.objects.filter(
        state=State.SKIPPED, item__project=project, item__state=Item.State.OPEN
    )
    stalled = Q(pk__in=stalled_items(project).values("pk"))
    skips = Assignment.objects.filter(state=State.SKIPPED).select_related("user")
    return (
        Item.objects.filter(stalled | Q(pk__in=skipped.values("item")))
        .annotate(stalled=stalled)
        .select_related("video")
        .prefetch_related(Prefetch("assignments", skips, to_attr="skips"))
        .order_by("missing", "id")
    )


def own_work(member: Membership) -> QuerySet[Assignment]:
    """What this person has answered, skipped or begun, newest first."""
    mine = Assignment.objects.filter(user=member.user, item__project=member.project)
    return (
        mine.filter(Q(state__in=SPENT) | Q(draft__isnull=False))
        .annotate(has_kept_drafts=Exists(KeptDraft.objects.filter(assignment=OuterRef("pk"))))
        .select_related(*WITH_VIDEO)
        .order_by("-updated_at", "-id")
    )
