"""Whether a kind of suggestion has earned its place, and which model's is shown."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from annotation.core.labels.questions import CAMERA


class Status(StrEnum):
    UNPROVEN = "unproven"  # there are too few held-out videos to tell, and it is shown meanwhile
    PROVEN = "proven"
    HIDDEN = "hidden"


def usual_order(key: str, local: str | None, endpoint: str | None) -> list[str]:
    """Until one is known to be better, geometry is first for the camera, and the endpoint for the rest."""
    return list(filter(None, (local, endpoint) if key == CAMERA else (endpoint, local)))


def ranked(models: Sequence[str], records: Mapping[str, tuple[str, bool]]) -> list[str]:
    """The models whose suggestions of one kind may be shown, the one to show first.

    `models` is in the usual order. A record is a model's status, and whether it is known to be the better.
    """
    known = {model: records.get(model, (Status.UNPROVEN, False)) for model in models}
    return sorted((one for one in known if known[one][0] != Status.HIDDEN), key=lambda one: not known[one][1])
