"""Who can take which item, and which items nobody can finish."""

from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Value

from annotation.core.errors import NotFound
from annotation.models import Assignment, Item, KeptDraft, Kind, Membership, Project, Role, User
from annotation.queries.people import workers

State = Assignment.State
SPENT = (State.SUBMITTED, State.SKIPPED)
WITH_VIDEO = ("item__project", "item__video__media")


def own_assignment(user: User, assignment_id: int, lock: bool = False) -> Assignment:
    mine = Assignment.objects.filter(
        pk=assignment_id,
        user=user,
        item__project__memberships__user=user,
        item__project__memberships__active=True,
    ).annotate(role=F("item__project__memberships__role"))
    locked = mine.select_for_update(of=["self", "item"]) if lock else mine
    found = next(iter(locked.select_related(*WITH_VIDEO)), None)
    if found is None or found.role not in Kind(found.item.kind).role.and_above():
        raise NotFound("There is no such assignment, or it is not yours.")
    found.user = user
    return found


def open_items(member: Membership, kind: Kind) -> QuerySet[Item]:
    """The items that this person may still work on, nearest completion first."""
    spent = Assignment.objects.filter(item=OuterRef("pk"), user=member.user_id, state__in=SPENT)
    items = Item.objects.filter(~Exists(spent), project=member.project_id, kind=kind, state=Item.State.OPEN)
    if kind == Kind.REVIEW:
        items = items.exclude(_better_left_to_others(member))
    return items.order_by("missing", "id")


def _better_left_to_others(member: Membership) -> Q:
    """This person was one of the annotators, and there is a reviewer who was not and has not skipped it."""
    answered = Assignment.objects.filter(
        item=OuterRef("consensus__item"), user=member.user_id, state=State.SUBMITTED
    )
    involved = Assignment.objects.filter(
        Q(item=OuterRef(OuterRef("consensus__item")), state=State.SUBMITTED)
        | Q(item=OuterRef(OuterRef("pk")), state=State.SKIPPED),
        user=OuterRef("user"),
    )
    return Q(Exists(answered)) & Q(
        Exists(workers(member.project_id, Role.REVIEWER).filter(~Exists(involved)))
    )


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
