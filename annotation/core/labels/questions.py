"""The questions that are asked about an event, their valid answers, and how a majority settles them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from annotation.core.boundaries.consensus import bare_majority
from annotation.core.errors import InvalidInput
from annotation.core.labels import camera

NOT_SURE = "not-sure"
CAMERA = "camera"
CAMERA_LABEL, CAMERA_FLAG = "camera_motion_label", "has_camera_motion"


class Form(StrEnum):
    CAMERA = "camera"
    YES_NO = "yes-no"
    CHOICE = "choice"


@dataclass(frozen=True)
class Asked:
    key: str
    label: str
    help: str
    form: str
    options: Sequence[str] = ()
    retired: bool = False
    backfill: bool = False  # also asked of events that were labelled before it was added


def checked_answer(question: Asked, given: Any) -> Any:
    if given == NOT_SURE:
        return given
    if question.form == Form.CAMERA:
        return camera.checked_moves(given)
    if question.form == Form.YES_NO and not isinstance(given, bool):
        raise InvalidInput(f'Answer true, false or "{NOT_SURE}".')
    if question.form == Form.CHOICE and given not in question.options:
        raise InvalidInput(f"Answer one of: {', '.join(question.options)}, {NOT_SURE}.")
    return given


def majority(answers: Sequence[Any]) -> Any | None:
    """What more than half of the people said. Those who were not sure count as people, but never win.

    A camera answer is one value, so three people who saw three different moves settle nothing.
    """
    return next((a for a in answers if a != NOT_SURE and 2 * answers.count(a) > len(answers)), None)


def could_change(answers: Sequence[Any], people: int) -> bool:
    """Whether these answers have no majority of `people` yet, and the others' answers could still make one.

    None stands for someone who was not asked.
    """
    most = max((answers.count(a) for a in answers if a not in (None, NOT_SURE)), default=0)
    return most < bare_majority(people) <= most + people - len(answers)


def field_of(key: str) -> str:
    """The field of an MEV event that holds this question's answer."""
    return CAMERA_LABEL if key == CAMERA else key


def to_fields(key: str, answer: Any) -> dict[str, Any]:
    """A settled answer as MEV writes it. It is null if even the reviewer was not sure."""
    if key != CAMERA:
        return {key: None if answer == NOT_SURE else answer}
    if answer == NOT_SURE:
        return {CAMERA_FLAG: None, CAMERA_LABEL: None}
    label = camera.to_label(answer)
    return {CAMERA_FLAG: bool(label), CAMERA_LABEL: label}


def from_fields(key: str, fields: Mapping[str, Any]) -> Any | None:
    value = fields.get(field_of(key))
    return camera.from_label(value) if key == CAMERA and value is not None else value
