"""Claiming work, saving it and submitting it."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.work import queue, submissions
from annotation.api.base import COUNTS, ProblemSerializer, caller, endpoint, paged, read, reply
from annotation.api.closed_pages import note_closing, unless_closed
from annotation.api.serializers import AssignedVideoSerializer
from annotation.core.errors import NotFound
from annotation.core.limits import MAX_LEASES, MAX_NOTE_CHARACTERS
from annotation.models import Assignment, Item, Membership, queued_kinds, work_kinds
from annotation.queries.accounts import require_role
from annotation.queries.work.own_work import assignments_of, rounds_after
from annotation.queries.work.work_queue import LARGEST_ID, own_assignment

QUEUES = [str(kind.name) for kind in queued_kinds()]
KIND = OpenApiParameter("kind", str, "path", enum=QUEUES)
LARGEST = 2**31 - 1


def _assignment_ids(help_text: str) -> s.ListField:
    one = s.IntegerField(min_value=0, max_value=LARGEST_ID)
    return s.ListField(child=one, required=False, max_length=10 * MAX_LEASES, help_text=help_text)


class InProjectSerializer(s.Serializer):
    project = s.CharField(
        required=False, allow_null=True, help_text="The project's slug. Default: any of yours."
    )


class ClaimSerializer(InProjectSerializer):
    ahead_of = s.IntegerField(
        required=False,
        min_value=0,
        max_value=LARGEST_ID,
        help_text="Your current assignment, to hold the next one too.",
    )
    video = s.UUIDField(required=False, help_text="Only this video's item.")
    item = s.IntegerField(
        source="item_id", required=False, min_value=1, max_value=LARGEST_ID, help_text="Only this item."
    )


class ClaimSeveralSerializer(InProjectSerializer):
    count = s.IntegerField(min_value=0, max_value=MAX_LEASES, default=1, help_text="How many more you want.")
    holding = _assignment_ids("The assignments that you have already, which are left out of the reply.")


class LeaveSerializer(s.Serializer):
    project = s.CharField(help_text="The project's slug.")
    keep = s.IntegerField(
        required=False, min_value=0, max_value=LARGEST_ID, help_text="An assignment to hold on to even so."
    )
    holding = _assignment_ids("Several to hold on to.")


class AnyField(s.JSONField):
    get_value = s.Field.get_value  # so that a form's text is not parsed as JSON


def _either(one: s.Field, other: s.Field) -> s.Field:
    """A field that accepts at least what each of these two does."""
    options: dict[str, Any] = {"allow_null": True, "help_text": "It depends on the kind of work."}
    if type(one) is s.ChoiceField and type(other) is s.ChoiceField:
        return s.ChoiceField(list(one.choices | other.choices), **options)
    return AnyField(**options)


class EditorSerializer(s.Serializer):
    editor = s.CharField(required=False, max_length=64, help_text="A name for this tab or program.")
    sequence = s.IntegerField(required=False, min_value=0, max_value=LARGEST, help_text="The editor's count.")


class ChangeSerializer(EditorSerializer):
    revision = s.IntegerField(required=False, help_text="Refuse the change if the assignment has moved on.")
    replace = s.BooleanField(required=False, help_text="Write on top even so, keeping the other as a draft.")
    aside = s.BooleanField(required=False, help_text="For a draft: only add it to the kept drafts.")
    active_ms = s.IntegerField(required=False, min_value=0, max_value=LARGEST, help_text="Time spent so far.")

    def get_fields(self) -> dict[str, s.Field]:
        """Adds every kind's fields, as optional ones.

        This refuses a malformed body before it can hold up other writers. The assignment's kind then applies
        its own serializer, which has the last word on a field that two kinds declare differently.
        """
        fields: dict[str, s.Field] = {}
        for kind in work_kinds().values():
            for key, field in kind.body().get_fields().items():
                if repr(fields.setdefault(key, field)) != repr(field):  # a field's repr is its declaration
                    fields[key] = _either(fields[key], field)
        for field in fields.values():
            field.required = False
        return fields | super().get_fields()


class SkipSerializer(s.Serializer):
    reason = s.CharField(max_length=MAX_NOTE_CHARACTERS)


class QueueSerializer(s.Serializer):
    available = s.IntegerField(help_text="Items that you hold or could take.")
    with_others = s.IntegerField(help_text="Unfinished items that are for other people.")
    arriving = s.IntegerField(help_text="Files still being prepared.")
    sent_back = s.IntegerField(help_text="Of those available, the videos that a reviewer sent back to you.")


class ReceiptSerializer(s.Serializer):
    id = s.IntegerField()
    state = s.ChoiceField(Assignment.State.choices)
    revision = s.IntegerField()
    expires_at = s.DateTimeField(allow_null=True)
    guidelines_version = s.IntegerField(source="item.project.guidelines_version")
    complete = s.SerializerMethodField()

    def get_complete(self, assignment: Assignment) -> bool:
        return assignment.item.state in (Item.State.COMPLETE, Item.State.SHELVED)


class ItemSerializer(s.Serializer):
    id = s.IntegerField()
    kind = s.CharField()
    version = s.IntegerField()
    round = s.IntegerField()
    slots = s.IntegerField()
    state = s.CharField(help_text=f"One of: {', '.join(Item.State.values)}.")
    note = s.CharField(help_text="Why it was sent back or reopened.")

    def to_representation(self, instance: Item) -> dict[str, Any]:
        return super().to_representation(instance) | instance.work_kind.disguise(instance)


class WorkSerializer(ReceiptSerializer):
    project = s.CharField(source="item.project.slug")
    item = ItemSerializer()
    video = AssignedVideoSerializer()
    draft = s.JSONField(allow_null=True)
    submitted = s.JSONField(allow_null=True)
    active_ms = s.IntegerField()

    def to_representation(self, instance: Assignment) -> dict[str, Any]:
        shown = super().to_representation(instance)
        shown["video"] |= instance.item.work_kind.disguise_video(instance.item.video)
        return shown


class AssignmentSerializer(WorkSerializer):
    kept_drafts = s.SerializerMethodField()
    sent_back = s.SerializerMethodField()

    def get_fields(self) -> dict[str, s.Field]:
        """Adds every kind's details, which are null in an assignment of another kind."""
        return super().get_fields() | {
            kind.details_key: kind.details_serializer(allow_null=True, read_only=True)
            for kind in work_kinds().values()
            if kind.details_serializer
        }

    def to_representation(self, instance: Assignment) -> dict[str, Any]:
        shown, kind = super().to_representation(instance), instance.item.work_kind
        if kind.details_serializer:
            shown[kind.details_key] = self.fields[kind.details_key].to_representation(kind.details(instance))
        return shown

    def get_kept_drafts(self, assignment: Assignment) -> list[dict[str, Any]]:
        if not assignment.revision:
            return []
        return list(assignment.kept_drafts.order_by("-updated_at").values_list("content", flat=True))

    @extend_schema_field(ItemSerializer(allow_null=True, help_text="The round that has followed this one."))
    def get_sent_back(self, assignment: Assignment) -> dict[str, Any] | None:
        again = rounds_after([assignment])
        return ItemSerializer(again[assignment.pk]).data if again else None


class ClaimedSerializer(s.Serializer):
    results = AssignmentSerializer(many=True)


WRITE_REPLIES = {200: ReceiptSerializer, 400: ProblemSerializer, 409: ProblemSerializer}


@endpoint(
    "POST", parameters=[KIND], request=ClaimSerializer, responses={200: AssignmentSerializer, 204: None}
)
def claim(request: Request, kind: str) -> Response:
    """Your open lease, or a new one on the item nearest completion. 204 when nothing is left for you."""
    kind, wishes = _kind(kind), read(ClaimSerializer, request.data)
    assignment = unless_closed(request, lambda: queue.claim(caller(request), kind, **wishes))
    return reply(AssignmentSerializer, assignment) if assignment else Response(status=204)


@endpoint("POST", parameters=[KIND], request=ClaimSeveralSerializer, responses=ClaimedSerializer)
def claim_several(request: Request, kind: str) -> Response:
    """Renews your leases, and gives you more. You can hold 24 in triage, and two in any other queue."""
    kind, wishes = _kind(kind), read(ClaimSeveralSerializer, request.data)
    claimed = unless_closed(request, lambda: queue.claim_several(caller(request), kind, **wishes))
    return reply(ClaimedSerializer, {"results": claimed or []})


@endpoint("POST", parameters=[KIND], request=LeaveSerializer)
def leave(request: Request, kind: str) -> None:
    """Gives back your leases in this queue, except those on which you have saved something."""
    leaving: dict[str, Any] = {"kind": _kind(kind), **read(LeaveSerializer, request.data)}
    note_closing(request, leaving)
    queue.leave(caller(request), **leaving)


@endpoint("GET", parameters=[KIND], responses=QueueSerializer)
def size(request: Request, member: Membership, kind: str) -> Response:
    rules = work_kinds()[_kind(kind)]
    require_role(member, rules.role)
    return reply(QueueSerializer, rules.queue_size(member))


@endpoint("GET", operation_id="projects_queues_list", responses=COUNTS)
def sizes(request: Request, member: Membership) -> Response:
    """How many items of each kind you hold or could take."""
    return Response({kind.name: kind.available(member) for kind in queued_kinds(member.role)})


@endpoint("GET", page=WorkSerializer)
def mine(request: Request, member: Membership) -> Response:
    """What you have answered, skipped or begun."""
    return paged(request, assignments_of(member), WorkSerializer)


@endpoint("GET", responses=AssignmentSerializer)
def detail(request: Request, assignment_id: int) -> Response:
    return reply(AssignmentSerializer, own_assignment(caller(request), assignment_id))


@endpoint("POST", request=ChangeSerializer, responses=WRITE_REPLIES)
def submit(request: Request, assignment_id: int) -> Response:
    """Answers, or revises an answer. After a 409 the content is kept as a draft."""
    return reply(ReceiptSerializer, submissions.submit(caller(request), assignment_id, *_change(request)))


@endpoint("POST", request=EditorSerializer, responses={200: AssignmentSerializer, 409: ProblemSerializer})
def take_back(request: Request, assignment_id: int) -> Response:
    """Withdraws your answer in triage and gives you the lease again, even if the item was complete."""
    edit = submissions.Edit(**read(EditorSerializer, request.data))
    return reply(AssignmentSerializer, submissions.take_back(caller(request), assignment_id, edit))


@endpoint("POST", request=ChangeSerializer, responses=WRITE_REPLIES)
def draft(request: Request, assignment_id: int) -> Response:
    """Saves unfinished work and renews the lease."""
    saved = submissions.save_draft(caller(request), assignment_id, *_change(request))
    return reply(ReceiptSerializer, saved)


@endpoint("POST", responses=WRITE_REPLIES)
def renew(request: Request, assignment_id: int) -> Response:
    renewed = unless_closed(request, lambda: submissions.renew(caller(request), assignment_id))
    return reply(ReceiptSerializer, renewed or own_assignment(caller(request), assignment_id))


@endpoint("POST", request=SkipSerializer)
def skip(request: Request, assignment_id: int) -> None:
    queue.skip(caller(request), assignment_id, **read(SkipSerializer, request.data))


def _kind(name: str) -> str:
    if name not in QUEUES:
        raise NotFound(f"There is no such queue. Use one of: {', '.join(QUEUES)}.")
    return name


def _change(request: Request) -> tuple[dict[str, Any], submissions.Edit]:
    content = read(ChangeSerializer, request.data)
    origin = {key: content.pop(key) for key in submissions.Edit.__annotations__ if key in content}
    return content, submissions.Edit(**origin)
