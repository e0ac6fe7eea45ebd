from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.exports import MEV, VERDICTS, request_export
from annotation.adapters import serving, storage
from annotation.api.plumbing import PAGE, caller, member, page_of, paged, read, reply
from annotation.core.errors import NotFound
from annotation.models import Role
from annotation.queries.exports import exports, finished_export


class ExportSerializer(s.Serializer):
    uuid = s.UUIDField(read_only=True)
    created_at = s.DateTimeField(read_only=True)
    partial = s.BooleanField(default=False)  # type: ignore[assignment]
    summary = s.JSONField(read_only=True, allow_null=True, help_text="Null until the files are ready.")


@extend_schema(methods=["GET"], parameters=[PAGE], responses=page_of(ExportSerializer))
@extend_schema(methods=["POST"], request=ExportSerializer, responses={202: ExportSerializer})
@api_view(["GET", "POST"])
def collection(request: Request, slug: str) -> Response:
    admin = member(request, slug, Role.ADMIN)
    if request.method == "GET":
        return paged(request, exports(admin), ExportSerializer)
    return reply(ExportSerializer, request_export(admin, **read(ExportSerializer, request.data)), status=202)


@extend_schema(
    operation_id="projects_exports_file",
    parameters=[OpenApiParameter("part", str, "path", enum=[MEV, VERDICTS])],
    responses={(200, "*/*"): OpenApiTypes.BINARY},
)
@api_view(["GET"])
def file(request: Request, slug: str, uuid: UUID, part: str) -> FileResponse:
    export = finished_export(caller(request), slug, uuid)
    if part not in (MEV, VERDICTS):
        raise NotFound(f"An export has {MEV} and {VERDICTS}.")
    return serving.download(storage.export_name(export.uuid, part), part)
