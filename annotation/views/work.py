"""The timeline page, and the list of one's own work."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.actions import queue
from annotation.api.work import AssignmentSerializer
from annotation.models import Kind, Membership, Role
from annotation.queries.videos import frame_table
from annotation.queries.work import own_work
from annotation.views.common import page_of, project_view, show

EMBEDDED_FRAMES = 5000


@ensure_csrf_cookie
@project_view()
def annotate(request: HttpRequest, member: Membership) -> HttpResponse:
    return _workbench(request, member, Kind.BOUNDARIES)


@ensure_csrf_cookie
@project_view(Role.REVIEWER)
def review(request: HttpRequest, member: Membership) -> HttpResponse:
    return _workbench(request, member, Kind.REVIEW)


@project_view()
def mine(request: HttpRequest, member: Membership) -> HttpResponse:
    return show(request, member, "work/mine.html", page=page_of(request, own_work(member)))


def _workbench(request: HttpRequest, member: Membership, kind: Kind) -> HttpResponse:
    project = member.project
    setup: dict[str, Any] = {"kind": kind, "project": project.slug}
    setup |= {"showResults": project.show_results, "mayReview": member.is_reviewer}
    # The page comes with its first assignment, so that the video loads beside the scripts and not after them.
    if not request.GET and (first := queue.claim(member.user, kind, project.slug)):
        media = first.item.video.media
        setup["first"] = AssignmentSerializer(first).data
        if media.frame_count <= EMBEDDED_FRAMES:
            setup["lengthsUs"] = frame_table(media.pk).lengths_us()
    return show(request, member, "work/bench.html", setup=setup, reviewing=kind == Kind.REVIEW)
