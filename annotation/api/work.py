"""Claiming work, saving it and submitting it."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions import queue, submissions
from annotation.api.plumbing import PAGE, ProblemSerializer, caller, member, page_of, paged, read, reply
from annotation.api.shapes import CutsSerializer, RoundSerializer, VideoSerializer
from annotation.core.answers import check_mark_count
from annotation.core.errors import NotFound
from annotation.core.limits import MAX_NOTE_CHARACTERS
from annotation.models import Assignment, Decision, Item, Kind
from annotation.models.results import VERDICTS
from annotation.queries.progress import queue_size
from annotation.queries.results import proposal, round_of
from annotation.queries.work import LARGEST_ID, own_assignment, own_work

KIND = OpenApiParameter("kind", str, "path", enum=Kind.values)
LARGEST = 2**31 - 1


class FramesField(s.ListField):
    child = s.IntegerField()

    def to_internal_value(self, data: Any) -> list[int]:
        if isinstance(data, list):
            check_mark_count(len(data))  # before each one is looked at
        return super().to_internal_value(data)


class ClaimSerializer(s.Serializer):
    project = s.CharField(
        required=False, allow_null=True, help_text="The project's slug. Default: any of yours."
    )
    ahead_of = s.IntegerField(
        required=False,
        min_value=0,
        max_value=LARGEST_ID,
        help_text="Your current assignment, to hold the next one too.",
    )
    video = s.UUIDField(required=False, help_text="Only this video's item.")


class ContentSerializer(s.Serializer):
    verdict = s.ChoiceField(
        VERDICTS, required=False, allow_null=True, help_text="Boundaries imply multi-event."
    )
    boundaries = FramesField(required=False, help_text="The first frame of each new event, counted from 0.")


class ChangeSerializer(ContentSerializer):
    decision = s.ChoiceField(Decision.Action.choices, required=False, help_text="For a review.")
    note = s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE_CHARACTERS)
    revision = s.IntegerField(required=False, help_text="Refuse the change if the assignment has moved on.")
    editor = s.CharField(required=False, max_length=64, help_text="A name for this tab or program.")
    sequence = s.IntegerField(required=False, min_value=0, max_value=LARGEST, help_text="The editor's count.")
    replace = s.BooleanField(required=False, help_text="Write on top even so, keeping the other as a draft.")
    active_ms = s.IntegerField(required=False, min_value=0, max_value=LARGEST, help_text="Time spent so far.")


class SkipSerializer(s.Serializer):
    reason = s.CharField(max_length=MAX_NOTE_CHARACTERS)


class QueueSerializer(s.Serializer):
    available = s.IntegerField(help_text="Items that you hold or could take.")
    with_others = s.IntegerField(help_text="Unfinished items that are for other people.")
    arriving = s.IntegerField(help_text="Files still being prepared.")


class ReceiptSerializer(s.Serializer):
    id = s.IntegerField()
    state = s.ChoiceField(Assignment.State.choices)
    revision = s.IntegerField()
    expires_at = s.DateTimeField(allow_null=True)
    complete = s.SerializerMethodField()

    def get_complete(self, assignment: Assignment) -> bool:
        return assignment.item.state == Item.State.COMPLETE


class ItemSerializer(s.Serializer):
    id = s.IntegerField()
    kind = s.CharField()
    version = s.IntegerField()
    round = s.IntegerField()
    slots = s.IntegerField()
    note = s.CharField(help_text="Why a reviewer sent it back.")


class WorkSerializer(ReceiptSerializer):
    project = s.CharField(source="item.project.slug")
    item = ItemSerializer()
    video = VideoSerializer(source="item.video")
    draft = s.JSONField(allow_null=True)
    submitted = s.JSONField(allow_null=True)
    active_ms = s.IntegerField()


class ReviewSerializer(s.Serializer):
    round = RoundSerializer()
    proposal = CutsSerializer(help_text="What an approval makes final.")


class AssignmentSerializer(WorkSerializer):
    kept_drafts = s.SerializerMethodField()
    review = s.SerializerMethodField()

    def get_kept_drafts(self, assignment: Assignment) -> list[dict[str, Any]]:
        if not assignment.revision:
            return []
        return list(assignment.kept_drafts.order_by("-updated_at").values_list("content", flat=True))

    @extend_schema_field(ReviewSerializer(allow_null=True))
    def get_review(self, assignment: Assignment) -> dict[str, Any] | None:
        consensus = assignment.item.consensus
        if consensus is None:
            return None
        return ReviewSerializer({"round": round_of(consensus), "proposal": proposal(consensus)}).data


WRITE_REPLIES = {200: ReceiptSerializer, 400: ProblemSerializer, 409: ProblemSerializer}


@extend_schema(parameters=[KIND], request=ClaimSerializer, responses={200: AssignmentSerializer, 204: None})
@api_view(["POST"])
def claim(request: Request, kind: str) -> Response:
    """Your open lease, or a new one on the item nearest completion. 204 when nothing is left for you."""
    assignment = queue.claim(caller(request), _kind(kind), **read(ClaimSerializer, request.data))
    return reply(AssignmentSerializer, assignment) if assignment else Response(status=204)


@extend_schema(parameters=[KIND], responses=QueueSerializer)
@api_view(["GET"])
def size(request: Request, slug: str, kind: str) -> Response:
    return reply(QueueSerializer, queue_size(member(request, slug, _kind(kind).role), _kind(kind)))


@extend_schema(parameters=[PAGE], responses=page_of(WorkSerializer))
@api_view(["GET"])
def mine(request: Request, slug: str) -> Response:
    """What you have answered, skipped or begun."""
    return paged(request, own_work(member(request, slug)), WorkSerializer)


@extend_schema(responses=AssignmentSerializer)
@api_view(["GET"])
def detail(request: Request, assignment_id: int) -> Response:
    return reply(AssignmentSerializer, own_assignment(caller(request), assignment_id))


@extend_schema(request=ChangeSerializer, responses=WRITE_REPLIES)
@api_view(["POST"])
def submit(request: Request, assignment_id: int) -> Response:
    """Answers, or revises an answer. After a 409 the content is kept as a draft."""
    return reply(ReceiptSerializer, submissions.submit(caller(request), assignment_id, *_change(request)))


@extend_schema(request=ChangeSerializer, responses=WRITE_REPLIES)
@api_view(["POST"])
def draft(request: Request, assignment_id: int) -> Response:
    """Saves unfinished work and renews the lease."""
    saved = submissions.save_draft(caller(request), assignment_id, *_change(request))
    return reply(ReceiptSerializer, saved)


@extend_schema(request=None, responses=WRITE_REPLIES)
@api_view(["POST"])
def renew(request: Request, assignment_id: int) -> Response:
    return reply(ReceiptSerializer, submissions.renew(caller(request), assignment_id))


@extend_schema(request=SkipSerializer, responses={204: None})
@api_view(["POST"])
def skip(request: Request, assignment_id: int) -> Response:
    queue.skip(caller(request), assignment_id, **read(SkipSerializer, request.data))
    return Response(status=204)


def _kind(name: str) -> Kind:
    if name not in Kind.values:
        raise NotFound(f"There is no such queue. Use {' or '.join(Kind.values)}.")
    return Kind(name)


def _change(request: Request) -> tuple[dict[str, Any], submissions.Edit]:
    content = read(ChangeSerializer, request.data)
    origin = {key: content.pop(key) for key in submissions.Edit.__annotations__ if key in content}
    return content, submissions.Edit(**origin)
