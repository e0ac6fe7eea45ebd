"""The list of projects, and each one's overview, settings and guidelines."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_safe

from annotation.actions import projects
from annotation.core.labels.spot_checks import RECENT_REVIEWS
from annotation.core.text import counted
from annotation.formats.markdown import to_html
from annotation.models import Kind, Membership, Milestone, Role, Video, queued_kinds, work_kinds
from annotation.queries import accounts
from annotation.queries.labels.spot_checks import captioners
from annotation.queries.projects import progress
from annotation.queries.steering.attention import attention_counts
from annotation.queries.videos.video_list import STATUSES
from annotation.views.common import explaining, project_view, show, visitor
from annotation.views.projects.forms import GuidelinesForm, NewProjectForm, SettingsForm, TeamSizeForm


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("The database cannot be reached.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    members = accounts.memberships_of(visitor(request))[:2]
    return redirect("overview", members[0].project.slug) if len(members) == 1 else redirect("projects")


@require_http_methods(["GET", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    user, form = visitor(request), NewProjectForm(request.POST or None)
    if form.is_valid():
        with explaining(request, form):
            return redirect("overview", projects.create_project(user, **form.cleaned_data).slug)
    context = {
        "members": accounts.memberships_of(user),
        "form": form,
        "may_create": accounts.may_create_projects(user),
    }
    return render(request, "projects/index.html", context)


@project_view(methods="GET POST")
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    project, form = member.project, TeamSizeForm(request.POST or None)
    if request.method == "POST":
        accounts.require_role(member, Role.ADMIN)
        if form.is_valid():
            projects.change_settings(member, **form.cleaned_data)
            return redirect("overview", project.slug)
    figures = progress(project)
    shares, start = [], 0.0
    for status, count in figures.by_status.items():
        if count:
            label, width = STATUSES[status], 100 * count / figures.videos
            shares.append({"status": status, "label": label, "count": count, "x": start, "width": width})
            start += width
    kinds = work_kinds()
    sizes = [(kind, kind.overview_card(member, figures)) for kind in queued_kinds(member.role)]
    cards = [(kind, size) for kind, size in sizes if size]
    return show(
        request,
        member,
        "projects/overview_live.html" if request.htmx else "projects/overview.html",  # type: ignore[attr-defined]
        form=form,
        progress=figures,
        shares=shares,
        to_label=kinds[Kind.BOUNDARIES].queue_size(member),
        to_review=kinds[Kind.REVIEW].queue_size(member) if member.is_reviewer else None,
        first_cards=[card for card in cards if card[0].opens_at == Milestone.POOLED],
        cards=[card for card in cards if card[0].opens_at != Milestone.POOLED],
        to_practise=kinds[Kind.PRACTICE].available(member),
        attention=attention_counts(project) if member.is_admin else None,
    )


@project_view(Role.ADMIN, "GET POST")
def configure(request: HttpRequest, admin: Membership) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=admin.project)
    if form.is_valid():
        labelling = admin.project.videos.filter(stage=Video.Stage.LABELLING)
        before = labelling.count()
        projects.change_settings(admin, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        if (closed := before - labelling.count()) > 0:
            said = f"{counted(closed, 'video')} had enough answers, and went on to consensus."
            messages.info(request, said)
        return redirect("settings", admin.project.slug)
    spot_checked = captioners(admin.project) if admin.project.caption_review_percent < 100 else []
    shown = {"form": form, "captioners": spot_checked, "recent_reviews": RECENT_REVIEWS}
    return show(request, admin, "projects/settings.html", **shown)


@project_view(methods="GET POST")
def guidelines(request: HttpRequest, member: Membership) -> HttpResponse:
    current = accounts.current_guidelines(member.project)
    form = GuidelinesForm(request.POST or None, instance=current)
    if request.method == "POST":
        accounts.require_role(member, Role.ADMIN)
        if form.is_valid():
            projects.change_guidelines(member, **form.cleaned_data)
            messages.success(request, "The guidelines are saved. Each new answer records this version.")
            return redirect("guidelines", member.project.slug)
    changes = accounts.unseen_changes(member)
    projects.note_guidelines_seen(member, current.version)
    context = {"changes": changes, "form": form, "current": current, "html": to_html(current.text)}
    return show(request, member, "projects/guidelines.html", **context)
