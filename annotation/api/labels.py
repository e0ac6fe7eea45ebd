"""A project's questions, what a labelling assignment asks, and settled labels."""

from typing import Any
from uuid import UUID

from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.labels import label_reviews, suggestions, taxonomy
from annotation.api.base import caller, endpoint, read, reply
from annotation.api.serializers import CountSerializer
from annotation.core.errors import NotFound
from annotation.core.labels import label_sets
from annotation.core.labels.label_sets import EVENTS, GLOBAL
from annotation.core.labels.questions import CAMERA, from_fields
from annotation.core.labels.spot_checks import RECENT_REVIEWS
from annotation.core.limits import MAX_NOTE_CHARACTERS
from annotation.models import Assignment, Kind, Membership, Role
from annotation.queries.labels import label_queries as queries
from annotation.queries.labels import spot_checks
from annotation.queries.videos.video_list import video_for


class QuestionSerializer(s.Serializer):
    key = s.CharField(required=False, allow_blank=True, help_text="Its field in answers and exports.")
    label = s.CharField(max_length=60)  # type: ignore[assignment]
    help = s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE_CHARACTERS)
    form = s.CharField(read_only=True, help_text="camera, yes-no or choice")
    options = s.ListField(
        child=s.CharField(allow_blank=True), required=False, max_length=100, help_text="Empty for yes or no."
    )
    retired = s.BooleanField(read_only=True)
    backfill = s.BooleanField(required=False, help_text="Also ask it of videos that are already labelled.")


class QuestionChangeSerializer(s.Serializer):
    help = s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE_CHARACTERS)
    retired = s.BooleanField(required=False)


class TaskEventSerializer(s.Serializer):
    first_frame = s.IntegerField()
    end_frame = s.IntegerField(help_text="The first frame after it.")
    asked = s.ListField(child=s.CharField(), help_text="The keys to answer. There may be none.")
    editable = s.ListField(child=s.CharField(), help_text="Those keys, and any that a reviewer may change.")
    camera = s.ListField(child=s.CharField(), allow_null=True, help_text="For captions: the settled moves.")
    caption = s.CharField(allow_null=True, help_text="For captions: its present caption.")
    earlier = s.ListField(
        child=s.CharField(), help_text="For captions: the captions of the events that it replaced."
    )


class LabelAnswerSerializer(s.Serializer):
    author = s.CharField()
    content = s.JSONField()


class TaskSerializer(s.Serializer):
    events = TaskEventSerializer(many=True)
    global_asked = s.ListField(child=s.CharField())
    global_prompt = s.DictField(help_text="For captions: the texts that the video has.")
    questions = QuestionSerializer(many=True)
    only_open = s.BooleanField(help_text="You are asked only the questions that the others left open.")
    proposal = s.JSONField(allow_null=True, help_text="What a captioner or a reviewer starts from.")
    answers = LabelAnswerSerializer(many=True, help_text="For a review: what each person said.")


class SettledSerializer(s.Serializer):
    events = s.ListField(child=s.DictField(), help_text="Each event's labels, under MEV's names.")
    global_prompt = s.DictField()


class CaptionerSerializer(s.Serializer):
    name = s.CharField()
    reviews = s.IntegerField(help_text=f"Their latest reviews, up to {RECENT_REVIEWS}.")
    edited = s.IntegerField(help_text="Those in which the reviewer changed something.")
    share = s.FloatField(help_text="The chance that their next captions go to a reviewer.")


def task_of(assignment: Assignment) -> dict[str, Any]:
    """What this person is asked. Questions are blind, so only captioning shows the settled labels."""
    item = assignment.item
    video, scope, editable = item.video, queries.asked_of(assignment), queries.editable_scope(assignment)
    segmentation = video.final if video.task_id == item.pk and video.final else item.segmentation
    assert segmentation
    captioning = item.kind in (Kind.CAPTIONS, Kind.CAPTIONS_REVIEW)
    label_set = queries.label_set_behind(item) if captioning else label_sets.blank(len(scope[EVENTS]))
    earlier = queries.replaced_captions(video, segmentation) if captioning else {}
    spans = label_sets.spans_of(segmentation.frames, video.footage.frame_count)
    rows = zip(spans, scope[EVENTS], editable[EVENTS], map(label_sets.fields, label_set[EVENTS]), strict=True)
    # The questions that the person is spared are listed too, so that the others keep their keys on the page.
    keys = {key for listed in (*editable[EVENTS], *queries.scope_of(item)[EVENTS]) for key in listed}
    return {
        "events": [
            {
                "first_frame": first,
                "end_frame": end,
                "asked": asked,
                "editable": changeable,
                "camera": from_fields(CAMERA, fields),
                "caption": fields.get("caption"),
                "earlier": earlier.get(index, []) if asked else [],
            }
            for index, ((first, end), asked, changeable, fields) in enumerate(rows)
        ],
        "global_asked": scope[GLOBAL],
        "global_prompt": label_sets.fields(label_set[GLOBAL]),
        "questions": [question for question in queries.questions_of(item.project_id) if question.key in keys],
        "only_open": assignment.not_asked is not None,
        "proposal": item.proposal,
        "answers": [
            {"author": answer.author.name, "content": answer.content}
            for answer in (queries.counted_label_answers(item.about_id) if item.about_id else [])
        ],
    }


@endpoint("GET", responses=QuestionSerializer(many=True))
@endpoint("POST", Role.ADMIN, request=QuestionSerializer, responses={201: QuestionSerializer})
def questions(request: Request, member: Membership) -> Response:
    if request.method == "GET":
        return Response(QuestionSerializer(queries.questions_of(member.project_id), many=True).data)
    added = taxonomy.add_question(member, **read(QuestionSerializer, request.data))
    return reply(QuestionSerializer, added, status=201)


@endpoint("PATCH", Role.ADMIN, request=QuestionChangeSerializer, responses=QuestionSerializer)
def question(request: Request, admin: Membership, key: str) -> Response:
    """A question's wording and options cannot change, so that old answers keep their meaning."""
    changes = read(QuestionChangeSerializer, request.data, partial=True)
    changed = taxonomy.change_question(admin, queries.question_for(admin, key), **changes)
    return reply(QuestionSerializer, changed)


@endpoint("GET", Role.ADMIN, responses=CaptionerSerializer(many=True))
def captioners(request: Request, admin: Membership) -> Response:
    """How much of each person's captions is reviewed."""
    return Response(CaptionerSerializer(spot_checks.captioners(admin.project), many=True).data)


@endpoint("GET", responses=SettledSerializer)
def settled(request: Request, uuid: UUID) -> Response:
    """The video's settled labels. Seeing them is recorded, so your later answers are not blind."""
    label_set = label_reviews.reveal_label_set(*video_for(caller(request), uuid))
    if label_set is None:
        raise NotFound("This video has no settled labels that you may see yet.")
    return Response(label_sets.from_parts(list(map(label_sets.fields, label_sets.parts(label_set)))))


@endpoint("POST", Role.ADMIN, responses=CountSerializer)
def suggest_again(request: Request, admin: Membership) -> Response:
    """Asks the model again for the suggestions that are incomplete."""
    return Response({"count": suggestions.ask_again(admin)})
