"""Videos: finding them, watching them, their results, and reports."""

from uuid import UUID

from django.http import HttpResponseBase
from django.views.decorators.gzip import gzip_page
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions import attention, review
from annotation.adapters import proxy, serving, storage
from annotation.api.plumbing import PAGE, caller, member, page_of, paged, read, reply
from annotation.api.shapes import CutsSerializer, RoundSerializer, VideoSerializer
from annotation.core.errors import NotFound
from annotation.core.limits import MAX_NOTE_CHARACTERS
from annotation.models import Report, Role, Video
from annotation.queries.progress import STATUSES
from annotation.queries.results import visible_history
from annotation.queries.videos import find_videos, frame_table, video_for, watchable_video

PARTS = [proxy.PROXY, proxy.FILMSTRIP, proxy.POSTER]


class SearchSerializer(s.Serializer):
    q = s.CharField(required=False, allow_blank=True, source="text", help_text="Words of the name or folder.")
    status = s.ChoiceField([*STATUSES, Video.Stage.FINAL.value], required=False, allow_blank=True)
    mine = s.BooleanField(required=False, help_text="Only videos that you answered.")


class ListedVideoSerializer(VideoSerializer):
    stage = s.ChoiceField(Video.Stage.choices)
    hold = s.CharField(help_text="reported, removed, or empty")
    verdict = s.CharField(source="final.verdict", allow_null=True)


class HappeningSerializer(s.Serializer):
    at = s.DateTimeField(source="created_at")
    actor = s.CharField(source="actor.name", allow_null=True)
    action = s.CharField()
    detail = s.JSONField()


class HistorySerializer(s.Serializer):
    video = ListedVideoSerializer()
    final = CutsSerializer(source="video.final", allow_null=True)
    rounds = RoundSerializer(many=True, help_text="Finished rounds that you may see, newest first.")
    history = HappeningSerializer(many=True)


class FrameTableSerializer(s.Serializer):
    lengths_us = s.ListField(child=s.IntegerField(), help_text="Frame n starts at the sum of the first n.")


class ReportSerializer(s.Serializer):
    reason = s.ChoiceField(Report.Reason.choices)
    note = s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE_CHARACTERS)


@extend_schema(parameters=[SearchSerializer, PAGE], responses=page_of(ListedVideoSerializer))
@api_view(["GET"])
def search(request: Request, slug: str) -> Response:
    found = find_videos(member(request, slug), **read(SearchSerializer, request.query_params))
    return paged(request, found, ListedVideoSerializer)


@extend_schema(responses=HistorySerializer)
@api_view(["GET"])
def detail(request: Request, uuid: UUID) -> Response:
    """Seeing other people's answers here is recorded: what you answer afterwards is not blind."""
    viewer, video = video_for(caller(request), uuid)
    shown = {
        "video": video,
        "rounds": review.reveal_rounds(viewer, video),
        "history": visible_history(viewer, video),
    }
    return reply(HistorySerializer, shown)


@gzip_page
@extend_schema(responses=FrameTableSerializer)
@api_view(["GET"])
def frames(request: Request, uuid: UUID) -> Response:
    lengths_us = frame_table(watchable_video(caller(request), uuid).media_id).lengths_us()
    return Response({"lengths_us": lengths_us}, headers={"Cache-Control": "private, max-age=86400"})


@extend_schema(
    operation_id="videos_file",
    parameters=[OpenApiParameter("part", str, "path", enum=PARTS)],
    responses={(200, "*/*"): OpenApiTypes.BINARY},
)
@api_view(["GET"])
def file(request: Request, uuid: UUID, part: str) -> HttpResponseBase:
    video = watchable_video(caller(request), uuid)
    if part not in PARTS:
        raise NotFound(f"A video has {', '.join(PARTS)}.")
    return serving.stream(request, storage.media_name(video.media_id, part), etag=f"{video.uuid}-{part}")


@extend_schema(request=ReportSerializer, responses={204: None})
@api_view(["POST"])
def report(request: Request, uuid: UUID) -> Response:
    """Takes the video out of everyone's queue until an admin decides."""
    attention.report(*video_for(caller(request), uuid), **read(ReportSerializer, request.data))
    return Response(status=204)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def restore(request: Request, uuid: UUID) -> Response:
    attention.restore(*video_for(caller(request), uuid, Role.ADMIN))
    return Response(status=204)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def remove(request: Request, uuid: UUID) -> Response:
    attention.remove(*video_for(caller(request), uuid, Role.ADMIN))
    return Response(status=204)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def reopen(request: Request, uuid: UUID) -> Response:
    """Puts a final video back in the review queue."""
    review.reopen(*video_for(caller(request), uuid, Role.REVIEWER))
    return Response(status=204)
