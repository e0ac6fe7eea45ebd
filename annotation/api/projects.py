"""Projects, with their settings, guidelines and progress."""

from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions import projects
from annotation.api.base import caller, endpoint, read, reply
from annotation.core import limits
from annotation.core.boundaries.consensus import USUAL_ANNOTATORS
from annotation.formats.markdown import to_html
from annotation.models import Guidelines, Membership, Role
from annotation.models.projects import REVIEW_POLICIES
from annotation.queries.accounts import current_guidelines, memberships_of, unseen_changes
from annotation.queries.projects import progress as progress_of


class TeamSizeSerializer(s.Serializer):
    annotators = s.IntegerField(min_value=1, max_value=limits.MAX_ANNOTATORS, default=USUAL_ANNOTATORS)


class NewProjectSerializer(TeamSizeSerializer):
    name = s.CharField(max_length=limits.MAX_NAME_CHARACTERS)


class ProjectSerializer(NewProjectSerializer):
    slug = s.CharField(read_only=True)
    tolerance_ms = s.IntegerField(
        min_value=1, max_value=limits.MAX_TOLERANCE_MS, help_text="δ: marks this close agree."
    )
    review_policy = s.ChoiceField(REVIEW_POLICIES)
    show_results = s.BooleanField()
    triage_annotators = s.IntegerField(
        min_value=1,
        max_value=USUAL_ANNOTATORS,
        help_text="People who must all reject a video in triage. A held-out video always gets three.",
    )
    question_annotators = s.IntegerField(
        min_value=1,
        max_value=limits.MAX_ANNOTATORS,
        allow_null=True,
        help_text="Null: as many as `annotators`.",
    )
    voters = s.IntegerField(
        min_value=1,
        max_value=limits.MAX_ANNOTATORS,
        allow_null=True,
        help_text="People for each benchmark item or model output. Null: as many as `annotators`.",
    )
    stop_early = s.BooleanField(help_text="Close a video once a majority has rejected it.")
    skip_settled = s.BooleanField(help_text="Ask the last person only what the others left open.")
    caption_review_percent = s.IntegerField(
        min_value=1, max_value=100, help_text="The least share of each person's captions that is reviewed."
    )
    hold_flagged = s.BooleanField(help_text="Offer flagged videos to nobody until an admin has looked.")
    suggest = s.BooleanField(help_text="Show the segmenter's boundaries and camera moves.")
    uncertain_first = s.BooleanField(help_text="Hand out first the videos that the model is least sure of.")
    retrain_hour = s.IntegerField(min_value=0, max_value=23, allow_null=True, help_text="UTC. Null: never.")
    gold_percent = s.IntegerField(min_value=0, max_value=limits.MAX_GOLD_PERCENT)
    description = s.CharField(allow_blank=True, max_length=limits.MAX_NOTE_CHARACTERS)
    licence = s.CharField(
        allow_blank=True, max_length=limits.MAX_NOTE_CHARACTERS, help_text="Of the annotations."
    )
    credit = s.CharField(allow_blank=True, max_length=limits.MAX_NOTE_CHARACTERS)


class GuidelinesSerializer(s.Serializer):
    version = s.IntegerField(read_only=True)
    text = s.CharField(max_length=limits.MAX_GUIDELINES_CHARACTERS, help_text="Markdown")
    html = s.SerializerMethodField()

    def get_html(self, guidelines: Guidelines) -> str:
        return to_html(guidelines.text)


class ChangedLineSerializer(s.Serializer):
    added = s.BooleanField()
    text = s.CharField()


class SeenSerializer(s.Serializer):
    version = s.IntegerField(min_value=1)
    changes = ChangedLineSerializer(
        many=True, read_only=True, help_text="Since the version that you last saw."
    )


class ProgressSerializer(s.Serializer):
    videos = s.IntegerField()
    final = s.IntegerField()
    rejected = s.IntegerField(help_text="Before the timeline: in triage, by a filter or by the model.")
    by_status = s.DictField(child=s.IntegerField())
    by_phase = s.DictField(child=s.IntegerField())
    answers = s.IntegerField()
    answers_wanted = s.IntegerField()
    benchmark_answers_left = s.IntegerField(help_text="Answers that the benchmarks still need.")
    arriving = s.IntegerField()
    refused = s.IntegerField()


@endpoint("GET", operation_id="projects_list", responses=ProjectSerializer(many=True))
@endpoint("POST", request=NewProjectSerializer, responses={201: ProjectSerializer})
def collection(request: Request) -> Response:
    if request.method == "GET":
        own = [membership.project for membership in memberships_of(caller(request))]
        return Response(ProjectSerializer(own, many=True).data)
    project = projects.create_project(caller(request), **read(NewProjectSerializer, request.data))
    return reply(ProjectSerializer, project, status=201)


@endpoint("GET", responses=ProjectSerializer)
@endpoint("PATCH", Role.ADMIN, request=ProjectSerializer, responses=ProjectSerializer)
def detail(request: Request, member: Membership) -> Response:
    if request.method == "GET":
        return reply(ProjectSerializer, member.project)
    project = projects.change_settings(member, **read(ProjectSerializer, request.data, partial=True))
    return reply(ProjectSerializer, project)


@endpoint("GET", responses=GuidelinesSerializer)
@endpoint("PUT", Role.ADMIN, request=GuidelinesSerializer, responses=GuidelinesSerializer)
def guidelines(request: Request, member: Membership) -> Response:
    if request.method == "PUT":
        projects.change_guidelines(member, **read(GuidelinesSerializer, request.data))
    return reply(GuidelinesSerializer, current_guidelines(member.project))


@endpoint("GET", responses=SeenSerializer)
@endpoint("POST", request=SeenSerializer, responses=SeenSerializer)
def guideline_changes(request: Request, member: Membership) -> Response:
    """The changes to the guidelines that you have not seen. POST records that you have seen a version."""
    if request.method == "POST":
        projects.note_guidelines_seen(member, **read(SeenSerializer, request.data))
        member.refresh_from_db(fields=["guidelines_seen"])
    unseen = {"version": member.project.guidelines_version, "changes": unseen_changes(member)}
    return reply(SeenSerializer, unseen)


@endpoint("GET", responses=ProgressSerializer)
def progress(request: Request, member: Membership) -> Response:
    return reply(ProgressSerializer, progress_of(member.project))
