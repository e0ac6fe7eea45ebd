"""Whether a kind of suggestion has earned its place, and which model's is shown."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from annotation.core.labels.questions import CAMERA
from annotation.core.suggestions.trials import TO_PROVE, TO_RETURN, TO_STAY, Trial

# A version is judged once it has been run on this share of the videos that it can be scored on.
SCORED_SHARE = 0.8


class Status(StrEnum):
    UNPROVEN = "unproven"  # there are too few held-out videos to tell, and it is shown meanwhile
    PROVEN = "proven"
    HIDDEN = "hidden"


# The gaps between these keep a borderline suggestion from coming and going with each new video.
SURENESS: dict[str, float] = {Status.PROVEN: TO_STAY, Status.UNPROVEN: TO_PROVE, Status.HIDDEN: TO_RETURN}


class Ruling(NamedTuple):
    """What has been decided about one model's suggestions of one kind."""

    key: str
    model: str
    is_local: bool
    status: str = Status.UNPROVEN
    leads: bool = False  # it is clearly better than the model that is usually shown


def rivals(key: str, local: str | None, endpoint: str | None, rulings: Sequence[Ruling]) -> list[Ruling]:
    """The rulings for these models. The usual one is first: geometry for the camera, or else the endpoint.

    A new local version takes over its predecessor's ruling until it has been scored itself. Otherwise each
    promotion would bring a hidden suggestion back for a while.
    """
    own = [one for one in rulings if one.key == key]
    found = []
    if endpoint:
        known = (one for one in own if not one.is_local and one.model == endpoint)
        found.append(next(known, Ruling(key, endpoint, False)))
    if local:
        found.append(
            next((one._replace(model=local) for one in own if one.is_local), Ruling(key, local, True))
        )
    return found[::-1] if key == CAMERA else found


def chosen(key: str, local: str | None, endpoint: str | None, rulings: Sequence[Ruling]) -> str | None:
    """The model whose suggestions of this kind are shown, if any."""
    allowed = [one for one in rivals(key, local, endpoint, rulings) if one.status != Status.HIDDEN]
    if len(allowed) < 2:
        return allowed[0].model if allowed else None
    usual, other = allowed
    alone_proven = key != CAMERA and (usual.status, other.status) == (Status.UNPROVEN, Status.PROVEN)
    return other.model if other.leads or alone_proven else usual.model


def is_waiting(trial: Trial | None, awaited: int) -> bool:
    """Whether a model has yet to be run on so many of the held-out videos that a verdict would be hasty."""
    scored = trial.videos if trial else 0
    return scored < SCORED_SHARE * (scored + awaited)


def next_status(before: str, trial: Trial | None) -> Status:
    if trial is None or not trial.has_enough:
        return Status.UNPROVEN
    return Status.PROVEN if trial.wins(SURENESS[before]) else Status.HIDDEN


def takes_lead(led_before: bool, contest: Trial | None) -> bool:
    return contest is not None and contest.wins(TO_STAY if led_before else TO_PROVE)
