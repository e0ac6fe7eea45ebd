"""The video list, each video's history, and adding videos."""

from itertools import pairwise
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET, require_POST

from annotation.actions import attention, review
from annotation.core.limits import MAX_FILE_BYTES, MAX_SIDE_PIXELS, MAX_VIDEO_HOURS
from annotation.models import Intake, Kind, Membership, Role, Video
from annotation.queries import videos
from annotation.queries.progress import STATUSES, arriving, count_by_status
from annotation.queries.results import visible_history
from annotation.queries.work import open_items
from annotation.views.common import explaining, page_of, project_view, show, visitor
from annotation.views.forms import SearchForm


@project_view()
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    form = SearchForm(request.GET)
    asked = form.cleaned_data if form.is_valid() else {}
    found = videos.find_videos(member, asked.get("q", ""), asked.get("status", ""), asked.get("mine", False))
    statuses = [
        (status, STATUSES[status], count) for status, count in count_by_status(member.project).items()
    ]
    total = sum(count for _, _, count in statuses)
    page, coming = page_of(request, found), arriving(member.project)
    return show(
        request,
        member,
        "videos/index.html",
        page=page,
        asked=asked,
        statuses=statuses,
        total=total,
        arriving=coming,
    )


@require_GET
def detail(request: HttpRequest, uuid: UUID) -> HttpResponse:
    member, video = videos.video_for(visitor(request), uuid)
    if request.htmx:  # type: ignore[attr-defined]
        waiting = video.stage == Video.Stage.CONSENSUS
        return HttpResponse(status=204, headers={} if waiting else {"HX-Refresh": "true"})
    rounds = review.reveal_rounds(member, video)
    shown = video.final or (rounds[0].consensus if rounds and video.stage == Video.Stage.REVIEW else None)
    events = []
    if shown and shown.frames:
        edges = zip(
            [0, *shown.frames, video.media.frame_count],
            [0, *shown.times_us, video.media.duration_us],
            strict=True,
        )
        events = [
            {"first": first, "last": after - 1, "start_us": start_us, "end_us": end_us}
            for (first, start_us), (after, end_us) in pairwise(edges)
        ]
    return show(
        request,
        member,
        "videos/detail.html",
        video=video,
        events=events,
        rounds=rounds,
        item=video.items.filter(kind=Kind.BOUNDARIES).order_by("round").last(),
        history=visible_history(member, video),
        watchable=videos.may_watch(member, video),
        may_label=open_items(member, Kind.BOUNDARIES).filter(video=video).exists(),
        may_review=member.is_reviewer and open_items(member, Kind.REVIEW).filter(video=video).exists(),
    )


@require_POST
def reopen(request: HttpRequest, uuid: UUID) -> HttpResponse:
    reviewer, video = videos.video_for(visitor(request), uuid, Role.REVIEWER)
    with explaining(request):
        review.reopen(reviewer, video)
        if open_items(reviewer, Kind.REVIEW).filter(video=video).exists():
            return redirect(f"{reverse('review', args=[video.project.slug])}?video={video.uuid}")
        messages.success(request, "It is back in the review queue, for a reviewer who did not label it.")
    return redirect("video", uuid)


@require_POST
def hold(request: HttpRequest, uuid: UUID) -> HttpResponse:
    admin, video = videos.video_for(visitor(request), uuid, Role.ADMIN)
    if request.POST.get("action") == "remove":
        attention.remove(admin, video)
        messages.success(request, f"{video.name} is out of every queue and export. You can put it back.")
    else:
        attention.restore(admin, video)
        messages.success(request, f"{video.name} is back.")
    return redirect("attention", video.project.slug) if "listed" in request.POST else redirect("video", uuid)


@ensure_csrf_cookie
@project_view(Role.ADMIN)
def add(request: HttpRequest, admin: Membership) -> HttpResponse:
    intakes = videos.intakes(admin).exclude(status=Intake.Status.RECEIVING)
    refused = intakes.filter(status=Intake.Status.REFUSED)
    return show(
        request,
        admin,
        "videos/intakes.html" if request.htmx else "videos/add.html",  # type: ignore[attr-defined]
        page=page_of(request, refused if "refused" in request.GET else intakes),
        refused=refused.count(),
        arriving=arriving(admin.project),
        limits={"gigabytes": MAX_FILE_BYTES // 10**9, "hours": MAX_VIDEO_HOURS, "pixels": MAX_SIDE_PIXELS},
    )
