"""The suggestion for an assignment, rejecting a part of it, and which kinds of suggestion are shown."""

from typing import Any

from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.segmenters import segmenter_versions
from annotation.actions.suggestions import rejecting, showing
from annotation.actions.suggestions.showing import Name, Shown
from annotation.api.base import ProblemSerializer, caller, endpoint, read, reply
from annotation.core.errors import InvalidInput
from annotation.core.labels.label_sets import EVENTS
from annotation.core.suggestions import answers, sentences
from annotation.models import Membership, Prelabel, Role, Suggestion
from annotation.queries.suggestions.track_records import reports


class RejectionSerializer(s.Serializer):
    frame = s.IntegerField(required=False, min_value=0, help_text="A suggested boundary.")
    event = s.IntegerField(required=False, min_value=0, help_text="Or else an event, counted from 0.")
    key = s.CharField(required=False, max_length=60, help_text="With the event: camera, or another question.")


class RejectedSerializer(RejectionSerializer):
    confidence = s.FloatField(required=False, help_text="Of the boundary.")
    value = s.JSONField(required=False, help_text="The answer that was suggested.")


class SuggestionSerializer(s.Serializer):
    pending = s.BooleanField(help_text="A suggestion is being made.")
    model = s.CharField(allow_null=True)
    content = s.JSONField(allow_null=True, help_text="As the body of a submit, without what you rejected.")
    rejected = RejectedSerializer(many=True, required=False)
    confidences = s.ListField(child=s.FloatField(), required=False, help_text="Of each boundary, 0 to 1.")
    reason = s.CharField(required=False, help_text="For boundaries: the model's own, if it gave one.")
    curve = s.ListField(
        child=s.IntegerField(), required=False, help_text="Change in the picture, 0 to 255, evenly over time."
    )
    models = s.DictField(child=s.CharField(), required=False, help_text="The model behind each question.")
    details = s.JSONField(
        required=False, help_text="For each event: under camera the evidence, and under chances the others'."
    )


REPLIES = {200: SuggestionSerializer, 400: ProblemSerializer, 409: ProblemSerializer}


@endpoint("POST", responses=SuggestionSerializer)
def suggestion(request: Request, assignment_id: int) -> Response:
    """A model's suggestion, if there is one that you may see. Your answer records that it was shown."""
    return _reply(showing.show(caller(request), assignment_id))


@endpoint("POST", request=RejectionSerializer, responses=REPLIES)
def reject(request: Request, assignment_id: int) -> Response:
    """Rejects one suggestion. Nothing is suggested to you at that place again."""
    return _reply(rejecting.reject(caller(request), assignment_id, _name(request)))


@endpoint("POST", request=RejectionSerializer, responses=REPLIES)
def restore(request: Request, assignment_id: int) -> Response:
    """Takes a rejection back."""
    return _reply(rejecting.restore(caller(request), assignment_id, _name(request)))


def _name(request: Request) -> Name:
    given = read(RejectionSerializer, request.data)
    if given.keys() == {"frame"}:
        return int(given["frame"])
    if given.keys() == {"event", "key"}:
        return given["event"], given["key"]
    raise InvalidInput("Give the frame of a suggested boundary, or an event and the key of a question.")


def _reply(shown: Shown) -> Response:
    found, body = shown.suggestion, {"pending": shown.pending, "model": None, "content": None}
    if isinstance(found, Prelabel):
        return Response(body | _boundaries(found, shown))
    if found and shown.places:
        return Response(body | _answers(found, shown))
    return Response(body | {"model": found.model, "content": found.content} if found else body)


def _boundaries(found: Prelabel, shown: Shown) -> dict[str, Any]:
    rejected, confidences = shown.rejected(), dict(zip(found.frames, found.confidences, strict=False))
    frames = [frame for frame in found.frames if frame not in rejected]
    return {
        "model": found.segmenter.name,
        "content": {"verdict": found.verdict if frames or not rejected else None, "boundaries": frames},
        "rejected": [
            {"frame": frame} | ({"confidence": confidences[frame]} if confidences else {})
            for frame in rejected
        ],
        "confidences": [confidence for frame, confidence in confidences.items() if frame not in rejected],
        "reason": found.reason,
        "curve": list(bytes(found.curve)),
    }


def _answers(found: Suggestion, shown: Shown) -> dict[str, Any]:
    rejected, every = shown.rejected(), found.answers
    left = {at: answer for at, answer in every.items() if at not in rejected}
    content, details = answers.packed(left, len(found.content[EVENTS]))
    del details[answers.METHODS]
    return {
        "model": found.model,
        "models": answers.models_of(every),
        "content": content,
        "rejected": [
            {"event": event, "key": key, "value": answer.value}
            for (event, key), answer in every.items()
            if (event, key) in rejected
        ],
        "details": details,
    }


class UptakeSerializer(s.Serializer):
    shown = s.IntegerField()
    accepted = s.IntegerField()
    moved = s.IntegerField(help_text="A boundary was marked near it, or the camera's moves changed in part.")
    rejected = s.IntegerField()
    outright = s.IntegerField(help_text="Those of the rejected that were rejected outright.")


class RecordSerializer(s.Serializer):
    model = s.CharField()
    status = s.CharField(help_text="unproven, proven or hidden")
    videos = s.IntegerField(help_text="The held-out videos that it is scored on.")
    score = s.FloatField(source="trial.score", allow_null=True)
    trivial_guess = s.CharField(source="trial.rival", allow_null=True)
    trivial_score = s.FloatField(source="trial.rival_score", allow_null=True)
    test = s.CharField()
    uptake = UptakeSerializer()


class KindSerializer(s.Serializer):
    kind = s.CharField(help_text="boundaries, camera or attribute")
    key = s.CharField(allow_blank=True, help_text="The question's. Boundaries have none.")
    label = s.CharField()  # type: ignore[assignment]
    state = s.CharField(help_text=f"One of: {', '.join(sentences.STATES)}.")
    model = s.CharField(allow_null=True, help_text="Whose suggestions are shown. Null if none are.")
    sentence = s.CharField()
    measure = s.CharField()
    uptake = UptakeSerializer()
    models = RecordSerializer(source="records", many=True)


class KindsSerializer(s.Serializer):
    summary = s.ListField(child=s.CharField(), help_text="The sentences at the top of the Models page.")
    kinds = KindSerializer(many=True)


@endpoint("GET", Role.ADMIN, responses=KindsSerializer)
def kinds(request: Request, admin: Membership) -> Response:
    """For each kind of suggestion: what is shown, why, and what people do with it."""
    found = reports(segmenter_versions.active(admin.project_id))
    lines = [f"{one.title}: {one.sentence} {one.uptake_sentence}".strip() for one in sentences.summary(found)]
    return reply(KindsSerializer, {"summary": lines, "kinds": found})
