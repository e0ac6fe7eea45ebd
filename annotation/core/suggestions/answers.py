"""Suggested answers one by one, so that what a person sees can be put together from several models'."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.core.labels.label_sets import EVENTS, GLOBAL, Content, from_parts, parts
from annotation.core.labels.questions import CAMERA

METHODS, CHANCES = "methods", "chances"  # in a suggestion's details


@dataclass(frozen=True)
class SuggestedAnswer:
    value: Any
    model: str
    chance: float | None = None
    evidence: dict[str, Any] | None = None  # for the camera, a `CameraEvidence` as JSON


# By the event's index and the question's key.
SuggestedAnswers = dict[tuple[int, str], SuggestedAnswer]


def unpacked(model: str, content: Content, details: Mapping[str, Any]) -> SuggestedAnswers:
    methods, evidence, chances = details.get(METHODS, {}), details.get(CAMERA), details.get(CHANCES)
    return {
        (index, key): SuggestedAnswer(
            value,
            methods.get(key, model),
            chances[index].get(key) if chances else None,
            evidence[index] if evidence and key == CAMERA else None,
        )
        for index, part in enumerate(content[EVENTS])
        for key, value in part.items()
    }


def packed(answers: SuggestedAnswers, events: int) -> tuple[Content, dict[str, Any]]:
    """The content and the details that `unpacked` reads."""
    values: list[dict[str, Any]] = [{} for _ in range(events)]
    chances: list[dict[str, float]] = [{} for _ in range(events)]
    evidence: list[dict[str, Any] | None] = [None] * events
    for (index, key), answer in answers.items():
        values[index][key] = answer.value
        evidence[index] = answer.evidence or evidence[index]
        if answer.chance is not None:
            chances[index][key] = answer.chance
    return {EVENTS: values, GLOBAL: {}}, {CAMERA: evidence, CHANCES: chances, METHODS: models_of(answers)}


def models_of(answers: SuggestedAnswers) -> dict[str, str]:
    """The model behind each question's answers."""
    return {key: answer.model for (_, key), answer in answers.items()}


def by_model(model: str, content: Content, methods: Mapping[str, str] | None) -> dict[str, Content]:
    """Splits a local suggestion into each method's part."""
    if not methods:
        return {model: content}
    return {
        name: from_parts(
            [{k: v for k, v in part.items() if methods.get(k) == name} for part in parts(content)]
        )
        for name in set(methods.values())
    }


def joined(models: Iterable[str]) -> str:
    return " and ".join(sorted(set(models)))


def each_of(names: Iterable[str]) -> list[str]:
    """The models in these names, any of which `joined` may have made."""
    return sorted({model for name in names for model in name.split(" and ")})


def chosen(
    offers: Sequence[SuggestedAnswers],
    asked: Sequence[Sequence[str]],
    models: Mapping[str, str | None],
    kept: SuggestedAnswers,
) -> SuggestedAnswers:
    """What to show: all that is `kept`, and for other questions the answers of their `models`.

    One model answers a question for the whole video.
    """
    models = {**models, **models_of(kept)}
    fresh = {
        (index, key): answer
        for offer in offers
        for (index, key), answer in offer.items()
        if key in asked[index] and models.get(key) == answer.model
    }
    return fresh | kept
