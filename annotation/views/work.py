"""The timeline page, and the list of one's own work."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.models import Kind, Membership, Role
from annotation.queries.work import own_work
from annotation.views.common import page_of, project_view, show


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
    setup = {"kind": kind, "project": member.project.slug, "showResults": member.project.show_results}
    return show(request, member, "work/bench.html", setup=setup, reviewing=kind == Kind.REVIEW)
