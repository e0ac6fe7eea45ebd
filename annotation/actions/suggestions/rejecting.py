"""Rejecting one suggestion, and taking that back. Neither touches the person's draft."""

from django.db import transaction

from annotation.actions.suggestions.showing import Name, Shown, show
from annotation.core.errors import Conflict, InvalidInput
from annotation.models import Item, Rejection, User


@transaction.atomic
def reject(user: User, assignment_id: int, name: Name) -> Shown:
    shown = _shown_with(user, assignment_id, name)
    if name not in shown.rejected():
        Rejection.objects.create(user=user, video=shown.assignment.item.video, **shown.places[name]._asdict())
    return shown


@transaction.atomic
def restore(user: User, assignment_id: int, name: Name) -> Shown:
    shown = _shown_with(user, assignment_id, name)
    # Rejections of two earlier suggestions can both be near enough to apply.
    while rejection := shown.rejected().get(name):
        Rejection.objects.filter(user=user, video=shown.assignment.item.video, **rejection._asdict()).delete()
    return shown


def _shown_with(user: User, assignment_id: int, name: Name) -> Shown:
    shown = show(user, assignment_id)
    if shown.assignment.item.state != Item.State.OPEN:
        raise Conflict("This work is no longer open, so its suggestions cannot change.")
    if name not in shown.places:
        raise InvalidInput("No such suggestion was shown to you.")
    return shown
